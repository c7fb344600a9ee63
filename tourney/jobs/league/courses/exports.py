"""Telling the students apart in an export."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from tourney.entrants import archives
from tourney.entrants.archives import ARCHIVE, Item
from tourney.errors import InputError
from tourney.jobs.league.courses.plain import chosen_level, is_work, plain_students, shared_prefix
from tourney.jobs.league.courses.sites import SITES, Site, Student, laid_out
from tourney.messages import notify, printable, quoted
from tourney.spelling import fold

PLAIN = "plain"
MAX_WRAPPERS = 3
_SYSTEM = re.compile(r"\..*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini", re.IGNORECASE)
_ADVICE = "Say how it is laid out, as in --layout '{name}_{id}/*', or give --layout plain."


class Reading(BaseModel, frozen=True):
    """How a league's exports are read."""

    layout: str = ""
    """A site's name, `plain`, or the text of `--layout`. Empty until the first export."""
    given: bool = False
    """Whether the user has said so."""
    wrappers: int | None = None
    prefix: str = ""
    """For plain folders, how many lie around the students', and what all their names start with."""


class Export(NamedTuple):
    students: list[Student]
    reading: Reading
    title: str


class _Match(NamedTuple):
    site: Site
    found: list[tuple[Item, dict[str, str | None]]]
    own: dict[str, Item]
    rest: list[Item]


def _levels(items: list[Item]) -> list[list[Item]]:
    """The items, and then again without each single folder that is around all the work."""
    levels = [[item for item in items if not _SYSTEM.fullmatch(item.parts[0])]]
    while len(levels) <= MAX_WRAPPERS:
        # An item with a flaw may have any path, and must not change what the others are.
        sound = [one for one in levels[-1] if not one.flaw and (one.parts[1:] or is_work(one))]
        tops = {item.parts[0] for item in sound}
        if len(tops) != 1 or any(len(item.parts) == 1 for item in sound):
            break
        inner = (
            replace(one, parts=one.parts[1:]) if one.parts[0] in tops and one.parts[1:] else one
            for one in levels[-1]
        )
        levels.append([item for item in inner if not _SYSTEM.fullmatch(item.parts[0])])
    return levels


def _matched(site: Site, levels: list[list[Item]]) -> _Match | None:
    for items in levels:
        every = [(item, re.fullmatch(site.pattern, item.name)) for item in items]
        own = {item.name: item for item in items if re.fullmatch(site.own, item.name)}
        if found := [(item, match.groupdict()) for item, match in every if match]:
            rest = [item for item, match in every if not (match or item.name in own)]
            return _Match(site, found, own, rest)
    return None


def _students(match: _Match) -> list[Student]:
    site = match.site
    grouped = defaultdict(list)
    for item, groups in match.found:
        key = groups.get("anonymous") or groups.get("key") or groups.get("name") or ""
        grouped[key].append((item, groups))
    uploads = []
    for key, own in grouped.items():
        names = list(dict.fromkeys(groups.get("name") or key for _, groups in own))
        if names[1:] and not site.replaces:
            raise InputError(f"{quoted(names[0])} and {quoted(names[1])} have one id, {key}")
        stamps = {groups.get("upload") or "" for _, groups in own} - {""}
        ordered = ["", *(sorted(stamps, key=site.order) if len(stamps) > 1 else stamps)]
        student = Student(names[0], key.removeprefix("anon_"))
        for item, groups in sorted(own, key=lambda one: ordered.index(one[1].get("upload") or "")):
            file = item.parts[-1] if groups.get("alone") is not None else groups.get("file")
            if file and not (site.replaces and groups["upload"] != ordered[-1]):
                student.items.append(replace(item, parts=tuple(filter(None, file.split("/")))))
        uploads.append((ordered[-1].rjust(20), site.finish(student, match.own)))
    # Of two uploads that turn out to be one student's, the later counts.
    latest = {one.key: one for _, each in sorted(uploads, key=lambda one: one[0]) for one in each}
    return list(latest.values())


def _site_in(levels: list[list[Item]], reading: Reading) -> tuple[str, _Match | None]:
    if reading.layout in SITES:
        choices = {reading.layout: [SITES[reading.layout]]}
    elif reading.layout:
        choices = {reading.layout: [laid_out(reading.layout, digits) for digits in (True, False)]}
    else:
        choices = {name: [site] for name, site in SITES.items()}
    every = [(name, _matched(site, levels)) for name, sites in choices.items() for site in sites]
    fitting = [(name, match) for name, match in every if match]
    if not fitting and reading.layout:
        raise InputError(f"nothing in it fits the layout {quoted(reading.layout)}")
    return min(fitting, key=lambda one: len(one[1].rest)) if fitting else (PLAIN, None)


def students_in(items: list[Item], reading: Reading, known: Collection[str]) -> Export:
    """`known` has the keys of the league's students."""
    levels = _levels(items)
    if fold(reading.layout) in (*SITES, PLAIN):
        reading = reading.model_copy(update={"layout": fold(reading.layout)})
    layout, match = (PLAIN, None) if reading.layout == PLAIN else _site_in(levels, reading)
    if match:
        if (stray := next(filter(is_work, match.rest), None)) and not reading.given:
            raise InputError(
                f"it looks like {match.site.title}'s, but {quoted(stray.name)} does not"
            )
        students, rest = _students(match), match.rest
        reading = Reading(layout=layout, given=reading.given)
    else:
        depth = chosen_level(levels, known, reading.prefix, reading.wrappers)
        students, rest = plain_students(levels[depth], reading.given)
        if reading.wrappers is None:
            prefix = reading.prefix or shared_prefix(students)
            reading = Reading(layout=PLAIN, given=reading.given, wrappers=depth, prefix=prefix)
        if not reading.given and (other := _site_in(levels, Reading())[1]) and not other.rest:
            raise InputError(
                f"the first export had plain folders, and this is {other.site.title}'s"
            )
    for student in students:
        name = student.name.removeprefix(reading.prefix).strip()
        student.name = printable(name or student.key)[:150]
    if names := sorted({one.name for one in rest if not _SYSTEM.fullmatch(one.parts[-1])}):
        more = f", and {len(names) - 10:,} more" if names[10:] else ""
        shown = printable(", ".join(names[:10]))
        notify(f"These are no student's work, and are passed over: {shown}{more}.")
    students.sort(key=lambda student: (student.name, student.key))
    return Export(students, reading, match.site.title if match else "plain folders and files")


@contextmanager
def opened_export(path: Path, reading: Reading, known: Collection[str]) -> Iterator[Export]:
    """The students' items can be read for as long as this is open."""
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
        try:
            export = students_in(items, reading, known)
        except InputError as error:
            advice = "" if str(error).startswith("layout:") else f". {_ADVICE}"
            raise InputError(f"{path}: {str(error).rstrip('.')}{advice}") from None
        if not export.students:
            raise InputError(f"{path} holds nobody's work")
        yield export
