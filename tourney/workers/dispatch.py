"""Where blocks are played: in this process, on a Ray of our own, on the caller's or on a
cluster.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

from tourney.engine.warmup import announce_compiling, ready_engine
from tourney.jit import CACHE_VARIABLE, PACKAGE, cache_folder
from tourney.workers import private_ray
from tourney.workers.batch import Batch, BatchPlayer, Job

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
    """Standard output is for results, whatever strategies print from Python or from native code."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)


class Workers(ExitStack):
    """Plays jobs. Ray starts with the first, and if it is ours, ends when the workers is closed."""

    def __init__(self, workers: int | None, address: str | None) -> None:
        super().__init__()
        self._workers, self._address = workers, address
        self._ray: RayWorkers | None = None
        if address and not private_ray.is_running():
            private_ray.check_address(address)

    def play(self, job: Job, plugins: Path, blocks: range) -> Iterator[Batch | None]:
        """The blocks' results in order, with a None now and then while waiting, so that the caller
        can act.

        Raises RunError after the last block that could be played.
        """
        if self._workers == 0:
            return _play_here(job, plugins, blocks)
        if self._ray is None:
            self._ray = self._start_ray()
        return self._ray.play(job, blocks)

    def _start_ray(self) -> "RayWorkers":
        environment: dict[str, str] = {}
        with _compiling_meanwhile():
            if not private_ray.is_running():
                ray = (
                    private_ray.joined_ray(self._address)
                    if self._address
                    else private_ray.private_ray(self._workers)
                )
                environment = self.enter_context(ray)
        from tourney.workers.ray_workers import RayWorkers

        workers = RayWorkers(self._workers, environment)
        self.callback(workers.close)
        return workers


def _play_here(job: Job, plugins: Path, blocks: range) -> Iterator[Batch]:
    ready_engine()
    player = BatchPlayer(job, plugins)
    seconds = 0.01  # The first results come at once, which is when a broken strategy shows.
    while blocks:
        with prints_to_stderr():
            batch = player.play(blocks, seconds)
        if batch.part.blocks:
            yield batch
        if batch.failure:
            raise batch.failure
        blocks, seconds = range(batch.part.blocks.stop, blocks.stop), min(4 * seconds, 0.5)
