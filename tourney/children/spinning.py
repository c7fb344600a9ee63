"""Looking for the other end's message without going to sleep, while there is a core to spare."""

import os
from collections.abc import Callable
from time import monotonic

Events = list[tuple[int, int]]
# Spins on a shared core are slow. Without this, an idle seat's would last through another's game.
LONGEST_SECONDS = 0.0003
TAKEN_SECONDS = 0.001  # Spins that last so long have lost their core to another program.
REST = 30  # They then owe a rest of so many times as long, up to a second.
OWED_SECONDS = 0.3  # So much may be owed, since an idle machine also takes a core now and then.


class Spinner:
    def __init__(self, poll: Callable[[float], Events], spins: int) -> None:
        self._poll = poll
        self._spins = range(spins)
        self._rested_at = 0.0

    def look(self) -> Events:
        """What becomes ready during the spins, if anything."""
        if not self._spins or (began := monotonic()) < self._rested_at - OWED_SECONDS:
            return []
        for _ in self._spins:
            if events := self._poll(0):
                return events
            os.sched_yield()
            if (took := monotonic() - began) > TAKEN_SECONDS:
                self._rested_at = max(self._rested_at, began) + min(1.0, REST * took)
            if took > LONGEST_SECONDS:
                break
        return []
