"""A process group that cannot outlive this process."""

import os
import signal
import subprocess
from contextlib import suppress


class Tether:
    """Its leader waits on a pipe from this process, and kills the group when that closes.

    So even after `kill -9`, nothing that has joined `group` is left running.
    """

    def __init__(self, in_worker: bool = False) -> None:
        quiet = subprocess.DEVNULL
        script = "read _; kill -9 0"
        if in_worker:
            # A Ray worker that exits kills its own children, so a grandchild has to do the waiting.
            script = "exec 3<&0; (read _ <&3; kill -9 0) & wait"
        self._leader = subprocess.Popen(
            ["/bin/sh", "-c", script],
            stdin=subprocess.PIPE,
            stdout=quiet,
            stderr=quiet,
            process_group=0,
        )
        self.group = self._leader.pid
        self._owner = os.getpid()

    def join(self) -> None:
        """For a forked child, whose copy of the pipe would otherwise keep it open."""
        assert self._leader.stdin is not None
        os.setpgid(0, self.group)
        self._leader.stdin.close()

    def cut(self) -> None:
        """Kills the group."""
        if self._leader.returncode is None and os.getpid() == self._owner:
            with suppress(ProcessLookupError):
                os.killpg(self.group, signal.SIGKILL)
            self._leader.communicate()
