"""Playing a job's first seconds without Ray, which takes longer to start than many a comparison."""

import os
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from time import monotonic

from tourney.engine.warmup import compile_engine, is_compiled
from tourney.errors import TourneyError
from tourney.plugins.isolation import in_child
from tourney.workers.backlog import Backlog
from tourney.workers.batch import Batch, Job
from tourney.workers.worker import Worker

SECONDS = 3.0
PATIENCE = 1.0  # Further seconds, for the block that is being played by then.


def _play(job: Job, blocks: range, seconds: float, scratch: Path) -> Batch:
    worker = Worker(scratch)
    worker.take(job.manifest, job.bundles.__getitem__)
    return worker.play(blocks, seconds, 0)


def head_start(backlog: Backlog) -> Iterator[Batch]:
    """The first batches, each from a worker in a child process.

    Blocks on which a child hangs or dies are left to Ray's workers, where the cause is traced.
    """
    if not (hasattr(os, "fork") and is_compiled()):
        return
    compile_engine()  # Once, for all the children.
    until = monotonic() + SECONDS
    while (left := until - monotonic()) > 0 and (blocks := backlog.take(1, seconds=1)):
        with tempfile.TemporaryDirectory(prefix="tourney-", ignore_cleanup_errors=True) as scratch:
            work = partial(_play, backlog.job, blocks, left, Path(scratch))
            try:
                backlog.finish(blocks, in_child(work, "a batch", left + PATIENCE, quiet=True))
            except TourneyError:
                backlog.give_back(blocks)
                return
        yield from backlog.in_order()
