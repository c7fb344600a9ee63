"""How a new process becomes a child: its folder, environment, limits and task.

It is told all that on its standard input, so none of it shows in its arguments. It closes the
`started` pipe when it is ready. Otherwise it writes there whether it was the program that failed,
the error's number, and the cause.
"""

import ctypes
import errno
import os
import pickle
import signal
import sys
from typing import NoReturn

from tourney.children.framing import SIZE
from tourney.children.launch import Launch

_DIE_WITH_PARENT, _ADOPT_ORPHANS = 1, 36  # For prctl.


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
    is_program = False
    try:
        os.set_inheritable(started, False)
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(_DIE_WITH_PARENT, signal.SIGKILL, 0, 0, 0)
        adopt_orphans()
        launch = read_launch()
        if not launch.command:
            from tourney.children import python  # Loads the engine, which a program can do without.
        if launch.sandbox:
            launch.sandbox.enter()
        if launch.command:
            for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
                signal.signal(ignored, signal.SIG_DFL)
            is_program = True
            os.execv(launch.command[0], launch.command)
        link = python.settle_in(launch)
    except BaseException as error:
        number = errno.ENOMEM if isinstance(error, MemoryError) else getattr(error, "errno", 0)
        cause = getattr(error, "strerror", None) or repr(error)
        os.write(started, f"{int(is_program)} {number or 0} {cause}".encode())
        os._exit(1)
    os.close(started)
    python.run_task(launch, link)
    os._exit(0)


if __name__ == "__main__":
    become_child(int(sys.argv[1]))
