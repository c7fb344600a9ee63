"""Where blocks are played: in this process, on our own Ray, on the caller's or on a cluster."""

import math
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from importlib.util import find_spec
from time import monotonic
from typing import TYPE_CHECKING

from tourney.children.terms import Isolation
from tourney.engine.warmup import announce_compiling, ready_engine
from tourney.errors import InputError
from tourney.jit import CACHE_VARIABLE, PACKAGE, cache_folder
from tourney.messages import notify
from tourney.players.seating import Players
from tourney.workers import private_ray
from tourney.workers.backlog import Books
from tourney.workers.batch import Batch, BatchPlayer, terms_of
from tourney.workers.demand import USUAL, Demand
from tourney.workers.interrupts import deferred

if TYPE_CHECKING:
    from tourney.workers.ray_workers import RayWorkers

# Ray takes longer to start than many a comparison takes to play, so it waits this many seconds.
BEFORE_RAY = 3.0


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
    """Plays jobs. Ray starts with the first, and if it is ours, ends when this is closed."""

    def __init__(
        self,
        workers: int | None,
        address: str | None,
        isolation: Isolation = "process",
        demand: Demand = USUAL,
    ) -> None:
        super().__init__()
        if workers != 0 and not find_spec("ray"):
            if address:
                raise InputError("address: joining a cluster needs Ray, which is not installed")
            notify("Ray is not installed, so the games are played in this process, on one core.")
            workers = 0
        elif workers == 0 and demand != USUAL:
            notify("Without workers, --worker-cpus, --worker-gpus and --worker-memory do nothing.")
        self._demand = demand
        self._workers = workers
        self._isolation: Isolation = isolation
        self._ray: RayWorkers | None = None
        self._address = None if workers == 0 else private_ray.cluster_to_join(address)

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
        job = backlogs[0].job
        in_a_hurry = (
            job.manifest.config.compare
            and not self._workers
            and self._needs_own_ray
            and self._demand == USUAL
        )
        if self._workers == 0 or (in_a_hurry and job.handover_seconds):
            yield from self._play_here(backlogs, math.inf)
        elif in_a_hurry:
            yield from self._play_here(backlogs, BEFORE_RAY)
        if backlogs:
            self._ray = self._ray or self._start_ray()
            yield from self._ray.play(backlogs)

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

    def _play_here(
        self, backlogs: list[Books], seconds: float
    ) -> Iterator[tuple[Books, Batch] | None]:
        ready_engine()
        players = self.enter_context(Players())
        until = monotonic() + seconds
        player: BatchPlayer | None = None
        while backlogs and monotonic() < until:
            backlog = backlogs[0]
            manifest = backlog.job.manifest
            if blocks := backlog.take(1, 0.5):
                if player is None or player.job is not backlog.job:
                    terms = replace(
                        terms_of(manifest, self._isolation),
                        spare_core=private_ray.allowed_cores() > 1,
                    )
                    player = BatchPlayer(
                        backlog.job, players, terms, echo=not manifest.config.match
                    )
                backlog.finish(blocks, player.play(blocks, 1.0))
            for batch in backlog.in_order():
                yield backlog, batch
            yield None
        players.close()
