"""Candidates: the strategies that a file, a program's folder or an entry point offers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import Any, TypeVar

from tourney.children.terms import Terms
from tourney.errors import BrokenStrategy, InputError, at
from tourney.messages import nearby, quoted
from tourney.plugins.building import Code
from tourney.plugins.bundle import Bundle, read_bundle, working_copies
from tourney.plugins.inspection import (
    Description,
    TooSlow,
    ask_child,
    describe_entry_point,
    describe_file,
    parameter_lines,
    try_variants,
)
from tourney.plugins.programs.bot_file import read_bot_file
from tourney.plugins.programs.build import prepare
from tourney.plugins.source import BUNDLED, Source
from tourney.plugins.sweeps import Variant, variants
from tourney.plugins.tracebacks import MissingFile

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
    parameters: Sequence[str] = ()
    """A line for each."""
    at_home: bool = False
    fingerprint: str = ""
    path: str = ""
    """What a SPEC must say to find it again, if its name or its file would not do."""
    unpacked: bool = False
    """Whether it was found inside somebody's work, where no SPEC could name it."""

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and self.name.strip() and self.name.isprintable()):
            whose = self.source.attribute or "the bot"
            raise BrokenStrategy(f"{self.origin}: the name of {whose} must be text on one line")

    @property
    def bundles(self) -> dict[str, Bundle]:
        return {self.source.folder: self.bundle} if self.bundle else {}

    def ask(
        self,
        question: Callable[..., Answer],
        *arguments: object,
        terms: Terms,
        place: str,
        seconds: float | None = None,
    ) -> Answer:
        """What `question` makes of the Code. A user's runs in a child, from a working copy."""
        if self.origin == BUNDLED and self.root:
            return question(Code(self.source, self.root, bundled=True), *arguments)
        with working_copies(self.bundles) as plugins:
            code = Code(self.source, plugins / self.source.folder, at_home=self.at_home)
            limit = seconds or terms.import_seconds
            try:
                return ask_child(
                    question, code, *arguments, terms=terms, place=place, seconds=limit
                )
            except TooSlow:
                raise
            except InputError as error:
                cause = str(error).replace(str(code.root), str(nearby(self.root or code.root)))
                raise type(error)(cause + self._advice(error)) from None

    def variants(
        self, written: dict[str, Any], room: int, most: int, terms: Terms
    ) -> list[Variant]:
        """What these parameters stand for. Each has been built once, as a worker will build it."""
        if self.source.kind != "program":
            place = f"{self.name} cannot be built"
            return self.ask(try_variants, self.name, written, room, most, terms=terms, place=place)
        with working_copies(self.bundles) as plugins, at(nearby(self.root or plugins)):
            bot, _ = prepare(Code(self.source, plugins / self.source.folder), terms)
        with at(self.name):
            return variants(bot.parameter_model(written), written, room, most)

    def _advice(self, error: InputError) -> str:
        alone = self.bundle and len(self.bundle.files) == 1 and not self.at_home
        if not (alone and self.root and isinstance(error, MissingFile)):
            return ""
        beside = any((self.root / f"{error.wanted}{end}").exists() for end in ("", ".py"))
        return f". To use the files beside it, add --plugins {nearby(self.root)}" * beside

    def described_as(self, found: Description) -> "Candidate":
        source = self.source.model_copy(update={"attribute": found.attribute})
        about = {"summary": found.summary, "parameters": found.parameters}
        return replace(self, name=found.name, source=source, **about)  # type: ignore[arg-type]


def in_file(
    path: Path,
    plugin: Path,
    bundle: Bundle,
    terms: Terms,
    seconds: float | None = None,
    origin: str = "",
    at_home: bool = False,
) -> list[Candidate]:
    """The strategies of one file of a plugin, which is that file itself or a folder around it."""
    root = path.parent if plugin == path else plugin
    file = path.relative_to(root).as_posix()
    source = Source(
        kind="file", folder=bundle.folder_name(plugin.stem), file=file, sha256=bundle.sha256
    )
    whole = Candidate("?", origin or str(nearby(path)), source, bundle, root, at_home=at_home)
    place = f"{nearby(path)} does not import"
    found = whole.ask(describe_file, whole.origin, terms=terms, place=place, seconds=seconds)
    return [whole.described_as(one) for one in found]


def in_bot_file(path: Path) -> Candidate:
    bot = read_bot_file(path)
    bundle = read_bundle(path.parent)
    folder = bundle.folder_name(path.parent.name)
    source = Source(kind="program", folder=folder, file=path.name, sha256=bundle.sha256)
    name = bot.name.strip() or path.parent.name
    lines = parameter_lines(bot.parameter_model())
    return Candidate(name, str(nearby(path)), source, bundle, path.parent, bot.description, lines)


def in_entry_point(point: EntryPoint, terms: Terms, seconds: float) -> list[Candidate]:
    package, version = (point.dist.name, point.dist.version) if point.dist else ("", "")
    source = Source(kind="installed", module=point.module, package=package, version=version)
    whole = Candidate("?", f"{package} {version}", source)
    place = f"the entry point {point.name} of {package} does not load"
    bare = EntryPoint(point.name, point.value, point.group)
    found = whole.ask(describe_entry_point, bare, place, terms=terms, place=place, seconds=seconds)
    return [whole.described_as(one) for one in found]


def are_same(one: Candidate, other: Candidate) -> bool:
    """Whether the two are one class, or copies of one file."""
    if one.bundle is None or other.bundle is None:
        return one.source == other.source
    same_text = one.bundle.files[one.source.file] == other.bundle.files[other.source.file]
    alone = len(one.bundle.files) == 1 or len(other.bundle.files) == 1
    same_class = same_text and one.source.attribute == other.source.attribute
    return same_class and (alone or one.bundle.sha256 == other.bundle.sha256)


def require_same(one: Candidate, other: Candidate, remedy: str = "Rename one.") -> None:
    """Refuses two different strategies that go by one name."""
    if not are_same(one, other):
        raise InputError(
            f"two strategies are called {quoted(other.name)}: {_place(one)} and {_place(other)}. "
            f"{remedy}"
        )


def _place(found: Candidate) -> str:
    file = (
        found.root / found.source.file if found.root and found.origin == BUNDLED else found.origin
    )
    return f"{found.source.attribute or 'the bot'} in {file}"
