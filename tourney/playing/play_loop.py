"""The one loop that drives the workers. A planner says which blocks it wants, and when it is done.

Stopping, saving, faults, spot checks and progress are handled here, alike for every kind of job.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from time import monotonic

from tourney.errors import RunError
from tourney.report.alerts import REPEAT_ADVICE
from tourney.report.progress import Progress
from tourney.store.output_folder import FolderGone
from tourney.store.run_folder import RunFolder
from tourney.store.saver import SAVE_SECONDS, Saver
from tourney.tournament.schedule import Schedule
from tourney.workers.backlog import Backlog
from tourney.workers.dispatch import Workers
from tourney.workers.faults import BrokenWatch, FaultError, StrategyFailure
from tourney.workers.interrupts import Interrupts, catching_interrupts
from tourney.workers.job import Batch, Job

MANY_STAGES = 32  # With so much to play, asking the planner for more can wait a second.


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM stopped play. The message says how to go on."""


class Stage(Backlog):
    """Consecutive blocks of one job that a planner wants. They are stored in `folder`, if any.

    A run's report shows games that do not repeat, or that are mostly faults. An `exacting` stage
    only yields a figure, so there they are a failure, and none of them is kept.
    """

    def __init__(
        self,
        job: Job,
        blocks: range,
        watch: BrokenWatch,
        folder: RunFolder | None = None,
        exacting: bool = False,
        size: int = 1,
    ) -> None:
        super().__init__(job, blocks, size)
        self.blocks = blocks
        self.watch = watch
        self.exacting = exacting
        self.saver = folder and Saver(folder, first_at_once=not exacting)

    def examine(self, batch: Batch) -> None:
        """Raises the failure of a strategy that the batch shows to be broken."""
        if self.exacting:
            for label in batch.part.data["repeats"]["strategy"].to_pylist():
                reason = f"does not repeat its games. {REPEAT_ADVICE} `tourney check` shows where."
                entrant = self.job.manifest.labels.index(label)
                raise StrategyFailure(f"{label} {reason}", entrant, reason)
        if not self.watch.satisfied:
            self.watch.see(batch.part)
        if self.exacting and batch.blocks.stop == self.blocks.stop:
            self.watch.conclude()


class Planner(ABC):
    note = ""
    """Shown beside the progress."""

    @abstractmethod
    def progress(self, shown: bool) -> Progress:
        """The display, made once as play begins."""

    @abstractmethod
    def wanted(self, playing: Sequence[Stage]) -> Iterable[Stage]:
        """The stages to start now. It is done when there are none, and none is `playing`."""

    @abstractmethod
    def way_on(self, final: bool) -> str:
        """After a stop, what is saved and how to go on. A `final` stop would only recur."""

    def enough_at(self, stage: Stage, batch: Batch) -> int | None:
        """The block at which the stage can end, if this batch shows one."""
        return None

    def priority(self, stage: Stage) -> float:
        """The lowest is served first."""
        return 0

    def sequel(self, stage: Stage) -> Stage | None:
        """What takes the place of a finished stage at once, before `wanted` is asked again."""
        return None

    def failed(self, stage: Stage, failure: RunError) -> None:
        """Told when a stage cannot be finished. Play goes on unless this raises."""
        raise failure

    def keep_logs(self, stage: Stage, batch: Batch) -> None:  # noqa: B027
        """Told of every batch, even one that ends in a failure."""

    def take(self, stage: Stage, batch: Batch) -> None:  # noqa: B027
        """Told of each stage's batches, in order."""

    def checked(self, stage: Stage, batch: Batch) -> int:
        """Told instead of `take` if stored games came out the same. Gives the games to count."""
        return 0

    def save(self, last: bool) -> None:  # noqa: B027
        """Stores what the planner itself knows. After the `last` call, all play is stored."""


