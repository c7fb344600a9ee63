"""Turning SPECs and strategy objects into the entrants of a tournament."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from tourney.engine.strategy import Strategy
from tourney.entrants.archives import Item
from tourney.entrants.candidates import Candidate, are_same, clash
from tourney.entrants.catalogue import Catalogue, bundled_candidates
from tourney.entrants.entrant import BUNDLED, Entrant
from tourney.entrants.files import Bundle
from tourney.entrants.objects import found_object
from tourney.entrants.parameters import Variant, require_few
from tourney.entrants.resolver import count_strategies, in_pattern, pattern_in, resolve
from tourney.entrants.revisions import split_revision
from tourney.entrants.sealing import Plugin
from tourney.entrants.spec import Spec, as_spec, read_value, spell_value
from tourney.errors import BrokenStrategy, InputError
from tourney.messages import nearby, notify, printable, quoted
from tourney.spelling import fold

MAX_ENTRANTS = 200
MAX_LABEL = 200
MOST_NAMED = 20  # Files, in a notice.

StrategyLike = str | os.PathLike[str] | Mapping[str, Any] | Strategy | type[Strategy]


class Roster:
    """The entrants so far, and the files that they need. Each has been built once, as a test."""

    def __init__(self, catalogue: Catalogue, most: int = MAX_ENTRANTS, quiet: bool = False) -> None:
        self._quiet = quiet
        self.catalogue = catalogue
        self._most = most
        self.entrants: list[Entrant] = []
        self.bundles: dict[str, Bundle] = {}
        """By the entrants' `folder`."""
        self.broken: dict[str, BrokenStrategy] = {}
        """By label, the files of a pattern that could not be entered."""
        self._unlabelled: dict[str, Candidate] = {}
        self._told: set[str] = set()

    def require_room(self, listed: Sequence[StrategyLike], base: Path | None) -> None:
        """Refuses too many strategies by counting them, since importing them all takes long."""
        count = len(self.entrants)
        for given in listed:
            pattern = None
            with suppress(InputError):
                pattern = pattern_in(as_spec(given), base)
            count += count_strategies(pattern, base) if pattern else 1
            require_few(count, self._most)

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
            found, variant = found_object(given, self.catalogue.finder.tree)
            require_few(len(self.entrants) + 1, self._most)
            shown = {key: spell_value(text) for key, text in variant.checked.items()}
            self._add(found, variant, self._label(None, found.name, shown), "", base)
        elif pattern := pattern_in(spec := as_spec(given), base):
            matches = in_pattern(self.catalogue, pattern, spec.file and spec.name, base)
            for label, every in matches.items():
                self._enter_match(every, label, spec.parameters, base)
        else:
            for found in resolve(self.catalogue, spec, base):
                self._enter_found(found, spec.parameters, base)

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
        self._enter_found(bundled_candidates()[name], {}, None)
        return self.entrants[-1]

    def enter_work(self, items: list[Item], label: str, given: Bundle | None = None) -> Entrant:
        """The one strategy in a student's work, with the files that the course has `given` out."""
        self._enter_found(self.catalogue.finder.in_work(items, given), {"label": label}, None)
        return self.entrants[-1]

    def _enter_match(
        self,
        every: list[Candidate] | InputError,
        label: str,
        parameters: Mapping[str, Any],
        base: Path | None,
    ) -> None:
        label = "/".join(str(part) for part in (parameters.get("label"), label) if part)
        if isinstance(every, InputError):
            self.broken[label] = BrokenStrategy(str(every))
            return
        for found in every:
            named = label if len(every) == 1 else f"{label}/{found.name}"
            try:
                self._enter_found(found, {**parameters, "label": named}, base)
            except InputError as error:
                if len(self.entrants) >= self._most:
                    raise
                place = "" if found.origin in str(error) else f"{found.path}: "
                self.broken[named] = BrokenStrategy(f"{place}{error}")

    def _enter_found(
        self, found: Candidate, parameters: Mapping[str, Any], base: Path | None
    ) -> None:
        written = dict(parameters)
        label = written.pop("label", None)
        if label is None and found.origin != BUNDLED:
            first = self._unlabelled.setdefault(fold(found.name), found)
            if not are_same(first, found):
                raise clash(first, found, "Rename one, or give it a :label=NAME.")
        every = found.variants(written, self._most, self.catalogue.limits, base)
        require_few(len(self.entrants) + len(every), self._most)
        for variant in every:
            shown = variant.swept or (variant.checked if label is None else {})
            full = self._label(label, found.name, shown)
            labelled = variant.swept or label or found.plugin.tree.commit
            again = variant.parameters | ({"label": full} if labelled else {})
            self._add(found, variant, full, _again(found, again), base)

    def _label(self, label: Any, name: str, shown: Mapping[str, str]) -> str:
        if label is not None and not (str(label).strip() and str(label).isprintable()):
            raise InputError(f"the label {quoted(label)} must be text on one line")
        listed = ",".join(f"{key}={text}" for key, text in shown.items())
        wanted = ((name if label is None else str(label)) + (listed and f":{listed}"))[:MAX_LABEL]
        taken = {entrant.label for entrant in self.entrants}
        numbered = (f"{wanted}#{copy}" for copy in range(2, self._most + 2))
        return wanted if wanted not in taken else next(one for one in numbered if one not in taken)

    def _tell_of_files(self, label: str, entrant: Entrant, plugin: Plugin) -> None:
        """What is in a folder gets sent along with it, so nothing goes there unsaid."""
        source = entrant.source
        data = [name for name in entrant.files if name != source.file and name[-3:] != ".py"]
        for names, news in (
            (data, "is sealed with"),
            (
                source.around.outside,
                "has private files, which are not stored but read where they lie:",
            ),
        ):
            paths = [str(nearby(plugin.path(name))) for name in names]
            more = f" and {len(paths) - MOST_NAMED:,} more" if paths[MOST_NAMED:] else ""
            sentence = f"{news} {', '.join(paths[:MOST_NAMED])}{more}"
            if paths and sentence not in self._told:
                self._told.add(sentence)
                notify(printable(f"{label} {sentence}."))

    def _add(
        self, found: Candidate, variant: Variant, label: str, spec: str, base: Path | None
    ) -> None:
        entrant, bundle = found.seal(variant, self.catalogue.limits, base)
        swept = {key: read_value(text) for key, text in variant.swept.items()}
        self.bundles[entrant.folder] = bundle
        if found.origin != BUNDLED and found.plugin.root.is_absolute() and not self._quiet:
            self._tell_of_files(label, entrant, found.plugin)
        self.entrants.append(
            entrant.model_copy(update={"label": label, "spec": spec, "swept": swept})
        )


def _label_of(given: StrategyLike | Spec) -> str:
    """For a strategy that is too broken to tell its own name."""
    if isinstance(given, Strategy | type):
        return str(getattr(given, "name", ""))
    spec = as_spec(given)
    written, revision = split_revision(spec.file or spec.name or "", None)
    path = Path(written)
    usual = path.resolve().parent.name if path.stem == "bot" else path.stem
    return str(spec.parameters.get("label") or "@".join(filter(None, [usual, revision])))


def _again(found: Candidate, parameters: dict[str, Any]) -> str:
    """A SPEC that enters the strategy again, however odd its name."""
    odd = set(found.name) & set(":*/\\") or found.name.endswith(".py") or found.name[0] == "-"
    if not (found.path or (odd and found.source.file)):
        return str(Spec(found.name, None, parameters))
    path = found.path or found.origin
    path = f"./{path}" if path.startswith("-") else path
    return str(Spec(found.source.attribute or None, path, parameters))
