"""Finding strategies: the bundled ones, installed ones, ./strategies and --plugins."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType

from tourney.engine.strategy import Strategy, parameter_model
from tourney.errors import InputError
from tourney.jit import PACKAGE
from tourney.messages import nearby, notify, quoted
from tourney.plugins.bundle import Bundle, read_bundle
from tourney.plugins.importing import import_file, is_strategy, strategies_in, user_code
from tourney.plugins.source import Source
from tourney.plugins.spec import Spec
from tourney.spelling import fold, nearest

GROUP = "tourney.strategies"
BUNDLED = "bundled"


def bundled_folder(name: str) -> Path:
    """`strategies` or `configs`: inside the package in a wheel, and beside it in a checkout."""
    return PACKAGE / name if (PACKAGE / name).is_dir() else PACKAGE.parent / name


def user_path(text: str | Path, base: Path | None = None) -> Path:
    """An absolute path from one that may start with `~`, or have been written on Windows."""
    try:
        path = (base or Path.cwd()) / Path(text).expanduser()
        other = (base or Path.cwd()) / Path(str(text).replace("\\", "/")).expanduser()
        return (path if path.exists() else other).resolve()
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"{quoted(str(text))} is not a usable path: {error}") from None


@dataclass(frozen=True)
class Found:
    """A strategy class, and how to get it again."""

    kind: type[Strategy]
    origin: str
    """Where it came from, for people."""
    source: Source
    bundle: Bundle | None = None

    def __post_init__(self) -> None:
        name = self.kind.name
        if not (isinstance(name, str) and name.strip() and name.isprintable()):
            raise InputError(
                f"{self.origin}: the name of {self.kind.__name__} must be text on one line"
            )
        with user_code(f"{self.origin}: the parameters of {self.kind.__name__}"):
            parameter_model(self.kind)


def _in_file(path: Path, plugin: Path, bundle: Bundle, origin: str = "") -> list[Found]:
    """The strategies of one file of a plugin, which is that file itself or a folder around it."""
    root = path.parent if plugin == path else plugin
    file = path.relative_to(root).as_posix()
    copy = {"folder": bundle.folder_name(plugin.stem), "file": file, "sha256": bundle.sha256}
    return [
        Found(
            kind,
            origin or str(nearby(path)),
            Source(kind="file", attribute=attribute, **copy),
            bundle,
        )
        for attribute, kind in strategies_in(import_file(bundle, root, file)).items()
    ]


def _installed(point: EntryPoint) -> list[Found]:
    package, version = (point.dist.name, point.dist.version) if point.dist else ("", "")
    with user_code(f"the entry point {point.name} of {package} does not load"):
        loaded = point.load()
        if not (isinstance(loaded, ModuleType) or is_strategy(loaded)):
            raise InputError("it must name a Strategy subclass or a module")
    members = strategies_in(loaded) if isinstance(loaded, ModuleType) else {point.attr: loaded}
    where = {"module": point.module, "package": package, "version": version}
    return [
        Found(kind, f"{package} {version}", Source(kind="installed", attribute=attribute, **where))
        for attribute, kind in members.items()
    ]


def _python_files(folder: Path) -> list[Path]:
    skipped = (".", "__", "test_", "conftest.py")
    return [path for path in sorted(folder.glob("*.py")) if not path.name.startswith(skipped)]


class Catalogue:
    """Every strategy that a name can stand for."""

    def __init__(self, plugins: Sequence[Path] = ()) -> None:
        self._plugins: dict[Path, Bundle] = {}
        for plugin in plugins:
            if not plugin.exists():
                raise InputError(f"plugins: there is no file or folder {plugin}")
            if plugin.is_file() and plugin.suffix.lower() != ".py":
                raise InputError(f"plugins: {plugin} is neither a .py file nor a folder")
            self._plugins[plugin] = read_bundle(plugin)
        self._from_plugins = [
            found
            for plugin, bundle in self._plugins.items()
            for path in (_python_files(plugin) if plugin.is_dir() else [plugin])
            for found in _in_file(path, plugin, bundle)
        ]
        self._broken: dict[str, str] = {}
        self._hidden: dict[str, Found] = {}

    def _loose_files(self, folder: Path, origin: str = "") -> Iterator[Found]:
        for path in _python_files(folder) if folder not in self._plugins else []:
            try:
                yield from (
                    _in_file(path, path, read_bundle(path), origin)
                    if path not in self._plugins
                    else []
                )
            except InputError as error:
                self._broken[fold(path.stem)] = str(error)

    def _entry_points(self) -> Iterator[Found]:
        for point in entry_points(group=GROUP):
            try:
                yield from _installed(point)
            except InputError as error:
                self._broken[fold(point.name)] = str(error)

    @cached_property
    def named(self) -> dict[str, Found]:
        """By folded name. The user's files hide installed strategies, and those hide bundled
        ones.
        """
        bundled, local = bundled_folder("strategies"), Path("strategies").resolve()
        own = [*(self._loose_files(local) if local != bundled else []), *self._from_plugins]
        named: dict[str, Found] = {}
        for layer in (list(self._loose_files(bundled, BUNDLED)), list(self._entry_points()), own):
            seen: dict[str, Found] = {}
            for found in layer:
                key = fold(found.kind.name)
                require_same(seen.get(key, found), found)
                seen[key] = found
                if key in named and not _same(named[key], found):
                    self._hidden[key] = named[key]
            named |= seen
        return named

    def report_oddities(self) -> None:
        """Tells of broken files and hidden strategies, once it is clear that they stop nothing."""
        for message in self._broken.values():
            notify(f"Skipped: {message}")
        for key, hidden in self._hidden.items():
            notify(
                f"{quoted(hidden.kind.name)} from {self.named[key].origin} hides the "
                f"{hidden.origin} one."
            )

    def find(self, spec: Spec, base: Path | None = None) -> list[Found]:
        """The strategies that a SPEC asks for. A relative file is looked for in `base`."""
        if spec.file:
            return self._from_file(user_path(spec.file, base), spec.name)
        name = spec.name or ""
        found = self.named.get(fold(name))
        if fold(name) in self._broken and (found is None or found.origin == BUNDLED):
            raise InputError(self._broken[fold(name)])
        if found is None:
            hint = nearest(name, (found.kind.name for found in self.named.values()))
            broken = "".join(
                f"\nIt may be in a broken file: {message}" for message in self._broken.values()
            )
            raise InputError(
                f"no strategy {quoted(name)}. {hint} `tourney strategies` lists them.{broken}"
            )
        return [found]

    def _from_file(self, path: Path, name: str | None) -> list[Found]:
        if not path.is_file():
            others = [other.name for other in _python_files(path.parent)]
            raise InputError(
                f"there is no file {path}. {nearest(path.name, others) if others else ''}".strip()
            )
        around = (plugin for plugin, bundle in self._plugins.items() if path.is_relative_to(plugin))
        plugin = next(around, path)
        found = _in_file(path, plugin, self._plugins.get(plugin) or read_bundle(path))
        if not found:
            raise InputError(
                f"{path} defines no strategy: it needs a Strategy subclass with a play method"
            )
        if name is None:
            return found
        if wanted := [
            one for one in found if fold(name) in (fold(one.kind.name), fold(one.kind.__name__))
        ]:
            return wanted[:1]
        raise InputError(
            f"{path} has no strategy {quoted(name)}. "
            f"{nearest(name, (one.kind.name for one in found))}"
        )


def _same(one: Found, other: Found) -> bool:
    """Whether the two are one class, or copies of one file."""
    if one.bundle is None or other.bundle is None:
        return one.kind is other.kind
    same_text = one.bundle.files[one.source.file] == other.bundle.files[other.source.file]
    alone = len(one.bundle.files) == 1 or len(other.bundle.files) == 1
    return (
        same_text
        and one.source.attribute == other.source.attribute
        and (alone or one.bundle == other.bundle)
    )


def require_same(one: Found, other: Found, remedy: str = "Rename one.") -> None:
    """Refuses two different strategies that go by one name."""
    if not _same(one, other):
        raise InputError(
            f"two strategies are called {quoted(other.kind.name)}: {_place(one)} and "
            f"{_place(other)}. {remedy}"
        )


def _place(found: Found) -> str:
    file = (
        bundled_folder("strategies") / found.source.file
        if found.origin == BUNDLED
        else found.origin
    )
    return f"{found.kind.__name__} in {file}"
