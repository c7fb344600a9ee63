"""The sandbox: whether it can be had, what it shows, and entering it."""

import ctypes
import os
import site
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tourney.children import landlock, seccomp
from tourney.children.environment import home
from tourney.errors import InputError

_SYSTEM = """
    /bin /sbin /lib /lib32 /lib64 /usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec
    /usr/include /usr/share /usr/local /nix/store /etc/ld.so.cache /etc/alternatives /etc/localtime
    /etc/passwd /etc/group /etc/nsswitch.conf /etc/ssl/openssl.cnf /etc/os-release /etc/fonts
    /etc/perl /proc/cpuinfo /proc/meminfo /proc/stat /sys/devices/system/cpu /dev/zero /dev/random
    /dev/urandom
"""
_BESIDE_BIN = ("bin", "lib", "lib64", "libexec", "include", "conf", "pyvenv.cfg")
_BESIDE_GO = ("pkg", "src", "go.env", "VERSION")
_RISK = (
    "With --isolation process, strategies run with your rights: they can read the seed, each "
    "other's code and your files, and change stored results."
)


def why_unavailable() -> str:
    """Empty if the sandbox can be enforced here."""
    if sys.platform != "linux":
        return "it needs Linux"
    try:
        import pyseccomp  # noqa: F401
    except Exception as error:
        return f"it needs libseccomp ({error})"
    return "" if landlock.working_abi() else "it needs Linux 5.13 or later, with Landlock enabled"


def rustup_home() -> Path:
    """It holds the compilers that rustup's `cargo` and `rustc` only stand for."""
    return Path(os.environ.get("RUSTUP_HOME") or home() / ".rustup")


def _linked_programs(bins: Iterable[Path]) -> Iterator[Path]:
    for folder in bins:
        with suppress(OSError), os.scandir(folder) as entries:
            yield from (
                Path(one).resolve() for one in entries if one.is_symlink() and one.is_file()
            )


@cache
def installed_software() -> tuple[Path, ...]:
    """The system's, this Python's, this package, and whatever the PATH leads to."""
    package = Path(__file__).resolve().parents[1]
    found = [*map(Path, _SYSTEM.split()), *Path("/etc").glob("java*"), package]
    found += map(Path, [*site.getsitepackages(), site.getusersitepackages()])
    if not (package / "strategies").is_dir():
        found.append(package.parent / "strategies")
    bins = [Path(entry) for entry in os.get_exec_path() if Path(entry).is_absolute()]
    system = tuple(_SYSTEM.split())
    programs = [one for one in _linked_programs(set(bins)) if not str(one).startswith(system)]
    bins += {program.parent for program in programs if program.parent.name == "bin"}
    found += [*programs, rustup_home()]
    homes = [
        Path(sys.prefix),
        Path(sys.base_prefix),
        *(one.parent for one in bins if one.name == "bin"),
    ]
    found += [one / name for one in homes for name in _BESIDE_BIN]
    found += [one / name for one in homes if (one / "pkg/tool").is_dir() for name in _BESIDE_GO]
    found += [one.parent for one in bins if one.name == "shims"]  # pyenv and its like.
    return tuple({path.resolve() for path in found if os.path.exists(path)})  # noqa: PTH110


def require_sandbox(hidden: Iterable[Path] = ()) -> None:
    """Refuses unless a sandbox can be had here that shows none of these folders."""
    if cause := why_unavailable():
        raise InputError(
            f"isolation: the sandbox cannot be enforced on this machine: {cause}. {_RISK}"
        )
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
    abi: int

    def enter(self) -> None:
        """Confines this process, which has one thread, and all that it will start."""
        landlock.confine(self.abi, (*self.readable, Path("/proc/self")), self.writable)
        seccomp.confine(self.abi)
        # Root keeps its user id, but none of its powers.
        if ctypes.CDLL(None).capset((ctypes.c_int * 2)(0x20080522, 0), (ctypes.c_int * 6)()):
            raise RuntimeError("capabilities cannot be dropped")
