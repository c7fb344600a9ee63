"""Collecting what strategies print while a batch is played."""

import io
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import TextIO

from tourney.masking import masked

LOG_KEPT = 100_000  # Bytes that one entrant prints in one batch.
RELAYED = 2_000  # Bytes of those, for the terminal.


class _Stream(io.TextIOWrapper):
    """Takes the place of standard output and error."""

    def __init__(self, write: Callable[[str], None]) -> None:
        super().__init__(io.FileIO(os.dup(2), "w"), "utf-8", "replace")
        self._write = write

    def write(self, text: str) -> int:
        self._write(text)
        return len(text)


class Transcript:
    """`speaker` tells which entrant is running in this process."""

    def __init__(self, speaker: Callable[[], int], echo: bool, secrets: Mapping[str, str]) -> None:
        self._secrets = secrets
        self._speaker = speaker
        self._echo = echo
        self._muted = False
        self._logs: defaultdict[int, bytearray] = defaultdict(bytearray)
        self._relayed = b""

    def hear(self, entrant: int, kind: str, said: bytes) -> None:
        """What an entrant has printed. A program's goes to its log alone."""
        if not self._muted:
            log = self._logs[entrant]
            log += said[: max(0, LOG_KEPT - len(log))]
            if kind != "program":
                self._relayed += said[: RELAYED - len(self._relayed)]

    def note(self, entrant: int, text: str) -> None:
        """What the harness has to say of an entrant, which is kept however much it prints."""
        if not self._muted:
            self._logs[entrant] += f"{text}\n".encode(errors="replace")

    def take(self) -> tuple[dict[int, str], str]:
        """The logs by entrant, and the text for the terminal, since the last call."""
        logs = {entrant: self._text(log) for entrant, log in self._logs.items()}
        relayed, self._relayed = self._relayed, b""
        self._logs.clear()
        return logs, self._text(relayed)

    def _text(self, said: bytes | bytearray) -> str:
        return masked(said.decode(errors="replace"), self._secrets)

    @contextmanager
    def muted(self) -> Iterator[None]:
        self._muted = True
        try:
            yield
        finally:
            self._muted = False

    @contextmanager
    def capturing(self) -> Iterator[None]:
        """Standard output is for results, whatever is printed from Python or from native code.

        The working folder is put back too.
        """
        terminal: TextIO = sys.stderr

        def write(text: str) -> None:
            relayed = self._relayed
            self.hear(self._speaker(), "file", text.encode(errors="replace"))
            if self._echo:
                self._relayed = relayed
                print(text, end="", file=terminal, flush=True)

        sys.stdout.flush()
        kept = os.dup(1)
        os.dup2(2, 1)
        try:
            with (
                _Stream(write) as stream,
                redirect_stdout(stream),
                redirect_stderr(stream),
                chdir(Path.cwd()),
            ):
                yield
        finally:
            os.dup2(kept, 1)
            os.close(kept)
