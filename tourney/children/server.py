"""The clean process that children are started from. It never sees users' code or a seed.

Each child is on a leash, which is a socket to the process that asked for it. The server writes the
child's id there, and later its exit status. When the leash closes, even through `kill -9`, the
server kills the child and all that it has started.
"""

import gc
import os
import selectors
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import psutil

from tourney.children.framing import NUMBER
from tourney.children.sandbox import why_unavailable
from tourney.children.startup import adopt_orphans, become_child


def _fork(streams: list[int], started: int) -> int:
    if pid := os.fork():
        return pid
    try:
        os.setsid()
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        for place, descriptor in enumerate([*streams, started]):
            os.dup2(descriptor, place)
        os.closerange(4, 2**16)
        become_child(3)
    finally:
        os._exit(1)


def _spawn(streams: list[int], started: int) -> int:
    command = [sys.executable, "-P", "-m", become_child.__module__, str(started)]
    stdin, stdout, stderr = streams
    process = subprocess.Popen(
        command,
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        pass_fds=[started],
        start_new_session=True,
    )
    process.returncode = 0  # Keeps it from waiting for the child, which `reap` does.
    return process.pid


def _children() -> set[int]:
    """Linux lists them. psutil reads all the machine's processes, which is as slow as a fork."""
    with suppress(OSError):
        return set(map(int, Path(f"/proc/self/task/{os.getpid()}/children").read_bytes().split()))
    return {process.pid for process in psutil.Process().children()}


class _Server:
    def __init__(self, control: socket.socket, forking: bool) -> None:
        self._control = control
        self._start = _fork if forking else _spawn
        self._leashes: dict[int, int] = {}  # By the id of each living child.
        self._woken, waker = os.pipe()
        os.set_blocking(waker, False)
        signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        self._selector = selectors.PollSelector()
        for descriptor in (control.fileno(), self._woken):
            self._selector.register(descriptor, selectors.EVENT_READ)

    def serve(self) -> None:
        while True:
            for key, _ in self._selector.select()[:1]:
                if key.fd == self._woken:
                    os.read(self._woken, 4096)
                    self._reap()
                elif key.data:
                    self._release(key.data)
                elif not self._answer():
                    return

    def _answer(self) -> bool:
        asked, descriptors, _, _ = socket.recv_fds(self._control, 1, 5)
        if len(descriptors) == 5:
            *streams, started, leash = descriptors
            try:
                pid = self._start(streams, started)
                self._leashes[pid] = os.dup(leash)
                self._selector.register(self._leashes[pid], selectors.EVENT_READ, pid)
            except OSError as error:
                pid = -(error.errno or 1)
            with suppress(OSError):
                os.write(leash, NUMBER.pack(pid))
        for descriptor in descriptors:
            os.close(descriptor)
        return bool(asked)

    def _release(self, pid: int) -> None:
        for kill in (os.killpg, os.kill):
            with suppress(OSError):
                kill(pid, signal.SIGKILL)
        self._forget(pid)

    def _forget(self, pid: int) -> None:
        self._selector.unregister(self._leashes[pid])
        os.close(self._leashes.pop(pid))

    def _reap(self) -> None:
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if (pid := ended[0]) in self._leashes:
                    with suppress(OSError):
                        os.killpg(pid, signal.SIGKILL)
                    with suppress(OSError):
                        os.write(
                            self._leashes[pid], NUMBER.pack(os.waitstatus_to_exitcode(ended[1]))
                        )
                    self._forget(pid)
        self._kill_orphans()

    def _kill_orphans(self) -> None:
        for pid in _children() - self._leashes.keys():
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)

    def end_all(self) -> None:
        for pid in list(self._leashes):
            self._release(pid)
        with suppress(ChildProcessError):
            while True:
                self._kill_orphans()
                os.wait()


def main(control: int, forking: bool, preloaded: list[str]) -> None:
    gc.disable()  # Loading makes many objects, and no garbage.
    if forking:
        from tourney.children import python

        for module in (python.__name__, *preloaded):
            import_module(module)
        why_unavailable()  # It loads the sandbox's libraries, which takes longer than a fork.
    gc.freeze()  # So that children go on sharing these pages.
    gc.enable()
    # A Ray worker that exits kills its own children, so a grandchild has to do the tidying.
    if os.fork():
        os._exit(0)
    adopt_orphans()
    server = _Server(socket.socket(fileno=control), forking)
    try:
        server.serve()
    finally:
        server.end_all()
    os._exit(0)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2] == "fork", sys.argv[3:])
