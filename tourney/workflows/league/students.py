"""Telling the students apart in a course site's export."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from tourney.entrants import archives
from tourney.entrants.archives import ARCHIVE, Item
from tourney.errors import InputError
from tourney.messages import printable

_MOODLE = re.compile(r"(?P<name>.+)_(?P<key>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_CANVAS = re.compile(r"(?P<name>.+?)_(?:LATE_)?(?P<key>\d+)_(?P<upload>\d+)_(?P<file>.+)")
_GAINED = re.compile(r"-\d\d?(?=(\.[^.]*)?$)")
_SYSTEM = re.compile(r"\..*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini", re.IGNORECASE)


@dataclass
class Student:
    name: str
    key: str
    """What tells them from another of that name: the site's number, or else their file's name."""
    items: list[Item] = field(default_factory=list)


def stem(name: str) -> str:
    return ARCHIVE.sub("", name) if ARCHIVE.search(name) else Path(name).stem


def _visible(items: list[Item]) -> list[Item]:
    return [item for item in items if not _SYSTEM.fullmatch(item.parts[0])]


def _unwrapped(items: list[Item]) -> list[Item]:
    """An item with a flaw may have any path, and must not change what the others are."""
    sound = [item for item in items if not item.flaw]
    tops = {item.parts[0] for item in sound}
    if (
        len(tops) != 1
        or min(len(item.parts) for item in sound) == 1
        or _MOODLE.fullmatch(min(tops))
    ):
        return items
    return _visible(
        [
            replace(item, parts=item.parts[1:])
            if item.parts[0] in tops and item.parts[1:]
            else item
            for item in items
        ]
    )


def _without_prefix(students: list[Student]) -> None:
    names = [one.name[:-1] for one in students]
    shared = os.path.commonprefix(names) if names[1:] else ""  # noqa: RUF071
    prefix = re.sub(r"[^-_ ]*$", "", shared)  # Only whole words, so that Ann and Anton stay.
    for student in students:
        student.name = student.name.removeprefix(prefix)


def _as_uploaded(items: list[Item]) -> list[Item]:
    """Canvas calls a second upload bot-1.py. The number stays if the student's code spells it."""
    small = (one for one in items if one.name.endswith((".py", ".toml")) and one.size < 10**6)
    code = b""
    with suppress(Exception):  # The cause is named when their work is read.
        code = b"".join(one.read() for one in small if not one.flaw)
    named = {}
    for item in items:
        name = item.name if item.name.encode() in code else _GAINED.sub("", item.name)
        named[name] = replace(item, parts=(name,))
    return list(named.values())


def students_in(listed: list[Item]) -> list[Student]:
    items = _unwrapped(_visible(listed))
    uploads = {item.name: _CANVAS.fullmatch(item.name) for item in items if len(item.parts) == 1}
    tops = {item.parts[0] for item in items}
    is_canvas = 2 * sum(map(bool, uploads.values())) > len(tops)
    by_site: dict[tuple[str, str], Student] = {}
    others: dict[str, Student] = {}
    numbered = {name: int(found["upload"]) for name, found in uploads.items() if found}
    for item in sorted(items, key=lambda item: numbered.get(item.name, 0)):
        top, *below = item.parts
        if found := _MOODLE.fullmatch(top) or (is_canvas and uploads.get(item.name)):
            key = (found["name"], found["key"])
            student = by_site.setdefault(key, Student(*key))
            parts = (*filter(None, [(found["file"] or "").strip(".")]), *below) or (top,)
        else:
            student = others.setdefault(top, Student(top if below else stem(top), top))
            parts = tuple(below) or (top,)
        student.items.append(replace(item, parts=parts))
    _without_prefix([one for one in others.values() if not all(item.flaw for item in one.items)])
    for student in by_site.values() if is_canvas else ():
        student.items = _as_uploaded(student.items)
    every = [*by_site.values(), *others.values()]
    for student in every:
        student.name = printable(student.name.strip() or student.key)[:150]
    return sorted(every, key=lambda student: (student.name, student.key))


@contextmanager
def opened_export(path: Path) -> Iterator[list[Student]]:
    """Their items can be read for as long as this is open."""
    if not path.exists():
        raise InputError(f"there is no file or folder {path}")
    if not (path.is_dir() or ARCHIVE.search(path.name)):
        raise InputError(f"{path} is neither a zip nor a folder")
    with ExitStack() as files:
        with archives.unpacking(path):
            if path.is_dir():
                items = list(archives.in_folder(path))
            elif path.suffix.lower() == ".zip":
                items = list(archives.in_zip(files.enter_context(path.open("rb"))))
            else:
                items = archives.in_archive(path.name, path.read_bytes())
        if not (students := students_in(items)):
            raise InputError(f"{path} holds nobody's work")
        yield students
