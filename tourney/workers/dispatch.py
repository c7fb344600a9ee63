"""Where blocks are played: in this process, on our own Ray, on the caller's or on a cluster."""

import math
import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from importlib.util import find_spec
from time import monotonic
from typing import TYPE_CHECKING

from tourney.children.environment import settled_environment
from tourney.children.limits import Isolation
from tourney.engine.warmup import announce_compiling, ready_engine
from tourney.errors import InputError
from tourney.jit import CACHE_VARIABLE, PACKAGE, cache_folder
from tourney.machine import usable_cpus
from tourney.messages import notify
from tourney.players.calls import Calls
from tourney.players.seating import Players
from tourney.workers import private_ray
from tourney.workers.assignment import Batch, Runner, limits_of
from tourney.workers.backlog import Backlog, Books
from tourney.workers.batch import BatchRunner
from tourney.workers.demand import USUAL, Demand
from tourney.workers.interrupts import deferred
from tourney.workers.private_ray import RayTrouble

if TYPE_CHECKING:
    from tourney.workers.ray_workers import RayWorkers

RAY_SECONDS = 6.0  # About what it costs to start Ray and its workers, and to stop them.
GLANCE_SECONDS = 1.0  # Of play, before its pace is believed.
LONG_SECONDS = 4.0  # A batch that takes so long here would keep Ray's workers waiting.


@contextmanager
def _compiling_meanwhile() -> Iterator[None]:
    """Fills the cache from another process, while this one starts Ray."""
    if not announce_compiling():
        yield
        return
    environment = os.environ | {CACHE_VARIABLE: str(cache_folder().parent)}
    command = [sys.executable, "-m", "tourney.engine.warmup"]
    quiet = subprocess.DEVNULL
    # Should it fail, the workers compile for themselves and report the cause.
    with subprocess.Popen(
        command, env=environment, cwd=PACKAGE.parent, stdout=quiet, stderr=quiet
    ) as compiler:
        try:
            yield
            compiler.wait()
        finally:
            compiler.kill()


