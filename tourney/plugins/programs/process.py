"""One running program: lines in, lines out, and the end of its log."""

import os
import select
import signal
import subprocess
from collections.abc import Callable
from pathlib import Path
from time import monotonic

from tourney.engine.referee import Hang, Unscorable
from tourney.errors import BrokenStrategy
from tourney.messages import printable
from tourney.plugins.tether import Tether

MAX_LINE = 1 << 16
LOG_KEPT = 2_000  # Bytes.


class ProgramEnded(Unscorable):
    """A program exited, or closed its input or output, while it was playing."""


class LineTooLong(Exception):
    pass


class Process:
    """Nothing here waits past a deadline, and the log is drained whenever anything is waited
    for.
    """

    # Told each line, with ">" for one that is sent and "<" for one that is read.
    listener: Callable[[str, bytes], None] | None = None

    def __init__(self, command: list[str], folder: Path) -> None:
        self._tether = Tether(in_worker=True)
        pipe = subprocess.PIPE
        try:
            self._process = subprocess.Popen(
                command,
                0,
                cwd=folder,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                process_group=self._tether.group,
            )
        except OSError as error:
            self._tether.cut()
            raise BrokenStrategy(
                f"{Path(command[0]).name} cannot be started: {error.strerror}"
            ) from None
        self._pipes = [
            one for one in (self._process.stdin, self._process.stdout, self._process.stderr) if one
        ]
        self._input, self._output, self._errors = (one.fileno() for one in self._pipes)
        os.set_blocking(self._input, False)
        self._poll = select.poll()
        for descriptor in (self._output, self._errors):
            self._poll.register(descriptor, select.POLLIN)
        self._unsent = self._unread = self._log = b""
        self.closed = False

    @property
    def log(self) -> str:
        """The end of its standard error, as a message shows it."""
        if not self.closed and self._errors in dict(self._poll.poll(0)):
            self._drain()
        text = printable(self._log.decode(errors="replace"), keep="\n").strip()
        return f"\nIts log ends:\n{text}" if text else ""

    def post(self, line: bytes) -> None:
        """Queues a line. It goes out before the next answer is awaited."""
        self._unsent += line
        if Process.listener:
            Process.listener(">", line)

    def answer(self, deadline: float) -> bytes:
        """The next line that is not blank."""
        while True:
            self.flush(deadline)
            line, complete, rest = self._unread.partition(b"\n")
            if len(line) > MAX_LINE:
                raise LineTooLong(line)
            if not complete:
                self._wait(deadline)
                continue
            self._unread = rest
            if line.strip():
                if Process.listener:
                    Process.listener("<", line)
                return line

    def flush(self, deadline: float) -> None:
        while self._unsent:
            try:
                self._unsent = self._unsent[os.write(self._input, self._unsent) :]
            except BrokenPipeError:
                raise self._ended("closed its input") from None
            except BlockingIOError:
                self._poll.register(self._input, select.POLLOUT)
                self._wait(deadline)
                self._poll.unregister(self._input)

    @property
    def spoke_out_of_turn(self) -> bytes:
        """What came after its last answer."""
        return self._unread.strip()

    def _drain(self) -> None:
        said = os.read(self._errors, 1 << 16)
        self._log = (self._log + said)[-LOG_KEPT:]
        if not said:
            self._poll.unregister(self._errors)

    def _wait(self, deadline: float) -> None:
        left = deadline - monotonic()
        # After a pause of the whole machine, the program still gets a moment.
        events = self._poll.poll(250)
        for descriptor, _ in events:
            if descriptor == self._errors:
                self._drain()
            elif descriptor == self._output:
                if not (said := os.read(self._output, 1 << 16)):
                    raise self._ended("closed its output")
                self._unread = (self._unread + said)[: 4 * MAX_LINE]
        if left < (-1 if events else 0):
            raise self._hang()
        if not events and self._process.poll() is not None:
            raise self._ended("ended")  # A child of its own may still hold the pipes.

    def _hang(self) -> Hang:
        log = self.log
        self.close()
        return Hang(f". Does it end each answer with a newline, and flush it?{log}")

    def _ended(self, how: str) -> ProgramEnded:
        try:
            status = self._process.wait(0.5)
            how = (
                f"exited with status {status}"
                if status >= 0
                else f"died ({signal.strsignal(-status)})"
            )
        except subprocess.TimeoutExpired:
            pass
        log = self.log
        self.close()
        return ProgramEnded(f"its program {how}{log}")

    def close(self) -> None:
        if not self.closed:
            self.closed = True
            for pipe in self._pipes:
                pipe.close()
            self._tether.cut()
            self._process.kill()
            self._process.wait()
