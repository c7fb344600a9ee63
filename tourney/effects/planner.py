"""The plan for a run's effects: its first blocks once more, with the seat handed over."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from tourney.effects.handover import HandoverRunner, Handovers
from tourney.effects.results import Explained
from tourney.effects.steps_file import STEPS, Sample, write_steps
from tourney.errors import RunError
from tourney.machine import MachineTrouble
from tourney.playing.play_loop import SerialPlanner
from tourney.playing.stage import Stage
from tourney.report.progress import Progress
from tourney.tournament.schedule import Schedule
from tourney.workers.assignment import Batch
from tourney.workers.faults import BrokenWatch

FEWEST_BLOCKS = 100
MOST_BLOCKS = 20_000
SHARE_OF_BLOCKS = 1 / 8
# The handovers get a share of the moves that the run itself took. A short run gets a larger share.
SHARE_OF_MOVES = 0.7
SHORT_SHARE = 3
SHORT_MOVES = 100_000
FEWEST_MOVES = 2_000


class EffectsPlanner(SerialPlanner):
    def __init__(self, results: Explained, way_on: str) -> None:
        self._way_on = way_on
        self._folder = results.folder
        self._among = results.summary.blocks
        wanted = max(FEWEST_BLOCKS, int(SHARE_OF_BLOCKS * self._among))
        self._blocks = range(min(self._among, wanted, MOST_BLOCKS))
        moves = int(results.timings["moves"].sum())
        short = min(SHORT_SHARE * moves, SHORT_MOVES)
        self._moves_left = max(FEWEST_MOVES, short, int(SHARE_OF_MOVES * moves))
        self._moves = self._moves_left
        self._tables = [STEPS.empty_table()]
        self._deaths: list[tuple[str, str]] = []
        self._done = 0
        self._hindrance = ""

    def progress(self, shown: bool) -> Progress:
        games = len(self._blocks) * Schedule.of(self._folder.manifest).games_per_block
        return Progress(games, open_ended=True, shown=shown, quiet_seconds=2)

    def way_on(self, final: bool) -> str:
        return self._way_on

    def stage_sets(self) -> Iterator[Sequence[Stage]]:
        folder = self._folder
        job = Handovers(
            folder.manifest,
            folder.bundles(),
            HandoverRunner,
            starts_ray=False,
            most_moves=self._moves_left,
        )
        yield [Stage(job, self._blocks, BrokenWatch([]))]

    def enough_at(self, stage: Stage, batch: Batch) -> int | None:
        """The bound is a count, so the effects follow from the seed."""
        for cost in batch.part.data["costs"].to_pylist():
            self._moves_left -= cost["moves"]
            if self._moves_left <= 0:
                return int(cost["block"]) + 1
        return None

    def take(self, stage: Stage, batch: Batch) -> None:
        self._tables.append(batch.part.data["steps"])
        self._deaths += [
            (one["strategy"], one["cause"]) for one in batch.part.data["deaths"].to_pylist()
        ]
        self._done = batch.blocks.stop
        done = max(self._done / len(self._blocks), 1 - self._moves_left / self._moves)
        self.note = f"for the effects, {min(1, done):.0%} done"

    def failed(self, stage: Stage, failure: RunError) -> None:
        if isinstance(failure, MachineTrouble):
            raise failure
        self._hindrance = "" if self._done else str(failure).partition("\n")[0]

    def save(self, last: bool) -> None:
        if last:
            sample = Sample(
                self._folder.manifest.id,
                self._among,
                self._done,
                self._hindrance,
                tuple(self._deaths),
            )
            write_steps(self._folder, pa.concat_tables(self._tables), sample)


def effects_planner(results: Explained, way_on: str) -> EffectsPlanner | None:
    """None if they are there already, or unwanted, or cannot be had."""
    if not results.manifest.config.effects or results.hindrance or results.sample.blocks:
        return None
    return EffectsPlanner(results, way_on)
