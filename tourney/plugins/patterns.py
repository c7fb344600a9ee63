"""SPECs such as `class/*/bot.py`, which stand for every file that they find."""

import glob
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tourney.errors import InputError
from tourney.messages import notify, printable, quoted
from tourney.plugins.programs.bot_file import BOT_FILE
from tourney.plugins.submissions.archives import ARCHIVE


@dataclass(frozen=True)
class Hit:
    file: Path
    label: str
    folder: Path | None
    """The file's own folder, where each has one."""
    named: bool
    """Whether the pattern spelt out the file's name, so that it has to hold a strategy."""

    @property
    def is_work(self) -> bool:
        """Whether it is a folder, an archive or a notebook, with a strategy somewhere in it."""
        return not _is_plain(self.file)


def _is_plain(path: Path) -> bool:
    return (path / BOT_FILE).is_file() or path.suffix == ".py" or path.name == BOT_FILE


def _is_packed(name: str) -> bool:
    return name.endswith(".ipynb") or bool(ARCHIVE.search(name))


def is_pattern(text: str, base: Path | None) -> bool:
    return glob.has_magic(text) and not os.path.lexists((base or Path()) / text)


def _labels(paths: list[tuple[str, ...]], pattern: tuple[str, ...]) -> list[str]:
    wild = [place for place, part in enumerate(pattern) if glob.has_magic(part)]
    after = len(pattern) - wild[-1] - 1
    parts = [path[wild[0] : len(path) - after] or path[-1:] for path in paths]
    for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
        while min(map(len, parts)) > 1 and len({one[end] for one in parts}) == 1:
            parts = [one[rest] for one in parts]
    return [re.sub(r"\.(py|ipynb)$", "", ARCHIVE.sub("", "/".join(one))) for one in parts]


def _matches(text: str, base: Path | None) -> tuple[Path, Path, list[Path]]:
    """Where the search starts, the pattern, and the files and bots' folders that it finds."""
    root = base or Path.cwd()
    pattern = Path(text.replace("\\", "/")).expanduser()
    matches = glob.glob(str(pattern), root_dir=root, recursive=True)  # noqa: PTH207
    folders = text.rstrip("/\\").endswith("*") and "**" not in text
    paths = [
        path
        for path in sorted(map(Path, matches), key=lambda path: path.parts)  # Alike on Windows.
        if _is_plain(root / path) or _is_packed(path.name) or (folders and (root / path).is_dir())
    ]
    return root, pattern, paths


def count_strategies(text: str, base: Path | None) -> int:
    """At least how many entrants a pattern stands for. It runs no code."""
    root, pattern, paths = _matches(text, base)
    count = len(paths)
    for path in paths if glob.has_magic(pattern.name) else ():
        with suppress(OSError):
            if path.suffix == ".py" and not re.search(rb"def play\b", (root / path).read_bytes()):
                count -= 1  # It may be a helper module.
    return count


def _tell_of_the_rest(root: Path, pattern: Path, found: list[tuple[str, ...]]) -> None:
    """Names the folders and archives that its first wildcard stands for, and that gave nothing."""
    depth = 1 + next(place for place, part in enumerate(pattern.parts) if glob.has_magic(part))
    wild = Path(*pattern.parts[:depth])
    used = {parts[:depth] for parts in found}
    rest = [
        path.name
        for path in sorted(map(Path, glob.glob(str(wild), root_dir=root)))  # noqa: PTH207
        if path.parts not in used and path.name != "__pycache__"
        if (root / path).is_dir() or _is_packed(path.name)
    ]
    if rest:
        names = printable(", ".join(rest))
        notify(f"The pattern {quoted(str(pattern))} finds no strategy in these: {names}.")


def find_hits(text: str, base: Path | None, wanted: Callable[[Hit], bool]) -> list[Hit]:
    """Labels go by the files that are `wanted`, so that the others do not make them longer."""
    root, pattern, paths = _matches(text, base)
    apart = glob.has_magic(str(pattern.parent))
    named = not glob.has_magic(pattern.name)
    hits = {}
    for path in paths:
        file = (root / path).resolve()
        if wanted(
            hit := Hit(file, "", file.parent if apart and file.suffix == ".py" else None, named)
        ):
            hits[path.parts] = hit
    if not hits:
        raise InputError(f"the pattern {quoted(text)} finds no strategy file in {root}")
    _tell_of_the_rest(root, pattern, list(hits))
    labels = _labels(list(hits), pattern.parts)
    return [replace(hit, label=label) for hit, label in zip(hits.values(), labels, strict=True)]
