"""The plan for a comparison's effects: its first blocks once more, with the seat handed over."""

from collections.abc import Iterator, Sequence
from time import monotonic

import pyarrow as pa

from tourney.errors import RunError
from tourney.report.progress import Progress
from tourney.store.steps import STEPS, Sample, write_steps
from tourney.tournament.schedule import Schedule
from tourney.workers.faults import BrokenWatch
from tourney.workers.job import Batch, Job
from tourney.workflows.compare.compare_results import Comparison
from tourney.workflows.play_loop import SerialPlanner, Stage
from tourney.workflows.rechecks import rechecks

FEWEST_BLOCKS = 100
MOST_BLOCKS = 20_000
SHARE_OF_BLOCKS = 1 / 8
# Slow strategies get only as many blocks as fit into this share of the comparison's time.
SHARE_OF_TIME = 0.7
LEAST_SECONDS = 7.0


class EffectsPlanner(SerialPlanner):
    note = "for the effects"

    def __init__(
        self, comparison: Comparison, seconds: float, unchecked: list[range], way_on: str
    ) -> None:
        """The comparison took these `seconds`. An earlier call played the `unchecked` parts."""
        self._unchecked = unchecked
        self._way_on = way_on
        self._folder = comparison.folder
        self._among = comparison.summary.blocks
        wanted = max(FEWEST_BLOCKS, int(SHARE_OF_BLOCKS * self._among))
        self._blocks = range(min(self._among, wanted, MOST_BLOCKS))
        self._seconds = max(LEAST_SECONDS, SHARE_OF_TIME * seconds)
        self._tables = [STEPS.empty_table()]
        self._deaths: list[tuple[str, str]] = []
        self._done = 0
        self._hindrance = ""

    def progress(self, shown: bool) -> Progress:
        games = len(self._blocks) * Schedule.of(self._folder.manifest).games_per_block
        return Progress(games, open_ended=True, shown=shown, quiet_seconds=LEAST_SECONDS)

    def way_on(self, final: bool) -> str:
        return self._way_on

    def steps(self) -> Iterator[Sequence[Stage]]:
        yield rechecks(self._folder, self._unchecked)
        self._deadline = monotonic() + self._seconds
        job = Job(self._folder.manifest, self._folder.bundles(), self._seconds)
        yield [Stage(job, self._blocks, BrokenWatch([]))]

    def enough_at(self, stage: Stage, batch: Batch) -> int | None:
        return batch.blocks.stop if monotonic() + batch.seconds > self._deadline else None

    def take(self, stage: Stage, batch: Batch) -> None:
        self._tables.append(batch.part.data["steps"])
        self._deaths += [
            (one["strategy"], one["cause"]) for one in batch.part.data["deaths"].to_pylist()
        ]
        self._done = batch.blocks.stop

    def failed(self, stage: Stage, failure: RunError) -> None:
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