class Workers(ExitStack):
    """Plays assignments. Unless Ray is asked for, it starts once that pays. Ours ends with this."""

    def __init__(
        self,
        workers: int | None,
        address: str | None,
        isolation: Isolation = "process",
        demand: Demand = USUAL,
        calls: Calls | None = None,
    ) -> None:
        super().__init__()
        self.calls = calls or Calls()
        if workers != 0 and not find_spec("ray"):
            if address:
                raise InputError("address: joining a cluster needs Ray, which is not installed")
            notify("Ray is not installed, so the games are played in this process, on one core.")
            workers = 0
        elif workers == 0 and demand != USUAL:
            notify("Without workers, --worker-cpus, --worker-gpus and --worker-memory do nothing.")
        self._demand = demand
        self._took = self._pace = 0.0
        """The seconds of the last batch that was played here, and of one of its blocks."""
        self._workers = workers
        self._isolation: Isolation = isolation
        self._ray: RayWorkers | None = None
        self._players: Players | None = None
        self._runner: Runner | None = None
        self._address = None if workers == 0 else private_ray.cluster_to_join(address)

    def in_this_process(self) -> "Workers":
        """Others, that play in the same isolation and never start Ray."""
        return Workers(0, None, self._isolation, calls=self.calls)

    def seconds_for(self, work: float) -> float:
        """About how long they would take for so many seconds of one core."""
        if self._workers == 0:
            return work
        cores = max(1, usable_cpus() // max(1, self._demand.cpus))
        wanted = self._workers or cores
        on_ray = RAY_SECONDS + work / (wanted if self._address else min(wanted, cores))
        return on_ray if self._workers or self._address else min(work, on_ray)

    @contextmanager
    def closing(self) -> Iterator[None]:
        """Closes at the end, which a first Ctrl-C does not cut short."""
        try:
            yield
        finally:
            with deferred():
                self.close()

    def play(self, backlogs: list[Books]) -> Iterator[tuple[Books, Batch] | None]:
        """Each backlog's results in order, until the list is empty. Its first are served first.

        At each None the caller takes out those that are finished, and may add others.
        """
        asked_for = self._workers or self._demand != USUAL or not self._needs_own_ray
        if self._workers == 0 or not (asked_for or self._ray):
            yield from self._play_here(backlogs)
        try:
            yield from self._play_on_ray(backlogs)
        except RayTrouble as trouble:
            if asked_for:
                raise
            notify(f"The games go on in this process, on one core, since {trouble}")
            if self._ray:
                self._ray.close()
            self._workers, self._ray = 0, None
            yield from self._play_here(backlogs)
        self._stop_playing_here()

    def _play_on_ray(self, backlogs: list[Books]) -> Iterator[tuple[Books, Batch] | None]:
        if backlogs and not self._ray:
            with self._playing_meanwhile(backlogs):
                self._ray = self._start_ray()
        if ray := self._ray:
            for found in ray.play(backlogs):
                yield found
                if ray.is_staffed:
                    self._stop_playing_here()
                elif found is None and self._may_help:
                    self._play_a_batch(backlogs)

    @property
    def _may_help(self) -> bool:
        """Whether to play on here until the workers are ready."""
        return self._players is not None and self._took < LONG_SECONDS

    @property
    def _needs_own_ray(self) -> bool:
        return not (private_ray.is_running() or self._address)

    def _start_ray(self) -> "RayWorkers":
        environment: dict[str, str] = {}
        own = self._needs_own_ray
        with _compiling_meanwhile():
            if own:
                cores = self._workers and math.ceil(self._workers * self._demand.cpus)
                started = private_ray.private_ray(cores, self._demand.own_gpus)
                environment = self.enter_context(started)
            elif self._address:
                self.enter_context(private_ray.joined_ray(self._address))
        from tourney.workers.ray_workers import RayWorkers

        workers = RayWorkers(self._workers, environment, self._isolation, self._demand, own)
        self.callback(workers.close)
        return workers

    def _is_worth_ray(self, backlogs: Sequence[Backlog], played: float) -> bool:
        """Work that is unplanned, or may end at any block, is taken to be as long as that done."""
        assignment = backlogs[0].assignment
        if self._workers == 0 or not assignment.starts_ray or played < GLANCE_SECONDS:
            return False
        blocks = 0 if assignment.open_ended else sum(one.blocks_left for one in backlogs)
        saved = max(self._pace * blocks, played) * (1 - 1 / usable_cpus())
        return saved > RAY_SECONDS

    def _play_a_batch(self, backlogs: Sequence[Backlog]) -> bool:
        """Returns whether there was one."""
        if (last := self._runner) and last.overlap and last.overlap.under_way:
            backlogs = sorted(backlogs, key=lambda one: one.assignment is not last.assignment)
        for backlog in backlogs:
            if blocks := backlog.take(1, 0.5):
                manifest = backlog.assignment.manifest
                self._players = self._players or self.enter_context(Players())
                self._players.calls = self.calls
                if self._runner is None or self._runner.assignment is not backlog.assignment:
                    limits = limits_of(manifest, self._isolation)
                    limits = replace(limits, spare_core=usable_cpus() > 1)
                    echo = not manifest.config.confidential
                    kind = backlog.assignment.runner or BatchRunner
                    self._runner = kind(backlog.assignment, self._players, limits, echo)
                if self._runner.overlap:
                    self._runner.overlap.unsaved = backlog.unsaved
                backlog.finish(blocks, batch := self._runner.play(blocks, 1.0))
                if batch.failure:
                    self._runner = None
                self._took = batch.seconds
                self._pace = batch.seconds / max(1, len(batch.blocks))
                return True
        return False

    def _play_here(self, backlogs: list[Books]) -> Iterator[tuple[Books, Batch] | None]:
        ready_engine()
        began = None
        while backlogs and not (began and self._is_worth_ray(backlogs, monotonic() - began)):
            self._play_a_batch(backlogs)
            # Processes start in the first batch, so it counts only if it is long.
            began = began or monotonic() - (self._took if self._took > LONG_SECONDS else 0)
            for backlog in list(backlogs):
                for batch in backlog.in_order():
                    yield backlog, batch
            yield None

    @contextmanager
    def _playing_meanwhile(self, backlogs: Sequence[Backlog]) -> Iterator[None]:
        """In a thread, since Ray's processes would end with any other than the main one."""
        started = threading.Event()

        def play() -> None:
            # Without isolation, play takes over the streams and the modules of the whole process.
            while self._may_help and self._isolation != "none" and not started.is_set():
                if not self._play_a_batch(backlogs):
                    return

        with settled_environment(), ThreadPoolExecutor(1) as threads:
            playing = threads.submit(play)
            try:
                yield
            finally:
                started.set()
            playing.result()

    def _stop_playing_here(self) -> None:
        if self._players:
            self._players.close()
        self._players = self._runner = None
