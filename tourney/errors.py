"""The project's own errors."""

from collections.abc import Iterator
from contextlib import contextmanager


class TourneyError(Exception):
    """Something that the user can act on. The command line shows it without a traceback."""


class InputError(TourneyError, ValueError):
    """Bad input, such as malformed tiles or an unknown key. Exit status 2."""


class BrokenStrategy(InputError):
    """A strategy's own code does not import, or cannot be built."""


class RunError(TourneyError):
    """A tournament could not go on. Exit status 1."""


class IllegalPlay(TourneyError):
    """Well-formed tiles that the rules do not let the player lay."""


@contextmanager
def at(place: object) -> Iterator[None]:
    """Puts `place`, unless it is empty, before the message of any InputError."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}" if place else str(error)) from None
