"""Turning SPECs and strategy objects into the entrants of a tournament."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from tourney.engine.strategy import Strategy, given_parameters
from tourney.errors import BrokenStrategy, InputError
from tourney.messages import nearby, quoted
from tourney.plugins.bundle import Bundle, read_bundle
from tourney.plugins.candidates import Candidate, require_same
from tourney.plugins.catalogue import Catalogue, NoStrategy
from tourney.plugins.objects import found_object
from tourney.plugins.patterns import Hit, count_strategies, find_hits, is_pattern
from tourney.plugins.places import user_path
from tourney.plugins.revisions import split_revision
from tourney.plugins.source import BUNDLED, Entrant
from tourney.plugins.spec import Spec, Spelt, parse_spec, read_value, spec_from_table, spell_value
from tourney.plugins.submissions.archives import Item, in_path
from tourney.plugins.submissions.work import Work
from tourney.spelling import fold

MAX_ENTRANTS = 200
MAX_LABEL = 200

StrategyLike = str | os.PathLike[str] | Mapping[str, Any] | Strategy | type[Strategy]


class Roster:
    """The entrants so far, and the files that they need. Each has been built once, as a test."""

    def __init__(self, catalogue: Catalogue, most: int = MAX_ENTRANTS) -> None:
        self.catalogue = catalogue
        self._most = most
        self.entrants: list[Entrant] = []
        self.bundles: dict[str, Bundle] = {}
        self.broken: dict[str, BrokenStrategy] = {}
        """By label, the files of a pattern that could not be entered."""
        self._unlabelled: dict[str, Candidate] = {}
        self._works: dict[Path, Candidate | InputError] = {}

    def require_room(self, listed: Sequence[StrategyLike], base: Path | None) -> None:
        """Refuses too many strategies by counting them, since importing them all takes long."""
        count = len(self.entrants)
        for given in listed:
            pattern = None
            with suppress(InputError):
                pattern = _pattern_in(as_spec(given), base)
            count += count_strategies(pattern, base) if pattern else 1
            if count > self._most:
                raise InputError(f"a tournament takes at most {self._most:,} entrants")

    def enter(
        self, given: StrategyLike | Spec, base: Path | None = None, *, lenient: bool = False
    ) -> list[Entrant]:
        """Adds the entrants that `given` stands for, and returns them.

        All of a pattern's broken files are named at once. If `lenient`, they are only noted.
        """
        before = len(self.entrants)
        try:
            self._enter(given, base)
        except BrokenStrategy as error:
            self.broken[_label_of(given)] = error
        if self.broken and not lenient:
            raise BrokenStrategy("\n".join(map(str, self.broken.values())))
        return self.entrants[before:]

    def _enter(self, given: StrategyLike | Spec, base: Path | None) -> None:
        if isinstance(given, Strategy | type):
            found, strategy = found_object(given)
            parameters = given_parameters(strategy)
            shown = {key: spell_value(value)[:40] for key, value in parameters.items()}
            self._add(found, self._label(None, found.name, shown), shown, "")
        elif pattern := _pattern_in(spec := as_spec(given), base):
            for hit in find_hits(pattern, base, self._holds_any):
                self._enter_hit(hit, spec)
        else:
            file = spec.file and str(user_path(spec.file, base) if base else spec.file)
            for found in self.catalogue.find(spec, base):
                self._enter_found(found, replace(spec, file=file))

    def enter_one(self, given: StrategyLike | Spec) -> Entrant:
        entered = self.enter(given)
        if len(entered) != 1:
            labels = ", ".join(entrant.label for entrant in entered) or "none"
            raise InputError(
                f"one strategy is needed here, not {labels}. file.py::NAME picks one from a file."
            )
        return entered[0]

    def enter_bundled(self, name: str) -> Entrant:
        """The bundled strategy of this name, even if one of the user's hides it."""
        self._enter_found(self.catalogue.bundled[name], Spec(name))
        return self.entrants[-1]

    def enter_work(self, items: list[Item], label: str) -> Entrant:
        """The one strategy in a student's work."""
        found = Work(items).strategy(self.catalogue.terms)
        self._enter_found(found, Spec(None, None, {"label": label}))
        return self.entrants[-1]

    def _holds_any(self, hit: Hit) -> bool:
        """False for a helper module that a pattern has found among the strategies."""
        try:
            if hit.is_work:
                self._works[hit.file] = Work(in_path(hit.file)).strategy(self.catalogue.terms)
                return True
            self.catalogue.homes |= {hit.folder} if hit.folder else set()
            if hit.folder and hit.folder not in self.catalogue.plugins:
                # First, so that it is the file's plugin even inside a wider one.
                self.catalogue.plugins = {
                    hit.folder: read_bundle(hit.folder)
                } | self.catalogue.plugins
            return (
                hit.named
                or hit.file.is_dir()
                or bool(self.catalogue.find(Spec(None, str(hit.file))))
            )
        except InputError as error:
            if hit.is_work:
                self._works[hit.file] = error
            return not isinstance(error, NoStrategy)

    def _enter_hit(self, hit: Hit, spec: Spec) -> None:
        label = "/".join(str(part) for part in (spec.parameters.get("label"), hit.label) if part)
        file = str(nearby(hit.file))
        own = Spec(spec.file and spec.name, file) if hit.file.is_file() else Spec(str(hit.file))
        try:
            if hit.folder and hit.folder not in self.catalogue.plugins:
                read_bundle(hit.folder)  # It could not be read, and this says why.
            if isinstance(work := self._works.get(hit.file), InputError):
                raise BrokenStrategy(f"{file}: {work}")
            every = [work] if work else self.catalogue.find(own)
            for found in every:
                named = label if len(every) == 1 else f"{label}/{found.name}"
                self._enter_found(
                    found, replace(own, parameters={**spec.parameters, "label": named})
                )
        except InputError as error:
            if len(self.entrants) >= self._most:
                raise
            self.broken[label] = (
                error if isinstance(error, BrokenStrategy) else BrokenStrategy(f"{file}: {error}")
            )

    def _enter_found(self, found: Candidate, spec: Spec) -> None:
        written = dict(spec.parameters)
        label = written.pop("label", None)
        if label is None and found.origin != BUNDLED:
            first = self._unlabelled.setdefault(fold(found.name), found)
            require_same(first, found, "Rename one, or give it a :label=NAME.")
        room = self._most - len(self.entrants)
        for variant in found.variants(written, room, self._most, self.catalogue.terms):
            shown = variant.swept or (variant.checked if label is None else {})
            full = self._label(label, found.name, {key: Spelt(text) for key, text in shown.items()})
            labelled = variant.swept or label or found.source.commit
            again = variant.parameters | ({"label": full} if labelled else {})
            self._add(
                found,
                full,
                variant.parameters,
                "" if found.unpacked else _again(found, spec.file, again),
                variant.swept,
            )

    def _label(self, label: Any, name: str, shown: Mapping[str, Any]) -> str:
        if label is not None and not (str(label).strip() and str(label).isprintable()):
            raise InputError(f"the label {quoted(label)} must be text on one line")
        wanted = str(Spec(name if label is None else str(label), None, shown))[:MAX_LABEL]
        taken = {entrant.label for entrant in self.entrants}
        numbered = (f"{wanted}#{copy}" for copy in range(2, self._most + 2))
        return wanted if wanted not in taken else next(one for one in numbered if one not in taken)

    def _add(
        self,
        found: Candidate,
        label: str,
        parameters: dict[str, Any],
        spec: str,
        swept: Mapping[str, str] = {},
    ) -> None:
        if len(self.entrants) >= self._most:
            raise InputError(f"a tournament takes at most {self._most} entrants")
        self.bundles |= found.bundles
        about = {
            key: getattr(found, key)
            for key in ("name", "source", "origin", "fingerprint", "at_home")
        }
        values = {key: read_value(text) for key, text in swept.items()}
        self.entrants.append(
            Entrant(label=label, parameters=parameters, spec=spec, swept=values, **about)
        )


