"""The inside of a child that is Python. Importing this loads the engine."""

import faulthandler
import hashlib
import io
import os
import pickle
import random
import select
import signal
import sys
import tempfile
import traceback
from typing import NoReturn

import numpy as np
import psutil
from numba.core import event

from tourney.children.framing import COMPILED, COMPILING, SIZE
from tourney.children.launch import Launch
from tourney.children.spinning import Spinner
from tourney.engine.warmup import compile_engine

compile_engine()
RESERVED_BYTES = 2**31


class Link:
    """The child's end of its pipes, which it takes away from the standard streams."""

    def __init__(self, spins: int) -> None:
        self._input = os.dup(0)
        self._output = os.dup(1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._unread = b""
        self._spinner = None
        if sys.platform != "win32":
            poll = select.poll()
            poll.register(self._input, select.POLLIN)
            self._spinner = Spinner(poll.poll, spins)
            # A strategy may fork. Its copies must neither answer, nor keep the pipes open.
            os.register_at_fork(after_in_child=self._let_go)

    def _let_go(self) -> None:
        for descriptor in (self._input, self._output):
            os.dup2(0, descriptor, inheritable=False)

    def receive(self) -> bytes:
        unread = self._unread
        while len(unread) < SIZE.size or len(unread) < (
            end := SIZE.size + SIZE.unpack_from(unread)[0]
        ):
            if self._spinner:
                self._spinner.look()
            unread += os.read(self._input, 1 << 16) or os._exit(0)
        self._unread = unread[end:]
        return unread[SIZE.size : end]

    def send(self, message: bytes) -> None:
        unsent = SIZE.pack(len(message)) + message
        while unsent:
            unsent = unsent[os.write(self._output, unsent) :]


class _NoInput(io.TextIOBase):
    def readline(self, size: int | None = -1) -> NoReturn:
        raise EOFError("a strategy has no keyboard, so input() and debuggers have nothing to read")

    read = readline


class _Compiling(event.Listener):  # type: ignore[misc]
    """Tells the parent while Numba compiles a strategy's own functions, which is no hang."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._depth = 0

    def on_start(self, _: object) -> None:
        self._depth += 1
        if self._depth == 1:
            self._link.send(COMPILING)

    def on_end(self, _: object) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._link.send(COMPILED)


def seed_generators(key: bytes) -> None:
    """Seeds `random` and `np.random`. Their numbers owe nothing to those of `turn.rng`."""
    digest = hashlib.blake2b(b"global " + key, digest_size=20).digest()
    random.seed(digest[4:])
    np.random.seed(int.from_bytes(digest[:4]))


def settle_in(launch: Launch) -> Link:
    link = Link(launch.spins)
    sys.path[:] = launch.path
    sys.argv[:] = [""]
    sys.stdin = _NoInput()
    sys.stdout = sys.stderr = os.fdopen(2, "w", 1, "utf-8", "backslashreplace", closefd=False)
    tempfile.tempdir = None
    seed_generators(b"")  # For what is drawn at import, such as a network's first weights.
    # A crash, or the parent's question, writes the running lines to the log, even from native code.
    faulthandler.enable(2, all_threads=False)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, 2, all_threads=False)
    event.register("numba:compiler_lock", _Compiling(link))
    if launch.memory and sys.platform == "linux":
        import resource

        # Threads and libraries reserve far more than they use. The parent watches what is used.
        most = psutil.Process().memory_info().data + 2 * launch.memory + RESERVED_BYTES
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))
    return link


def run_task(launch: Launch, link: Link) -> None:
    try:
        pickle.loads(launch.task)(link)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
