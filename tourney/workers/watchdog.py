"""Noticing a move that does not end, from outside a worker or from inside this process."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter, sleep

from numba.core import event

from tourney.engine.clock import BEGAN, Clock, Reading, read_clock
from tourney.engine.referee import Hang
from tourney.plugins.isolation import running_line

CLOCK_FILE, STACK_FILE = "clock", "stack"
# An overdue move gets this long after it is first noticed. If the machine was paused, it will end.
GRACE = 0.7


class _CompilePause(event.Listener):  # type: ignore[misc]
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._depth = 0
        self._spent = 0.0

    def on_start(self, _: object) -> None:
        self._depth += 1
        if self._depth == 1 and self._clock[BEGAN]:
            self._spent = perf_counter() - self._clock[BEGAN]
            self._clock[BEGAN] = float("inf")

    def on_end(self, _: object) -> None:
        self._depth -= 1
        if self._depth == 0 and self._clock[BEGAN]:
            self._clock[BEGAN] = perf_counter() - self._spent


def pause_for_numba(clock: Clock) -> event.Listener:
    """Stops the move clock while Numba compiles, as it may for a strategy's own functions."""
    event.register("numba:compiler_lock", listener := _CompilePause(clock))
    return listener


def look_at_worker(scratch: Path, process: int | None, limit: float) -> tuple[Reading, str, bool]:
    """A worker's clock, the plugin's line that it is stuck or died in, and whether it is stuck.

    `process` is None for a worker that is dead.
    """
    reading = read_clock(scratch / CLOCK_FILE)
    if process is None:
        return reading, running_line(scratch / STACK_FILE), False
    if reading.seconds > reading.limit(limit):
        # A program's own deadline comes first, and knows more.
        sleep(2 * GRACE)
        if (later := read_clock(scratch / CLOCK_FILE)).began == reading.began:
            return later, running_line(scratch / STACK_FILE, process), True
        return later, "", False
    return reading, "", False


@contextmanager
def interrupting_hangs(clock: Clock, limit: float) -> Iterator[None]:
    """Raises Hang inside Python code that is overdue. Native code cannot be reached from here."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    noticed: list[float] = []

    def look(number: int, frame: object) -> None:
        if (reading := read_clock(clock)).seconds > reading.limit(limit):
            noticed.append(reading.began)
            if noticed[-3:] == [reading.began] * 3:
                raise Hang

    usual = signal.signal(signal.SIGALRM, look)
    listener = pause_for_numba(clock)
    signal.setitimer(signal.ITIMER_REAL, GRACE, GRACE)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, usual)
        event.unregister("numba:compiler_lock", listener)
