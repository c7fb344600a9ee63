"""The strategies in a file, a program's folder or an entry point.

A user's code is only ever imported in a child process here, and from a working copy.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib.metadata import EntryPoint
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from pydantic import BaseModel

from tourney.engine.strategy import Strategy, parameter_model, summary
from tourney.errors import BrokenStrategy, InputError
from tourney.messages import nearby
from tourney.plugins.building import strategy_class
from tourney.plugins.bundle import Bundle, read_bundle, working_copies
from tourney.plugins.importing import import_file, is_strategy, strategies_in, user_code
from tourney.plugins.isolation import in_child
from tourney.plugins.programs.bot_file import read_bot_file
from tourney.plugins.programs.strategy import parameters_of
from tourney.plugins.source import Source
from tourney.plugins.spec import spell_value

BUNDLED = "bundled"
Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Candidate:
    """A strategy, described without its class, and how to get that."""

    name: str
    origin: str
    """Where it came from, for people."""
    source: Source
    bundle: Bundle | None = None
    root: Path | None = None
    """The folder that the bundle was read from."""
    summary: str = ""
    parameters: tuple[str, ...] = ()
    """A line for each."""
    fingerprint: str = ""

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and self.name.strip() and self.name.isprintable()):
            whose = self.source.attribute or "the bot"
            raise BrokenStrategy(f"{self.origin}: the name of {whose} must be text on one line")

    @property
    def bundles(self) -> dict[str, Bundle]:
        return {self.source.folder: self.bundle} if self.bundle else {}

    @property
    def kind(self) -> type[Strategy]:
        """The class, imported into this process."""
        if self.bundle and self.root and self.origin == BUNDLED:
            return strategies_in(import_file(self.bundle, self.root, self.source.file))[
                self.source.attribute
            ]
        with working_copies(self.bundles) as plugins:
            return strategy_class(self.source, self.bundles, plugins)

    def model(self, keys: Iterable[str] = (), plugins: Path | None = None) -> type[BaseModel]:
        """Its parameters. A program also takes any `keys`. `plugins` has a working copy, if any
        does.
        """
        if self.source.kind == "program" and self.root:
            return parameters_of(read_bot_file(self.root / self.source.file), keys)
        kind = strategy_class(self.source, self.bundles, plugins) if plugins else self.kind
        return parameter_model(kind)


def on_a_copy(
    work: Callable[[Path], Answer],
    bundles: dict[str, Bundle],
    root: Path | None,
    place: str,
    seconds: float,
    quiet: bool = False,
) -> Answer:
    """What `work` makes of working copies, in a child process. Errors speak of the files in
    `root`.
    """
    with working_copies(bundles) as plugins:
        try:
            return in_child(lambda: work(plugins), place, seconds, quiet=quiet)
        except InputError as error:
            cause = str(error)
            for folder in bundles if root else ():
                cause = cause.replace(str(plugins / folder), str(root))
            alone = root and all(len(bundle.files) == 1 for bundle in bundles.values())
            if alone and root and _lacks_neighbour(cause, root):
                cause += f". To use the files beside it, add --plugins {nearby(root)}"
            raise type(error)(cause) from None


def _lacks_neighbour(cause: str, root: Path) -> bool:
    if "No module named '" in cause:
        name = cause.partition("No module named '")[2].partition("'")[0].partition(".")[0]
        return (root / f"{name}.py").exists() or (root / name).is_dir()
    return "FileNotFoundError" in cause or ("cannot import name" in cause and "from ''" in cause)


def _lines(model: type[BaseModel]) -> tuple[str, ...]:
    lines = []
    for key, field in model.model_fields.items():
        default = " (required)"
        if not field.is_required():
            default = f"={spell_value(field.get_default(call_default_factory=True))}"
        lines.append(f"{key}{default}  {field.description or ''}".rstrip())
    return tuple(lines)


def _described(kind: type[Strategy], origin: str) -> tuple[str, str, tuple[str, ...]]:
    with user_code(f"{origin}: the parameters of {kind.__name__}"):
        return kind.name, summary(kind), _lines(parameter_model(kind))


def in_file(
    path: Path, plugin: Path, bundle: Bundle, seconds: float, origin: str = ""
) -> list[Candidate]:
    """The strategies of one file of a plugin, which is that file itself or a folder around it."""
    root = path.parent if plugin == path else plugin
    origin = origin or str(nearby(path))
    file = path.relative_to(root).as_posix()
    folder = bundle.folder_name(plugin.stem)

    def members(copy: Path) -> dict[str, tuple[str, str, tuple[str, ...]]]:
        kinds = strategies_in(import_file(bundle, copy, file))
        return {attribute: _described(kind, origin) for attribute, kind in kinds.items()}

    if origin == BUNDLED:
        described = members(root)
    else:
        place = f"{path} does not import"
        described = on_a_copy(
            lambda plugins: members(plugins / folder), {folder: bundle}, root, place, seconds, True
        )
    copy = {"folder": folder, "file": file, "sha256": bundle.sha256}
    return [
        Candidate(
            name,
            origin,
            Source(kind="file", attribute=attribute, **copy),
            bundle,
            root,
            about,
            lines,
        )
        for attribute, (name, about, lines) in described.items()
    ]


def in_bot_file(path: Path) -> Candidate:
    bot = read_bot_file(path)
    bundle = read_bundle(path.parent)
    folder = bundle.folder_name(path.parent.name)
    source = Source(kind="program", folder=folder, file=path.name, sha256=bundle.sha256)
    name = bot.name.strip() or path.parent.name
    lines = _lines(parameters_of(bot))
    return Candidate(name, str(nearby(path)), source, bundle, path.parent, bot.description, lines)


def in_entry_point(point: EntryPoint, seconds: float) -> list[Candidate]:
    package, version = (point.dist.name, point.dist.version) if point.dist else ("", "")
    place = f"the entry point {point.name} of {package} does not load"
    origin = f"{package} {version}"

    def members() -> list[Candidate]:
        with user_code(place):
            loaded = point.load()
            if not (isinstance(loaded, ModuleType) or is_strategy(loaded)):
                raise InputError("it must name a Strategy subclass or a module")
        kinds = strategies_in(loaded) if isinstance(loaded, ModuleType) else {point.attr: loaded}
        where = {"module": point.module, "package": package, "version": version}
        found = []
        for attribute, kind in kinds.items():
            name, about, lines = _described(kind, origin)
            source = Source(kind="installed", attribute=attribute, **where)
            found.append(Candidate(name, origin, source, summary=about, parameters=lines))
        return found

    return in_child(members, place, seconds, quiet=True)
