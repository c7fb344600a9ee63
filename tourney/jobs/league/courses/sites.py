"""How each course site lays out its export."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import lru_cache
from typing import Any

import yaml
from dateutil import parser

from tourney.entrants.archives import Item, unpacking
from tourney.errors import InputError
from tourney.messages import quoted

MAX_NOTES = 20_000_000  # Bytes of a file in which a site describes its students.
_UUID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_GAINED = re.compile(rf"-(\d\d?|{_UUID})(?=(\.[A-Za-z][A-Za-z0-9]*)*(\.[A-Za-z0-9]*)?$)")


@dataclass
class Student:
    name: str
    key: str
    """What the site knows them by. Unlike the name, it is theirs alone and never changes."""
    items: list[Item] = field(default_factory=list)


Files = Mapping[str, Item]  # A site's own, by their paths.


@dataclass(frozen=True)
class Site:
    """`pattern` takes an item's path apart.

    Its groups are the student's `name` and `key`, the `upload` and the `file`. `anonymous` is both
    name and key. An item without a `file` only shows that the student exists, unless it is `alone`.
    """

    title: str
    pattern: str
    own: str = "(?!)"
    """The files that the site itself adds."""
    order: Callable[[str], Any] = int
    """Sorts a student's uploads."""
    replaces: bool = False
    """Whether an upload takes the place of all earlier ones, and not only of a file of its name."""
    finish: Callable[[Student, Files], list[Student]] = lambda student, _: [student]


def _read(item: Item) -> bytes:
    if item.flaw or item.size > MAX_NOTES:
        raise InputError(f"{quoted(item.name)} {item.flaw or 'is too large'}")
    with unpacking(item.name):
        return item.read()


def _as_uploaded(student: Student, _: Files) -> list[Student]:
    """Canvas calls a second upload bot-1.py. The number stays if the student's code spells it."""
    code = b""
    for item in student.items:
        with suppress(InputError):  # The cause is named when their work is read.
            code += _read(item) if item.name.endswith((".py", ".toml", ".ipynb")) else b""
    named = {}
    for item in student.items:
        name = item.name if item.name.encode() in code else _GAINED.sub("", item.name, 1)
        named[name] = replace(item, parts=(name,))
    return [replace(student, items=list(named.values()))]


def _from_receipt(student: Student, own: Files) -> list[Student]:
    """Blackboard's file names run the assignment and the user name together."""
    user = student.key.rpartition("_")[2]
    for name, item in own.items():
        if name.startswith(f"{student.key}_attempt_"):
            text = _read(item).decode("utf-8-sig", "replace")
            if found := re.match(r"[^:\n]+: *(.+) \((.+)\)", text):
                return [Student(found[1], found[2], student.items)]
    return [Student(user, user, student.items)]


def _brightspace_time(text: str) -> datetime:
    try:
        return parser.parse(re.sub(r"(\d\d?)(\d\d)(?=\s*[AaPp]\.?[Mm]\.?$)", r"\1:\2", text))
    except (ValueError, OverflowError):
        raise InputError(f"the time {quoted(text)} cannot be read. Export it in English") from None


@lru_cache(1)
def _metadata(item: Item) -> Any:
    with unpacking(item.name):
        return yaml.load(_read(item), yaml.BaseLoader)  # All stays text, whatever Ruby has tagged.


def _submitters(student: Student, own: Files) -> list[Student]:
    """Gradescope numbers uploads, not students. Each member of a group gets its work."""
    if not own:
        raise InputError("it has no submission_metadata.yml, which says whose work each folder is")
    (item,) = own.values()
    try:
        people = _metadata(item)[student.name][":submitters"]
        keys = [str(one.get(":sid") or one.get(":email") or one[":name"]) for one in people]
        return [
            Student(str(one[":name"]), key, student.items)
            for one, key in zip(people, keys, strict=True)
        ]
    except (LookupError, TypeError, AttributeError):
        raise InputError(f"{item.name} does not say whose work {student.name} is") from None


def _spaced(student: Student, _: Files) -> list[Student]:
    return [replace(student, name=student.name.replace("_", " "))]


SITES = {
    "moodle": Site(
        "Moodle",
        r"(?P<name>[^/]+?)(_(?P<key>\d+))?_assignsubmission_[a-z]+[_/]+(?P<file>.+)",
    ),
    "blackboard": Site(
        "Blackboard",
        r"(?P<key>[^/]+)_attempt_(?P<upload>\d{4}(-\d\d){5})(_(?P<file>.+)|\.txt)",
        own=r"[^/]+_attempt_[\d-]+\.txt",
        order=str,
        replaces=True,
        finish=_from_receipt,
    ),
    "brightspace": Site(
        "Brightspace",
        r"(?P<key>\d+)-\d+ - (?P<name>[^/]+?) ?- (?P<upload>[^/-]*\d{4}[^/-]*?)(/| - )(?P<file>.+)",
        own=r"index\.html",
        order=_brightspace_time,
        replaces=True,
    ),
    "gradescope": Site(
        "Gradescope",
        r"(?P<name>submission_(?P<upload>\d+))(/(?P<file>.+)|\.pdf)",
        own=r"submission_metadata\.yml",
        finish=_submitters,
    ),
    "sakai": Site(
        "Sakai",
        r"(?P<name>[^/]+, [^/]+?)\((?P<key>[^/()]+)\)/(Submission attachment\(s\)/(?P<file>.+)"
        r"|Feedback Attachment\(s\)/.*|[^/]+\.(txt|html|empty)|\.empty)",
        own=r"grades\.(csv|xlsx?)",
    ),
    "ilias": Site(
        "ILIAS",
        r"(Abgaben|Submissions)/(Team \d+/)?"
        r"(?P<name>[^/_]+_[^/_]+)_[^/]+_(?P<key>\d+)/(?P<file>.+)",
        own=r"[^/]+\.xlsx",
        finish=_spaced,
    ),
    "canvas": Site(
        "Canvas",
        r"((LATE_)?(?P<anonymous>anon_[A-Za-z0-9]+)|(?P<name>[^/]+?)_(LATE_)?(?P<key>\d+))"
        r"_((?P<upload>\d+)_(?P<file>[^/]+)|(text|link)\.html)",
        finish=_as_uploaded,
    ),
}


def laid_out(layout: str, digits: bool) -> Site:
    """From text such as `Abgaben/{name}_{id}/*`. With `digits`, an id is a number."""
    pieces = re.split(r"(\{[^{}]*\}|\*)", layout.strip().replace("\\", "/"))
    fields = [piece for piece in pieces[1::2] if piece != "*"]
    if not fields or len(set(fields)) < len(fields) or set(fields) - {"{name}", "{id}"}:
        raise InputError(
            f"layout: {quoted(layout)} needs {{name}} or {{id}}, each at most once, as in "
            f"'Abgaben/{{name}}_{{id}}/*'. Or name a site: {', '.join(SITES)}, plain."
        )
    key = r"\d+" if digits else r"[^/_]+" if "}_{" in layout else "[^/]+?"
    groups = {"{name}": "(?P<name>[^/]+?)", "{id}": f"(?P<key>{key})", "*": "[^/]*"}
    pattern = [groups[one] if place % 2 else re.escape(one) for place, one in enumerate(pieces)]
    if pieces[-2:] == ["*", ""]:
        return Site(f"the layout {layout}", "".join(pattern[:-2]) + "(?P<file>.+)")
    # It names a student's folder, or else their one file.
    whole = "".join(pattern).removesuffix("/")
    return Site(f"the layout {layout}", f"{whole}(/(?P<file>.+)|(?P<alone>))")
