"""What a worker is asked to play, and what it hands back."""

from dataclasses import dataclass, field, replace

from tourney.children.terms import Isolation, Terms
from tourney.entrants.files import Bundle
from tourney.errors import RunError
from tourney.store.part import EncodedPart, Part
from tourney.tournament.manifest import Manifest


@dataclass(frozen=True)
class Job:
    """All that a worker needs to play a run's blocks."""

    manifest: Manifest
    bundles: dict[str, Bundle]
    handover_seconds: float = 0
    """If set, the blocks are played for their effects, and one may take this long."""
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


def terms_of(manifest: Manifest, isolation: Isolation) -> Terms:
    config = manifest.config
    return Terms(isolation, config.move_seconds, config.memory, config.clock)
