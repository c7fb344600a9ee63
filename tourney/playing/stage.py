"""A stage: consecutive blocks of one assignment that a planner wants."""

import shutil

from tourney.failures import Failure, Kind
from tourney.store.run_folder import RunFolder
from tourney.store.saver import Saver
from tourney.workers.assignment import Assignment, Batch
from tourney.workers.backlog import Backlog
from tourney.workers.faults import BrokenWatch, StrategyFailure


class Stage(Backlog):
    """Its blocks are stored in `folder`, if any.

    A run's report shows games that do not repeat, or that are mostly faults. An `exacting` stage
    only yields a figure, so there they are a failure, and none of them is kept.
    """

    def __init__(
        self,
        assignment: Assignment,
        blocks: range,
        watch: BrokenWatch,
        folder: RunFolder | None = None,
        exacting: bool = False,
        size: int = 1,
    ) -> None:
        super().__init__(assignment, blocks, size)
        self.blocks = blocks
        self.watch = watch
        self.exacting = exacting
        self.folder = folder
        self.saver = folder and Saver(folder, first_at_once=not exacting)
        self.unsaved = folder.unsaved if folder else None

    def clear_unsaved(self) -> None:
        if self.folder:
            self.folder.clear_unsaved(self.blocks)
        elif self.unsaved:
            shutil.rmtree(self.unsaved, ignore_errors=True)

    def examine(self, batch: Batch) -> None:
        """Raises the failure of a strategy that the batch shows to be broken."""
        if self.exacting:
            for label in batch.part.data["repeats"]["strategy"].to_pylist():
                raise StrategyFailure(Failure(Kind.UNREPEATABLE, entrant=label))
        if not self.watch.satisfied:
            self.watch.see(batch.part)
        if self.exacting and batch.blocks.stop == self.blocks.stop:
            self.watch.conclude()
