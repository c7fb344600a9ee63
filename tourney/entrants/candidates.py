"""A candidate: a strategy that has been found, and becomes entrants by being sealed."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import packages_distributions
from pathlib import Path
from typing import Any, TypeVar

from tourney.children.limits import Limits
from tourney.engine.strategy import Batching
from tourney.entrants.code import Code, installed_version
from tourney.entrants.entrant import BUNDLED, Entrant, Input, Source, listing_of
from tourney.entrants.file_trees import FileTree, reading
from tourney.entrants.files import Bundle, digest_of, folder_name, require_small, write_copy
from tourney.entrants.importing import RESERVED
from tourney.entrants.inspection import (
    Description,
    TooSlow,
    ask_child,
    try_constructing,
    try_variants,
)
from tourney.entrants.parameters import Variant, paths_in, variants
from tourney.entrants.program_builds import prepare
from tourney.entrants.sealing import Plugin
from tourney.entrants.spec import read_value
from tourney.entrants.tracebacks import MissingFile
from tourney.errors import BrokenStrategy, InputError, at
from tourney.messages import nearby, quoted
from tourney.spelling import fold

Answer = TypeVar("Answer")
_packages = cache(packages_distributions)


@dataclass(frozen=True)
class Candidate:
    """A strategy, described without its class. Its `source` has no hash yet."""

    name: str
    origin: str
    """Where it came from, for people."""
    source: Source
    plugin: Plugin
    summary: str = ""
    parameters: Sequence[str] = ()
    """A line for each."""
    path: str = ""
    """What a SPEC says to find it again."""
    fingerprint: str = ""
    batched: Batching = ""
    sealed: bool = True
    """False for an entrant of formats 1 to 3, which may need the working tree."""

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and self.name.strip() and self.name.isprintable()):
            whose = self.source.attribute or "the bot"
            raise BrokenStrategy(f"{self.origin}: the name of {whose} must be text on one line")

    @classmethod
    def of(cls, entrant: Entrant, bundle: Bundle) -> "Candidate":
        """An entrant that is sealed already, to be asked about other parameters."""
        plugin = Plugin(FileTree(), Path(os.devnull), bundle, confined=True)
        return cls(entrant.name, "", entrant.source, plugin, sealed=entrant.is_sealed)

    @contextmanager
    def _code(self, files: Bundle) -> Iterator[Code]:
        """In a scratch copy, so that what it writes is not kept."""
        with tempfile.TemporaryDirectory(prefix="tourney-", ignore_cleanup_errors=True) as scratch:
            root = Path(scratch, "plugin").resolve()
            linked = write_copy(files, root, links=self.source.kind != "program")
            yield Code(self.source, root, False, self.sealed, self.sealed, linked)

    def ask(
        self,
        question: Callable[..., Answer],
        *arguments: object,
        limits: Limits,
        place: str,
        seconds: float | None = None,
        files: Callable[[], Bundle] | None = None,
    ) -> Answer:
        """What `question` makes of the Code. A user's runs in a child.

        A module that it turns out to need is added to the plugin, and it is asked again.
        """
        plugin = self.plugin
        if self.origin == BUNDLED:
            return question(Code(self.source, plugin.root, bundled=True), *arguments)
        while True:
            with self._code(files() if files else plugin.files) as code:
                try:
                    limit = seconds or limits.import_seconds
                    return ask_child(
                        question, code, *arguments, limits=limits, place=place, seconds=limit
                    )
                except TooSlow:
                    raise
                except InputError as error:
                    if isinstance(error, MissingFile) and not plugin.confined:
                        folders = [Path(error.folder)] if error.folder else []
                        if plugin.add_module(error.module, folders):
                            continue
                    raise type(error)(self._explained(error, code.root)) from None

    def _explained(self, error: InputError, copy: Path) -> str:
        root = nearby(self.plugin.root)
        cause = str(error).replace(
            str(copy / self.source.file), self.origin or self.source.file, bool(self.source.file)
        )
        cause = cause.replace(str(copy), str(root)).removeprefix("./")
        if isinstance(error, MissingFile) and self.origin and self.plugin.root.is_absolute():
            if self.plugin.tree.revision:
                return f"{cause}. It has only the files of its revision."
            if not error.module or self.plugin.confined:
                return f"{cause}. To seal all the files beside it, add --plugins {root}"
        return cause

    def described_as(self, found: Description) -> "Candidate":
        source = self.source.model_copy(update={"attribute": found.attribute})
        about = found._asdict()
        del about["attribute"]
        return replace(self, source=source, **about)

    def variants(
        self, written: dict[str, Any], room: int, most: int, limits: Limits, base: Path | None
    ) -> list[Variant]:
        """What these parameters stand for. Relative paths in them start from `base`."""
        if self.source.kind == "program":
            with self._code(self.plugin.files) as code, at(nearby(self.plugin.root)):
                source = self.source.model_copy(update={"sha256": digest_of(self.plugin.files)})
                bot, _ = prepare(replace(code, source=source), limits)
            with at(self.name):
                return variants(bot.parameter_model(written), written, room, most, None)
        asked = (self.name, written, room, most, base or Path.cwd())
        place = f"{self.name} cannot be built"
        every, imported = self.ask(try_variants, *asked, limits=limits, place=place)
        self.plugin.imported.update(imported)
        return every

    def seal(self, variant: Variant, limits: Limits, base: Path | None) -> tuple[Entrant, Bundle]:
        """The entrant, under its bare name, and all its files."""
        inputs: dict[str, Input] = {}
        named: Bundle = {}
        for key, value in variant.paths.items():
            with at(f"{self.name}: {key}"), reading():
                found, files = self.plugin.input(key, value, base, key in variant.parameters)
            inputs |= {key: found} if found else {}
            named |= files
        values = {key: one.value for key, one in inputs.items()}

        def own_files() -> Bundle:
            return self.plugin.without_alternatives(paths_in(values), variant.unused) | {
                name: file for name, file in self.plugin.files.items() if name == self.source.file
            }

        require_small(self.origin, {name: one.size for name, one in (own_files() | named).items()})
        if variant.paths and self.source.kind != "object":
            self.plugin.imported.update(
                self.ask(
                    try_constructing,
                    *(self.name, variant.parameters | values),
                    limits=limits,
                    place=f"{self.name} cannot be built",
                    files=lambda: own_files() | named,
                )
            )
        files = own_files()
        entrant = Entrant(
            label=self.name,
            name=self.name,
            parameters=variant.parameters,
            source=self._source_with(files),
            origin=self.origin,
            spec="",
            inputs=inputs,
            at_home=True,
            batched=self.batched,
            fingerprint=self.fingerprint,
            libraries={} if self.origin == BUNDLED else _libraries(self.plugin.imported, files),
        )
        return entrant, files | named

    def varied(
        self, entrant: Entrant, name: str, value: Any, limits: Limits, base: Path | None
    ) -> tuple[str, Any, Input | None, Bundle]:
        """Another value for one parameter: its name, the value as read, and any files it names."""
        others = {
            key: one for key, one in entrant.sealed_parameters.items() if fold(key) != fold(name)
        }
        (variant,) = self.variants(others | {name: value}, 1, 1, limits, base)
        (name,) = variant.checked.keys() - others.keys()
        read = read_value(variant.checked[name])
        if name not in variant.paths:
            return name, read, None, {}
        with at(name), reading():
            return name, read, *self.plugin.input(name, variant.paths[name], base, given=True)

    def _source_with(self, files: Bundle) -> Source:
        if not files:
            return self.source
        with reading():
            listing = listing_of(files)
        sha256 = digest_of(files)
        folder = folder_name(self.source.folder, sha256)
        sealed = {"files": listing, "sha256": sha256, "folder": folder}
        return self.source.model_copy(update=sealed | {"commit": self.plugin.tree.commit})


def _libraries(modules: Iterable[str], files: Bundle) -> dict[str, str]:
    own = {name.partition("/")[0].removesuffix(".py") for name in files}
    foreign = (name for name in set(modules) - own - RESERVED if not name.startswith("tourney_"))
    packages = {package for name in foreign for package in _packages().get(name, ())}
    return {package: installed_version(package) for package in sorted(packages)}


def are_same(one: Candidate, other: Candidate) -> bool:
    """Whether the two are one class, or copies of one file."""
    fewer, more = sorted((one.plugin.files, other.plugin.files), key=len)
    if not fewer:
        return one.source == other.source
    main = (one.plugin.files[one.source.file], other.plugin.files[other.source.file])
    pairs = [main] if len(fewer) == 1 else [(fewer[name], more.get(name)) for name in fewer]
    alike = all(b and (a is b or a.read() == b.read()) for a, b in pairs)
    return alike and one.source.attribute == other.source.attribute


def require_same(one: Candidate, other: Candidate, remedy: str = "Rename one.") -> None:
    """Refuses two different strategies that go by one name."""
    if not are_same(one, other):
        places = (f"{each.source.attribute or 'the bot'} in {each.origin}" for each in (one, other))
        raise InputError(
            f"two strategies are called {quoted(other.name)}: {' and '.join(places)}. {remedy}"
        )
