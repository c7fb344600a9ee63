"""The project's own errors, and the wording that they share."""

import difflib
import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

# Notices and warnings. Unless the caller has set up logging, they go to standard error.
notify = logging.getLogger("tourney").warning


class TourneyError(Exception):
    """Something that the user can act on. The command line shows it without a traceback."""


class InputError(TourneyError, ValueError):
    """Bad input, such as malformed tiles or an unknown key. Exit status 2."""


class RunError(TourneyError):
    """A tournament could not go on. Exit status 1."""


class IllegalPlay(TourneyError):
    """Well-formed tiles that the rules do not let the player lay."""


def fold(name: str) -> str:
    """One spelling for names that differ only in letter case, or in `-`, `_` and spaces."""
    return re.sub(r"(?<=\S)[\s_-]+", "-", unicodedata.normalize("NFKC", name).strip().casefold())


def printable(text: str, keep: str = "") -> str:
    """`text` with its control characters spelt out, so that it cannot steer a terminal."""
    return "".join(letter if letter.isprintable() or letter in keep else repr(letter)[1:-1] for letter in text)


def nearby(path: Path) -> Path:
    """A path as people want to read it: relative, if it is below the working folder."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def quoted(value: object) -> str:
    """A value as a message shows it: short, and on one line."""
    text = value if isinstance(value, str) else repr(value)
    text = printable(text[:200])
    text = text if len(text) <= 80 else text[:77] + "..."
    return f'"{text}"' if isinstance(value, str) else text


def nearest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the closest of `choices`, or all of them when none is close."""
    folded = {fold(choice): choice for choice in choices}
    if close := difflib.get_close_matches(fold(word)[:200], folded, n=1):
        return f"Did you mean {quoted(folded[close[0]])}?"
    return f"The choices are {', '.join(folded.values())}." if folded else "There are none."


def choose(word: str, choices: Iterable[str], what: str) -> str:
    """The one of `choices` that `word` spells."""
    listed = list(choices)
    if word in listed:
        return word
    for choice in listed:
        if fold(choice) == fold(word):
            return choice
    raise InputError(f"no {what} {quoted(word)}. {nearest(word, listed)}")


@contextmanager
def at(place: object) -> Iterator[None]:
    """Puts `place`, unless it is empty, before the message of any InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}" if place else str(error)) from None
