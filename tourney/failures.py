"""Why an entrant's own code keeps it from being scored. It is a value until it is shown."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

REPEAT_ADVICE = (
    "Deals are played more than once, so memory between games shows a strategy the other racks. "
    "Keep nothing on the class or module, and take randomness from turn.rng, random or np.random. "
    "With play_many, keep nothing on self either. If it has both play and play_many, they must "
    "agree. If it cannot repeat, since it samples, uses threads or the time, or asks a service, "
    "say so with `repeatable = False` in its class, or `repeatable = false` in its bot.toml."
)


class Place(NamedTuple):
    """In a user's code. It is written as " (bot.py, line 4)", or as nothing if it is unknown."""

    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        return f" ({self.file}, line {self.line})" if self else ""

    def __bool__(self) -> bool:
        return bool(self.file)


class Kind(StrEnum):
    FAULTY = auto()
    FAULT = auto()
    """A single one, under --strict."""
    UNREPEATABLE = auto()
    CHANGED = auto()
    UNSEALED = auto()
    PRIVATE = auto()
    OUT_OF_MEMORY = auto()
    SLOW = auto()
    SILENT = auto()
    """A program that is slow, or has forgotten to answer."""
    DYING = auto()
    UNLOADABLE = auto()
    UNBUILDABLE = auto()
    STRAY_LINE = auto()
    TOURNAMENT = auto()
    NOTEBOOK = auto()


class _Words(NamedTuple):
    deed: str
    """It follows the entrant's name, and has {} for the failure's subject."""
    advice: str = ""
    bare: str = ""
    """The deed without its subject, which the entrant's code may have chosen."""


_LONGER = "If it needs that long, go on with a higher --move-seconds."
_TOO_SLOW = "took longer than the limit for a move"
_WORDS = {
    Kind.FAULTY: _Words("faulted on {} moves"),  # No child can give this one.
    Kind.FAULT: _Words("faulted in {}", bare="faulted"),
    Kind.UNREPEATABLE: _Words(
        "does not repeat its games", f"{REPEAT_ADVICE} `tourney check` shows where."
    ),
    Kind.CHANGED: _Words(
        "does not play as it did",
        "It may read a file that is not sealed with it, and that has changed. Restore that file, "
        "or name it in a Path parameter and enter the strategy anew.",
    ),
    Kind.UNSEALED: _Words(
        "{}, which is not sealed with it",
        "Open it as the file is imported, name it in a Path parameter, or give the strategy's "
        "folder as the SPEC.",
        "needs a file that is not in its folder",
    ),
    Kind.PRIVATE: _Words(
        "needs {}, a private file that is not stored",
        "It must be where it was, and the sandbox hides it.",
        "needs a private file",
    ),
    Kind.OUT_OF_MEMORY: _Words(
        "ran out of memory", "Look for data that it keeps between games, on its class or module."
    ),
    Kind.SLOW: _Words("took more than {}", _LONGER, _TOO_SLOW),
    Kind.SILENT: _Words(
        "took more than {}",
        f"Does it answer with a JSON object and a newline, and flush that? {_LONGER}",
        _TOO_SLOW,
    ),
    Kind.DYING: _Words("keeps dying"),
    Kind.UNLOADABLE: _Words("cannot be loaded"),
    Kind.UNBUILDABLE: _Words("could not be built"),
    Kind.STRAY_LINE: _Words(
        "wrote a stray line, {}, when no answer was due",
        "Only turn and answer lines are answered. Standard error is the place for a log.",
        "wrote a stray line",
    ),
    Kind.TOURNAMENT: _Words(
        "needs the results of a tournament that it starts as it is imported, in {}",
        "Write what that found into the code, and put the tournament under the main guard, "
        'if __name__ == "__main__":',
        "needs the results of a tournament",
    ),
    Kind.NOTEBOOK: _Words(
        "cannot be run as in Jupyter: {}",
        "Remove it, or write what it gives into the code.",
        "cannot be run as in Jupyter",
    ),
}


@dataclass(frozen=True)
class Failure:
    kind: Kind
    subject: str = ""
    """What its kind speaks of, such as a file or a limit."""
    place: Place = Place()  # noqa: RUF009
    detail: str = ""
    """What the code itself has raised or printed."""
    error: str = ""
    """The type of its first fault, if it is about faults."""
    entrant: str = ""
    game: int | None = None

    @property
    def deed(self) -> str:
        return _WORDS[self.kind].deed.format(self.subject)

    @property
    def bare_deed(self) -> str:
        """In our own words alone."""
        return _WORDS[self.kind].bare or self.deed

    @property
    def reason(self) -> str:
        """All but who it was, and in which game."""
        return self._told("")

    def _told(self, when: str) -> str:
        sentences = f"{self.deed}{when}{self.place}. {_WORDS[self.kind].advice}"
        return f"{sentences.rstrip()}\n{self.detail.strip()}".rstrip()

    def __str__(self) -> str:
        is_broken = " is broken: it" if self.kind == Kind.FAULTY and self.entrant else ""
        is_placed = self.game is not None and "," not in _WORDS[self.kind].deed
        told = self._told(f" in game {self.game}" if is_placed else "")
        return f"{self.entrant}{is_broken} {told}".lstrip()
