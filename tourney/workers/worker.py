"""What runs inside a Ray worker."""

import io
import os
import signal
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from pathlib import Path

from tourney.engine.clock import BATCH, new_clock
from tourney.engine.warmup import compile_engine
from tourney.plugins.bundle import Bundle, write_bundles
from tourney.plugins.isolation import report_stack_to
from tourney.store.part import encode
from tourney.tournament.manifest import Manifest
from tourney.workers.batch import Batch, BatchPlayer, Job
from tourney.workers.watchdog import CLOCK_FILE, STACK_FILE, pause_for_numba

PRINTED_KEPT = 2_000  # Characters in a batch.
OWN_PART_ROWS = 20_000  # A batch this large is a part by itself, and the worker encodes it.


class _Printed(io.TextIOWrapper):
    """Keeps the start of what is written to it."""

    def __init__(self) -> None:
        super().__init__(Path(os.devnull).open("wb"), encoding="utf-8", errors="replace")  # noqa: SIM115
        self.text = ""

    def write(self, text: str) -> int:
        self.text += text[: PRINTED_KEPT - len(self.text)]
        return len(text)


class Worker:
    """Plays batches. Its clock and its stack can be read from `scratch`, even when it hangs or
    is dead.
    """

    def __init__(self, scratch: Path) -> None:
        # Ray turns SIGTERM into SystemExit, which would be put down to the strategy as a fault.
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        compile_engine()
        self._plugins = scratch / "plugins"
        self._clock = new_clock(scratch / CLOCK_FILE)
        self._stack = (scratch / STACK_FILE).open("ab")
        report_stack_to(self._stack)
        pause_for_numba(self._clock)
        self._bundles: dict[str, Bundle] = {}
        self._player: BatchPlayer | None = None

    def take(self, manifest: Manifest, fetch: Callable[[str], Bundle]) -> None:
        """Gets ready for a job. `fetch` gives the bundle of a folder that is new to this worker."""
        for folder in {entrant.source.folder for entrant in manifest.entrants} - {
            "",
            *self._bundles,
        }:
            self._bundles[folder] = fetch(folder)
            write_bundles({folder: self._bundles[folder]}, self._plugins)
        self._player = BatchPlayer(Job(manifest, self._bundles), self._plugins, self._clock)

    def play(self, blocks: range, seconds: float, ticket: int) -> Batch:
        """What is left of the blocks after `seconds` goes back to the driver."""
        assert self._player is not None
        self._clock[BATCH] = ticket
        with _Printed() as printed, redirect_stdout(printed), redirect_stderr(printed):
            batch = replace(self._player.play(blocks, seconds), printed=printed.text)
        if len(batch.part.data["results"]) < OWN_PART_ROWS:
            return batch
        return replace(batch, content=encode(batch.part, self._player.manifest.id))
