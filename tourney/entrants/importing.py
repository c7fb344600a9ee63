"""Importing a plugin as ordinary Python, from its working copy and installed packages alone."""

import hashlib
import os
import posixpath
import re
import site
import sys
from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from itertools import takewhile
from pathlib import Path
from traceback import walk_stack
from types import CodeType, ModuleType
from typing import TYPE_CHECKING, ClassVar, NoReturn

from tourney.children.watch import Use, Watcher, go_betweens, is_incidental, watch
from tourney.engine.player import Unscorable
from tourney.entrants.file_trees import STANDARD, holds_packages, is_installed
from tourney.entrants.left_out import tournaments_left_out
from tourney.entrants.notebooks.cells import HEADING
from tourney.entrants.surroundings import MODULE, place_of
from tourney.failures import Failure, Kind

if TYPE_CHECKING:
    from tourney.entrants.code import Code

PREFIX = "tourney_plugin_"
RESERVED = sys.stdlib_module_names | {"tourney", "__main__"}
_ENDS = (".py", "/__init__.py")


def most_dots(code: bytes) -> int:
    """In any of its relative imports."""
    return max(map(len, re.findall(rb"(?m)^\s*from\s+(\.+)", code)), default=0)


class _Loader(SourceFileLoader):
    """Reads no .pyc and writes none. A debugger is told that the lines are in `shown`."""

    def __init__(self, name: str, path: Path, shown: Path | None = None) -> None:
        super().__init__(name, str(path))
        self._shown = str(shown or path)

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self._shown)

    def exec_module(self, module: ModuleType) -> None:
        text = self.get_data(self.path)
        if not (text.startswith(HEADING) and (namespace := Namespace.active)):
            return exec(self.source_to_code(text, self._shown), vars(module))
        from tourney.entrants.notebooks.running import Notebook

        notebook = Notebook(module, text.decode(), self._shown, namespace.refuse)
        namespace.notebooks.append(notebook.on_use)
        with tournaments_left_out() as results:
            return notebook.run(results)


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
    """One plugin's view of the interpreter and the files. A child enters it once and for all.

    Under `--isolation none`, plugins share a process, and entering one leaves the other.
    """

    active: ClassVar["Namespace | None"] = None

    def __init__(self, code: "Code") -> None:
        self._code = code
        self._root = root = code.root
        self._top = f"{code.top}{os.sep}"
        self._around = around = code.source.around
        self._folder = code.home if code.at_home else None
        self._is_sealed = bool(code.source.files or code.source.surroundings)
        self.fetch: Callable[..., None] | None = None
        """In a mirror, what has the parent put a file in its place."""
        self.refusal: Unscorable | None = None
        self.notebooks: list[Watcher] = []
        self._told: set[tuple[Use, str, bool]] = set()
        self._written: set[str] = set()
        self._taken: list[Path] = []
        texts = {name: (root / name).read_bytes() for name in code.names if name.endswith(".py")}
        self._names = {
            posixpath.relpath(f"/{around.place}/{name}", f"/{around.place}/{folder}").split("/")[0]
            for name in texts
            for folder in (".", *around.imports)
        }
        self._names = {name.removesuffix(".py") for name in self._names} - RESERVED - {".."}
        # A lone torch.py wants the real one.
        lone = [Path(name).stem for name in texts if len(texts) == 1]
        hides = lone and PathFinder.find_spec(lone[0], site.getsitepackages())
        self._names -= set(lone if hides else ())
        self._is_notebook = texts.get(code.source.file, b"").startswith(HEADING)
        self._names |= {"__main__"} if self._is_notebook else set()
        # Files that reach for their siblings with dots need the folder to be a package.
        self._is_package = any(
            most_dots(text) > name.count("/") and not name.startswith("..")
            for name, text in texts.items()
        )
        self._imports = [os.path.normpath(root / name) for name in around.imports]
        self._path = [] if hides else [str(root)]
        self._path += [] if code.is_mirror else self._imports
        for entry in sys.path:
            if not self._is_sealed or holds_packages(Path(entry).absolute()):
                self._path.append(entry)
            elif code.is_mirror:
                self._path.append(str(self._mirrored(Path(entry).resolve())))
        self._path += self._imports if code.is_mirror else []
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
        if self._folder:
            os.chdir(self._folder)
        watch(self._on_use if self._code.source.surroundings else None)

    @staticmethod
    def leave() -> None:
        """Puts the interpreter back as it was before a plugin was entered."""
        if (own := Namespace.active) is None:
            return
        watch(None)
        Namespace.active = None
        newer = list(takewhile(lambda name: name != own._last_before, reversed(sys.modules)))
        own._modules = {name: sys.modules.pop(name) for name in newer if own._holds(name)}
        sys.modules.update(own._displaced)
        own._path = sys.path[:]
        sys.path[:] = own._outer_path
        sys.meta_path.remove(own)
        own._folder = own._folder and Path.cwd()
        os.chdir(own._outer_folder)

    def _holds(self, name: str) -> bool:
        file = getattr(sys.modules[name], "__dict__", {}).get("__file__") or ""
        return name.partition(".")[0] in self._names or file.startswith(self._top)

    def _name(self, path: str | Path) -> str:
        return Path(os.path.relpath(path, self._root)).as_posix()

    def _mirrored(self, path: Path) -> Path:
        return path if f"{path}{os.sep}".startswith(self._top) else Path(self._top, place_of(path))

    def import_folders(self) -> list[str]:
        """In a mirror, the names of the user's own that the code has added to the import path."""
        added = [Path(entry).absolute() for entry in sys.path if entry not in self._path]
        own = [one for one in (*added, *self._taken) if not holds_packages(one)]
        return [self._name(self._mirrored(one)) for one in own if self._code.is_mirror]

    def refuse(self, refusal: Unscorable) -> NoReturn:
        """It is kept, so that no `except` of the strategy's can hide it."""
        self.refusal = self.refusal or refusal
        raise refusal

    @staticmethod
    def require_no_refusal() -> None:
        if Namespace.active and Namespace.active.refusal:
            raise Namespace.active.refusal

    def _lacks(self, name: str, deed: str = "needs") -> NoReturn:
        if path := self._around.outside.get(name):
            self.refuse(Unscorable(Failure(Kind.PRIVATE, path)))
        self.refuse(Unscorable(Failure(Kind.UNSEALED, f"{deed} {name}")))

    def _on_use(self, use: Use, given: str) -> None:
        path = os.path.abspath(given)  # noqa: PTH100
        is_inside = f"{path}{os.sep}".startswith(self._top)
        if (use, path, False) in self._told:
            return
        if self.fetch and use == Use.READ and not (is_inside or is_installed(path)):
            self.fetch(Use.READ_OUTSIDE, self._name(self._mirrored(Path(path))), False, False)
        if not (is_inside or self.notebooks):
            return
        between = go_betweens(self._top)
        incidental = is_incidental(between)
        name = given if use == Use.MATCH else self._name(path) if is_inside else ""
        is_relative = not os.path.isabs(given)  # noqa: PTH117
        if self.fetch and name and (use, path, incidental) not in self._told:
            self.fetch(use, name, is_relative, incidental)
        if incidental or not self.notebooks:
            self._told.add((use, path, incidental))
        if incidental or use == Use.MATCH:
            return
        is_own = path in self._written
        if use == Use.WRITE and not os.path.isdir(path):  # noqa: PTH112
            self._written.add(path)
        is_guarded = is_inside and not (self.fetch or is_own)
        if is_guarded and self._around.lacks(use, name, path, is_relative):
            self._lacks(name, "lists the folder" if use == Use.LIST else "needs")
        libraries = {module.partition(".")[0] for module in between} - sys.stdlib_module_names
        if not ({"os", "posixpath"} & set(between) or "IPython" in libraries):
            for on_use in self.notebooks if is_inside or not libraries else ():
                on_use(use, path)

    def load(self, file: str) -> ModuleType:
        self.enter()
        name = "__main__" if self._is_notebook else _dotted(file)
        if not self._is_notebook and (self._is_package or name.split(".")[0] not in self._names):
            name = f"{_package(self._root)}.{name}"
        with tournaments_left_out():
            return _load(name, self._root / file, self._code.shown.get(file))

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if (
            self._is_package
            and name in self._names
            and PathFinder.find_spec(name, [str(self._root)])
        ):
            return ModuleSpec(name, self)  # type: ignore[arg-type]
        for entry in (path or sys.path) if self.fetch else ():
            if os.path.abspath(entry).startswith(self._top):  # noqa: PTH100
                os.access(entry, os.F_OK)  # Which puts it there.
        # A file called random.py hides nothing.
        within = list(map(str, STANDARD)) if name in sys.stdlib_module_names else path
        finders = (finder for finder in sys.meta_path if finder is not self)
        others = (one.find_spec(name, within if one is PathFinder else path) for one in finders)
        spec = next(filter(None, others), None)
        if spec and self._is_sealed and path is None:
            spec = self._own(spec)
        if not spec and self._code.source.surroundings and not self.fetch:
            self._require_absent(name, path)
        file = Path(os.path.normpath(Path(spec.origin or "").absolute())) if spec else Path()
        if spec and file.suffix == ".py" and str(file).startswith(self._top):
            spec.loader = _Loader(name, file, self._code.shown.get(self._name(file)))
        return spec

    def _require_absent(self, name: str, path: Iterable[str] | None) -> None:
        stem = name.rpartition(".")[2]
        files = [Path(entry, stem + end).absolute() for entry in path or sys.path for end in _ENDS]
        names = [self._name(file) for file in files if str(file).startswith(self._top)]
        had = [one for one in names if self._around.may_have_had(one)]
        if (had or (not path and self._around.says(MODULE + name))) and not _is_for_a_library():
            self._lacks(had[0] if had else f"the module {name}")

    def _own(self, spec: ModuleSpec) -> ModuleSpec:
        """A changed `sys.path` or an editable install can lead to the working tree after all."""
        places = [*(spec.submodule_search_locations or ()), spec.has_location and spec.origin]
        place = Path(os.path.normpath(Path(places[0] or self._root).absolute()))
        if str(place).startswith(self._top) or place == self._root or is_installed(place):
            return spec
        # Libraries import code that they have generated, which is no file of the user's.
        if self.fetch and not _is_for_a_library():
            self._taken.append(folder := self._mirrored(place.parent))
            os.access(folder, os.F_OK)
        folders = [*map(str, self._taken[-1:]), *self._imports, str(self._root)]
        if sealed := PathFinder.find_spec(spec.name, folders):
            return sealed
        return spec if _is_for_a_library() else self._lacks(f"the module {spec.name}")

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        """In a package, `import helper` and `from . import helper` give the same module."""
        return import_module(f"{_package(self._root)}.{spec.name}")

    def exec_module(self, module: ModuleType) -> None:
        return None


def _is_for_a_library() -> bool:
    """Whether it is installed code that is importing something."""
    callers = (frame.f_code.co_filename for frame, _ in walk_stack(sys._getframe(1)))
    return is_installed(
        next((one for one in callers if "importlib" not in one and one != __file__), "")
    )
