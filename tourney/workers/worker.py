"""What runs inside a Ray worker."""

import signal
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from tourney.children.limits import Isolation
from tourney.engine.warmup import compile_engine
from tourney.entrants.files import Bundle
from tourney.players.seating import Players
from tourney.store.part import encode
from tourney.workers.assignment import Assignment, Batch, limits_of
from tourney.workers.batch import BatchRunner

OWN_PART_ROWS = 20_000  # A batch this large is a part by itself, and the worker encodes it.


class Worker:
    def __init__(self, home: Path, isolation: Isolation) -> None:
        # Ray turns SIGTERM into SystemExit, which would be put down to a strategy as a fault.
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        compile_engine()
        self._players = Players(home)
        self._isolation: Isolation = isolation
        self._fetched = set[str]()

    def take(
        self, assignment: Assignment, folders: Iterable[str], fetch: Callable[[str], Bundle]
    ) -> None:
        """Gets ready for an assignment.

        `fetch` gives the bundle of a folder that is new to this worker.
        """
        manifest = assignment.manifest
        new = set(folders) - self._fetched
        assignment = replace(assignment, bundles={folder: fetch(folder) for folder in new})
        kind = assignment.runner or BatchRunner
        self._runner = kind(assignment, self._players, limits_of(manifest, self._isolation))
        self._fetched |= new

    def play(self, blocks: range, seconds: float) -> Batch:
        """What is left of the blocks after `seconds` goes back to the driver."""
        batch = self._runner.play(blocks, seconds)
        if len(batch.part.data["results"]) < OWN_PART_ROWS:
            return batch
        return replace(batch, content=encode(batch.part, self._runner.manifest.id))
