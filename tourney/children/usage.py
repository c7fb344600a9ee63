"""The processor time and the memory of a child, with all its threads and descendants."""

import math
import sys
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

_LOOK_SECONDS = 0.05  # Finding descendants means reading every process, so it is not done often.


def _seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    own = times.user + times.system
    if sys.platform == "linux":
        # The process's own CPU clock, as clock_getcpuclockid names it. It counts nanoseconds.
        own = time.clock_gettime((~process.pid << 3) | 2)
    return own + times.children_user + times.children_system


def _bytes(process: psutil.Process) -> int:
    """What is resident, without the libraries and other files that are mapped."""
    found = process.memory_info()
    return found.rss - int(getattr(found, "shared", 0))


class Usage:
    def __init__(self, pid: int) -> None:
        self._family: list[psutil.Process] = []
        with suppress(psutil.Error):
            self._family = [psutil.Process(pid)]
        self._looked_at = -math.inf
        self._most_seconds = 0.0

    def _total(self, measure: Callable[[psutil.Process], float]) -> float:
        if self._family and time.monotonic() > self._looked_at + _LOOK_SECONDS:
            with suppress(psutil.Error):
                self._family[1:] = self._family[0].children(recursive=True)
            self._looked_at = time.monotonic()
        total = 0.0
        for process in self._family:
            with suppress(psutil.Error, OSError):
                total += measure(process)
        return total

    def seconds(self) -> float:
        self._most_seconds = max(self._most_seconds, self._total(_seconds))
        return self._most_seconds

    @property
    def asleep(self) -> bool:
        """Whether none of them is running, or waiting for a core or the disk."""
        if sys.platform == "win32":
            return True  # There, every process counts as running.
        return not self._total(lambda process: process.status() in ("running", "disk-sleep"))

    def memory(self) -> float:
        return self._total(_bytes)
