"""Matching names as people type them."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

from tourney.errors import InputError
from tourney.messages import quoted


def fold(name: str) -> str:
    """One spelling for names that differ only in letter case, or in `-`, `_` and spaces."""
    return re.sub(r"(?<=\S)[\s_-]+", "-", unicodedata.normalize("NFKC", name).strip().casefold())


def nearest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the closest of `choices`, or all of them when none is close."""
    folded = {fold(choice): choice for choice in choices}
    if close := difflib.get_close_matches(fold(word)[:200], folded, n=1):
        return f"Did you mean {quoted(folded[close[0]])}?"
    return f"The choices are {', '.join(folded.values())}." if folded else "There are none."


def spelt_as(word: str, choices: Iterable[str], what: str) -> str:
    """The one of `choices` that `word` spells."""
    listed = list(choices)
    if word in listed:
        return word
    alike = list(dict.fromkeys(choice for choice in listed if fold(choice) == fold(word)))
    if len(alike) > 1:
        raise InputError(
            f"{quoted(word)} could be {' or '.join(map(quoted, alike))}. Write it exactly."
        )
    if alike:
        return alike[0]
    raise InputError(f"no {what} {quoted(word)}. {nearest(word, listed)}")
