"""Writing a file so that it is either whole or absent."""

import os
import re
import sys
import time
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from tourney.machine import LACKS, MachineTrouble

UNFINISHED = ".unfinished"
# Signs that some system forbids, a dot or space at either end, and Windows's names for devices.
_UNSAFE = re.compile(
    r'[\x00-\x1f<>:"/\\|?*%]|^[. ]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d) *(\.|$)).', re.IGNORECASE
)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a failed write, as on a full disk, into a clear error."""
    try:
        yield
    except OSError as error:
        cause = f"{error.strerror or error}. {LACKS.get(error.errno or 0, '')}".removesuffix(". ")
        raise MachineTrouble(f"cannot write {path}: {cause}") from None


def write_atomically(path: Path, content: bytes | str) -> None:
    with replacing(path) as file:
        file.write(content.encode(errors="replace") if isinstance(content, str) else content)


def _put_in_place(scratch: Path, path: Path) -> None:
    # Windows refuses while another program reads either file, as a virus scanner does at once.
    for _ in range(40 if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            scratch.replace(path)
            return
        time.sleep(0.05)
    scratch.replace(path)


@contextmanager
def replacing(path: Path, make_way: Callable[[Path], None] | None = None) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole, and has been shown to `make_way`."""
    # pandas and Arrow pass over names that start with a dot.
    scratch = path.with_name(f".{path.name}.{os.getpid()}{UNFINISHED}")
    with writing(path):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with scratch.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if make_way:
                make_way(scratch)
            _put_in_place(scratch, path)
        finally:
            with suppress(OSError):
                scratch.unlink()


def is_unfinished(path: Path) -> bool:
    return bool(re.fullmatch(rf"\..+\.\d+{UNFINISHED}", path.name))


def clear_unfinished(folder: Path) -> None:
    """Deletes what a killed process left half written. Only for the holder of the lock."""
    with writing(folder):
        for path in folder.rglob(f".*{UNFINISHED}"):
            if is_unfinished(path) or (path.parent == folder and not path.stat().st_size):
                path.unlink(missing_ok=True)


def file_names(labels: Iterable[str]) -> dict[str, str]:
    """A name for each label that every system allows, and tells from all the names before it."""
    names: dict[str, str] = {}
    taken = set()
    for label in dict.fromkeys(labels):
        name = _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", label)
        folded = unicodedata.normalize("NFC", name).casefold()
        if folded in taken or len(name.encode(errors="replace")) > 120:
            name = f"{name[:30]}~{zlib.crc32(label.encode(errors='replace')):08x}"
        taken.add(folded)
        names[label] = name
    return names
