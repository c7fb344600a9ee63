"""A plugin's files, held in memory so that they can be stored with a run and sent to workers."""

import hashlib
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tourney.errors import InputError

MAX_BYTES = 50_000_000
MAX_FILES = 2_000
# What marks a folder as this project's output, or as an environment.
_NOT_PLUGINS = ("run.json", "league.json", "trials.json", "grid.json", "pyvenv.cfg")


@dataclass(frozen=True)
class Bundle:
    """Files by their paths relative to one folder."""

    files: dict[str, bytes]
    runnable: frozenset[str] = frozenset()
    """The files that have a run bit."""

    @cached_property
    def sha256(self) -> str:
        digest = hashlib.sha256()
        for name, content in sorted(self.files.items()):
            digest.update(b"%s\0%d\0%s" % (os.fsencode(name), len(content), content))
        return digest.hexdigest()

    def folder_name(self, stem: str) -> str:
        """A safe name for the stored copy."""
        return (
            f"{re.sub(r'[^A-Za-z0-9_]+', '-', stem).strip('-')[:40] or 'plugin'}-{self.sha256[:8]}"
        )


def write_bundles(bundles: Mapping[str, Bundle], plugins: Path) -> None:
    """Writes each bundle into the folder of its name."""
    for folder, bundle in bundles.items():
        for name, content in bundle.files.items():
            file = plugins / folder / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
            if name in bundle.runnable:
                file.chmod(file.stat().st_mode | 0o111)


@contextmanager
def working_copies(bundles: Mapping[str, Bundle]) -> Iterator[Path]:
    """A scratch folder for plugins to run in, so that what they write changes no stored copy."""
    with tempfile.TemporaryDirectory(prefix="tourney-", ignore_cleanup_errors=True) as scratch:
        write_bundles(bundles, Path(scratch))
        yield Path(scratch)


def require_small(plugin: Path, files: int, size: int) -> None:
    if size > MAX_BYTES or files > MAX_FILES:
        raise InputError(
            f"{plugin}: a plugin may hold {MAX_FILES:,} files and {MAX_BYTES // 10**6} MB. "
            "Give the strategies a folder of their own."
        )


def read_bundle(path: Path, stored: bool = False) -> Bundle:
    """One file, or a folder without its hidden files, caches, environments and output folders."""
    root = path if path.is_dir() else path.parent
    files: dict[str, bytes] = {}
    runnable = set()
    size = 0
    try:
        for file in _files_in(path, stored) if path.is_dir() else [path]:
            size += file.stat().st_size
            require_small(path, len(files) + 1, size)
            files[file.relative_to(root).as_posix()] = file.read_bytes()
            if file.stat().st_mode & 0o100:
                runnable.add(file.relative_to(root).as_posix())
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None
    return Bundle(files, frozenset(runnable))


def _files_in(folder: Path, stored: bool, depth: int = 0) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name == "__pycache__":
            continue
        if path.is_file():
            yield path
        # A stored copy is read whole, since it was hashed whole.
        elif path.is_dir() and depth < 20 and (stored or not _is_foreign(path)):
            yield from _files_in(path, stored, depth + 1)


def _is_foreign(folder: Path) -> bool:
    return any((folder / name).exists() for name in _NOT_PLUGINS)
