"""One supervised child. The wait for its answer is the only time limit that users' code has."""

import math
import os
import re
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from time import monotonic

from tourney.children.framing import COMPILED, COMPILING, SIZE
from tourney.children.launch import Launch
from tourney.children.usage import Usage
from tourney.failures import Place
from tourney.jit import PACKAGE
from tourney.messages import printable

if sys.platform == "win32":
    from tourney.children.windows import Process
else:
    from tourney.children.posix import Process

MAX_LINE = 1 << 16
MAX_MESSAGE = 1 << 22
LOG_SHOWN = 2_000  # Bytes, in an error.
COMPILE_SECONDS = 120.0  # In all, that are not counted while Numba compiles for one child.
_SLICE = 0.05  # Seconds between looks at a child that is thinking.
_FRAME = re.compile(r'File "(.+)", line (\d+) in ')
_OURS = re.escape(f"{PACKAGE}{os.sep}".encode("ascii", "backslashreplace"))
_OUR_FRAME = re.compile(rb'(?m)^  File "(%s|<frozen runpy>).*", line \d+ in .*\n' % _OURS)
_ESCAPE = re.compile(r"\\(x[89a-f][0-9a-f]|u[0-9a-f]{4}|U[0-9a-f]{8})")
_INSTALLED = (str(PACKAGE), sys.prefix, sys.base_prefix, "<frozen")


class Stopped(Exception):
    """The child gave no answer, and is closed. `line` says where it was."""

    def __init__(
        self, how: str, line: Place, log: str, frames: Sequence[tuple[str, int]] = ()
    ) -> None:
        super().__init__(how)
        self.frames = list(frames)
        self.line = line
        self.log = log


class Ended(Stopped):
    """It exited, was killed or closed its output."""


class Overdue(Stopped):
    """It took longer than it was allowed."""


class OutOfMemory(Stopped):
    pass


class OutOfCpu(Stopped):
    pass


class LineTooLong(Exception):
    pass


def innermost_line(frames: list[tuple[str, int]], root: Path | None) -> Place:
    """The first of these frames that is in a user's code."""
    inside = [frame for frame in frames if root and Path(frame[0]).is_relative_to(root)]
    for file, number in inside or [one for one in frames if not one[0].startswith(_INSTALLED)]:
        name = Path(file).relative_to(root).as_posix() if root and inside else Path(file).name
        return Place(printable(name), number)
    return Place()


