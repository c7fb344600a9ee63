"""The books of a parallel run: which blocks are still to play, and which are waiting for their
turn.
"""

import heapq
from collections.abc import Iterator

from tourney.errors import RunError
from tourney.workers.batch import Batch

BATCH_SECONDS = 1.0
AHEAD = 3  # Finished batches for each worker that may wait for an earlier one.


class Backlog:
    def __init__(self, blocks: range) -> None:
        self._next, self._stop = blocks.start, blocks.stop
        self._to_play = [(blocks.start, blocks.stop)]
        self._waiting: dict[int, Batch] = {}
        self._size = 1
        self.failure: RunError | None = None

    @property
    def finished(self) -> bool:
        return self._next >= self._stop and self.failure is None

    def take(self, workers: int) -> range | None:
        """The earliest blocks that nobody is playing: about a second's worth, and fewer near the
        end.
        """
        if not self._to_play or (start := self._to_play[0][0]) >= self._stop:
            return None
        if len(self._waiting) >= AHEAD * workers and start > max(self._waiting):
            return None
        stop = min(heapq.heappop(self._to_play)[1], self._stop)
        end = min(
            stop,
            start + min(self._size, max(self._size // 4, (self._stop - start) // (2 * workers), 1)),
        )
        if end < stop:
            heapq.heappush(self._to_play, (end, stop))
        return range(start, end)

    def give_back(self, blocks: range) -> None:
        if blocks:
            heapq.heappush(self._to_play, (blocks.start, blocks.stop))

    def finish(self, asked: range, batch: Batch) -> None:
        played = batch.part.blocks
        if played:
            self._waiting[played.start] = batch
            self._size = max(
                1, min(8 * self._size, int(len(played) * BATCH_SECONDS / batch.seconds))
            )
        if batch.failure:
            self.fail(played.stop, batch.failure)
        else:
            self.give_back(range(played.stop, asked.stop))

    def fail(self, block: int, error: RunError) -> None:
        """Ends the run at `block`, once all before it are played. The earliest failure is the one
        told.
        """
        if block < self._stop:
            self._stop, self.failure = block, error

    def in_order(self) -> Iterator[Batch]:
        while self._next < self._stop and (batch := self._waiting.pop(self._next, None)):
            self._next = batch.part.blocks.stop
            yield batch
        if self.failure and self._next >= self._stop:
            raise self.failure
