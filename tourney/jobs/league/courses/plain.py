"""An export that is no site's: each folder, archive or file at its top is a student."""

import os
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from tourney.entrants.archives import ARCHIVE, Item, unpacking
from tourney.errors import InputError
from tourney.jobs.league.courses.sites import Student
from tourney.messages import quoted

_WORK = re.compile(r"(?i).*\.(py|ipynb|toml|js|c|cc|cpp|java|rs|go)")
_DOCUMENT = re.compile(r"(?i)(?!readme).*\.(pdf|docx?|odt)")
_MAIN = ("bot.py", "bot.toml")


def is_work(item: Item) -> bool:
    return not item.flaw and bool(_WORK.fullmatch(item.name) or ARCHIVE.search(item.name))


def stem(name: str) -> str:
    """A file's name without the ending that says what kind of work it is."""
    is_file = _WORK.fullmatch(name) or _DOCUMENT.fullmatch(name)
    return Path(name).stem if is_file else ARCHIVE.sub("", name)


def _entries(items: list[Item]) -> list[Item]:
    """Without index pages and lists of marks. A document counts among lone files."""
    flat = all(len(item.parts) == 1 for item in items if is_work(item))
    return [
        item
        for item in items
        if item.parts[1:] or is_work(item) or (flat and _DOCUMENT.fullmatch(item.name))
    ]


def _tops(items: list[Item]) -> set[str]:
    return {stem(item.parts[0]) for item in _entries(items) if not item.flaw}


def _has_main(items: list[Item]) -> bool:
    return any(item.name.lower() in _MAIN for item in items)


def chosen_level(
    levels: list[list[Item]], known: Collection[str], prefix: str, usual: int | None
) -> int:
    """How many wrapping folders to take off. A later export goes by the `known` students."""
    for depth, items in enumerate(levels):
        if any(top in known or (prefix and top.startswith(prefix)) for top in _tops(items)):
            return depth
    depth = min(1 if usual is None else usual, len(levels) - 1)
    several = [depth for depth, items in enumerate(levels) if len(_tops(items)) > 1]
    depth = several[0] if several and usual is None else depth
    return depth - 1 if depth and _has_main(levels[depth]) else depth


def _doubt(items: list[Item], students: list[Student]) -> str:
    """Why these may not be the students."""
    if _has_main(items):
        return "it has a bot of its own at the top, as one student's work does"
    loose = [item for item in items if item.name.endswith(".py") and len(item.parts) == 1]
    for item in (item for item in loose if not item.flaw and item.size < 10**6):
        with unpacking(item.name):
            imported = re.findall(rb"(?m)^\s*(?:from|import)\s+(\w+)", item.read())
        endings = tuple(f"{sign}{name.decode()}.py" for name in imported for sign in "/_- ")
        for other in loose:
            is_library = other.name.endswith(("random.py", "tourney.py"))
            if other is not item and f"/{other.name}".endswith(endings) and not is_library:
                return (
                    f"{quoted(other.name)} could be a student, or a helper of {quoted(item.name)}"
                )
    crowded = [
        one
        for one in students
        if len({item.parts[:-1] for item in one.items if item.parts[-1].lower() in _MAIN}) > 1
        and not _has_main(one.items)
    ]
    if crowded and 2 * len(crowded) >= len(students):
        return f"{quoted(crowded[0].name)} could be a student, or a group of students"
    return ""


def shared_prefix(students: list[Student]) -> str:
    names = [one.name[:-1] for one in students if not all(item.flaw for item in one.items)]
    shared = os.path.commonprefix(names) if names[1:] else ""  # noqa: RUF071
    return re.sub(r"[^-_ ]*$", "", shared)  # Only whole words, so that Ann and Anton stay.


def plain_students(items: list[Item], certain: bool) -> tuple[list[Student], list[Item]]:
    """The students, and the items that are nobody's. Unless it is `certain`, doubt stops it."""
    entries = _entries(items)
    work = defaultdict(list)
    for item in entries:
        work[stem(item.parts[0])].append(replace(item, parts=item.parts[1:] or item.parts))
    students = [Student(key, key, own) for key, own in work.items()]
    if not certain and (doubt := _doubt(entries, students)):
        raise InputError(doubt)
    used = set(map(id, entries))
    return students, [item for item in items if id(item) not in used]
