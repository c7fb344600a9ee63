"""The machine, which may be shared and short of things: its CPUs, locks and scratch room."""

import errno
import math
import os
import shutil
import sys
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLease, Timeout

from tourney.errors import RunError

CGROUPS = Path("/sys/fs/cgroup")
OWN_CGROUPS = Path("/proc/self/cgroup")
LEASE_SECONDS = 10.0
_NO_FLOCK = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)
_NO_ROOM = "Make room there. TMPDIR names the folder for scratch files."
LACKS = {
    errno.ENOSPC: _NO_ROOM,
    errno.EDQUOT: _NO_ROOM,
    errno.EFBIG: "Raise the limit with `ulimit -f`.",
    errno.EMFILE: "Raise the limit with `ulimit -n`.",
    errno.ENFILE: "Close other programs.",
    errno.EAGAIN: "Raise the limit on processes with `ulimit -u`, or give fewer --workers.",
    errno.ENOMEM: "Free some memory, raise `ulimit -v`, or give fewer --workers.",
}
LEAST_ADDRESS_SPACE = 1_200_000 * 1024
# With the limit that can cause each, and how Python and SQLite word it without an errno.
_SIGNS = [
    (errno.ENOMEM, "RLIMIT_AS", ["can't start new thread"]),
    (errno.EFBIG, "RLIMIT_FSIZE", ["OperationalError: disk I/O error"]),
    (errno.ENOSPC, "", ["database or disk is full"]),
    (errno.EDQUOT, "", []),
    (errno.EMFILE, "", []),
]


class MachineTrouble(RunError):
    """The machine, and not any entrant, is why play cannot go on. Nothing is scored for it."""


def is_shortage(error: BaseException) -> bool:
    return isinstance(error, MemoryError) or getattr(error, "errno", None) in LACKS


def trouble(error: BaseException) -> MachineTrouble:
    """It names the path, or the limit."""
    number = errno.ENOMEM if isinstance(error, MemoryError) else getattr(error, "errno", None)
    if number not in LACKS:
        return MachineTrouble(f"play cannot go on on this machine: {type(error).__name__}: {error}")
    path = getattr(error, "filename2", None) or getattr(error, "filename", None)
    path = path or (tempfile.tempdir if LACKS[number] == _NO_ROOM else None)
    place = f", at {path}" if path else ""
    return MachineTrouble(f"this machine is short: {os.strerror(number)}{place}. {LACKS[number]}")


@contextmanager
def shortages() -> Iterator[None]:
    """Goes inside whatever would take an error for a flaw of the user's files."""
    try:
        yield
    except (OSError, MemoryError) as error:
        if is_shortage(error):
            raise trouble(error) from None
        raise


def require_resources(folder: Path) -> None:
    """Before an entrant is blamed for what it may only have met. It cannot fake this."""
    with shortages(), ExitStack() as files:
        for _ in range(4):
            file = files.enter_context(tempfile.TemporaryFile(dir=folder, buffering=0))
        file.write(bytes(2**16))
        try:
            threading.Thread().start()
        except RuntimeError:
            raise OSError(errno.EAGAIN, "") from None


def _is_limited(name: str) -> bool:
    if sys.platform == "win32":
        return False
    import resource

    return resource.getrlimit(getattr(resource, name))[0] != resource.RLIM_INFINITY


def lack_in(error: str, is_trusted: bool) -> int | None:
    """The errno of a shortage that an entrant's error tells of.

    A large request can fail where our own small ones do not. One that is not trusted could make
    that up to stop the job, and is only believed under a limit of that kind.
    """
    for number, limit, signs in _SIGNS:
        if any(sign in error for sign in (os.strerror(number), *signs)) and (
            is_trusted or (limit and _is_limited(limit))
        ):
            return number
    return None


def require_address_space() -> None:
    """With less, OpenBLAS spins for ever as NumPy is imported."""
    if _is_limited("RLIMIT_AS") and sys.platform != "win32":
        import resource

        if resource.getrlimit(resource.RLIMIT_AS)[0] < LEAST_ADDRESS_SPACE:
            raise MachineTrouble(
                f"this needs `ulimit -v` to allow at least {LEAST_ADDRESS_SPACE // 1024} KB."
            )


def files_left() -> float:
    """How many more this process may open."""
    if sys.platform == "win32":
        return math.inf
    import resource

    import psutil

    most = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return math.inf if most < 0 else most - psutil.Process().num_fds()


def _quotas() -> Iterator[float]:
    """Of this process's control groups and those above them, in either version."""
    lines = OWN_CGROUPS.read_text().splitlines() if OWN_CGROUPS.exists() else []
    for _, kinds, group in (line.split(":", 2) for line in lines):
        names = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if kinds else ("cpu.max",)
        for folder in (Path(group), *Path(group).parents):
            files = (CGROUPS / kinds / folder.relative_to("/") / name for name in names)
            with suppress(OSError, ValueError):  # Without a quota, it says max or -1.
                quota, period = map(int, " ".join(map(Path.read_text, files)).split())
                yield quota / period if quota > 0 else math.inf


def usable_cpus() -> int:
    """How many we may use: the least of our affinity, a container's quota and SLURM's grant."""
    own = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    granted = os.environ.get("SLURM_CPUS_PER_TASK", "")
    return max(1, int(min(own, int(granted) if granted.isdecimal() else own, *_quotas())))


@contextmanager
def lock(path: Path, wait: bool = True) -> Iterator[None]:
    """It is released however the process ends. Without `wait`, it may raise Timeout.

    Some shared file systems have no locks. There the holder keeps renewing a lease instead.
    """
    held: BaseFileLock = FileLock(path, blocking=wait, fallback_to_soft=False)
    try:
        held.acquire()
    except OSError as error:
        if error.errno not in _NO_FLOCK:
            raise
        held = SoftFileLease(f"{path}.lease", lease_duration=LEASE_SECONDS)
        held.acquire(-1 if wait else 1.5 * LEASE_SECONDS)
    try:
        yield
    finally:
        held.release()


@cache
def _clear_after_the_dead(parent: str) -> None:
    for mark in Path(parent).glob("tourney-*/.owned"):
        with suppress(OSError, Timeout):
            if not hasattr(os, "getuid") or mark.stat().st_uid == os.getuid():
                with FileLock(mark.with_name(".alive"), blocking=False, fallback_to_soft=False):
                    mark.rmdir()
                shutil.rmtree(mark.parent, ignore_errors=True)


def _clear(path: Path, alive: FileLock, owner: int) -> None:
    if os.getpid() == owner:
        alive.release()
        shutil.rmtree(path, ignore_errors=True)
        with suppress(OSError):  # Without a file to spare, that fails and is left to a later one.
            (path / ".owned").mkdir()


class Scratch:
    """A temporary folder. If this process is killed, a later command deletes it."""

    def __init__(self, parent: Path | str | None = None) -> None:
        with shortages():
            try:
                _clear_after_the_dead(str(parent or tempfile.gettempdir()))
            except FileNotFoundError as error:
                raise MachineTrouble(f"{error.strerror}. {_NO_ROOM}") from None
            self.path = Path(tempfile.mkdtemp(prefix="tourney-", dir=parent)).resolve()
            alive = FileLock(self.path / ".alive", fallback_to_soft=False, thread_local=False)
            self.close = weakref.finalize(self, _clear, self.path, alive, os.getpid())
            with suppress(OSError), shortages():
                alive.acquire()
                (self.path / ".owned").mkdir()

    def __enter__(self) -> Path:
        return self.path

    def __exit__(self, *_: object) -> None:
        self.close()
