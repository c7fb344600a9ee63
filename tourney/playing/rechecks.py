"""Playing stored blocks again, to see that their entrants still play as they did."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tourney.engine.player import OUTSIDE
from tourney.entrants.entrant import BUNDLED
from tourney.playing.play_loop import Stage
from tourney.store.part import Part
from tourney.store.run_folder import RunFolder
from tourney.tournament.schedule import Schedule
from tourney.workers.faults import BrokenWatch, FaultError
from tourney.workers.job import Batch, Job
from tourney.workers.spot_checks import first_difference

CHANGED = (
    "does not play as it did. It may read a file that is not sealed with it, and that has changed. "
    "Restore that file, or name it in a Path parameter and enter the strategy anew."
)
_COMPARED = ("strategy", "score", "cumulative", "won", "end", "turns")


def _rows(table: pa.Table, blocks: range) -> pa.Table:
    return table.filter((pc.field("block") >= blocks.start) & (pc.field("block") < blocks.stop))


def stored_part(folder: RunFolder, blocks: range) -> Part:
    """The results and moves of some blocks of one part."""
    part = next(part for part in folder.parts() if blocks.start in part)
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
        super().__init__(Job(manifest, folder.bundles(), again=True), blocks, BrokenWatch([]))
        self.folder = folder
        self.difference = ""
        seatings = Schedule.of(manifest).block(blocks.start).seatings
        self._seated = sorted({entrant for seating in seatings for entrant in seating})
        self.labels = [manifest.labels[entrant] for entrant in self._seated]

    def examine(self, batch: Batch) -> None:
        if found := difference(self.folder, stored_part(self.folder, batch.blocks), batch.part):
            culprit, self.difference = found
            entrants = self.job.manifest.entrants
            own = [one for one in self._seated if entrants[one].origin != BUNDLED] or self._seated
            suspects = own if culprit is None else [culprit]
            who = " or ".join(entrants[one].label for one in suspects)
            raise FaultError(f"{who} {CHANGED} {self.difference}", suspects[0], CHANGED, OUTSIDE)


def busiest_block(folder: RunFolder, part: range, label: str | None = None) -> range:
    """That of a part in which an entrant, or everybody, was asked most often without a fault."""
    results = folder.read("results", part)
    own = results if label is None else results.filter(pc.field("strategy") == label)
    weights = own["moves"].to_numpy() + 1 - 10**6 * own["faults"].to_numpy()
    blocks, places = np.unique(own["block"].to_numpy(), return_inverse=True)
    best = blocks[np.argsort(-np.bincount(places, weights), kind="stable")[:1]]
    return range(int(best[0]), int(best[0]) + 1) if len(best) else range(0)


def rechecks(folder: RunFolder, parts: Sequence[range]) -> list[Recheck]:
    """A block for each of the users' entrants. Games that are known not to repeat have none."""
    manifest = folder.manifest
    wanted = [one.label for one in manifest.entrants if one.origin != BUNDLED]
    if manifest.config.clock or (wanted and any(len(folder.read("repeats", one)) for one in parts)):
        return []
    found = []
    for part in parts:
        for label in list(wanted):
            if label in wanted and (block := busiest_block(folder, part, label)):
                found.append(Recheck(folder, block))
                wanted = [one for one in wanted if one not in found[-1].labels]
    return found
