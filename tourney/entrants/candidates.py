"""A candidate: a strategy that has been found, and becomes entrants by being sealed."""

import hashlib
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import packages_distributions
from pathlib import Path
from typing import Any, TypeVar

from tourney.children.limits import Limits
from tourney.engine.strategy import Batching
from tourney.entrants.bot_file import read_bot_file
from tourney.entrants.code import Code, installed_version, with_private_files
from tourney.entrants.entrant import BUNDLED, Entrant, Input, Source, listing_of
from tourney.entrants.file_trees import FileTree
from tourney.entrants.files import HELD, LINKED, Bundle, digest_of, require_small
from tourney.entrants.importing import RESERVED
from tourney.entrants.inspection import Description, TooSlow, ask_child, try_variants
from tourney.entrants.mirror import Mirror, Uses
from tourney.entrants.parameters import Variant, paths_in, variants
from tourney.entrants.program_builds import prepare
from tourney.entrants.sealing import Plugin, secret_held_by
from tourney.entrants.spec import read_value
from tourney.entrants.survey import Seal, seal_of
from tourney.entrants.tracebacks import MissingFile
from tourney.entrants.trial import Trial, try_out
from tourney.errors import BrokenStrategy, InputError, at
from tourney.machine import Scratch, require_resources, shortages
from tourney.masking import require_no_secret, secret_refusal
from tourney.messages import nearby, notify, quoted
from tourney.spelling import fold

Answer = TypeVar("Answer")
_packages = cache(packages_distributions)


