"""The stored parts that results are read from. They may be those of several runs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from tourney.errors import InputError
from tourney.messages import nearby, notify
from tourney.store.run_folder import RunFolder, Survey
from tourney.tournament.manifest import Manifest
from tourney.tournament.schedule import Schedule

_SAME_SETTINGS = ("rounds", "players", "challenger", "clock")


def _with(table: pa.Table, name: str, column: pa.Array) -> pa.Table:
    return table.set_column(table.schema.get_field_index(name), table.field(name), column)


class JoinedPart(NamedTuple):
    folder: RunFolder
    part: range
    start: int
    """The part's blocks before this one are another run's too, and are left out."""
    shift: int
    """What is added to their numbers, so that they follow those of other seeds."""

    @property
    def blocks(self) -> range:
        return range(self.start + self.shift, self.part.stop + self.shift)

    def read(self, kind: str, joined: Manifest) -> pa.Table:
        is_results = kind == "results"
        folder = self.folder
        table = folder.results_and_luck(self.part) if is_results else folder.read(kind, self.part)
        own = self.folder.manifest
        schedule = Schedule.of(joined)
        if self.start > self.part.start:
            table = table.filter(pc.field("block") >= self.start)
        for name, size in (("block", 1), ("game", schedule.games_per_block)):
            if self.shift and name in table.schema.names:
                table = _with(table, name, pc.add(table[name], self.shift * size))
        if kind == "results" and own.labels != joined.labels:
            places = [joined.labels.index(label) for label in own.labels]
            lineups = table["lineup"].unique()
            again = [
                schedule.lineup_of([places[one] for one in Schedule.of(own).members(lineup)])
                for lineup in lineups.to_pylist()
            ]
            renumbered = pa.array(again, pa.int32()).take(pc.index_in(table["lineup"], lineups))
            table = _with(table, "lineup", renumbered)
        return table


def _differences(one: Manifest, other: Manifest) -> Iterator[str]:
    ours, others = (
        dict(run.rules)
        | {key: getattr(run.config, key) for key in _SAME_SETTINGS}
        | {"the play version": run.play_version}
        for run in (one, other)
    )
    for key in ours:
        if ours[key] != others[key]:
            yield f"{key} is {ours[key]} in the one and {others[key]} in the other"
    theirs = {entrant.label: entrant for entrant in other.entrants}
    for label in sorted(theirs.keys() ^ set(one.labels)):
        yield f"{label} is entered in only one"
    for entrant in one.entrants:
        if (twin := theirs.get(entrant.label)) and not entrant.plays_as(twin):
            same = entrant.spelt_parameters == twin.spelt_parameters
            yield f"{entrant.label} has other {'code' if same else 'parameters'}"


def require_joinable(folders: Sequence[RunFolder]) -> None:
    first, *others = folders
    for folder in folders if others else ():
        if folder.manifest.is_sequential:
            raise InputError(
                f"{nearby(folder.path)} is a comparison, which cannot be joined, since its results "
                "decided where it stopped. Use `tourney run` for that."
            )
        if found := list(_differences(first.manifest, folder.manifest)):
            raise InputError(
                f"{nearby(first.path)} and {nearby(folder.path)} cannot be joined: "
                f"{'; '.join(found[:8])}."
            )


def joined_parts(runs: Sequence[tuple[RunFolder, Survey]]) -> list[JoinedPart]:
    """In order. Runs of one seed have the same deals, so each of their blocks is taken once."""
    joined = []
    shift = 0
    for seed in dict.fromkeys(folder.manifest.config.seed for folder, _ in runs):
        same = [run for run in runs if run[0].manifest.config.seed == seed]
        parts = [(part, folder) for folder, survey in same for part in survey.parts]
        reached = shared = 0
        for part, folder in sorted(parts, key=lambda each: each[0].start):
            start = min(part.stop, max(part.start, reached))
            shared += start - part.start
            if start < part.stop:
                joined.append(JoinedPart(folder, part, start, shift))
                reached = part.stop
        shift += reached
        if shared:
            names = " and ".join(str(nearby(folder.path)) for folder, _ in same)
            notify(
                f"{names} have the same seed, {seed}, so {shared:,} of their blocks are shared, "
                "and count once. For new games, give each run its own --seed."
            )
    return joined
