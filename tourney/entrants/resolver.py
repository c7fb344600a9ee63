"""From a SPEC to the strategies that it stands for. Every command comes through here."""

import glob
import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tourney.entrants.archives import ARCHIVE, in_bundle
from tourney.entrants.bot_file import BOT_FILE
from tourney.entrants.candidates import Candidate
from tourney.entrants.catalogue import Catalogue, strategy_files
from tourney.entrants.file_trees import expanded, user_path
from tourney.entrants.files import MAX_READ
from tourney.entrants.finding import Finder, NoStrategy
from tourney.entrants.revisions import Revision, split_revision
from tourney.entrants.spec import Spec
from tourney.entrants.work import is_notebook, is_packed
from tourney.errors import BrokenStrategy, InputError
from tourney.messages import nearby, notify, printable, quoted
from tourney.spelling import fold, nearest


def resolve(catalogue: Catalogue, spec: Spec, base: Path | None = None) -> list[Candidate]:
    """A relative path is looked for in `base`."""
    text = spec.file or spec.name or ""
    written, revision = split_revision(text, base)
    path = user_path(written, base)
    name = spec.name if spec.file else None
    may_be_name = not (spec.file or is_packed(written))
    if may_be_name and Path(text).name == text and fold(text) in catalogue.named:
        return [catalogue.by_name(text)]
    if may_be_name and Path(written).name == written and not path.is_dir():
        if revision is None:
            return [catalogue.by_name(text)]
        if (own := catalogue.named.get(fold(written))) and own.source.file:
            path = own.plugin.root / own.source.file
            name = own.name
    finder = catalogue.finder
    if revision is not None:
        finder = replace(finder, tree=Revision(path, revision))
    return _in_path(catalogue, finder, path, name, catalogue.folder_of(path))


def _every(finder: Finder, path: Path, folder: Path | None) -> list[Candidate]:
    tree = finder.tree
    if tree.is_folder(path):
        return finder.in_folder(path)
    if not tree.is_file(path):
        if tree.revision:
            raise InputError(f"{nearby(path)} is not in revision {quoted(tree.revision)}")
        others = [other.name for other in strategy_files(path.parent)]
        raise InputError(
            f"there is no file {path}. {nearest(path.name, others) if others else ''}".strip()
        )
    if not is_packed(path.name):
        return finder.in_file(path, folder)
    # One that only writes a module with the strategy is read as work that was handed in.
    if is_notebook(path.name) and (found := finder.in_file(path, folder)):
        return found
    try:
        return [finder.in_work(in_bundle({path.name: tree.file(path)}))]
    except InputError as error:
        kind = NoStrategy if isinstance(error, NoStrategy) else BrokenStrategy
        cause = str(error).removeprefix(f"{path.name}: ")
        raise kind(f"{nearby(path)}: {cause}") from None


def _in_path(
    catalogue: Catalogue, finder: Finder, path: Path, name: str | None, folder: Path | None
) -> list[Candidate]:
    """All its strategies, or the one of this `name`. A file has those in `folder` with it."""
    if not (found := _every(finder, path, folder)):
        raise NoStrategy(
            f"{path} defines no strategy: it needs a Strategy subclass with a play method"
        )
    catalogue.used.add(path)
    wanted = [
        one for one in found if fold(name or "") in map(fold, (one.name, one.source.attribute))
    ]
    if name and not wanted:
        hint = nearest(name, (one.name for one in found))
        raise InputError(f"{path} has no strategy {quoted(name)}. {hint}")
    tree = finder.tree
    again = nearby(path / BOT_FILE if tree.is_file(path / BOT_FILE) else path)
    return [
        replace(
            one,
            name=f"{one.name}@{tree.revision}" if tree.revision else one.name,
            path=f"{again}@{tree.commit[:12]}" if tree.revision else str(again),
        )
        for one in (wanted[:1] if name else found)
    ]


def pattern_in(spec: Spec, base: Path | None) -> str | None:
    """One such as `class/*/bot.py`, which stands for every file that it finds."""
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
    pattern = expanded(text.replace("\\", "/"))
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
            found[path.parts] = _in_path(catalogue, catalogue.finder, file, name, folder)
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
