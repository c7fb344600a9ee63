"""All that a new child is told: its folder, environment, limits and task."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from tourney.children.sandbox import Sandbox

PRELOADED: list[str] = []
"""The modules whose functions children run add their names, so that the server loads them once."""


class CannotStart(Exception):
    """The child's program cannot be run, through a flaw of its own."""


@dataclass(frozen=True)
class Launch:
    folder: Path
    environment: Mapping[str, str]
    command: tuple[str, ...] = ()
    """A program. Without one, the child is Python, and runs `task`."""
    task: bytes = b""
    """A pickled function, which is given the child's link to its parent."""
    path: tuple[str, ...] = ()
    sandbox: Sandbox | None = None
    memory: int | None = None
    spins: int = 0
    """How often each side looks for the other's message, before it goes to sleep on it."""