def _pattern_in(spec: Spec, base: Path | None) -> str | None:
    where = spec.file or spec.name or ""
    return where if is_pattern(where, base) and (spec.file or "*" in where) else None


def _label_of(given: StrategyLike | Spec) -> str:
    """For a strategy that is too broken to tell its own name."""
    if isinstance(given, Strategy | type):
        return str(getattr(given, "name", ""))
    spec = as_spec(given)
    written, revision = split_revision(spec.file or spec.name or "", None)
    path = Path(written)
    usual = path.resolve().parent.name if path.stem == "bot" else path.stem
    return str(spec.parameters.get("label") or usual + f"@{revision}" * bool(revision))


def _again(found: Candidate, file: str | None, parameters: dict[str, Any]) -> str:
    """A SPEC that enters the strategy again, however odd its name."""
    name: str | None = found.name
    plain = not any(sign in found.name for sign in ":*/\\") and not found.name.endswith(".py")
    if found.source.kind == "program" or found.path:
        name = found.source.attribute or None
        file = found.path or file or found.origin
    elif found.root and (not plain or found.name.startswith("-")):
        name = found.source.attribute
        file = file or found.origin
    return str(Spec(name, f"./{file}" if file and file.startswith("-") else file, parameters))


def as_spec(given: Any) -> Spec:
    if isinstance(given, Spec):
        return given
    if isinstance(given, Mapping):
        return spec_from_table(given)
    if isinstance(given, str | os.PathLike):
        return parse_spec(os.fspath(given))
    raise InputError(
        f'{quoted(given)} is not a strategy. Give a name such as "most-tiles", a file or a table.'
    )