@dataclass(frozen=True)
class Candidate:
    """A strategy, described without its class. Its `source` has no hash until it is sealed."""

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
    steady: bytes = b""
    """For an object, a pickle that is the same in every session."""
    batched: Batching = ""
    is_async: bool = False
    repeatable: bool = True

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and self.name.strip() and self.name.isprintable()):
            whose = self.source.attribute or "the bot"
            raise BrokenStrategy(f"{self.origin}: the name of {whose} must be text on one line")

    @classmethod
    def of(cls, entrant: Entrant, bundle: Bundle) -> "Candidate":
        """An entrant that is sealed already, to be asked about other parameters."""
        plugin = Plugin(FileTree(), Path(os.devnull), bundle, confined=True)
        return cls(entrant.name, "", entrant.source, plugin, repeatable=entrant.repeatable)

    def _copy(self, top: Path, named: Bundle, limits: Limits) -> Code:
        plugin = self.plugin
        source = self.source
        files = plugin.files | named
        is_sandboxed = limits.isolation == "sandbox"
        if source.kind == "file" and not source.sha256:
            around = seal_of(plugin, source.file, plugin.files, named, Uses(), []).around
            source = source.model_copy(update={"surroundings": around})
        files = with_private_files(source, files, limits)
        for file in (one for one in files.values() if one.size > LINKED and not is_sandboxed):
            file.seal()  # So the link leads to no file of the user's.
        return Code.in_copy(source, files, top, HELD if is_sandboxed else LINKED)

    def ask(
        self,
        question: Callable[..., Answer],
        *arguments: object,
        limits: Limits,
        place: str,
        seconds: float | None = None,
        named: Bundle | None = None,
        trial: Trial | None = None,
    ) -> Answer:
        """What `question` makes of the Code. A user's runs in a child, and can change no file.

        Unless it is confined, it finds its files where plain Python would, and `trial` is told.
        """
        plugin = self.plugin
        if self.origin == BUNDLED:
            return question(Code(self.source, plugin.root, bundled=True), *arguments)
        while True:
            with Scratch() as scratch, shortages():
                top = scratch / "plugin"
                mirror = None if plugin.confined else Mirror(plugin, top, named or {})
                code = mirror.code(self.source) if mirror else self._copy(top, named or {}, limits)
                if trial:
                    vars(trial).update(vars(Trial(uses=mirror.uses if mirror else Uses())))
                try:
                    answer = ask_child(
                        question,
                        code,
                        *arguments,
                        limits=limits,
                        place=place,
                        seconds=seconds or limits.import_seconds,
                        use=mirror.serve if mirror else None,
                        trial=trial.hear if trial else None,
                    )
                except InputError as error:
                    require_resources(scratch)
                    if mirror and not isinstance(error, TooSlow) and mirror.has_learned():
                        continue
                    error.args = (self._explained(error, code),)
                    raise
                if not (mirror and mirror.has_learned()):
                    return answer

    def _explained(self, error: InputError, code: Code) -> str:
        root = nearby(self.plugin.root)
        own = str(code.root / self.source.file)
        cause = str(error).replace(own, self.origin or self.source.file, bool(self.source.file))
        cause = cause.replace(str(code.root), str(root)).removeprefix("./")
        cause = cause.replace(str(code.top), "")
        if isinstance(error, MissingFile) and self.origin and self.plugin.root.is_absolute():
            if self.plugin.tree.revision:
                return f"{cause}. It has only the files of its revision."
            if self.plugin.confined:
                return f"{cause.rstrip('.')}. To seal all the files beside it, add --plugins {root}"
        return cause

    def described_as(self, attribute: str, found: Description) -> "Candidate":
        source = self.source.model_copy(update={"attribute": attribute})
        return replace(self, source=source, **found._asdict())

    def variants(
        self, written: dict[str, Any], most: int, limits: Limits, base: Path | None
    ) -> list[Variant]:
        """What these parameters stand for. Relative paths in them start from `base`."""
        require_no_secret(f"{self.name}: a parameter", written)
        if self.source.kind == "program":
            files = self.plugin.files
            require_small(self.origin, files)
            require_no_secret(self.origin, read_bot_file(files[self.source.file].read()).params)
            with Scratch() as scratch, shortages(), at(nearby(self.plugin.root)):
                bot, _ = prepare(Code.in_copy(self.source, files, scratch / "plugin"), limits)
            with at(self.name):
                return variants(bot.parameter_model(written), written, most, None)
        if not (written or self.parameters or self.plugin.confined):
            return [Variant({}, {}, {}, {}, [])]  # Its trial builds it.
        asked = (self.name, written, most, base or Path.cwd())
        place = f"{self.name} cannot be built"
        every, imported = self.ask(try_variants, *asked, limits=limits, place=place)
        self.plugin.imported.update(imported)
        return every

    def trial(
        self, parameters: dict[str, Any], named: Bundle, limits: Limits, most: int | None = None
    ) -> Trial:
        """Once it is built, a death or a hang only ends the trial. Play will tell of those."""
        trial = Trial()
        try:
            asked = (self.name, parameters, most if self.repeatable else 0, limits.clock)
            place = f"{self.name} cannot be built"
            self.ask(try_out, *asked, limits=limits, place=place, named=named, trial=trial)
        except InputError as error:
            if not trial.is_built or isinstance(error, MissingFile) or type(error) is InputError:
                raise
        return trial

    def _require_same_play(
        self, entrant: Entrant, files: Bundle, named: Bundle, tried: Trial, limits: Limits
    ) -> None:
        """A strategy that does not repeat its games at all is left to the spot checks."""

        def again(found: Candidate) -> Trial:
            return found.trial(entrant.sealed_parameters, named, limits, len(tried.moves))

        sealed = Candidate.of(entrant, files)
        with at(f"{self.origin} does not work from its seal"):
            first = again(sealed)
        if limits.clock or not first.differs_from(tried):
            return
        if not (again(sealed).differs_from(first) or again(self).differs_from(tried)):
            raise BrokenStrategy(
                f"{self.origin} plays otherwise from its seal than where it lies. It may depend "
                "on the path of its folder, or on a file that only native code reads. Name that "
                "file in a Path parameter."
            )

    def seal(self, variant: Variant, limits: Limits, base: Path | None) -> tuple[Entrant, Bundle]:
        """The entrant, under its bare name, and all its files."""
        plugin = self.plugin
        main = self.source.file
        plugin.mounts = {}
        inputs: dict[str, Input] = {}
        named: Bundle = {}
        own = {name: file for name, file in plugin.files.items() if name == main}
        for key, value in variant.paths.items():
            with at(self.name):
                found, files = plugin.input(key, value, base, key in variant.parameters)
            inputs |= {key: found} if found else {}
            (named if found else own).update(files)
        values = {key: one.value for key, one in inputs.items()}
        own |= plugin.without_alternatives(paths_in(values), variant.unused)
        require_small(self.origin, own | named)
        is_watched = not plugin.confined and self.source.kind != "program"
        if is_watched and self.source.kind == "file" and (variable := secret_held_by(own[main])):
            raise secret_refusal(self.origin, variable)
        trial = Trial()
        if is_watched or (variant.paths and self.origin != BUNDLED):
            trial = self.trial(
                variant.parameters | values, named, limits, None if is_watched else 0
            )
        seal = Seal(own)
        if own and self.origin != BUNDLED:
            folders = [*map(plugin.path, trial.folders), *plugin.folders]
            seal = seal_of(plugin, main, own, named, trial.uses, folders)
            require_small(self.origin, seal.files | named)
        libraries = _libraries({*plugin.imported, *trial.imported})
        plugin.tree.require_not_installed(libraries)
        entrant = Entrant(
            label=self.name,
            name=self.name,
            parameters=variant.parameters,
            source=self._sealed_source(seal, named) if seal.files else self.source,
            origin=self.origin,
            spec="",
            inputs=inputs,
            at_home=True,
            batched=self.batched,
            is_async=self.is_async,
            repeatable=self.repeatable,
            fingerprint=self._fingerprint(seal) if self.steady else "",
            libraries={} if self.origin == BUNDLED else libraries,
        )
        if is_watched:
            self._require_same_play(entrant, seal.files, named, trial, limits)
        for name in sorted(trial.uses.absent) if plugin.tree.revision else ():
            if FileTree().is_file(path := plugin.path(name)):
                notify(f"{nearby(path)} is not in {plugin.tree.revision}, which plays without it.")
        return entrant, seal.files | named

    def varied(
        self, entrant: Entrant, name: str, value: Any, limits: Limits, base: Path | None
    ) -> tuple[str, Any, Input | None, Bundle]:
        """Another value for one parameter: its name, the value as read, and any files it names."""
        others = {
            key: one for key, one in entrant.sealed_parameters.items() if fold(key) != fold(name)
        }
        (variant,) = self.variants(others | {name: value}, 1, limits, base)
        (name,) = variant.checked.keys() - others.keys()
        read = read_value(variant.checked[name])
        if name not in variant.paths:
            return name, read, None, {}
        return name, read, *self.plugin.input(name, variant.paths[name], base, given=True)

    def _fingerprint(self, seal: Seal) -> str:
        """An object's, with its files but without its pickle."""
        others = seal.counted
        del others[self.source.file]
        digest = digest_of(others) if others else ""
        return hashlib.sha256(self.steady + digest.encode()).hexdigest()

    def _sealed_source(self, seal: Seal, named: Bundle) -> Source:
        listing = listing_of(seal.files)
        sha256 = digest_of(seal.counted)
        tree = self.plugin.tree
        every = [*seal.files, *named, *seal.unstored]
        sealed = {
            "files": listing,
            "sha256": sha256,
            "folder": f"{self.source.folder}-{sha256[:8]}",
            "surroundings": seal.around,
            "commit": tree.commit,
            "ignored": [name for name in every if tree.is_ignored(self.plugin.path(name))],
        }
        return self.source.model_copy(update=sealed)


def _libraries(modules: Iterable[str]) -> dict[str, str]:
    foreign = (name for name in set(modules) - RESERVED if not name.startswith("tourney_"))
    packages = {package for name in foreign for package in _packages().get(name, ())}
    return {package: installed_version(package) for package in sorted(packages)}


def are_same(one: Candidate, other: Candidate) -> bool:
    """Whether the two are one class, or copies of one file."""
    fewer, more = sorted((one.plugin.files, other.plugin.files), key=len)
    if not fewer:
        return one.source == other.source
    main = (one.plugin.files[one.source.file], other.plugin.files[other.source.file])
    pairs = [main] if len(fewer) == 1 else [(fewer[name], more.get(name)) for name in fewer]
    alike = all(
        b and (a is b or (a.size == b.size and digest_of({"": a}) == digest_of({"": b})))
        for a, b in pairs
    )
    return alike and one.source.attribute == other.source.attribute


def clash(one: Candidate, other: Candidate, remedy: str = "Rename one.") -> InputError:
    """For two different strategies that go by one name."""
    places = (f"{each.source.attribute or 'the bot'} in {each.origin}" for each in (one, other))
    return InputError(
        f"two strategies are called {quoted(other.name)}: {' and '.join(places)}. {remedy}"
    )
