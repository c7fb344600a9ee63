"""Where files are taken from: the disk, or a listing in memory. And what counts as installed."""

import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import islice
from pathlib import Path

from tourney.entrants.files import LINKED, MAX_FILES, Bundle, File, require_small
from tourney.errors import InputError
from tourney.jit import PACKAGE
from tourney.messages import nearby, quoted

_LIBRARY = Path(sysconfig.get_path("stdlib"))
STANDARD = (_LIBRARY, _LIBRARY / "lib-dynload", _LIBRARY.parent / "DLLs")
# What marks an environment, or a folder that we have written to. Formats 1 to 3 have no ledger.
_NOT_PLUGINS = ("pyvenv.cfg", ".written", "run.json", "league.json", "trials.json", "grid.json")


def bundled_folder(name: str) -> Path:
    """`strategies` or `configs`: inside the package in a wheel, and beside it in a checkout."""
    return PACKAGE / name if (PACKAGE / name).is_dir() else PACKAGE.parent / name


def user_path(text: str | Path, base: Path | None = None) -> Path:
    """An absolute path from one that may start with `~`, or have been written on Windows."""
    try:
        path = (base or Path.cwd()) / Path(text).expanduser()
        other = (base or Path.cwd()) / Path(str(text).replace("\\", "/")).expanduser()
        return (path if path.exists() else other).resolve()
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"{quoted(str(text))} is not a usable path: {error}") from None


@cache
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


@contextmanager
def reading() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{error.filename} cannot be sealed: {error.strerror}") from None


class FileTree:
    """The disk. Each file is read once, so that all entrants of a call get the same."""

    revision = ""
    commit = ""

    def __init__(self) -> None:
        self._files: dict[Path, File] = {}

    def is_file(self, path: Path) -> bool:
        try:
            return path.is_file()
        except (OSError, ValueError):
            return False  # Any text in a strategy's code is tried as a path.

    def is_folder(self, path: Path) -> bool:
        try:
            return path.is_dir()
        except (OSError, ValueError):
            return False

    def file(self, path: Path) -> File:
        if path not in self._files:
            with reading():
                self._files[path] = File.at(path)
        return self._files[path]

    def _sizes(self, folder: Path, depth: int = 0) -> Iterator[tuple[Path, int]]:
        for path in sorted(folder.iterdir()):
            if path.name.startswith(".") or path.name == "__pycache__":
                continue
            marks = (path / name for name in _NOT_PLUGINS)
            if path.is_file():
                yield path, path.stat().st_size
            elif path.is_dir() and depth < 20 and not any(map(Path.exists, marks)):
                yield from self._sizes(path, depth + 1)

    def below(self, folder: Path) -> Bundle:
        """Without hidden files, caches, environments and output folders."""
        with reading():
            sizes = islice(self._sizes(folder), MAX_FILES + 1)
            named = {path.relative_to(folder).as_posix(): size for path, size in sizes}
        # Of a ladder's large files an entrant takes one, so they count only once it is sealed.
        counted = {name: 0 if size > LINKED else size for name, size in named.items()}
        require_small(nearby(folder), counted)
        return {name: self.file(folder / name) for name in named}


class Unpacked(FileTree):
    """Somebody's work, by its relative paths. Each folder also has the files that were `given`."""

    def __init__(self, files: Bundle, given: Bundle) -> None:
        self._files = {Path(name): file for name, file in files.items()}
        self._given = given

    def below(self, folder: Path) -> Bundle:
        return self._given | super().below(folder)

    def is_file(self, path: Path) -> bool:
        return path in self._files

    def is_folder(self, path: Path) -> bool:
        return any(path in file.parents for file in self._files)

    def _sizes(self, folder: Path, depth: int = 0) -> Iterator[tuple[Path, int]]:
        return ((path, file.size) for path, file in self._files.items() if folder in path.parents)
