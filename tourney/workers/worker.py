"""What runs inside a Ray worker."""

import io
import mmap
import os
import signal
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import Any, cast

from numba.core import event

from tourney.engine.game import BEGAN
from tourney.engine.warmup import compile_engine
from tourney.plugins.bundle import write_bundles
from tourney.workers.batch import Batch, BatchPlayer, Job

LONGEST_BATCH = 2.0  # Seconds. What is left of a batch by then goes back to the driver.
PRINTED_KEPT = 2_000  # Characters in a batch.


class _Printed(io.TextIOWrapper):
    """Keeps the start of what is written to it."""

    def __init__(self) -> None:
        super().__init__(Path(os.devnull).open("wb"), encoding="utf-8", errors="replace")  # noqa: SIM115
        self.text = ""

    def write(self, text: str) -> int:
        self.text += text[: PRINTED_KEPT - len(self.text)]
        return len(text)


class _CompilePause(event.Listener):  # type: ignore[misc]
    """Stops the move clock while Numba compiles, as it may for a strategy's own functions."""

    def __init__(self, clock: Any) -> None:
        self._clock, self._depth, self._spent = clock, 0, 0.0

    def on_start(self, _: object) -> None:
        self._depth += 1
        if self._depth == 1 and self._clock[BEGAN]:
            self._spent, self._clock[BEGAN] = perf_counter() - self._clock[BEGAN], float("inf")

    def on_end(self, _: object) -> None:
        self._depth -= 1
        if self._depth == 0 and self._clock[BEGAN]:
            self._clock[BEGAN] = perf_counter() - self._spent


class Worker:
    """Plays batches. Its clock is a mapped file, which can be read even when the process hangs or
    is dead.
    """

    def __init__(self, scratch: Path) -> None:
        # Ray turns SIGTERM into SystemExit, which would be put down to the strategy as a fault.
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        compile_engine()
        self._scratch = scratch
        self.clock_file = scratch / "clock"
        self.clock_file.write_bytes(bytes(24))
        with self.clock_file.open("r+b") as file:
            self._clock = cast("list[float]", memoryview(mmap.mmap(file.fileno(), 0)).cast("d"))
        event.register("numba:compiler_lock", _CompilePause(self._clock))
        self._player: BatchPlayer | None = None

    def take(self, job: Job) -> None:
        write_bundles(job.bundles, self._scratch / "plugins")
        self._player = BatchPlayer(job, self._scratch / "plugins", self._clock)

    def play(self, blocks: range) -> Batch:
        assert self._player is not None
        with _Printed() as printed, redirect_stdout(printed), redirect_stderr(printed):
            return replace(self._player.play(blocks, LONGEST_BATCH), printed=printed.text)