class Child:
    """`root` holds the user's code. `listen` is given all that the child writes to its log."""

    def __init__(
        self, launch: Launch, root: Path | None, listen: Callable[[bytes], None] = lambda _: None
    ) -> None:
        self.listen = listen
        self.closed = False
        self.cpu_limit = math.inf
        """The reading of `usage.seconds()` at which it is stopped."""
        self.after_closing: Callable[[], None] = lambda: None
        self._root = root
        self._is_python = not launch.command
        self._process = Process(launch)
        self._unread = self._log = b""
        self._left = self._look_at = 0.0
        self._compiling = False
        self._compile_left = COMPILE_SECONDS
        self._most_memory = launch.memory or math.inf
        if launch.memory and self._is_python:
            self._most_memory += self.usage.engine_share()

    @cached_property
    def usage(self) -> Usage:
        return Usage(self._process.pid)

    @property
    def log(self) -> str:
        """The end of its log, as a message shows it."""
        text = printable(
            self._own_frames(self._log)[-LOG_SHOWN:].decode(errors="replace"), keep="\n"
        ).strip()
        return f"\nIts log ends:\n{text}" if text else ""

    @property
    def unread(self) -> bytes:
        return self._unread

    def allow(self, seconds: float) -> None:
        """Sets the time for all answers from now on."""
        self._left = seconds

    def send(self, content: bytes) -> None:
        self._process.send(content)

    def ask(self, messages: bytes = b"") -> bytes:
        """Sends framed messages to a child that is Python, and waits for its answer."""
        self._process.send(messages)
        while True:
            while len(self._unread) < SIZE.size:
                self.wait()
            end = SIZE.size + SIZE.unpack_from(self._unread)[0]
            if end > MAX_MESSAGE:
                raise self.stop(Ended, "wrote nonsense to the harness")
            while len(self._unread) < end:
                self.wait()
            message = self._unread[SIZE.size : end]
            self._unread = self._unread[end:]
            if message not in (COMPILING, COMPILED):
                return message
            self._compiling = message == COMPILING

    def line(self) -> bytes:
        """A program's next line that is not blank."""
        while True:
            line, complete, rest = self._unread.partition(b"\n")
            if len(line) > MAX_LINE:
                raise LineTooLong(line)
            if not complete:
                self.wait()
                continue
            self._unread = rest
            if line.strip():
                return line

    def finish(self, seconds: float) -> int:
        """Waits for a program that needs no input to exit, and returns its status."""
        self._process.close_input()
        until = monotonic() + seconds
        while (status := self._process.exit_status(0.001)) is None:
            if monotonic() > until:
                raise self.stop(Overdue, "was still running")
            self.note(self._receive(_SLICE / 5))
        self.note(self._receive(0))
        self._drain(0)
        return status

    def wait(self) -> None:
        """Waits a moment for more output, and raises Stopped if the child is past a limit."""
        if self._left <= 0:
            raise self.stop(Overdue, "was still running")
        began = monotonic()
        output, log = self._process.receive(self._left if self._left < _SLICE else _SLICE)
        now = monotonic()
        if log:
            self.note(log)
        # A pause of the whole machine, which the child has shared, counts as one slice.
        spent = now - began if now - began < 2 * _SLICE else 2 * _SLICE
        if self._compiling and self._compile_left > 0:
            self._compile_left -= spent
        else:
            self._left -= spent
        if output is None:
            raise self._ended()
        self._unread += output
        if now > self._look_at:
            self._look_at = now + _SLICE / 4
            if self._most_memory < math.inf and self.usage.uses_more_than(self._most_memory):
                raise self.stop(OutOfMemory, "ran out of memory")
            if self.cpu_limit < math.inf and self.usage.seconds() > self.cpu_limit:
                raise self.stop(OutOfCpu, "ran out of time")

    def _receive(self, seconds: float) -> bytes | None:
        output, log = self._process.receive(seconds)
        self.note(log)
        return output

    def note(self, log: bytes | None) -> None:
        """Adds to its log."""
        if log:
            self._log = (self._log + log)[-8 * LOG_SHOWN :]
            self.listen(log)

    def _ended(self) -> Stopped:
        status = self._process.exit_status(1.0)
        how = "closed its output" if status is None else f"exited with status {status}"
        if status and status < 0:
            how = f"died ({signal.strsignal(-status)})"
        self._drain(0)
        self.close()
        return Ended(how, self._line(), self.log)

    def stop(self, kind: type[Stopped], how: str) -> Stopped:
        """Closes a child that is still running, after asking where it is."""
        self._drain(0)
        log = self.log
        if self._is_python:
            self._log = b""
            listen, self.listen = self.listen, lambda _: None
            self._process.ask_for_stack()
            # It writes its stack in many pieces, and a busy machine may pause it between them.
            until = monotonic() + (2 if kind is not OutOfCpu else _SLICE)
            while not self._line() and monotonic() < until:
                self._receive(_SLICE)
            self._drain(0.02 if kind is not OutOfCpu else 0)
            listen(self._own_frames(self._log))
        self.close()
        return kind(how, self._line(), log, self._frames())

    def _drain(self, seconds: float) -> None:
        for _ in range(20):
            before = self._log
            self._receive(seconds)
            if self._log is before:
                return

    def _own_frames(self, log: bytes) -> bytes:
        """Without the lines of a stack that are ours, and without the path of the working copy."""
        if self._root:
            log = log.replace(
                f'File "{self._root}{os.sep}'.encode("ascii", "backslashreplace"), b'File "'
            )
        return _OUR_FRAME.sub(b"", log)

    def _line(self) -> Place:
        return innermost_line(self._frames(), self._root)

    def _frames(self) -> list[tuple[str, int]]:
        """From the stack that Python's fault handler has written, the latest call first."""
        stack = self._log.decode("ascii", "replace").rpartition("(most recent call first)")
        frames = []
        for file, number in _FRAME.findall(stack[2]) if self._is_python and stack[1] else ():
            with suppress(UnicodeError):
                frames.append((_ESCAPE.sub(_unescaped, file), int(number)))
        return frames

    def close(self) -> None:
        if not self.closed:
            self.closed = True
            self._process.close()
            self.after_closing()


def _unescaped(found: re.Match[str]) -> str:
    return found[0].encode().decode("unicode_escape")
