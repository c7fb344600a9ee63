"""The books of one assignment: which blocks are still to play, and which wait for their turn."""

import heapq
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

from tourney.errors import RunError
from tourney.workers.assignment import Assignment, Batch
from tourney.workers.flights import Flights

SLOW_SECONDS = 0.25  # For a block.
AHEAD = 3  # Finished batches for each worker that may wait for an earlier one.


class Backlog:
    """The first batch has `size` blocks. After that, batches are sized by how long they take."""

    def __init__(self, assignment: Assignment, blocks: range, size: int = 1) -> None:
        self.assignment = assignment
        self._flights = Flights(assignment.manifest)
        self._next = blocks.start
        self._stop = blocks.stop
        self._to_play = [(blocks.start, blocks.stop)]
        self._waiting: dict[int, Batch] = {}
        self._last_words: list[Batch] = []
        self._size = size
        self._pace = 0.0
        self.failure: RunError | None = None
        self.unsaved: Path | None = None
        """Where games may be kept until their blocks are whole."""

    @property
    def finished(self) -> bool:
        """Whether all blocks have been handed on, or all before a `failure`."""
        return self._next >= self._stop

    @property
    def blocks_left(self) -> int:
        return max(0, self._stop - self._next)

    @property
    def seconds_left(self) -> float | None:
        """For one worker. None until a batch is back."""
        return self.blocks_left * self._pace if self._pace else None

    def take(self, workers: int, seconds: float, to_queue: bool = False) -> range | None:
        """The earliest blocks that nobody is playing: `seconds`' worth, or fewer near the end.

        Slow blocks are not given `to_queue` behind others, where they might wait as a worker idles.
        """
        if to_queue and not 0 < self._pace < SLOW_SECONDS:
            return None
        if not self._to_play or (start := self._to_play[0][0]) >= self._stop:
            return None
        if len(self._waiting) >= AHEAD * workers and start > max(self._waiting):
            return None
        stop = min(heapq.heappop(self._to_play)[1], self._stop)
        size = max(1, min(self._size, int(seconds / self._pace))) if self._pace else self._size
        if workers > 1 and not self._pace:  # They may be slow, and all would wait for the first.
            size = min(size, max(1, min(self._stop - start, size) // workers))
        elif workers > 1:
            size = min(size, max(size // 4, (self._stop - start) // (2 * workers), 1))
        # Games that overlap run ahead of their batch, which still ends when its time is up.
        end = (
            stop if self.assignment.manifest.waits and not self.assignment.runner else start + size
        )
        if self._flights.are_whole and not self.assignment.runner:
            end = self._flights.span(end - 1).stop  # Or two workers would fly the same span.
        if (end := min(stop, end)) < stop:
            heapq.heappush(self._to_play, (end, stop))
        return range(start, end)

    def give_back(self, blocks: range) -> None:
        if blocks:
            heapq.heappush(self._to_play, (blocks.start, blocks.stop))

    def finish(self, asked: range, batch: Batch) -> None:
        played = batch.blocks
        if played:
            self._waiting[played.start] = batch
            self._size = max(self._size, 8 * len(played))
            self._pace = max(batch.seconds, 1e-6) / len(played)
        if batch.failure:
            self.fail(played.stop, batch.failure)
            self._last_words += [] if played else [batch]
        else:
            self.give_back(range(played.stop, asked.stop))

    def fail(self, block: int, error: RunError) -> None:
        """Ends the assignment at `block`, once all before it are played.

        The earliest failure counts.
        """
        if block < self._stop:
            self._stop = block
            self.failure = error

    def end_at(self, block: int) -> None:
        """No later block is wanted, so it does not matter what befell one."""
        self._stop = block
        self.failure = None

    def in_order(self) -> Iterator[Batch]:
        while self._next < self._stop and (batch := self._waiting.pop(self._next, None)):
            self._next = batch.blocks.stop
            yield batch
        while self._last_words:
            yield self._last_words.pop()  # It has no blocks, but its logs may show what went wrong.


Books = TypeVar("Books", bound=Backlog)
