"""Where files are taken from: the disk, or a listing in memory. And what counts as installed."""

import os
import stat
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tourney.children.watch import unwatched
from tourney.entrants.files import MAX_FILES, Bundle, File, too_large
from tourney.entrants.surroundings import FOLDER
from tourney.errors import InputError
from tourney.jit import PACKAGE
from tourney.machine import shortages
from tourney.messages import nearby, quoted

_LIBRARY = Path(sysconfig.get_path("stdlib"))
STANDARD = (_LIBRARY, _LIBRARY / "lib-dynload", _LIBRARY.parent / "DLLs")
# What marks an environment, or a folder that we have written to. Formats 1 to 3 have no ledger.
_NOT_PLUGINS = ("pyvenv.cfg", ".written", "run.json", "league.json", "trials.json", "grid.json")


def bundled_folder(name: str) -> Path:
    """`strategies` or `configs`: inside the package in a wheel, and beside it in a checkout."""
    return PACKAGE / name if (PACKAGE / name).is_dir() else PACKAGE.parent / name


def expanded(text: str | Path) -> Path:
    """As in a shell, `~name` stays as it is if there is no such user."""
    return Path(os.path.expanduser(text))  # noqa: PTH111


def user_path(text: str | Path, base: Path | None = None) -> Path:
    """An absolute path from one that may start with `~`, or have been written on Windows."""
    try:
        path = (base or Path.cwd()) / expanded(text)
        other = (base or Path.cwd()) / expanded(str(text).replace("\\", "/"))
        return (path if path.exists() else other).resolve()
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"{quoted(str(text))} is not a usable path: {error}") from None


@cache
@unwatched()
def holds_packages(folder: Path) -> bool:
    """Whether a folder of the import path is Python's own, or one that pip has installed into."""
    named = {"site-packages", "dist-packages"}.intersection(folder.parts)
    return bool(folder in STANDARD or named or any(folder.glob("*.dist-info")))


@cache
def _installations(import_path: tuple[str, ...], here: str) -> tuple[str, ...]:
    """What the paths of installed files start with."""
    homes = filter(holds_packages, (Path(here, entry) for entry in import_path))
    return tuple(os.path.normcase(f"{home}{os.sep}") for home in (PACKAGE, *homes))


def is_installed(file: Path | str) -> bool:
    starts = _installations(tuple(sys.path), os.getcwd())  # noqa: PTH109
    return os.path.normcase(f"{file}{os.sep}").startswith(starts)


def is_own(module: object) -> bool:
    """Whether it comes from a file of the user's."""
    return not is_installed(getattr(module, "__dict__", {}).get("__file__") or PACKAGE)


@contextmanager
def reading() -> Iterator[None]:
    try:
        with shortages():
            yield
    except OSError as error:
        raise InputError(f"{error.filename} cannot be sealed: {error.strerror}") from None


class Status(NamedTuple):
    size: int
    """Or FOLDER."""
    time: float = 1
    readers: int = 0o044
    """The bits of its mode that let others read it."""


class FileTree:
    """The disk. Each file is read once, so that all entrants of a call get the same."""

    revision = ""
    commit = ""

    def __init__(self) -> None:
        self._files: dict[Path, File] = {}

    def status(self, path: Path) -> Status | None:
        """None unless it is a file or a folder."""
        with suppress(OSError, ValueError), shortages():
            mode = (found := path.stat()).st_mode
            if stat.S_ISDIR(mode) or stat.S_ISREG(mode):
                size = FOLDER if stat.S_ISDIR(mode) else found.st_size
                return Status(size, found.st_mtime, mode & 0o044)
        return None

    def entries(self, folder: Path) -> list[str]:
        with suppress(OSError), shortages():
            return sorted(set(os.listdir(folder)) - {"__pycache__"})  # noqa: PTH208
        return []

    def file(self, path: Path) -> File:
        if path not in self._files:
            with reading():
                self._files[path] = File.at(path)
        return self._files[path]

    def link(self, path: Path) -> Path | None:
        """Where it leads in the end, if it is a symbolic one."""
        return path.resolve() if path.is_symlink() else None

    def is_ignored(self, path: Path) -> bool:
        """Whether a revision takes it from the disk, since git ignores it."""
        return False

    def require_known(self, path: Path) -> None:
        """Refuses a path of which a revision cannot tell whether it has it."""

    def require_not_installed(self, packages: Iterable[str]) -> None:
        """Refuses libraries that a revision would have had to bring itself."""

    def is_file(self, path: Path) -> bool:
        return (self.status(path) or Status(FOLDER)).size != FOLDER

    def is_folder(self, path: Path) -> bool:
        return (self.status(path) or Status(0)).size == FOLDER

    def is_searched(self, path: Path) -> bool:
        """Whether it is a folder, but not a hidden one, an environment or one with results."""
        is_plain = self.is_folder(path) and not path.name.startswith(".")
        return is_plain and not any(self.status(path / name) for name in _NOT_PLUGINS)

    def _paths(self, folder: Path, depth: int = 0) -> Iterator[Path]:
        for path in (folder / name for name in self.entries(folder) if not name.startswith(".")):
            self.require_known(path)
            if self.is_file(path):
                yield path
            elif depth < 20 and self.is_searched(path):
                yield from self._paths(path, depth + 1)

    def below(self, folder: Path) -> Bundle:
        """Of a ladder's checkpoints an entrant takes one, so sizes count only once it is sealed."""
        paths = list(islice(self._paths(folder), MAX_FILES + 1))
        if len(paths) > MAX_FILES:
            raise too_large(nearby(folder))
        return {path.relative_to(folder).as_posix(): self.file(path) for path in paths}


def folders_of(paths: Iterable[Path]) -> dict[Path, set[str]]:
    """Each folder that these paths lead through, with the names in it."""
    folders = defaultdict(set)
    for path in paths:
        for one in (path, *path.parents[:-1]):
            folders[one.parent].add(one.name)
    return dict(folders)


class Unpacked(FileTree):
    """Somebody's work, by its relative paths. Each folder also has the files that were `given`."""

    def __init__(self, files: Bundle, given: Bundle) -> None:
        self._files = {Path(name): file for name, file in files.items()}
        self._folders = folders_of(self._files)
        self._given = given

    def below(self, folder: Path) -> Bundle:
        return self._given | super().below(folder)

    def status(self, path: Path) -> Status | None:
        if path in self._files:
            return Status(self._files[path].size)
        return Status(FOLDER) if path in self._folders else None

    def entries(self, folder: Path) -> list[str]:
        return sorted(self._folders.get(folder, ()))

    def is_searched(self, path: Path) -> bool:
        return path in self._folders
