"""The processor time and the memory of a child, with all its threads and descendants."""

import math
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

_LOOK_SECONDS = 0.05  # Finding descendants means reading every process, so it is not done often.


def _seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    own = times.user + times.system
    if sys.platform == "linux":
        # The process's own CPU clock, as clock_getcpuclockid names it. It counts nanoseconds.
        own = time.clock_gettime((~process.pid << 3) | 2)
    return own + times.children_user + times.children_system


def _kilobytes(process: psutil.Process, file: str, *fields: str) -> int:
    text = Path(f"/proc/{process.pid}/{file}").read_text()
    return sum(map(int, re.findall(rf"(?m)^(?:{'|'.join(fields)}):\s+(\d+)", text)))


def _resident(process: psutil.Process) -> int:
    """Private and shared memory, without the libraries and other files that are mapped."""
    if sys.platform != "linux":
        return process.memory_info().rss
    return 1024 * _kilobytes(process, "status", "RssAnon", "RssShmem")


def _proportional(process: psutil.Process) -> int:
    """The same, with each page divided among the processes that have it. It takes far longer."""
    if sys.platform != "linux":
        return _resident(process)
    with suppress(PermissionError):  # A process can hide these figures, but not the others.
        return 1024 * _kilobytes(process, "smaps_rollup", "Pss_Anon", "Pss_Shmem")
    return _resident(process)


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
        if sys.platform != "linux":
            return True  # Elsewhere, every process counts as running.
        return not self._total(lambda process: process.status() in ("running", "disk-sleep"))

    def engine_share(self) -> float:
        """For a Python child that has just started. Forked from the server, it has at most half."""
        return max(self._total(_proportional), self._total(_resident) / 2)

    def uses_more_than(self, most: float) -> bool:
        return self._total(_resident) > most and self._total(_proportional) > most
