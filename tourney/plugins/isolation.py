"""Running a user's code in a child process, where it can hang, exit or wander without harm."""

import faulthandler
import os
import pickle
import re
import select
import signal
import sys
import tempfile
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from time import monotonic, sleep
from typing import IO, NoReturn, TypeVar, cast

from tourney.errors import BrokenStrategy, RunError, TourneyError
from tourney.plugins.tether import Tether

Found = TypeVar("Found")
_FRAME = re.compile(r'File "[^"]*/tourney-[^/]*/(?:.*?/)?[^/]*-[0-9a-f]{8}/([^"]*)", line (\d+)')


class TooSlow(BrokenStrategy):
    """The user's code did not finish in time."""


def report_stack_to(file: IO[bytes]) -> None:
    """From now on SIGUSR1, or a crash, writes the running lines there, even from native code."""
    faulthandler.enable(file, all_threads=False)
    faulthandler.register(signal.SIGUSR1, file, all_threads=False)


def running_line(stack: Path, process: int | None = None) -> str:
    """Such as " (bot.py, line 4)": where a plugin's code is in `process`, or was when it
    crashed.
    """
    if process:
        with suppress(ProcessLookupError):
            os.kill(process, signal.SIGUSR1)
        deadline = monotonic() + 2
        while not stack.stat().st_size and monotonic() < deadline:
            sleep(0.02)
        sleep(0.05)
    return plugin_line(stack.read_bytes().decode("unicode_escape", errors="replace"))


def plugin_line(frames: str) -> str:
    """The first of the frames that is in a working copy of a plugin."""
    found = _FRAME.search(frames)
    return f" ({found[1]}, line {found[2]})" if found else ""


def _work(work: Callable[[], object], scratch: Path, tether: Tether, quiet: bool) -> NoReturn:
    try:
        tether.join()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        report_stack_to(stack := (scratch / "stack").open("wb"))
        nowhere = os.open(os.devnull, os.O_RDWR)
        os.dup2(nowhere, 0)
        os.dup2(nowhere if quiet else 2, 2)
        os.dup2(2, 1)
        sys.stdout = sys.stderr = os.fdopen(2, "w", 1, errors="backslashreplace", closefd=False)
        try:
            answer = pickle.dumps((work(), None))
        except TourneyError as error:
            answer = pickle.dumps((None, error))
        except Exception:
            answer = pickle.dumps((None, RunError(traceback.format_exc())))
        (scratch / "answer").write_bytes(answer)
        stack.close()
    finally:
        os._exit(0)


def _wait(child: int, ending: int, overdue: Callable[[], bool]) -> int | None:
    """The child's exit status, or None if it is overdue."""
    while not (ended := os.waitpid(child, os.WNOHANG))[0]:
        if overdue():
            return None
        if select.select([ending], [], [], 0.05)[0]:
            sleep(0.001)
    return os.waitstatus_to_exitcode(ended[1])


def in_child(
    work: Callable[[], Found],
    place: str,
    seconds: float,
    *,
    spent: Callable[[], float] | None = None,
    quiet: bool = False,
) -> Found:
    """What `work` returns or raises. If it does neither within `seconds`, that is said of `place`.

    `spent` tells how many seconds count, if not all of them.
    """
    if not hasattr(os, "fork"):
        return work()
    began = monotonic()
    tether = Tether()
    child = 0
    status = None
    ending, alive = os.pipe()
    with tempfile.TemporaryDirectory(prefix="tourney-") as folder:
        stack, answer = Path(folder, "stack"), Path(folder, "answer")
        stack.touch()
        try:
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                child = os.fork()
            if not child:
                _work(work, Path(folder), tether, quiet)
            os.close(alive)
            status = _wait(
                child, ending, lambda: (spent() if spent else monotonic() - began) > seconds
            )
            if status is None:
                raise TooSlow(
                    f"{place}{running_line(stack, child)}: it was still running after "
                    f"{seconds:g} s. If it needs that long, raise --move-seconds."
                )
        except KeyboardInterrupt:
            line = running_line(stack, child) if child else ""
            raise KeyboardInterrupt(f"Interrupted. {place}{line}: it was still running.") from None
        finally:
            tether.cut()
            os.close(ending)
            if child and status is None:
                with suppress(ProcessLookupError, ChildProcessError):
                    os.kill(child, signal.SIGKILL)
                    os.waitpid(child, 0)
        if status or not answer.exists():
            how = signal.strsignal(-status) if status < 0 else f"status {status}"
            raise BrokenStrategy(f"{place}{running_line(stack)}: it ended its process ({how})")
        found, error = pickle.loads(answer.read_bytes())
    if error:
        raise error
    return cast(Found, found)
