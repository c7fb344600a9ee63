"""Importing a plugin's files.

Each plugin becomes a package of its own, so `sys.path` stays as it is, a file called random.py
hides nothing, and two plugins may each have a helpers.py.
"""

import builtins
import hashlib
import re
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager, redirect_stdout
from importlib.machinery import FileFinder, ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path, PurePosixPath
from types import CodeType, ModuleType
from typing import Any

from tourney.engine.referee import Unscorable
from tourney.engine.strategy import Strategy
from tourney.errors import BrokenStrategy, InputError
from tourney.messages import printable
from tourney.plugins.bundle import Bundle

PREFIX = "tourney_plugin_"
_SIBLINGS: dict[str, set[str]] = {}
_SHOWN: dict[str, tuple[str, str]] = {}  # A working copy, and the folder that a debugger is told.


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        # No .pyc is read or written: one could be stale after a quick edit, and would litter the
        # folder.
        copy, shown = _SHOWN.get(fullname.partition(".")[0], ("", ""))
        return self.source_to_code(self.get_data(self.path), self.path.replace(copy, shown, 1))

    def exec_module(self, module: ModuleType) -> None:
        package = module.__name__.partition(".")[0]

        def import_(
            name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
        ) -> Any:
            if level == 0 and name.partition(".")[0] in _SIBLINGS[package]:
                return __import__(name, {"__package__": package}, locals, fromlist, 1)
            return __import__(name, globals, locals, fromlist, level)

        if _SIBLINGS[package]:
            vars(module)["__builtins__"] = {**vars(builtins), "__import__": import_}
        super().exec_module(module)


class _Finder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if name.startswith(PREFIX) and path:
            return FileFinder(path[0], (_Loader, [".py"])).find_spec(name)
        return None


def _package(bundle: Bundle, root: Path) -> str:
    name = PREFIX + hashlib.sha256(bytes(root) + bundle.sha256.encode()).hexdigest()[:12]
    if name not in sys.modules:
        if _Finder not in sys.meta_path:
            sys.meta_path.insert(0, _Finder)
        modules = {
            PurePosixPath(file).parts[0].removesuffix(".py")
            for file in bundle.files
            if file.endswith(".py")
        }
        several = len(bundle.files) > 1
        _SIBLINGS[name] = modules - sys.stdlib_module_names - {"tourney"} if several else set()
        sys.modules[name] = module_from_spec(ModuleSpec(name, None, is_package=True))
        sys.modules[name].__path__ = [str(root)] if several else []
    return name


@contextmanager
def user_code(place: object, root: Path | None = None) -> Iterator[None]:
    """Keeps what the user's code prints off standard output, and turns what it raises into an
    error of ours.
    """
    try:
        with redirect_stdout(sys.stderr), chdir(Path.cwd()):
            yield
    except (KeyboardInterrupt, Unscorable):
        raise
    except BaseException as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [
            (frame.filename, frame.lineno)
            for frame in frames
            if root and frame.filename.startswith(str(root))
        ]
        cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        if isinstance(error, SyntaxError) and error.filename:
            lines = [(error.filename, error.lineno)]
            cause = f"{type(error).__name__}: {error.msg}"
        cause = re.sub(rf"{PREFIX}\w+\.?", "", cause)
        where = f" ({Path(lines[-1][0]).name}, line {lines[-1][1]})" if lines else ""
        raise BrokenStrategy(printable(f"{place}{where}: {cause}")) from None


def import_file(bundle: Bundle, root: Path, file: str, shown: Path | None = None) -> ModuleType:
    """Imports one file of a bundle that lies in `root`. A debugger finds its lines in `shown`."""
    path = root / file
    if shown:
        _SHOWN[_package(bundle, root)] = (str(root), str(shown))
    name = f"{_package(bundle, root)}.{file[:-3].replace('.', '_').replace('/', '.')}"
    if name not in sys.modules:
        spec = spec_from_file_location(name, path, loader=_Loader(name, str(path)))
        assert spec is not None
        assert spec.loader is not None
        sys.modules[name] = module = module_from_spec(spec)
        try:
            with user_code(f"{path} does not import", root):
                spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def is_strategy(value: object) -> bool:
    return (
        isinstance(value, type) and issubclass(value, Strategy) and value.play is not Strategy.play
    )


def strategies_in(module: ModuleType) -> dict[str, type[Strategy]]:
    """The strategies that a module itself defines, by attribute. A class named _Base is only a
    base.
    """
    found = {
        value: attribute
        for attribute, value in vars(module).items()
        if is_strategy(value)
        and value.__module__ == module.__name__
        and not attribute.startswith("_")
    }
    return {attribute: value for value, attribute in found.items()}
