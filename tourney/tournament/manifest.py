"""run.json: everything that decides which games a run plays."""

import hashlib
import json
import platform
import secrets
from contextlib import suppress
from datetime import datetime
from functools import cache
from importlib import metadata
from itertools import islice
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, Field, ValidationError

import tourney
from tourney.entrants.entrant import Entrant
from tourney.errors import InputError
from tourney.messages import with_article
from tourney.tabletop.rules import Rules

FORMAT_VERSION = 4
# Raise this whenever a seed would give other games, through deals, schedule, rules or tie-breaks.
PLAY_VERSION = 1


Measure = Literal["points", "wins"]
Stored = TypeVar("Stored", bound=BaseModel)


class Comparing(BaseModel, frozen=True):
    """The first two entrants are compared until there is a verdict. Any others are the field."""

    margin: float = Field(ge=0)


class Settings(BaseModel, frozen=True):
    """The resolved config."""

    games: int = Field(ge=1)
    rounds: int = Field(ge=1)
    players: int = Field(ge=2, le=4)
    seed: int = Field(0, ge=0, lt=2**63)
    by: Measure = "points"
    match: bool = False
    """The first entrant takes each seat in turn, against copies of the second."""
    challenger: str | None = None
    compare: Comparing | None = None
    record_moves: bool = True
    effects: bool = True
    strict: bool = False
    move_seconds: float = 30
    memory: int | None = None
    clock: float | None = None
    isolation: Literal["sandbox"] | None = None
    """Only the sandbox is remembered, since the others change nothing that matters later."""


@cache
def current_versions() -> dict[str, str]:
    libraries = {
        name: found.version
        for name in ("numba", "numpy", "pyarrow", "ray")
        for found in islice(metadata.distributions(name=name), 1)
    }
    return {"rummy-tourney": tourney.__version__, "python": platform.python_version(), **libraries}


class Record(BaseModel, frozen=True):
    """What the file at the top of every output folder begins with."""

    format_version: int = FORMAT_VERSION
    play_version: int = PLAY_VERSION
    created: str = Field(
        default_factory=lambda: datetime.now().astimezone().isoformat(timespec="seconds")
    )
    id: str = Field(default_factory=lambda: secrets.token_hex(8))
    """Every part that is written into the folder carries it."""
    versions: dict[str, str] = Field(default_factory=lambda: dict(current_versions()))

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

    def with_settings(self, **changes: Any) -> "Manifest":
        """Options that a run does not store are passed over."""
        return self.model_copy(update={"config": Settings(**dict(self.config) | changes)})


def _from_format_1(content: dict[str, Any]) -> dict[str, Any]:
    """Faults passed, and nothing had an id."""
    rules, config = content.get("rules"), content.get("config")
    if not (isinstance(rules, dict) and isinstance(config, dict)):
        return content
    fixed = [content.get("created"), content.get("entrants"), config.get("seed")]
    return content | {
        "format_version": 2,
        "rules": {"on_fault": "pass"} | rules,
        "id": hashlib.sha256(json.dumps(fixed).encode()).hexdigest()[:16],
        "unmarked_blocks": config.get("games"),
    }


def _from_format_2(content: dict[str, Any]) -> dict[str, Any]:
    """A league's matches all had the same deals, and only the time for a move was limited."""
    with suppress(AttributeError, KeyError, TypeError):  # Validation names what is malformed.
        if "panel" in content:
            content["config"] |= {
                "own_deals": False,
                "planned_games": content["config"]["max_games"],
            }
        for member in content.get("members", ()):
            for out in member.get("out", {}).values():
                out["limit"] = "move_seconds" if out.get("by_clock") else ""
    return content | {"format_version": 3}


def _from_format_3(content: dict[str, Any]) -> dict[str, Any]:
    """Entrants listed no files. Such a one still plays from its folder in plugins/.

    A class was in the sandbox only on request.
    """
    with suppress(AttributeError, KeyError, TypeError):
        if any(member.get("student") for member in content.get("members", ())):
            content["config"]["isolation"] = "sandbox"
    return content | {"format_version": 4}


# Each takes a file of one format to the next. Only a writer stores the result.
_MIGRATIONS = {1: _from_format_1, 2: _from_format_2, 3: _from_format_3}


class DamagedRecord(InputError):
    """The record at the top of a folder is missing, or cannot be understood."""


def read_record(path: Path, model: type[Stored]) -> Stored:
    try:
        content = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        if model is not Manifest:
            raise DamagedRecord(f"{path} is missing") from None
        cause = f"is not a run folder: it has no {path.name}"
        for kind in ("league", "grid", "exploit"):
            if (path.parent / f"{kind}.json").exists():
                cause = f"is {with_article(kind)}, not a run. `tourney {kind}` goes on with it."
        raise InputError(f"{path.parent} {cause}") from None
    except (OSError, ValueError, RecursionError) as error:
        raise DamagedRecord(f"{path} cannot be read: {error}") from None
    version = content.get("format_version") if isinstance(content, dict) else None
    if not isinstance(version, int):
        raise DamagedRecord(f"{path} is damaged: it has no format_version")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path.parent} has format version {version}, which is newer than this release's "
            f"{FORMAT_VERSION}. Upgrade rummy-tourney to open it."
        )
    for step in range(max(1, version), FORMAT_VERSION):
        content = _MIGRATIONS[step](content)
    try:
        return model.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise DamagedRecord(f"{path} is damaged: {place}: {first['msg']}") from None
