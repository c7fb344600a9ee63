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
from tourney.machine import MachineTrouble, shortages
from tourney.players.calls import Spent
from tourney.playing.rechecks import Rechecks
from tourney.playing.skill import NOTE, Weigh, weighings
from tourney.playing.stage import Stage
from tourney.report.progress import Progress
from tourney.store.output_folder import FolderGone
from tourney.store.saver import SAVE_SECONDS
from tourney.tournament.schedule import Schedule
from tourney.workers.assignment import Batch
from tourney.workers.dispatch import Workers
from tourney.workers.faults import StrategyFailure
from tourney.workers.interrupts import Interrupts, catching_interrupts

MANY_STAGES = 32  # With so much to play, asking the planner for more can wait a second.


class Interrupted(KeyboardInterrupt):
    """A signal such as Ctrl-C stopped play. The message says how to go on."""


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
    def __init__(
        self, planner: Planner, progress: Progress, interrupts: Interrupts, rechecks: Rechecks
    ) -> None:
        self._rechecks = rechecks
        self._planner = planner
        self._progress = progress
        self._interrupts = interrupts
        self._stages: list[Stage] = []
        self._weighed: dict[Stage, tuple[Stage, Iterator[Weigh]]] = {}
        """By skill, a stage is only over once the stages that weigh its games are."""
        self._stale = False
        self._plan_at = self._save_at = 0.0

    def run(self, workers: Workers, seconds: float) -> None:
        try:
            self._stages += self._rechecks.admit(self._planner.wanted(()))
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
        if isinstance(stage, Weigh):
            stage.keep(batch)
            size = (
                0
                if stage in self._weighed
                else Schedule.of(stage.assignment.manifest).games_per_block
            )
            self._progress.advance(size * len(batch.blocks), NOTE)
            return
        if not stage.assignment.again:
            self._planner.keep_logs(stage, batch)
            self._progress.relay(batch.printed)
        if not batch.blocks:
            return
        if (
            not stage.assignment.again
            and (stop := self._planner.enough_at(stage, batch)) is not None
        ):
            stage.end_at(stop)
            batch = batch.until(stop)
        try:
            stage.examine(batch)
        except StrategyFailure as failure:
            stage.fail(batch.blocks.start, failure)
            if stage.exacting or stage.assignment.again:
                return
            batch = batch.until(failure.block + 1)
        if stage in self._rechecks.running:
            return
        if stage.assignment.again:
            self._progress.advance(self._planner.checked(stage, batch), self._planner.note)
            return
        if stage.saver:
            stage.saver.add(batch.content)
        self._planner.take(stage, batch)
        games = len(batch.blocks) * Schedule.of(stage.assignment.manifest).games_per_block
        self._progress.advance(games, self._planner.note)

    def _tidy(self) -> None:
        """Saves what is due, and closes the stages that have ended."""
        for ended in list(self._stages):
            if ended.saver:
                (ended.saver.save if ended.finished else ended.saver.save_if_due)()
            if ended.finished:
                place = self._stages.index(ended)
                del self._stages[place]
                if ended in self._rechecks.running:
                    self._stages += self._rechecks.finish(ended)
                    continue
                if not (stage := self._once_weighed(ended)):
                    continue
                if not stage.failure:
                    stage.clear_unsaved()
                if stage.failure:
                    self._planner.failed(stage, stage.failure)
                elif sequel := self._planner.sequel(stage):
                    self._stages[place:place] = self._rechecks.admit([sequel])
                    continue
                self._stale = True
        if monotonic() > self._save_at:
            self._planner.save(last=False)
            self._save_at = monotonic() + SAVE_SECONDS

    def _once_weighed(self, ended: Stage) -> Stage | None:
        """The planner's stage that is now over, if one is."""
        if ended.failure and isinstance(ended, Weigh):
            raise ended.failure
        run = ended.folder
        is_due = run and run.manifest.config.by == "skill"
        stage, rest = self._weighed.pop(
            ended, (ended, weighings(run) if run and is_due else iter(()))
        )
        if following := next(rest, None):
            self._weighed[following] = (stage, rest)
            self._stages.append(following)
        return None if following else stage

    def _plan(self) -> None:
        if self._stale and (len(self._stages) < MANY_STAGES or monotonic() > self._plan_at):
            own = [one for one in self._stages if one not in self._rechecks.running]
            own = [self._weighed[one][0] if one in self._weighed else one for one in own]
            self._stages += self._rechecks.admit(self._planner.wanted(own + self._rechecks.held))
            self._stale = False
            self._plan_at = monotonic() + 1
        self._stages.sort(
            key=lambda one: (
                -1 if one.assignment.again or one in self._weighed else self._planner.priority(one)
            )
        )

    def _save(self, last: bool) -> None:
        with self._interrupts.held():
            for stage in self._stages:
                if stage.saver:
                    stage.saver.save()
            self._planner.save(last)


def play(
    planner: Planner,
    workers: Workers,
    progress: bool,
    seconds: float = math.inf,
    rechecks: Rechecks | None = None,
) -> None:
    """Plays until the planner is done, or until `seconds` after the first results."""
    again = (
        f"Give --max-calls {most} again, since it holds for one command. "
        if (most := workers.calls.most)
        else ""
    )
    try:
        with shortages(), catching_interrupts() as interrupts, planner.progress(progress) as shown:
            _Loop(planner, shown, interrupts, rechecks or Rechecks(())).run(workers, seconds)
    except KeyboardInterrupt:
        raise Interrupted(f"Interrupted. {again}{planner.way_on(final=False)}") from None
    except FolderGone:
        raise
    except RunError as error:
        way_on = again + planner.way_on(isinstance(error, StrategyFailure) and error.would_recur)
        if isinstance(error, Spent):
            error.args = (f"{error} {way_on}",)
            raise
        kind = MachineTrouble if isinstance(error, MachineTrouble) else RunError
        raise kind("\n".join([str(error), *getattr(error, "__notes__", ()), way_on])) from None
