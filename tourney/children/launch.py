"""How a new process becomes a child: its folder, environment, limits and task.

It is told all that on its standard input, so none of it shows in its arguments. It closes the
`started` pipe when it is ready, or else writes there why it is not.
"""

import ctypes
import os
import pickle
import signal
import struct
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from tourney.children.sandbox import Sandbox

SIZE = struct.Struct("<I")  # Stands before each message.
_DIE_WITH_PARENT, _ADOPT_ORPHANS = 1, 36  # For prctl.


class CannotStart(Exception):
    """The child's program or sandbox could not be set up."""


@dataclass(frozen=True)
class Launch:
    folder: Path
    environment: Mapping[str, str]
    command: tuple[str, ...] = ()
    """A program. Without one, the child is Python, and runs `task`."""
    task: bytes = b""
    """A pickled function, which is given the child's link to its parent."""
    path: tuple[str, ...] = ()
    sandbox: Sandbox | None = None
    memory: int | None = None
    spins: int = 0
    """How often each side looks for the other's message, before it goes to sleep on it."""


def framed(message: bytes) -> bytes:
    return SIZE.pack(len(message)) + message


def adopt_orphans() -> None:
    """On Linux, whatever this process starts stays among its descendants, even a daemon."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_ADOPT_ORPHANS, 1, 0, 0, 0)


def _read_exactly(size: int) -> bytes:
    """Unbuffered, since what follows belongs to the task."""
    content = b""
    while len(content) < size:
        content += os.read(0, size - len(content)) or os._exit(0)
    return content


def read_launch() -> Launch:
    launch: Launch = pickle.loads(_read_exactly(*SIZE.unpack(_read_exactly(SIZE.size))))
    os.chdir(launch.folder)
    os.environ.clear()
    os.environ.update(launch.environment)
    return launch


def become_child(started: int) -> NoReturn:
    try:
        os.set_inheritable(started, False)
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(_DIE_WITH_PARENT, signal.SIGKILL, 0, 0, 0)
        adopt_orphans()
        launch = read_launch()
        python = None if launch.command else import_module("tourney.children.python")
        if launch.sandbox:
            launch.sandbox.enter()
        if python is None:
            for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
                signal.signal(ignored, signal.SIG_DFL)
            os.execv(launch.command[0], launch.command)
        link = python.settle_in(launch)
    except BaseException as error:
        os.write(started, str(getattr(error, "strerror", None) or repr(error)).encode())
        os._exit(1)
    os.close(started)
    python.run_task(launch, link)
    os._exit(0)


if __name__ == "__main__":
    become_child(int(sys.argv[1]))
