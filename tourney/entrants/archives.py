"""Reading untrusted folders and archives into memory, within limits. Nothing is written."""

import bz2
import gzip
import io
import lzma
import os
import re
import stat
import struct
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PureWindowsPath
from typing import IO, Any

from tourney.entrants.files import Bundle
from tourney.errors import InputError, TourneyError
from tourney.machine import is_shortage, shortages
from tourney.messages import quoted

MAX_LISTED = 100_000  # Entries of one archive, with those that are passed over.
MAX_TAR_BYTES = 200_000_000
MAX_DEPTH = 20  # Of folders.
MAX_EXPANSION = 500  # For what unpacks to more than SMALL bytes.
SMALL = 1_000_000
ARCHIVE = re.compile(r"\.(zip|tar|tgz|tar\.gz|tar\.bz2|tar\.xz)$", re.IGNORECASE)
_UNPACKERS: dict[str, Any] = {"gz": gzip.open, "tgz": gzip.open, "bz2": bz2.open, "xz": lzma.open}
_LINK = "is a link, and links are not followed. Hand in the file itself"
_ESCAPES = "has a path that leads out of its archive. Pack it again"
_BOMB = f"unpacks to over {MAX_EXPANSION} times its size"


@dataclass(frozen=True)
class Item:
    """One file of a folder or an archive, not yet read."""

    parts: tuple[str, ...]
    size: int
    read: Callable[[], bytes]
    runnable: bool = False
    flaw: str = ""
    """Why it must not be read, in words that follow its name."""

    @property
    def escapes(self) -> bool:
        return self.flaw == _ESCAPES

    @property
    def name(self) -> str:
        return "/".join(self.parts)


def _item(name: str, size: int, read: Callable[[], bytes], mode: int, flaw: str = "") -> Item:
    name = unicodedata.normalize("NFC", name).replace("\\", "/")
    parts = tuple(part for part in name.split("/") if part.strip(". "))
    if PureWindowsPath(name).anchor or ".." in name.split("/"):
        flaw = _ESCAPES
    elif stat.S_IFMT(mode) not in (0, stat.S_IFREG):
        flaw = _LINK if stat.S_ISLNK(mode) else "is not an ordinary file"
    elif len(parts) > MAX_DEPTH:
        flaw = f"lies more than {MAX_DEPTH} folders deep"
    return Item(parts or ("unnamed",), size, read, bool(mode & 0o100), flaw)


@contextmanager
def unpacking(name: object) -> Iterator[None]:
    """A damaged archive raises all sorts of errors, from several libraries."""
    try:
        with shortages():
            yield
    except TourneyError:
        raise
    except Exception as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise InputError(
            f"{quoted(str(name))} cannot be read ({cause or type(error).__name__}). Pack it again, "
            "as a zip without a password."
        ) from None


def in_folder(folder: Path, above: str = "") -> Iterator[Item]:
    """Hidden folders are not entered, and neither are links."""
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        if not above or is_shortage(error):
            raise
        yield _item(f"{above}*", 0, bytes, 0, f"cannot be read: {error.strerror}")
        return
    for entry in entries:
        name = above + entry.name
        status = entry.stat(follow_symlinks=False)
        if not stat.S_ISDIR(status.st_mode) or name.count("/") > MAX_DEPTH:
            yield _item(name, status.st_size, Path(entry).read_bytes, status.st_mode)
        elif not entry.name.startswith("."):
            yield _item(f"{name}/.empty", 0, bytes, 0)  # So that an empty folder is seen too.
            yield from in_folder(Path(entry), f"{name}/")


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        return file.read(member.file_size + 1)  # No more than it says, whatever it holds.


def _unicode_path(member: zipfile.ZipInfo, raw_name: bytes) -> str:
    """The name in Info-ZIP's field 0x7075. Only Python 3.12 and later read that themselves."""
    extra = member.extra
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        if kind == 0x7075 and extra[4:9] == struct.pack("<BL", 1, zlib.crc32(raw_name)):
            return extra[9 : 4 + size].decode(errors="replace")
        extra = extra[4 + size :]
    return ""


def in_zip(file: IO[bytes]) -> Iterator[Item]:
    archive = zipfile.ZipFile(file)
    members = archive.infolist()
    # A zip need not say how its names are encoded. macOS writes UTF-8, and Windows a DOS page.
    unmarked = {
        one: one.orig_filename.encode("cp437") for one in members if not one.flag_bits & 0x800
    }
    import chardet

    found = chardet.detect(b"\n".join(unmarked.values()), include_encodings=["utf-8", "cp850"])
    for member in members:
        name = member.filename
        if member in unmarked:
            name = (
                unmarked[member].decode(found["encoding"] or "utf-8", "replace").partition("\0")[0]
            )
            name = _unicode_path(member, unmarked[member]) or name
        flaw = ""
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            flaw = "is packed by an unusual method. Make an ordinary zip"
        elif member.file_size > max(SMALL, MAX_EXPANSION * member.compress_size):
            flaw = _BOMB
        if name.endswith(("/", "\\")):
            yield _item(f"{name}.empty", 0, bytes, 0)
        else:
            read = partial(_read_member, archive, member)
            yield _item(name, member.file_size, read, member.external_attr >> 16, flaw)


def _in_tar(name: str, content: bytes) -> Iterator[Item]:
    if unpacker := _UNPACKERS.get(name.rpartition(".")[2].lower()):
        most = min(MAX_TAR_BYTES, max(SMALL, MAX_EXPANSION * len(content)))
        content = unpacker(io.BytesIO(content)).read(most + 1)
        if len(content) > most:
            raise InputError(f"{quoted(name)} {_BOMB}, or to over {MAX_TAR_BYTES // 10**6} MB.")
    archive: Any = tarfile.TarFile(fileobj=io.BytesIO(content), encoding="utf-8", errors="replace")
    for member in archive:
        if not member.isdir():
            kind = stat.S_IFREG if member.isfile() else stat.S_IFIFO
            kind = stat.S_IFLNK if member.issym() or member.islnk() else kind
            read = partial(lambda one: archive.extractfile(one).read(), member)
            yield _item(member.name, member.size, read, kind | (member.mode & 0o777))


def in_archive(name: str, content: bytes) -> list[Item]:
    is_zip = name.lower().endswith(".zip")
    # Counted before the directory is read, which would take memory for each.
    if not is_zip or content.count(b"PK\1\2") <= MAX_LISTED:
        with unpacking(name):
            listing = in_zip(io.BytesIO(content)) if is_zip else _in_tar(name, content)
            if len(items := list(islice(listing, MAX_LISTED + 1))) <= MAX_LISTED:
                return items
    raise InputError(f"{quoted(name)} lists more than {MAX_LISTED:,} files.")


def in_bundle(files: Bundle) -> list[Item]:
    return [
        _item(name, file.size, file.read, 0o100 if file.runnable else 0)
        for name, file in files.items()
    ]
