"""How much of an error a league's pages repeat. A student must learn nothing of the rated deals."""

import builtins
import re
from collections.abc import Mapping

from tourney.report.privacy import without_paths

_DEEDS = re.compile(
    r"faulted on \d{1,3} of its first \d{1,3} moves|ran out of memory|keeps dying"
    r"|does not repeat its games|does not play as it did|could not be built|cannot be loaded"
    r"|wrote a stray line"
)


_OUR_ERRORS = ("IllegalPlay", "InputError", "BadAnswer", "OutOfTime")


_PLACE = re.compile(r'(?:File "|\()([^"()\n]+)"?, line (\d{1,6})')


def first_sentence(reason: str) -> str:
    """Why an entrant is out, without the source, the log and the position that may follow."""
    return without_paths(re.split(r"(?<!\.)\.\s|:?\n", reason)[0].removesuffix("."))[:300] + "."


def type_and_line(cause: str, trace: str, code: Mapping[str, str]) -> str:
    """All that a student is told of a fault in a rated game, such as "KeyError (bot.py, line 4)".

    Their code chooses every word of an error, and could spell out a deal in it. So only a type and
    a line that Python or their own `code` really has are repeated.
    """
    kind = re.split(r"[: ]", cause.removeprefix("in round_over: "), maxsplit=1)[0]
    is_known = isinstance(getattr(builtins, kind, None), type) or kind in _OUR_ERRORS
    if not (
        is_known or any(re.search(rf"\bclass {re.escape(kind)}\b", one) for one in code.values())
    ):
        kind = "a crash" if cause.startswith("its process") else "an exception"
    return kind + _line(trace, code)


def _line(text: str, code: Mapping[str, str]) -> str:
    places = [
        f" ({name}, line {int(number)})"
        for file, number in _PLACE.findall(text)
        for name in sorted(code, key=len)
        if f"/{file}".replace("\\", "/").endswith(f"/{name}")
        and int(number) <= code[name].count("\n") + 1
    ]
    return places[-1] if places else ""


def reason_for_student(reason: str, code: Mapping[str, str]) -> str:
    """Why a strategy went out in a rated game, in our own words alone."""
    deed = found[0] if (found := _DEEDS.match(reason)) else "could not finish its games"
    if reason.startswith("took more than"):
        deed = "took longer than the limit for a move"
    if cause := reason.partition(" The first: ")[2]:
        return f"It {deed}. The first was {type_and_line(cause, cause, code)}."
    return f"It {deed}{_line(reason, code)}."
