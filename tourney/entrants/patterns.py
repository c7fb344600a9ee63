"""SPECs such as `class/*/bot.py`, which stand for every file that they find."""

import glob
import os
import re
from contextlib import suppress
from pathlib import Path

from tourney.entrants.archives import ARCHIVE
from tourney.entrants.bot_file import BOT_FILE
from tourney.entrants.candidates import Candidate
from tourney.entrants.catalogue import Catalogue
from tourney.entrants.files import MAX_READ
from tourney.entrants.finding import NoStrategy
from tourney.entrants.resolver import in_path
from tourney.entrants.spec import Spec
from tourney.entrants.work import is_packed
from tourney.errors import InputError
from tourney.messages import notify, printable, quoted


def pattern_in(spec: Spec, base: Path | None) -> str | None:
    text = spec.file or spec.name or ""
    is_pattern = glob.has_magic(text) and not os.path.lexists((base or Path()) / text)
    return text if is_pattern and (spec.file or "*" in text) else None


def _is_plain(path: Path) -> bool:
    return (path / BOT_FILE).is_file() or path.suffix == ".py" or path.name == BOT_FILE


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
        if _is_plain(root / path) or is_packed(path.name) or (folders and (root / path).is_dir())
    ]
    return root, pattern, paths


def count_strategies(text: str, base: Path | None) -> int:
    """At least how many entrants a pattern stands for. It runs no code."""
    root, pattern, paths = _matches(text, base)
    count = len(paths)
    for path in paths if glob.has_magic(pattern.name) else ():
        with suppress(OSError):
            is_code = path.suffix == ".py" and (root / path).stat().st_size <= MAX_READ
            if is_code and not re.search(rb"def play(_many)?\b", (root / path).read_bytes()):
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
        if (root / path).is_dir() or is_packed(path.name)
    ]
    if rest:
        names = printable(", ".join(rest))
        notify(f"The pattern {quoted(str(pattern))} finds no strategy in these: {names}.")


def in_pattern(
    catalogue: Catalogue, text: str, name: str | None, base: Path | None
) -> dict[str, list[Candidate] | InputError]:
    """By label, the strategies of each match, or why it has none. Helper modules are no match."""
    root, pattern, paths = _matches(text, base)
    found: dict[tuple[str, ...], list[Candidate] | InputError] = {}
    for path in paths:
        file = (root / path).resolve()
        folder = file.parent if glob.has_magic(str(pattern.parent)) else catalogue.folder_of(file)
        try:
            found[path.parts] = in_path(catalogue, catalogue.finder, file, name, folder)
        except InputError as error:
            if not (isinstance(error, NoStrategy) and glob.has_magic(pattern.name)):
                found[path.parts] = error
    if not found:
        raise InputError(f"the pattern {quoted(text)} finds no strategy file in {root}")
    _tell_of_the_rest(root, pattern, list(found))
    labels = _labels(list(found), pattern.parts)
    # Such as ann.py beside ann.zip.
    alike = [
        "/".join(parts) if labels.count(one) > 1 else one
        for one, parts in zip(labels, found, strict=True)
    ]
    return dict(zip(alike, found.values(), strict=True))
