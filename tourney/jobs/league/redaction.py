"""How much of an error a league's pages repeat. A student must learn nothing of the rated deals."""

import builtins
import re
from collections.abc import Iterable, Mapping

from tourney.failures import Failure, Kind, Place
from tourney.report.privacy import without_paths
from tourney.workers.faults import CRASH

_OUR_ERRORS = ("IllegalPlay", "InputError", "BadAnswer", "OutOfTime")


_FRAME = re.compile(r'File "([^"\n]+)", line (\d{1,6})')  # As Python writes it.


def first_sentence(reason: str) -> str:
    """Why an entrant is out, without the source, the log and the position that may follow."""
    return without_paths(re.split(r"(?<!\.)\.\s|:?\n", reason)[0].removesuffix("."))[:300] + "."


def _known_type(kind: str, code: Mapping[str, str]) -> str:
    is_known = isinstance(getattr(builtins, kind, None), type) or kind in (*_OUR_ERRORS, CRASH)
    is_own = any(re.search(rf"\bclass {re.escape(kind)}\b", one) for one in code.values())
    return kind if is_known or (kind and is_own) else "an exception"


def _known_place(places: Iterable[tuple[str, int | str]], code: Mapping[str, str]) -> Place:
    known = [
        Place(name, int(number))
        for file, number in places
        for name in sorted(code, key=len)
        if f"/{file}".replace("\\", "/").endswith(f"/{name}")
        and 0 < int(number) <= code[name].count("\n") + 1
    ]
    return known[-1] if known else Place()


def type_and_line(kind: str, trace: str, code: Mapping[str, str]) -> str:
    """All that a student is told of a fault in a rated game, such as "KeyError (bot.py, line 4)".

    Their code chooses every word of an error, and could spell out a deal in it. So only a type and
    a line that Python or their own `code` really has are repeated.
    """
    return f"{_known_type(kind, code)}{_known_place(_FRAME.findall(trace), code)}"


def reason_for_student(failure: Failure, code: Mapping[str, str]) -> str:
    """Why a strategy went out in a rated game, in our own words alone."""
    if failure.kind == Kind.FAULTY:
        first = type_and_line(failure.error, failure.detail, code)
        return f"It {failure.bare_deed}. The first was {first}."
    return f"It {failure.bare_deed}{_known_place([failure.place], code)}."
