"""Writing into a folder of the user's. We replace or delete only what is still as we wrote it."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import BinaryIO, Self

from tourney.jit import cache_folder
from tourney.messages import nearby, notify, printable
from tourney.store.files import replacing, writing

KEPT = "kept"
LEDGER = ".written"
_HEADING = b"# Rummy Tourney: a hash of the name and content of each file that it has written here."


def set_aside(file: Path, home: Path) -> Path:
    """Moves a file into `home`, under a name that is free."""
    while any(one.is_file() for one in (home, *home.parents)):
        taken = next(one for one in (home, *home.parents) if one.is_file())
        home = taken.with_name(f"{taken.name}_") / home.relative_to(taken)
    home.mkdir(parents=True, exist_ok=True)
    names = (file.name if copy == 1 else f"{file.stem}.{copy}{file.suffix}" for copy in count(1))
    free = next(home / name for name in names if not os.path.lexists(home / name))
    with suppress(FileNotFoundError):
        shutil.move(file, free)
    return free


class Outputs:
    """The files of one folder. Any other file that is in the way moves to `kept`, with a notice."""

    def __init__(self, folder: Path, kept: Path | None = None, ledger: Path | None = None) -> None:
        self.folder = folder.absolute()
        self._kept = kept or self.folder / KEPT
        self._ledger = ledger or self.folder / LEDGER

    @classmethod
    def around(cls, file: Path) -> Self:
        """For one file among the user's own, where a ledger would be clutter."""
        folder = file.absolute().parent
        name = hashlib.sha256(bytes(folder.resolve())).hexdigest()[:32]
        return cls(folder, ledger=cache_folder().parent / "written" / name)

    @cached_property
    def _written(self) -> set[bytes]:
        lines = self._ledger.read_bytes().splitlines() if self._ledger.is_file() else []
        if lines[:1] != [_HEADING]:
            self.keep(self._ledger)
            self._ledger.parent.mkdir(parents=True, exist_ok=True)
            self._ledger.write_bytes(_HEADING + b"\n")
        return set(lines)

    def _mark(self, name: str, file: Path) -> bytes:
        with file.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256")
        digest.update(os.fsencode(name))
        return digest.hexdigest()[:32].encode()

    def _is_ours(self, name: str) -> bool:
        file = self.folder / name
        if file.is_symlink() or not file.is_file():
            return False
        if (mark := self._mark(name, file)) not in self._written:
            del self._written  # Another writer may have added to it.
        return mark in self._written

    def keep(self, file: Path) -> None:
        """Moves what is there out of the way."""
        if os.path.lexists(file):
            inner = file.parent.relative_to(self.folder) if self.folder in file.parents else ""
            kept = set_aside(file, self._kept / inner)
            shown = [printable(str(nearby(one))) for one in (file, kept)]
            notify(f"{shown[0]} may hold your own work, so it is kept as {shown[1]}.")

    @contextmanager
    def replacing(self, name: str) -> Iterator[BinaryIO]:
        path = self.folder / name

        def make_way(draft: Path) -> None:
            mark = self._mark(name, draft)
            if not (self._is_ours(name) or (path.is_file() and self._mark(name, path) == mark)):
                self.keep(path)
            if mark not in self._written:  # First, so that a stop leaves no file of ours unlisted.
                with self._ledger.open("ab") as ledger:
                    ledger.write(b"\n" + mark)
                self._written.add(mark)

        with writing(path):
            if path.parent != self.folder and path.parent.is_file():
                self.keep(path.parent)
        with replacing(path, make_way) as file:
            yield file

    def write(self, name: str, content: bytes | str) -> None:
        with self.replacing(name) as file:
            file.write(content.encode(errors="replace") if isinstance(content, str) else content)

    def clear(self, pattern: str, current: Iterable[str]) -> None:
        """Deletes those of our files that fit the pattern, and are no longer current."""
        names = {file.relative_to(self.folder).as_posix() for file in self.folder.glob(pattern)}
        with writing(self.folder):
            for name in filter(self._is_ours, names.difference(current)):
                (self.folder / name).unlink()
