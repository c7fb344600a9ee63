"""Playing stored blocks again, to see that their entrants still play as they did."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tourney.entrants.catalogue import is_ours
from tourney.errors import RunError
from tourney.failures import Failure, Kind
from tourney.playing.stage import Stage
from tourney.store.part import Part
from tourney.store.run_folder import DamagedPart, RunFolder
from tourney.tournament.schedule import Schedule
from tourney.workers.assignment import Assignment, Batch
from tourney.workers.faults import BrokenWatch, StrategyFailure
from tourney.workers.spot_checks import first_difference

_COMPARED = ("strategy", "score", "cumulative", "won", "end", "turns")


def _rows(table: pa.Table, blocks: range) -> pa.Table:
    return table.filter((pc.field("block") >= blocks.start) & (pc.field("block") < blocks.stop))


def stored_part(folder: RunFolder, blocks: range) -> Part:
    """The results and moves of some blocks of one part."""
    part = next((part for part in folder.parts() if blocks.start in part), blocks)
    return Part(
        blocks, {kind: _rows(folder.read(kind, part), blocks) for kind in ("results", "moves")}
    )


def difference(folder: RunFolder, stored: Part, again: Part) -> tuple[int | None, str] | None:
    """The entrant that first played otherwise, if that can be told, and the difference in words."""
    config = folder.manifest.config
    before, after = (part.data["results"] for part in (stored, again))
    logs = [part.data["moves"]["moves"].to_pylist() for part in (stored, again)]
    for row, pair in enumerate(zip(*logs, strict=True)):
        if pair[0] != pair[1]:
            seats = after.slice(row * config.players, config.players).to_pylist()
            starter = [seat["started"] for seat in seats].index(True)
            if found := first_difference(pair[:1], pair[1:], [starter], config.players):
                seat, turn = seats[found[0]], found[1]
                return folder.manifest.labels.index(seat["strategy"]), (
                    f"In game {seat['game']}, round {seat['round']}, turn {turn['turn']}, "
                    f"{seat['strategy']} laid {turn['first']}, and now lays {turn['again']}."
                )
    if len(before) != len(after):
        return None, f"The blocks from {stored.blocks.start} on have the wrong number of rows."
    for column in _COMPARED:
        for row in np.flatnonzero(pc.not_equal(before[column], after[column]))[:1]:
            (was,), (now,) = (table.slice(row, 1).to_pylist() for table in (before, after))
            return None, (
                f"In game {now['game']}, round {now['round']}, the {column} of {now['strategy']} "
                f"is stored as {was[column]}, and now is {now[column]}."
            )
    return None


class Recheck(Stage):
    """Some blocks of one part. It fails unless they come out as they are stored."""

    def __init__(self, folder: RunFolder, blocks: range) -> None:
        manifest = folder.manifest.with_settings(strict=False)
        super().__init__(
            Assignment(manifest, folder.bundles(), again=True), blocks, BrokenWatch([])
        )
        self.run = folder
        self.difference = ""
        seatings = Schedule.of(manifest).block(blocks.start).seatings
        self._seated = sorted({entrant for seating in seatings for entrant in seating})
        self.labels = [manifest.labels[entrant] for entrant in self._seated]

    def examine(self, batch: Batch) -> None:
        if found := difference(self.run, stored_part(self.run, batch.blocks), batch.part):
            culprit, self.difference = found
            entrants = self.assignment.manifest.entrants
            own = [one for one in self._seated if not is_ours(entrants[one])] or self._seated
            who = " or ".join(
                entrants[one].label for one in (own if culprit is None else [culprit])
            )
            raise StrategyFailure(Failure(Kind.CHANGED, detail=self.difference, entrant=who))


def busiest_block(folder: RunFolder, part: range, label: str | None = None) -> range:
    """That of a part in which an entrant, or everybody, was asked most often without a fault."""
    results = folder.read("results", part)
    own = results if label is None else results.filter(pc.field("strategy") == label)
    weights = own["moves"].to_numpy() + 1 - 10**6 * own["faults"].to_numpy()
    blocks, places = np.unique(own["block"].to_numpy(), return_inverse=True)
    best = blocks[np.argsort(-np.bincount(places, weights), kind="stable")[:1]]
    return range(int(best[0]), int(best[0]) + 1) if len(best) else range(0)


class Rechecks:
    """The one rule: before a user's entrant plays on, it plays one of its stored blocks again.

    Games that are known not to repeat have no such check.
    """

    def __init__(self, runs: Iterable[RunFolder]) -> None:
        self._due: dict[str, tuple[RunFolder, list[range]]] = {}
        self._failures: dict[str, RunError] = {}
        self.running: dict[Stage, str] = {}
        self.held: list[Stage] = []
        for run in (one for one in runs if one.manifest.repeats):
            own = [one.label for one in run.manifest.entrants if not is_ours(one)]
            if (new := set(own) - self._due.keys()) and (parts := run.parts()):
                self._due |= dict.fromkeys(new, (run, parts))

    def _recheck(self, label: str) -> Recheck | None:
        run, parts = self._due.pop(label)
        for part in () if run.parts("repeats") else parts:
            with suppress(DamagedPart):
                if block := busiest_block(run, part, label):
                    stored_part(run, block)
                    return Recheck(run, block)
        return None

    def admit(self, stages: Iterable[Stage]) -> list[Stage]:
        """What may be played now: rechecks, and the stages that wait for none."""
        ready: list[Stage] = []
        waiting, self.held = [*self.held, *stages], []
        for stage in waiting:
            labels = [] if stage.assignment.again else stage.assignment.manifest.labels
            for label in (one for one in labels if one in self._due):
                if recheck := self._recheck(label):
                    self.running[recheck] = label
                    ready.append(recheck)
            for failure in filter(None, map(self._failures.get, labels)):
                stage.fail(stage.blocks.start, failure)
            is_held = not set(labels).isdisjoint(self.running.values())
            (self.held if is_held else ready).append(stage)
        return ready

    def finish(self, recheck: Stage) -> list[Stage]:
        label = self.running.pop(recheck)
        if isinstance(error := recheck.failure, StrategyFailure):
            culprit = error.failure.entrant
            self._failures[culprit if culprit in recheck.assignment.manifest.labels else label] = (
                error
            )
        elif error:
            raise error
        return self.admit(())
