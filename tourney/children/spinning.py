"""Looking for the other end's message without going to sleep, while there is a core to spare."""

import os
from collections.abc import Callable
from time import monotonic

Events = list[tuple[int, int]]
TAKEN_SECONDS = 0.001  # Spins that last so long have lost their core to another program.
REST = 100  # They then rest for so many times as long, up to a second.


class Spinner:
    def __init__(self, poll: Callable[[float], Events], spins: int) -> None:
        self._poll = poll
        self._spins = range(spins)
        self._resting_until = 0.0

    def look(self) -> Events:
        """What becomes ready during the spins, if anything."""
        events: Events = []
        if not self._spins or (began := monotonic()) < self._resting_until:
            return events
        for _ in self._spins:
            if events := self._poll(0):
                break
            os.sched_yield()
        if (took := monotonic() - began) > TAKEN_SECONDS:
            self._resting_until = began + min(1.0, REST * took)
        return events
