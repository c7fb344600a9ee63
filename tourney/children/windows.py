"""The parent's hold on a child on Windows, and how a Python child starts there.

Each child is in a job object of its own. When the parent's handle on that closes, however the
parent ends, Windows ends the child and all that it has started.
"""

import sys

assert sys.platform == "win32"

import _winapi
import ctypes
import faulthandler
import msvcrt
import os
import pickle
import secrets
import subprocess
import threading
from asyncio.windows_utils import PIPE, Popen
from collections import deque
from contextlib import ExitStack, suppress
from ctypes.wintypes import HANDLE
from typing import Any

import psutil

from tourney.children.environment import python_path
from tourney.children.framing import framed
from tourney.children.launch import CannotStart, Launch
from tourney.children.startup import read_launch
from tourney.engine.warmup import announce_compiling

_KERNEL = ctypes.WinDLL("kernel32", use_last_error=True)
_KERNEL.CreateJobObjectW.restype = _KERNEL.CreateEventW.restype = ctypes.c_void_p
_SUSPENDED = 0x4
_EXTENDED_LIMITS = 9
# A JOBOBJECT_EXTENDED_LIMIT_INFORMATION whose one flag is JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE.
_KILL_ON_CLOSE = bytes(16) + (0x2000).to_bytes(4, "little") + bytes(124)
_NOT_A_PROGRAM = (2, 3, 5, 193, 216)  # Windows's numbers for these errors.


def _checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


class _Reader:
    """A pipe on which a read is always under way, until it ends."""

    def __init__(self, handle: int) -> None:
        self._handle = handle
        self.pending: Any = None
        self._read_on()

    def _read_on(self) -> None:
        self.pending = None
        with suppress(BrokenPipeError):
            self.pending = _winapi.ReadFile(self._handle, 1 << 16, overlapped=True)[0]

    def take(self) -> bytes:
        said = b""
        while self.pending and len(said) < 1 << 16:
            try:
                if self.pending.GetOverlappedResult(False)[1]:  # It is not complete yet.
                    break
            except BrokenPipeError:
                self.pending = None
                break
            said += self.pending.getbuffer()
            self._read_on()
        return said


class Process:
    """Raises OSError if the machine is short of processes or handles."""

    def __init__(self, launch: Launch) -> None:
        with ExitStack() as held:
            name = f"tourney-{secrets.token_hex(8)}"
            self._question = _checked(_KERNEL.CreateEventW(None, False, False, name))
            held.callback(_winapi.CloseHandle, self._question)
            self._job = HANDLE(_checked(_KERNEL.CreateJobObjectW(None, None)))
            held.callback(_KERNEL.CloseHandle, self._job)
            limits = (_EXTENDED_LIMITS, _KILL_ON_CLOSE, len(_KILL_ON_CLOSE))
            _checked(_KERNEL.SetInformationJobObject(self._job, *limits))
            self._popen = popen = self._suspended(launch, name)
            self.pid = popen.pid
            for pipe in (popen.stdin, popen.stdout, popen.stderr):
                held.enter_context(pipe)
            held.callback(self._end)
            _checked(_KERNEL.AssignProcessToJobObject(self._job, HANDLE(int(popen._handle))))
            psutil.Process(self.pid).resume()
            self._output = _Reader(popen.stdout.handle)
            self._log = _Reader(popen.stderr.handle)
            self._writes = deque[Any]()
            if not launch.command:
                self._wait_until_ready(launch)
            self._held = held.pop_all()

    @staticmethod
    def _suspended(launch: Launch, question: str) -> Any:
        try:
            return Popen(
                launch.command or [sys.executable, "-P", "-m", __name__, question],
                stdin=PIPE,
                stdout=PIPE,
                stderr=PIPE,
                cwd=launch.folder,
                env={**launch.environment, **({} if launch.command else python_path())},
                creationflags=_SUSPENDED | subprocess.CREATE_NO_WINDOW,
            )
        except OSError as error:
            if error.winerror in _NOT_A_PROGRAM:
                raise CannotStart(error.strerror) from None
            raise

    def _wait_until_ready(self, launch: Launch) -> None:
        """Loading the engine is not the entrant's time."""
        announce_compiling()
        self.send(framed(pickle.dumps(launch)))
        said = b""
        output: bytes | None = b""
        while not output:
            output, log = self.receive(1)
            said += log
            if output is None:
                # No code of the entrant's has run yet.
                raise OSError(said.decode(errors="replace").strip().rpartition("\n")[2])
        self.send(framed(b""))  # Only now does it start on its task, and write more.

    def send(self, content: bytes) -> None:
        """Never waits. Windows finishes the writes in their order."""
        with suppress(OSError):  # That it has ended will show in its output.
            while self._writes and not self._writes[0].GetOverlappedResult(False)[1]:
                self._writes.popleft()
            if content:
                write = _winapi.WriteFile(self._popen.stdin.handle, content, overlapped=True)
                self._writes.append(write[0])

    def receive(self, seconds: float) -> tuple[bytes | None, bytes]:
        """What it writes within this time, to its output and its log. None once the output ends."""
        events = [one.pending.event for one in (self._output, self._log) if one.pending]
        if events:
            ready = _winapi.WaitForMultipleObjects(events, False, round(1000 * seconds))
            if ready == _winapi.WAIT_TIMEOUT and self._popen.poll() is not None:
                self._end()  # What it has started may be keeping the pipes open.
        output = self._output.take()
        return output if output or self._output.pending else None, self._log.take()

    def close_input(self) -> None:
        self._popen.stdin.close()

    def exit_status(self, seconds: float) -> int | None:
        """None if it is still running after this time."""
        with suppress(subprocess.TimeoutExpired):
            return int(self._popen.wait(seconds))
        return None

    def ask_for_stack(self) -> None:
        """A child that is Python then writes its running lines to its log."""
        _KERNEL.SetEvent(HANDLE(self._question))

    def _end(self) -> None:
        _KERNEL.TerminateJobObject(self._job, 1)
        self._popen.kill()
        self.exit_status(5)  # Until then, its folder cannot be deleted.

    def close(self) -> None:
        self._held.close()


def _tell_stack_when_asked(question: str) -> None:
    event = _KERNEL.CreateEventW(None, False, False, question)
    _winapi.WaitForSingleObject(event, _winapi.INFINITE)
    faulthandler.dump_traceback(2)


def main(question: str) -> None:
    from tourney.children import python

    for stream in (0, 1, 2):
        msvcrt.setmode(stream, os.O_BINARY)
    launch = read_launch()
    link = python.settle_in(launch)
    threading.Thread(target=_tell_stack_when_asked, args=[question], daemon=True).start()
    link.send(b"")
    link.receive()
    python.run_task(launch, link)
    os._exit(0)


if __name__ == "__main__":
    main(sys.argv[1])
