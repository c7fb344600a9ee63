"""A stored record, as today's format has it. Only a writer stores the result."""

import hashlib
import json
import re
from contextlib import suppress
from typing import Any

from tourney.failures import Kind
from tourney.tournament.manifest import FORMAT_VERSION

Content = dict[str, Any]
# Up to format 4, why a member was out was stored in words.
_DEEDS = {
    r"faulted on (\d+ of its first \d+) moves": Kind.FAULTY,
    r"took more than ([^(]*?)(?= \(|\. )": Kind.SLOW,
    "()ran out of memory": Kind.OUT_OF_MEMORY,
    "()keeps dying": Kind.DYING,
    "()does not repeat its games": Kind.UNREPEATABLE,
    "()does not play as it did": Kind.CHANGED,
    "()could not be built": Kind.UNBUILDABLE,
    "wrote a stray line, (.*), when no answer was due": Kind.STRAY_LINE,
    "(?:cannot be loaded)?()": Kind.UNLOADABLE,
}


def _run_from_1(content: Content) -> None:
    """Faults passed, and nothing had an id."""
    config = content["config"]
    fixed = [content.get("created"), content.get("entrants"), config.get("seed")]
    content["rules"] = {"on_fault": "pass"} | content["rules"]
    content["id"] = hashlib.sha256(json.dumps(fixed).encode()).hexdigest()[:16]
    content["unmarked_blocks"] = config.get("games")


def _league_from_2(content: Content) -> None:
    """All matches had the same deals."""
    config = content["config"]
    config |= {"own_deals": False, "planned_games": config["max_games"]}


def _league_from_3(content: Content) -> None:
    """A class was in the sandbox only on request."""
    if any(member.get("student") for member in content.get("members", ())):
        content["config"]["isolation"] = "sandbox"


def _failure(reason: str) -> Content:
    found, kind = next(
        (it, kind) for deed, kind in _DEEDS.items() if (it := re.match(deed, reason))
    )
    place = re.search(r" \(([^()\n]+), line (\d+)\)", reason)
    error = re.search(r" The first: (\w+)", reason)
    rest = reason[found.end() :]
    return {
        "kind": kind,
        "subject": found[1],
        "place": place.groups() if place else ("", 0),
        "error": error[1] if error else "",
        "detail": rest.lstrip(".: ") if rest[:1] == ":" or error else rest.partition("\n")[2],
    }


def _league_from_4(content: Content) -> None:
    for member in content.get("members", ()):
        member["out"] = {
            size: _failure(one["reason"]) for size, one in member.get("out", {}).items()
        }


_STEPS = {
    ("run", 1): _run_from_1,
    ("league", 2): _league_from_2,
    ("league", 3): _league_from_3,
    ("league", 4): _league_from_4,
}


def migrated(job: str, content: Content) -> Content:
    for version in range(max(1, content["format_version"]), FORMAT_VERSION):
        with suppress(AttributeError, KeyError, TypeError):  # Validation names what is malformed.
            _STEPS[job, version](content)
    return content | {"format_version": FORMAT_VERSION}
