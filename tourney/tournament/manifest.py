"""run.json: everything that decides which games a run plays."""

import hashlib
import platform
import secrets
from datetime import datetime
from functools import cache
from importlib import metadata
from itertools import islice
from typing import Any, ClassVar

from pydantic import BaseModel, Field

import tourney
from tourney.entrants.entrant import Entrant
from tourney.errors import InputError
from tourney.tabletop.rules import Rules
from tourney.tournament.settings import Settings

FORMAT_VERSION = 5
# Raise this whenever a seed would give other games, through deals, schedule, rules or tie-breaks.
PLAY_VERSION = 1


@cache
def current_versions() -> dict[str, str]:
    libraries = {
        name: found.version
        for name in ("numba", "numpy", "pyarrow", "ray")
        for found in islice(metadata.distributions(name=name), 1)
    }
    return {"rummy-tourney": tourney.__version__, "python": platform.python_version(), **libraries}


def derived_seed(text: str) -> int:
    """For deals that must owe nothing to those of another purpose."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1


class Record(BaseModel, frozen=True):
    """What the file at the top of every output folder begins with."""

    JOB: ClassVar[str] = "run"
    FILE: ClassVar[str] = "run.json"
    OWN_NAMES: ClassVar[tuple[str, ...]] = ()
    """What else its job writes into the folder, beside a run's names."""

    format_version: int = FORMAT_VERSION
    play_version: int = PLAY_VERSION
    created: str = Field(
        default_factory=lambda: datetime.now().astimezone().isoformat(timespec="seconds")
    )
    id: str = Field(default_factory=lambda: secrets.token_hex(8))
    """Every part that is written into the folder carries it."""
    versions: dict[str, str] = Field(default_factory=lambda: dict(current_versions()))

    def inner_run(
        self, suffix: str, config: Settings, rules: Rules, entrants: list[Entrant]
    ) -> "Manifest":
        """One of its job's tournaments, such as a cell or a match. The `suffix` ends its id."""
        shared = self.model_dump(include={"created", "play_version", "versions"})
        return Manifest(
            **shared, id=self.id + suffix, config=config, rules=rules, entrants=entrants
        )

    def require_same_games(self) -> None:
        """Refuses to go on if this release would play other games than the one that began."""
        if self.play_version != PLAY_VERSION:
            raise InputError(
                f"the run has play version {self.play_version} and this release has "
                f"{PLAY_VERSION}, so the same "
                "seed would give different games. Install rummy-tourney "
                f"{self.versions.get('rummy-tourney')} to go on, or start a new run."
            )


class Manifest(Record, frozen=True):
    config: Settings
    rules: Rules
    entrants: list[Entrant] = Field(min_length=1)
    unmarked_blocks: int = 0
    """Parts up to this block may lack the id, since format 1 had none."""

    @property
    def labels(self) -> list[str]:
        return [entrant.label for entrant in self.entrants]

    @property
    def unrepeatable(self) -> list[str]:
        """The entrants that say so."""
        return [one.label for one in self.entrants if not one.repeatable]

    @property
    def repeats(self) -> bool:
        """Whether the seed decides its games."""
        return not (self.config.clock or self.unrepeatable)

    @property
    def waits(self) -> bool:
        """Whether several games are under way while calls wait. A clock times one at a time."""
        return any(one.is_async for one in self.entrants) and not self.config.clock

    @property
    def is_sequential(self) -> bool:
        """Whether its results decide where it stops. The first two entrants are then under test."""
        return self.config.compare is not None

    @property
    def is_open_ended(self) -> bool:
        """Whether its results may have decided its size, so that its intervals are sequential."""
        return self.is_sequential or bool(self.config.earlier_games)

    @property
    def subject(self) -> str | None:
        """The label of the entrant that it is all about, if there is one."""
        return self.labels[0] if self.is_sequential else self.config.challenger

    def with_settings(self, **changes: Any) -> "Manifest":
        return self.model_copy(update={"config": Settings(**dict(self.config) | changes)})
