"""Where blocks are played: in this process, on our own Ray, on the caller's or on a cluster."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager, nullcontext, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

from tourney.engine.clock import new_clock
from tourney.engine.warmup import announce_compiling, ready_engine
from tourney.jit import CACHE_VARIABLE, PACKAGE, cache_folder
from tourney.plugins.bundle import working_copies, write_bundles
from tourney.plugins.programs.strategy import end_programs
from tourney.workers import private_ray
from tourney.workers.backlog import Books
from tourney.workers.batch import Batch, BatchPlayer, Job
from tourney.workers.head_start import head_start
from tourney.workers.interrupts import deferred
from tourney.workers.watchdog import interrupting_hangs

if TYPE_CHECKING:
    from tourney.workers.ray_workers import RayWorkers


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


@contextmanager
def prints_to_stderr() -> Iterator[None]:
    """Standard output is for results, whatever strategies print from Python or from native code.

    The working folder is put back too.
    """
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr), chdir(Path.cwd()):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)


class Workers(ExitStack):
    """Plays jobs. Ray starts with the first, and if it is ours, ends when this is closed.

    Without Ray, moves are only timed out if `clocked`, since a debugger may stop in them.
    """

    def __init__(self, workers: int | None, address: str | None, clocked: bool = False) -> None:
        super().__init__()
        self._workers = workers
        self._clock = new_clock() if clocked else None
        self._address = None if workers == 0 else private_ray.cluster_to_join(address)
        self._ray: RayWorkers | None = None
        self._plugins: Path | None = None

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
        if self._workers == 0:
            yield from self._play_here(backlogs)
            return
        first = backlogs[0]
        if first.job.manifest.config.compare and self._workers is None and self._needs_own_ray:
            for batch in head_start(first):
                yield first, batch
            yield None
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
                environment = self.enter_context(private_ray.private_ray(self._workers))
            elif self._address:
                self.enter_context(private_ray.joined_ray(self._address))
        from tourney.workers.ray_workers import RayWorkers

        # The folder of our own Ray goes with it, so there is nothing to tidy.
        workers = RayWorkers(self._workers, environment, tidy=not own)
        self.callback(workers.close)
        return workers

    def _player(self, job: Job) -> BatchPlayer:
        if self._plugins is None:
            self._plugins = self.enter_context(working_copies({}))
            self.callback(end_programs, self._plugins)
        new = {
            name: one for name, one in job.bundles.items() if not (self._plugins / name).exists()
        }
        write_bundles(new, self._plugins)
        return BatchPlayer(job, self._plugins, self._clock)

    def _play_here(self, backlogs: list[Books]) -> Iterator[tuple[Books, Batch] | None]:
        ready_engine()
        player: BatchPlayer | None = None
        while backlogs:
            backlog = backlogs[0]
            if blocks := backlog.take(1, 0.5):
                if player is None or player.manifest is not backlog.job.manifest:
                    player = self._player(backlog.job)
                limit = player.manifest.config.move_seconds
                watchdog = interrupting_hangs(self._clock, limit) if self._clock else nullcontext()
                with prints_to_stderr(), watchdog:
                    backlog.finish(blocks, player.play(blocks, 1.0))
            for batch in backlog.in_order():
                yield backlog, batch
            yield None
