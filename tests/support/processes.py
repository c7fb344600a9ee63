"""Running the command as a real process, and watching what it starts."""

import os
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

TOURNEY = [sys.executable, "-m", "tourney"]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "what the test waited for did not happen"
        time.sleep(0.05)


def tourney(*words, **options):
    return subprocess.run(
        [*TOURNEY, *map(str, words)], capture_output=True, text=True, timeout=240, **options
    )


class Started:
    """A process, and all that descends from it, told by a mark in the environment."""

    def __init__(self, command, environment):
        self._mark = uuid.uuid4().hex
        self._older = set(psutil.process_iter())
        self._log = Path(f"{self._mark}.log").resolve()
        with self._log.open("w") as log:
            marked = os.environ | environment | {"TOURNEY_TEST_MARK": self._mark}
            self.process = subprocess.Popen(
                command, env=marked, stdout=log, stderr=log, start_new_session=True
            )
        self._seen = set()

    @property
    def output(self):
        return self._log.read_text()

    def family(self):
        # Ray's workers overwrite their environment with their titles, so they are remembered as
        # children.
        known = self._seen | self._older
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process not in known and (
                    process.parent() in self._seen
                    or process.environ().get("TOURNEY_TEST_MARK") == self._mark
                ):
                    self._seen.add(process)
        living = []
        for process in self._seen:
            with suppress(psutil.Error):
                if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                    living.append(process)
        return living

    def kill_all(self):
        # The command goes first, or it would start new processes in the place of the others.
        self.family()
        self.process.kill()
        self.process.wait()
        for process in self.family():
            with suppress(psutil.Error):
                process.kill()


@contextmanager
def started(*words, command=TOURNEY, **environment):
    running = Started([*command, *map(str, words)], environment)
    try:
        yield running
    finally:
        running.kill_all()


def parts(folder):
    return sorted(Path(folder, "results").glob("*.parquet"))
