"""An entrant's files, known by their content, and the scratch copies that it runs from."""

import copy
import hashlib
import os
import re
import shutil
import sys
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from tourney.entrants.surroundings import path_in
from tourney.errors import InputError
from tourney.machine import Scratch, lock
from tourney.messages import nearby

MAX_BYTES = 2_200_000_000  # For one entrant: a model of 2 GiB, and its code.
MAX_FILES = 2_000
HELD = 1_000_000  # Bytes. A larger file stays on disk.
LINKED = 50_000_000  # Bytes. Working copies share a larger file, which is read-only.
MAX_READ = 50_000_000  # Bytes of code, which is read whole.
_CHUNK = 2**23


# One folder for all sealed copies, for as long as there are any.
_COPIES: weakref.WeakValueDictionary[int, Scratch] = weakref.WeakValueDictionary()


def _delete(path: str, _: Scratch) -> None:
    Path(path).unlink(missing_ok=True)


class File:
    """`content` is the bytes, the path that has them, or their chunks."""

    readers = 0o044
    """The bits of its mode that let others read it."""

    def __init__(
        self, content: bytes | Path | Iterable[bytes], size: int, runnable: bool = False
    ) -> None:
        self.content = content
        self.size = size
        self.runnable = runnable

    @classmethod
    def of(cls, content: bytes, runnable: bool = False) -> "File":
        return cls(content, len(content), runnable)

    @classmethod
    def at(cls, path: Path) -> "File":
        status = path.stat()
        runnable = bool(status.st_mode & 0o100)
        is_held = status.st_size <= HELD
        file = (
            cls.of(path.read_bytes(), runnable) if is_held else cls(path, status.st_size, runnable)
        )
        file.readers = status.st_mode & 0o044
        return file

    def with_run_bit(self, runnable: bool) -> "File":
        twin = copy.copy(self)
        twin.runnable = runnable
        return twin

    def chunks(self) -> Iterator[bytes]:
        if isinstance(self.content, Path):
            with self.content.open("rb") as file:
                yield from iter(lambda: file.read(_CHUNK), b"")
        elif isinstance(content := self.content, bytes):
            yield from (content[start : start + _CHUNK] for start in range(0, len(content), _CHUNK))
        else:
            yield from content

    def read(self) -> bytes:
        if self.size > MAX_READ:
            place = nearby(self.content) if isinstance(self.content, Path) else "a file"
            raise InputError(
                f"{place} has {self.size:,} bytes, and code may have {MAX_READ // 10**6} MB. Keep "
                "data in files of its own."
            )
        return b"".join(self.chunks())

    @cached_property
    def sha256(self) -> str:
        digest = hashlib.sha256()
        for chunk in self.chunks():
            digest.update(chunk)
        return digest.hexdigest()

    def seal(self) -> None:
        """Takes a copy of what is still in the user's hands, since training may overwrite it."""
        if isinstance(self.content, Path) and "sha256" not in vars(self):
            copies = _COPIES.get(0) or _COPIES.setdefault(0, Scratch())
            descriptor, kept = tempfile.mkstemp(dir=copies.path)
            os.close(descriptor)
            weakref.finalize(self, _delete, kept, copies)
            before = self.content.stat()
            shutil.copyfile(self.content, kept)
            if self.content.stat().st_mtime_ns != before.st_mtime_ns:
                raise InputError(f"{self.content} changed while it was read. Try again.")
            self.content = Path(kept)
            self.size = before.st_size
            self.sha256  # noqa: B018

    def write(self, path: Path) -> None:
        with path.open("wb") as file:
            file.writelines(self.chunks())
        if self.runnable:
            path.chmod(path.stat().st_mode | 0o111)

    def kept_in(self, folder: Path) -> "File":
        """Its copy in a folder that a node's workers share. The first to ask makes it."""
        path = folder / self.sha256
        folder.mkdir(exist_ok=True)
        with lock(path.with_suffix(".lock")):
            if not path.exists():
                self.write(draft := path.with_suffix(".draft"))
                if File.at(draft).sha256 != self.sha256:
                    raise InputError(
                        f"the stored file {self.sha256[:16]} has been changed. Restore it."
                    )
                if sys.platform != "win32":
                    draft.chmod(0o555 if self.runnable else 0o444)
                draft.rename(path)
        return File(path, self.size, self.runnable)


Bundle = dict[str, File]  # By their paths from one folder.


def digest_of(bundle: Bundle) -> str:
    digest = hashlib.sha256()
    for name, file in sorted(bundle.items()):
        digest.update(b"%s\0%d\0" % (os.fsencode(name), file.size))
        for chunk in file.chunks():
            digest.update(chunk)
    return digest.hexdigest()


def folder_stem(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]+", "-", name).strip("-")[:40].rstrip("-") or "plugin"


def too_large(place: object, excess: str = "this has more") -> InputError:
    return InputError(
        f"{place}: an entrant may have {MAX_FILES:,} files and {MAX_BYTES / 10**9:g} GB, and "
        f"{excess}. Give the strategy a folder of its own."
    )


def require_small(place: object, files: Bundle, most: int = MAX_FILES) -> None:
    if len(files) > most:
        raise too_large(place)
    if sum(file.size for file in files.values()) > MAX_BYTES:
        largest = max(files, key=lambda name: files[name].size)
        raise too_large(place, f"{largest or 'it'} alone has {files[largest].size:,} bytes")


def write_copy(bundle: Bundle, folder: Path, largest: float = LINKED) -> list[Path]:
    """Makes a working copy. Returns the files above the `largest`, which it only has links to."""
    linked = []
    folder.mkdir(parents=True, exist_ok=True)
    for name, file in bundle.items():
        path = path_in(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if file.size > largest and sys.platform != "win32" and isinstance(file.content, Path):
            path.symlink_to(file.content)
            linked.append(file.content)
        else:
            file.write(path)
    return linked
