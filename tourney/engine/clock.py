"""The move clock: a few numbers that say whose code is running, and since when.

It can live in a mapped file, which another process can read even when this one hangs or is dead.
"""

import mmap
from array import array
from collections.abc import MutableSequence
from pathlib import Path
from time import perf_counter
from typing import NamedTuple, cast

Clock = MutableSequence[float]
# The places in a clock. BEGAN is 0 while no strategy's code runs.
BEGAN, MOVER, GAME, DOING, BATCH = range(5)
SIZE = 5 * 8
# What DOING holds. MOVER is a seat, except for an import, where it is the entrant's number.
MOVING, BUILDING, IMPORTING = range(3)


LEAST_IMPORT_SECONDS = 10.0


def import_seconds(move_seconds: float) -> float:
    """A tight limit on moves must still leave time to import a large library."""
    return max(move_seconds, LEAST_IMPORT_SECONDS)


class Reading(NamedTuple):
    began: float
    mover: int
    game: int
    doing: int
    batch: int
    seconds: float
    """For how long the code has run, or 0 if none is running."""

    def limit(self, move_seconds: float) -> float:
        return import_seconds(move_seconds) if self.doing == IMPORTING else move_seconds


def new_clock(file: Path | None = None) -> Clock:
    """A clock in `file`, or else in memory that is shared with forked processes."""
    if file is None:
        return cast(Clock, memoryview(mmap.mmap(-1, SIZE)).cast("d"))
    file.write_bytes(bytes(SIZE))
    with file.open("r+b") as opened:
        return cast(Clock, memoryview(mmap.mmap(opened.fileno(), 0)).cast("d"))


def read_clock(clock: Clock | Path) -> Reading:
    now = perf_counter()
    began, *counts = array("d", clock.read_bytes()) if isinstance(clock, Path) else clock
    mover, game, doing, batch = map(int, counts)
    return Reading(began, mover, game, doing, batch, max(0.0, now - began) if began else 0.0)
