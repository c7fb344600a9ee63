"""What a worker is asked to play, and what it hands back."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from tourney.children.limits import Isolation, Limits
from tourney.entrants.files import Bundle
from tourney.errors import RunError
from tourney.store.part import EncodedPart, Part
from tourney.tournament.manifest import Manifest

if TYPE_CHECKING:
    from tourney.players.seating import Players
    from tourney.workers.overlap import Overlap


@dataclass(frozen=True)
class Assignment:
    """All that a worker needs to play a run's blocks."""

    manifest: Manifest
    bundles: dict[str, Bundle]
    runner: "type[Runner] | None" = None
    """What plays them, if they are not simply a tournament's games."""
    open_ended: bool = False
    """Whether it may end at any block."""
    starts_ray: bool = True
    """False if it is too short to be worth that."""
    again: bool = False
    """Whether the blocks are only played to be compared with stored ones."""
    practice: bool = False
    """Whether students will read its logs, so that its processes must never meet a rated deal."""


@dataclass(frozen=True)
class Batch:
    """The blocks that were finished, and why the next one could not be, if so."""

    content: Part | EncodedPart
    seconds: float
    failure: RunError | None = None
    logs: dict[int, str] = field(default_factory=dict)
    """By entrant, what it printed and its tracebacks."""
    printed: str = ""
    """The start of what Python strategies printed, if the terminal has not seen it."""

    @property
    def blocks(self) -> range:
        return self.content.blocks

    @property
    def part(self) -> Part:
        return self.content if isinstance(self.content, Part) else self.content.decoded

    def until(self, stop: int) -> "Batch":
        return replace(self, content=self.part.until(stop))


class Runner(ABC):
    """Works through an assignment's blocks. With `echo`, what is printed is shown at once."""

    overlap: "Overlap | None" = None

    def __init__(
        self, assignment: Assignment, players: "Players", limits: Limits, echo: bool = False
    ) -> None:
        self.assignment = assignment
        self.manifest = assignment.manifest

    @abstractmethod
    def play(self, blocks: range, seconds: float) -> Batch:
        """Until they are done, or `seconds` have passed at the end of one."""


def limits_of(manifest: Manifest, isolation: Isolation) -> Limits:
    config = manifest.config
    return Limits(isolation, config.move_seconds, config.memory, config.clock)
