"""Gathering batches into parts of a good size."""

from time import monotonic

from tourney.store.part import EncodedPart, Part, join
from tourney.store.run_folder import RunFolder

SAVE_SECONDS = 3.0
LONGEST_WAIT = 60.0  # A long run saves less often, so that it leaves fewer files.
SAVE_ROWS = 100_000


class Saver:
    """Takes consecutive parts, and writes them as one every few seconds."""

    def __init__(self, folder: RunFolder, first_at_once: bool = True) -> None:
        self._folder = folder
        self._began = monotonic()
        self._held: list[Part] = []
        self._rows = 0
        self._due = 0.0 if first_at_once else self._began + SAVE_SECONDS

    def add(self, part: Part | EncodedPart) -> None:
        if isinstance(part, EncodedPart):
            self.save()
            self._folder.write(part)
            return
        self._held.append(part)
        self._rows += len(part.data["results"])
        if self._rows >= SAVE_ROWS:
            self.save()

    def save_if_due(self) -> None:
        if monotonic() >= self._due:
            self.save()

    def save(self) -> None:
        if self._held:
            held = self._held
            self._held = []
            self._rows = 0
            self._folder.write(join(held))
            now = monotonic()
            self._due = now + min(LONGEST_WAIT, max(SAVE_SECONDS, (now - self._began) / 100))
