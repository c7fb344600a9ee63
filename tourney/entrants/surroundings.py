"""Where an entrant's files lay, and what lay around them that is not sealed.

All names lead from its root, the folder of its own file, and may begin with `..`.
"""

import hashlib
import os
import posixpath
import sys
from base64 import b64decode, b64encode
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path, PurePosixPath

from pydantic import BaseModel

from tourney.children.watch import Use

FOLDER = -1  # The size of a blank that is one.
INPUTS = ".inputs"  # For the files of parameters, if they lie outside the root.
# Before a name in the `marks`. The name alone says that it was there, and is not sealed.
ABSENT, KNOWN, PARTIAL, MODULE = "absent ", "known ", "partial ", "module "


def place_of(path: Path) -> str:
    """A path as a relative one, in which a drive or a share of Windows is one more folder."""
    text = path.as_posix()
    if sys.platform == "win32":
        text = text.replace(":", "%", 1).replace("//", "%/", 1)
    return text.lstrip("/")


def path_at(place: str) -> Path:
    if sys.platform == "win32":
        return Path(f"/{place[1:]}" if place.startswith("%") else place.replace("%", ":/", 1))
    return Path("/", place)


def parent_of(name: str) -> str:
    return posixpath.normpath(f"{name}/..")


def path_in(root: Path, name: str) -> Path:
    return Path(os.path.normpath(root / name))


def is_within(name: str, folder: str) -> bool:
    """Also if it is that folder itself."""
    return f"{name}/".startswith(f"{folder}/")


def is_above(name: str) -> bool:
    """Whether it is the root, or a folder that holds that."""
    return posixpath.basename(name) in (".", "..")


def _mark(fact: str) -> bytes:
    return hashlib.blake2b(os.fsencode(fact), digest_size=4).digest()


def marks_of(facts: Iterable[str]) -> str:
    return b64encode(b"".join(sorted(set(map(_mark, facts))))).decode()


def write_blank(path: Path, size: int) -> None:
    """A folder, or a file of zeros, which takes no room except on Windows."""
    (path if size == FOLDER else path.parent).mkdir(parents=True, exist_ok=True)
    if not os.path.lexists(path):
        with path.open("wb") as file:
            file.truncate(min(size, 10**6) if sys.platform == "win32" else size)


def write_link(root: Path, name: str, target: str) -> None:
    path = path_in(root, name)
    # A link within another could lead out of the copy.
    if not os.path.lexists(path) and path.parent == path.parent.resolve():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(os.path.relpath(path_in(root, target), path.parent))


def through(links: Mapping[str, str], name: str) -> str:
    for link, target in links.items():
        if is_within(name, link):
            return target + name[len(link) :]
    return name


class Surroundings(BaseModel, frozen=True):
    place: str = ""
    """The root's path in a working copy. Folders whose names do not matter are called _."""
    home: str = "."
    """The working folder."""
    imports: list[str] = []
    """The other folders that modules come from."""
    blanks: dict[str, int] = {}
    """The sizes of what it only listed or looked at."""
    times: dict[str, float] = {}
    """When such files were last changed."""
    links: dict[str, str] = {}
    """Symbolic ones that it went through, with the names that they lead to."""
    outside: dict[str, str] = {}
    """Private files, with the paths where they lie."""
    marks: str = ""
    """Short hashes of what was there and what was not, so that no name is given away."""

    @cached_property
    def _marks(self) -> set[bytes]:
        every = b64decode(self.marks)
        return {every[start : start + 4] for start in range(0, len(every), 4)}

    @property
    def names(self) -> list[str]:
        linked = (*self.links, *self.links.values())
        return [self.home, *self.imports, *self.blanks, *self.times, *self.outside, *linked]

    def says(self, fact: str) -> bool:
        return _mark(fact) in self._marks

    def may_have_had(self, name: str) -> bool:
        """Whether the working tree had it, as far as that is known."""
        for _ in range(len(PurePosixPath(self.place, name).parts) + 1):
            if self.says(ABSENT + name):
                return False
            if self.says(KNOWN + parent_of(name)) and not is_above(name):
                return self.says(name)
            name = parent_of(name)
        return True

    def lacks(self, use: Use, name: str, path: str, is_relative: bool) -> bool:
        """Whether a use of something in a working copy would show that it is a copy."""
        name = through(self.links, name)
        if not os.path.lexists(path):
            is_new = use in (Use.WRITE, Use.APPEND)
            if is_new and self.may_have_had(parent_of(name)):
                Path(path).parent.mkdir(parents=True, exist_ok=True)
            # Its trial would have moved to the root, had it looked for such a file.
            beside = name.removeprefix(f"{self.home}/") if is_relative else name
            is_beside = self.says(beside) and not self.says(ABSENT + name)
            return not is_new and (name in self.outside or is_beside or self.may_have_had(name))
        if use == Use.LIST:
            return self.says(PARTIAL + name)
        return use == Use.READ and self.blanks.get(name, FOLDER) != FOLDER

    def lay_out(self, root: Path) -> None:
        """Completes a working copy that has the files."""
        for name, size in {self.home: FOLDER, **self.blanks}.items():
            write_blank(path_in(root, name), size)
        for name, target in self.links.items():
            write_link(root, name, target)
        for name, time in self.times.items():
            if (path := path_in(root, name)).exists():
                os.utime(path, (time, time))
