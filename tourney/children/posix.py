"""The parent's hold on a child on Linux and macOS: starting it through a server, and its pipes."""

import atexit
import fcntl
import os
import pickle
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from multiprocessing.connection import wait
from pathlib import Path

from tourney.children import server
from tourney.children.environment import environment, home, python_path
from tourney.children.framing import NUMBER, framed
from tourney.children.launch import PRELOADED, CannotStart, Launch
from tourney.children.spinning import Spinner
from tourney.engine.warmup import announce_compiling
from tourney.machine import MachineTrouble, is_shortage

START_VARIABLE = "TOURNEY_START"  # fork or spawn.


class _ServerLink:
    def __init__(self, variables: Mapping[str, str]) -> None:
        announce_compiling()
        # Forking a process that has loaded native libraries is only safe on Linux.
        method = variables.get(START_VARIABLE) or ("fork" if sys.platform == "linux" else "spawn")
        self.control, theirs = socket.socketpair()
        self.log = tempfile.TemporaryFile()  # noqa: SIM115
        with theirs:
            self._first = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    server.__name__,
                    str(theirs.fileno()),
                    method,
                    *PRELOADED,
                ],
                env={**variables, **python_path()},
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self.log,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self._owner = os.getpid()
        atexit.register(self.close)

    def wait_until_ready(self) -> None:
        if self._first.wait():
            self.control.shutdown(
                socket.SHUT_RD
            )  # So that it counts as gone, and another is tried.
            self.log.seek(0)
            said = self.log.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise MachineTrouble(f"the server for strategies' processes did not start. {said}")

    @property
    def gone(self) -> bool:
        """It writes nothing here, so anything to read is its end."""
        watch = select.poll()
        watch.register(self.control, select.POLLIN)
        return bool(watch.poll(0)) or self._owner != os.getpid()

    def close(self) -> None:
        """Waits until the server has ended all its children."""
        if self._owner == os.getpid():
            self._first.kill()
            with suppress(OSError):
                self.control.shutdown(socket.SHUT_WR)
                self.control.settimeout(5)
                self.control.recv(1)
            self.control.close()
            self.log.close()


_SERVERS: dict[frozenset[tuple[str, str]], _ServerLink] = {}
_LOCK = threading.Lock()


def start_server(hash_seed: str) -> _ServerLink:
    """The server for this environment. It may still be loading, and lasts as this process does."""
    variables = environment(plain=True) | {"HOME": str(home()), "PYTHONHASHSEED": hash_seed}
    with _LOCK:
        if (key := frozenset(variables.items())) not in _SERVERS or _SERVERS[key].gone:
            _SERVERS[key] = _ServerLink(variables)
        return _SERVERS[key]


class Process:
    """Raises OSError if the machine is short of processes or descriptors."""

    def __init__(self, launch: Launch) -> None:
        server = start_server(launch.environment["PYTHONHASHSEED"])
        server.wait_until_ready()
        with ExitStack() as ours, ExitStack() as theirs:

            def pipe(reader: ExitStack, writer: ExitStack) -> tuple[int, int]:
                ends = os.pipe()
                reader.callback(os.close, ends[0])
                writer.callback(os.close, ends[1])
                return ends

            stdin, self._input = pipe(theirs, ours)
            self._output, stdout = pipe(ours, theirs)
            self._errors, stderr = pipe(ours, theirs)
            self._leash, held = socket.socketpair()
            ours.enter_context(self._leash)
            theirs.enter_context(held)
            with ExitStack() as briefly:
                report, started = pipe(briefly, theirs)
                socket.send_fds(
                    server.control, [b"+"], [stdin, stdout, stderr, started, held.fileno()]
                )
                # macOS can lose a descriptor that is closed while it is on its way.
                wait([self._leash, server.control])
                theirs.close()
                self.pid = self._number()
                if self.pid <= 0:
                    raise OSError(-self.pid, os.strerror(-self.pid) if self.pid else "no answer")
                with os.fdopen(self._input, "wb", closefd=False) as told:
                    told.write(framed(pickle.dumps(launch)))
                if problem := os.read(report, 2000).decode(errors="replace"):
                    is_program, number, cause = problem.split(" ", 2)
                    error = OSError(int(number), cause)
                    raise (
                        CannotStart(cause) if int(is_program) and not is_shortage(error) else error
                    )
            self._files = ours.pop_all()
        os.set_blocking(self._input, False)
        self._unsent = b""
        self._poll = select.poll()
        self._spinner = Spinner(self._poll.poll, launch.spins)
        for descriptor in (self._output, self._errors):
            self._poll.register(descriptor, select.POLLIN)

    def _number(self) -> int:
        said = self._leash.recv(NUMBER.size, socket.MSG_WAITALL)
        return int(NUMBER.unpack(said)[0]) if said else 0

    def send(self, content: bytes) -> None:
        """Never waits. What does not fit into the pipe goes out during `receive`."""
        blocked = self._unsent
        self._unsent = blocked + content
        try:
            self._unsent = self._unsent[os.write(self._input, self._unsent) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._unsent = b""  # That it has ended will show in its output.
        if self._unsent and not blocked:
            self._widen_pipes()
        if self._unsent:
            self._poll.register(self._input, select.POLLOUT)
        elif blocked:
            self._poll.unregister(self._input)

    def _widen_pipes(self) -> None:
        """For many turns at once. Only Linux can, and it limits each user's pipes in all."""
        if sys.platform == "linux":
            with suppress(OSError):
                for pipe in (self._input, self._output):
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 18)

    def receive(self, seconds: float) -> tuple[bytes | None, bytes]:
        """What it writes within this time, to its output and its log. None once the output ends."""
        output: bytes | None = b""
        log = b""
        for descriptor, _ in self._spinner.look() or self._poll.poll(1000 * seconds):
            if descriptor == self._input:
                self.send(b"")
                continue
            if not (said := os.read(descriptor, 1 << 16)):
                self._poll.unregister(descriptor)
            if descriptor == self._output:
                output = said or None
            else:
                log = said
        return output, log

    def close_input(self) -> None:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), self._input, inheritable=False)

    def exit_status(self, seconds: float) -> int | None:
        """Negative for a signal. None if it is still running after this time."""
        self._leash.settimeout(seconds)
        try:
            return self._number()
        except OSError:
            return None

    def ask_for_stack(self) -> None:
        """A child that is Python then writes its running lines to its log."""
        with suppress(OSError):
            os.kill(self.pid, signal.SIGUSR1)

    def close(self) -> None:
        self._files.close()
