"""SPECs such as `class/*/bot.py`, which stand for every file that they find."""

import glob
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tourney.errors import InputError
from tourney.messages import quoted
from tourney.plugins.programs.bot_file import BOT_FILE


@dataclass(frozen=True)
class Hit:
    file: Path
    label: str
    folder: Path | None
    """The file's own folder, where each has one."""
    named: bool
    """Whether the pattern spelt out the file's name, so that it has to hold a strategy."""


def is_pattern(text: str, base: Path | None) -> bool:
    return glob.has_magic(text) and not os.path.lexists((base or Path()) / text)


def _labels(paths: list[tuple[str, ...]], pattern: tuple[str, ...]) -> list[str]:
    wild = [place for place, part in enumerate(pattern) if glob.has_magic(part)]
    after = len(pattern) - wild[-1] - 1
    parts = [path[wild[0] : len(path) - after] or path[-1:] for path in paths]
    for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
        while min(map(len, parts)) > 1 and len({one[end] for one in parts}) == 1:
            parts = [one[rest] for one in parts]
    return ["/".join(one).removesuffix(".py") for one in parts]


def _matches(text: str, base: Path | None) -> tuple[Path, Path, list[Path]]:
    """Where the search starts, the pattern, and the files and bots' folders that it finds."""
    root = base or Path.cwd()
    pattern = Path(text.replace("\\", "/")).expanduser()
    matches = glob.glob(str(pattern), root_dir=root, recursive=True)  # noqa: PTH207
    paths = [
        path
        for path in sorted(map(Path, matches))
        if (root / path / BOT_FILE).is_file() or path.suffix == ".py" or path.name == BOT_FILE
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
    labels = _labels(list(hits), pattern.parts)
    return [replace(hit, label=label) for hit, label in zip(hits.values(), labels, strict=True)]
