"""Importing a plugin as ordinary Python, from its working copy and installed packages alone."""

import hashlib
import os
import re
import site
import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from itertools import takewhile
from pathlib import Path
from traceback import walk_stack
from types import CodeType, ModuleType
from typing import ClassVar

from tourney.engine.strategy import Strategy
from tourney.entrants.file_trees import STANDARD, holds_packages, is_installed
from tourney.entrants.left_out import tournaments_left_out

PREFIX = "tourney_plugin_"
RESERVED = sys.stdlib_module_names | {"tourney", "__main__"}
_RELATIVE_IMPORT = re.compile(rb"(?m)^\s*from\s+(\.+)")


class _Loader(SourceFileLoader):
    """Reads no .pyc and writes none. A debugger is told that the lines are in `shown`."""

    def __init__(self, name: str, path: Path, shown: Path | None = None) -> None:
        super().__init__(name, str(path))
        self._shown = str(shown or path)

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self._shown)


def _package(root: Path) -> str:
    """A package for the folder, under a name that nothing else has."""
    name = PREFIX + hashlib.sha256(bytes(root)).hexdigest()[:12]
    if name not in sys.modules:
        sys.modules[name] = module_from_spec(ModuleSpec(name, None, is_package=True))
        sys.modules[name].__path__ = [str(root)]
    return name


def _load(name: str, path: Path, shown: Path | None = None) -> ModuleType:
    if name not in sys.modules:
        loader = _Loader(name, path, shown)
        spec = spec_from_file_location(name, path, loader=loader)
        assert spec is not None
        sys.modules[name] = module = module_from_spec(spec)
        try:
            loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _dotted(file: str) -> str:
    return file.removesuffix(".py").replace(".", "_").replace("/", ".")


def import_bundled(root: Path, file: str) -> ModuleType:
    """Bundled strategies play in the harness's own process, so they keep to a private package."""
    return _load(f"{_package(root)}.{_dotted(file)}", root / file)


class Namespace:
    """One plugin's view of the interpreter. In a child it is entered once and for all.

    Under `--isolation none`, plugins share a process, and entering one leaves the other. `shown`
    has the stored copy of each file, for a debugger.
    """

    active: ClassVar["Namespace | None"] = None

    def __init__(self, root: Path, sealed: bool, at_home: bool, shown: Mapping[str, Path]) -> None:
        self._root = root
        self._sealed = sealed
        self._at_home = at_home
        self._shown = shown
        files = [path for path in root.rglob("*.py") if path.is_file()]
        self._names = {path.relative_to(root).parts[0].removesuffix(".py") for path in files}
        self._names -= RESERVED
        alone = len(list(root.iterdir())) == 1 and len(files) == 1
        if alone and PathFinder.find_spec(files[0].stem, site.getsitepackages()):
            self._names.clear()  # A lone torch.py wants the real one.
        # Files that reach for their siblings with dots need the folder to be a package.
        self._is_package = any(
            len(dots) >= len(path.relative_to(root).parts)
            for path in files
            for dots in _RELATIVE_IMPORT.findall(path.read_bytes())
        )
        # After the standard library, so that a file called random.py hides nothing.
        first = [entry for entry in sys.path if Path(entry) in STANDARD]
        rest = [entry for entry in sys.path if not sealed or holds_packages(Path(entry).absolute())]
        self._path = [*first, *([str(root)] if self._names or not alone else []), *rest]
        self._modules: dict[str, ModuleType] = {}

    def enter(self) -> None:
        if Namespace.active is self:
            return
        Namespace.leave()
        Namespace.active = self
        self._outer_path = sys.path[:]
        self._outer_folder = Path.cwd()
        self._displaced = {}
        if clashes := (self._names | self._modules.keys()) & sys.modules.keys():
            names = [name for name in sys.modules if name.partition(".")[0] in clashes]
            self._displaced = {name: sys.modules.pop(name) for name in names}
        self._last_before = next(reversed(sys.modules))
        sys.modules.update(self._modules)
        sys.path[:] = self._path
        sys.meta_path.insert(0, self)
        if self._at_home:
            os.chdir(self._root)

    @staticmethod
    def leave() -> None:
        """Puts the interpreter back as it was before a plugin was entered."""
        if (own := Namespace.active) is None:
            return
        Namespace.active = None
        newer = list(takewhile(lambda name: name != own._last_before, reversed(sys.modules)))
        own._modules = {name: sys.modules.pop(name) for name in newer if own._holds(name)}
        sys.modules.update(own._displaced)
        own._path = sys.path[:]
        sys.path[:] = own._outer_path
        sys.meta_path.remove(own)
        os.chdir(own._outer_folder)

    def _holds(self, name: str) -> bool:
        file = getattr(sys.modules[name], "__dict__", {}).get("__file__") or ""
        return name.partition(".")[0] in self._names or file.startswith(str(self._root))

    def load(self, file: str) -> ModuleType:
        self.enter()
        name = _dotted(file)
        if self._is_package or name.partition(".")[0] not in self._names:
            name = f"{_package(self._root)}.{name}"
        with tournaments_left_out():
            return _load(name, self._root / file, self._shown.get(file))

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if self._is_package and name in self._names:
            return ModuleSpec(name, self)  # type: ignore[arg-type]
        others = (finder.find_spec(name, path) for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, others), None)
        if spec and self._sealed and path is None:
            spec = self._own(spec)
        file = Path(spec.origin or "") if spec else Path()
        if spec and file.suffix == ".py" and file.is_relative_to(self._root):
            shown = self._shown.get(file.relative_to(self._root).as_posix())
            spec.loader = _Loader(name, file, shown)
        return spec

    def _own(self, spec: ModuleSpec) -> ModuleSpec:
        """A changed `sys.path` or an editable install can lead to the working tree after all."""
        places = [*(spec.submodule_search_locations or ()), spec.has_location and spec.origin]
        place = Path(places[0] or self._root).absolute()
        if place.is_relative_to(self._root) or is_installed(place):
            return spec
        if sealed := PathFinder.find_spec(spec.name, [str(self._root)]):
            return sealed
        # Libraries import code that they have generated, which is no file of the user's.
        callers = (frame.f_code.co_filename for frame, _ in walk_stack(sys._getframe(2)))
        caller = Path(next((one for one in callers if "importlib" not in one), ""))
        if is_installed(caller):
            return spec
        cause = f"{place} is not among its sealed files"
        raise ModuleNotFoundError(cause, name=spec.name, path=str(place.parent))

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        """In a package, `import helper` and `from . import helper` give the same module."""
        return import_module(f"{_package(self._root)}.{spec.name}")

    def exec_module(self, module: ModuleType) -> None:
        return None


def is_strategy(value: object) -> bool:
    if not (isinstance(value, type) and issubclass(value, Strategy)):
        return False
    return value.play is not Strategy.play or value.play_many is not Strategy.play_many


def strategies_in(module: ModuleType) -> dict[str, type[Strategy]]:
    """The strategies that a module itself defines, by attribute. A _Base is only a base."""
    found = {
        value: attribute
        for attribute, value in vars(module).items()
        if is_strategy(value) and value.__module__ == module.__name__ and attribute[0] != "_"
    }
    return {attribute: value for value, attribute in found.items()}