class SerialPlanner(Planner):
    """Wants one step at a time, and plans each when the one before it has been played."""

    @abstractmethod
    def stage_sets(self) -> Iterator[Sequence[Stage]]:
        """The stages of each step."""

    @cached_property
    def _stage_sets(self) -> Iterator[Sequence[Stage]]:
        return filter(None, self.stage_sets())

    def wanted(self, playing: Sequence[Stage]) -> Iterable[Stage]:
        return () if playing else next(self._stage_sets, ())


class _Loop:
    def __init__(self, planner: Planner, progress: Progress, interrupts: Interrupts) -> None:
        self._planner = planner
        self._progress = progress
        self._interrupts = interrupts
        self._stages: list[Stage] = []
        self._stale = False
        self._plan_at = self._save_at = 0.0

    def run(self, workers: Workers, seconds: float) -> None:
        try:
            self._stages += self._planner.wanted(())
            if self._stages and seconds:
                self._play(workers, seconds)
        except BaseException:
            with suppress(RunError):
                self._save(last=False)
            raise
        self._save(last=True)

    def _play(self, workers: Workers, seconds: float) -> None:
        deadline = math.inf
        for found in workers.play(self._stages):
            self._interrupts.check()
            with self._interrupts.held():
                if found:
                    deadline = min(deadline, monotonic() + seconds)
                    self._take(*found)
                else:
                    self._tidy()
            self._interrupts.check()
            if not found:
                if monotonic() >= deadline:
                    return
                self._plan()

    def _take(self, stage: Stage, batch: Batch) -> None:
        if not stage.job.again:
            self._planner.keep_logs(stage, batch)
            self._progress.relay(batch.printed)
        if not batch.blocks:
            return
        if not stage.job.again and (stop := self._planner.enough_at(stage, batch)) is not None:
            stage.end_at(stop)
            batch = batch.until(stop)
        try:
            stage.examine(batch)
        except StrategyFailure as failure:
            stage.fail(batch.blocks.start, failure)
            if stage.exacting or stage.job.again or not isinstance(failure, FaultError):
                return
            batch = batch.until(failure.block + 1)
        if stage.job.again:
            self._progress.advance(self._planner.checked(stage, batch), self._planner.note)
            return
        if stage.saver:
            stage.saver.add(batch.content)
        self._planner.take(stage, batch)
        games = len(batch.blocks) * Schedule.of(stage.job.manifest).games_per_block
        self._progress.advance(games, self._planner.note)

    def _tidy(self) -> None:
        """Saves what is due, and closes the stages that have ended."""
        for stage in list(self._stages):
            if stage.saver:
                (stage.saver.save if stage.finished else stage.saver.save_if_due)()
            if stage.finished:
                place = self._stages.index(stage)
                del self._stages[place]
                if stage.failure:
                    self._planner.failed(stage, stage.failure)
                elif sequel := self._planner.sequel(stage):
                    self._stages.insert(place, sequel)
                    continue
                self._stale = True
        if monotonic() > self._save_at:
            self._planner.save(last=False)
            self._save_at = monotonic() + SAVE_SECONDS

    def _plan(self) -> None:
        if self._stale and (len(self._stages) < MANY_STAGES or monotonic() > self._plan_at):
            self._stages += self._planner.wanted(tuple(self._stages))
            self._stale = False
            self._plan_at = monotonic() + 1
        self._stages.sort(key=self._planner.priority)

    def _save(self, last: bool) -> None:
        with self._interrupts.held():
            for stage in self._stages:
                if stage.saver:
                    stage.saver.save()
            self._planner.save(last)


def play(planner: Planner, workers: Workers, progress: bool, seconds: float = math.inf) -> None:
    """Plays until the planner is done, or until `seconds` after the first results."""
    try:
        with catching_interrupts() as interrupts, planner.progress(progress) as shown:
            _Loop(planner, shown, interrupts).run(workers, seconds)
    except KeyboardInterrupt:
        raise Interrupted(f"Interrupted. {planner.way_on(final=False)}") from None
    except FolderGone:
        raise
    except RunError as error:
        way_on = planner.way_on(isinstance(error, FaultError))
        raise RunError("\n".join([str(error), *getattr(error, "__notes__", ()), way_on])) from None
