"""The sandbox: Landlock for files and signals, and seccomp for what Landlock leaves open."""

import ctypes
import errno
import os
import site
import socket
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tourney.errors import InputError

LEAST_ABI = 6  # The first Landlock that confines signals.
_SYSTEM = """
    /bin /sbin /lib /lib32 /lib64 /usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec
    /usr/include /usr/share /usr/local /nix/store /etc/ld.so.cache /etc/alternatives /etc/localtime
    /etc/passwd /etc/group /etc/nsswitch.conf /etc/ssl/openssl.cnf /etc/os-release /etc/fonts
    /etc/perl /proc/cpuinfo /proc/meminfo /proc/stat /sys/devices/system/cpu /dev/zero /dev/random
    /dev/urandom
"""
_BESIDE_BIN = ("bin", "lib", "lib64", "libexec", "include", "conf", "pyvenv.cfg")
_REFUSED = """
    socket io_uring_setup ptrace process_vm_readv process_vm_writev perf_event_open bpf unshare
    keyctl add_key request_key shmget shmat shmctl msgget msgsnd msgrcv msgctl semget semop
    semtimedop semctl mq_open mq_unlink inotify_add_watch fanotify_init ioprio_set syslog chown
    fchown lchown fchownat setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr setns
"""
# Compilers and copying need these to succeed. Landlock cannot confine them, so they do nothing.
_IGNORED = "chmod fchmod fchmodat utime utimes futimesat utimensat"
_NEWER_CALLS = (452, 463, 466, 469)  # fchmodat2, setxattrat, removexattrat and file_setattr.
_ONLY_FOR_ITSELF = "prlimit64 sched_setaffinity sched_setscheduler sched_setparam sched_setattr"


def why_unavailable() -> str:
    """Empty if the sandbox can be enforced here."""
    if sys.platform != "linux":
        return "it needs Linux"
    try:
        import py_landlock
        import pyseccomp  # noqa: F401

        version = py_landlock.get_abi_version()
    except Exception as error:
        return f"it needs a kernel with Landlock, and libseccomp ({error})"
    return "" if version >= LEAST_ABI else "it needs Linux 6.12 or later, to confine signals"


@cache
def installed_software() -> tuple[Path, ...]:
    """The system's, this Python's, this package, and whatever the PATH leads to."""
    package = Path(__file__).resolve().parents[1]
    found = [*map(Path, _SYSTEM.split()), *Path("/etc").glob("java*"), package]
    found += map(Path, [*site.getsitepackages(), site.getusersitepackages()])
    if not (package / "strategies").is_dir():
        found.append(package.parent / "strategies")
    bins = [Path(entry) for entry in os.get_exec_path() if Path(entry).is_absolute()]
    homes = [
        Path(sys.prefix),
        Path(sys.base_prefix),
        *(one.parent for one in bins if one.name == "bin"),
    ]
    found += [home / name for home in homes for name in _BESIDE_BIN]
    found += [one.parent for one in bins if one.name == "shims"]  # pyenv and its like.
    return tuple({path.resolve() for path in found if os.path.exists(path)})  # noqa: PTH110


def require_sandbox(hidden: Iterable[Path] = ()) -> None:
    """Refuses unless a sandbox can be had here that shows none of these folders."""
    if cause := why_unavailable():
        raise InputError(f"isolation: the sandbox cannot be enforced on this machine: {cause}.")
    for path in hidden:
        for software in filter(path.resolve().is_relative_to, installed_software()):
            raise InputError(
                f"isolation: the sandbox cannot hide {path}, since it lies among the installed "
                f"software in {software}. Use another folder."
            )


@dataclass(frozen=True)
class Sandbox:
    readable: tuple[Path, ...]
    writable: tuple[Path, ...]

    def enter(self) -> None:
        """Confines this process, which has one thread, and all that it will start."""
        if cause := why_unavailable():
            raise RuntimeError(cause)
        self._confine_files()
        _confine_calls()
        # Root keeps its user id, but none of its powers.
        if ctypes.CDLL(None).capset((ctypes.c_int * 2)(0x20080522, 0), (ctypes.c_int * 6)()):
            raise RuntimeError("capabilities cannot be dropped")

    def _confine_files(self) -> None:
        from py_landlock import AccessFs as Access
        from py_landlock import Landlock

        reading = Access.READ_FILE | Access.EXECUTE
        making = Access.MAKE_DIR | Access.MAKE_REG | Access.MAKE_SYM | Access.REFER
        removing = Access.REMOVE_DIR | Access.REMOVE_FILE
        writing = Access.WRITE_FILE | Access.TRUNCATE
        rules = Landlock().add_path_rule(os.devnull, access=Access.READ_FILE | writing)
        for path in (*self.readable, Path("/proc/self"), *self.writable):
            rules.add_path_rule(
                path, access=reading | Access.READ_DIR if path.is_dir() else reading
            )
        rules.add_path_rule(*self.writable, access=making | removing | writing)
        rules.apply()


def _confine_calls() -> None:
    from pyseccomp import ALLOW, ERRNO, MASKED_EQ, NE, Arg, SyscallFilter

    calls = SyscallFilter(ALLOW)
    refuse = ERRNO(errno.EPERM)
    for name in _REFUSED.split():
        calls.add_rule(refuse, name)
    for name in _IGNORED.split():
        calls.add_rule(ERRNO(0), name)
    for number in _NEWER_CALLS:
        calls.add_rule(ERRNO(errno.ENOSYS), number)
    for name in _ONLY_FOR_ITSELF.split():
        calls.add_rule(refuse, name, Arg(0, NE, 0))
    calls.add_rule(refuse, "setpriority")
    # A datagram socket can write to any other by its name. The mask takes in SOCK_RAW too.
    calls.add_rule(refuse, "socketpair", Arg(1, MASKED_EQ, 6, socket.SOCK_DGRAM))
    calls.load()
