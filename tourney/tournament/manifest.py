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
from typing import Any, TypeVar

from pydantic import BaseModel, Field, ValidationError

import tourney
from tourney.entrants.entrant import Entrant
from tourney.errors import InputError
from tourney.messages import with_article
from tourney.tabletop.rules import Rules
from tourney.tournament.settings import Settings

FORMAT_VERSION = 5
# Raise this whenever a seed would give other games, through deals, schedule, rules or tie-breaks.
PLAY_VERSION = 1


Stored = TypeVar("Stored", bound="Record")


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

    @classmethod
    def migrated(cls, content: dict[str, Any], version: int) -> dict[str, Any]:
        """A file of this format, as the next one has it. Only a writer stores the result."""
        return content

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

    @classmethod
    def migrated(cls, content: dict[str, Any], version: int) -> dict[str, Any]:
        return _from_format_1(content) if version == 1 else content

    @property
    def labels(self) -> list[str]:
        return [entrant.label for entrant in self.entrants]

    @property
    def is_sequential(self) -> bool:
        """Whether its results decide where it stops. The first two entrants are then under test."""
        return self.config.compare is not None

    @property
    def subject(self) -> str | None:
        """The label of the entrant that it is all about, if there is one."""
        return self.labels[0] if self.is_sequential else self.config.challenger

    def with_settings(self, **changes: Any) -> "Manifest":
        return self.model_copy(update={"config": Settings(**dict(self.config) | changes)})


def _from_format_1(content: dict[str, Any]) -> dict[str, Any]:
    """Faults passed, and nothing had an id."""
    rules, config = content.get("rules"), content.get("config")
    if not (isinstance(rules, dict) and isinstance(config, dict)):
        return content
    fixed = [content.get("created"), content.get("entrants"), config.get("seed")]
    return content | {
        "rules": {"on_fault": "pass"} | rules,
        "id": hashlib.sha256(json.dumps(fixed).encode()).hexdigest()[:16],
        "unmarked_blocks": config.get("games"),
    }


class DamagedRecord(InputError):
    """The record at the top of a folder is missing, or cannot be understood."""


def kind_of_folder(path: Path) -> str:
    """The job whose record a folder holds, which is named after it unless it says otherwise."""
    for file in sorted(path.glob("*.json")):
        with (
            suppress(OSError, ValueError, RecursionError, AttributeError),
            file.open("rb") as stream,
        ):
            if b"format_version" not in (start := stream.read(100)):
                continue  # The user's own files may be huge.
            content = json.loads(start + stream.read())
            if {"format_version", "play_version", "created"} <= content.keys():
                return str(content.get("job", file.stem))
    return ""


def read_record(path: Path, model: type[Stored]) -> Stored:
    try:
        content = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        if model is not Manifest:
            raise DamagedRecord(f"{path} is missing") from None
        cause = f"is not a run folder: it has no {path.name}"
        if kind := kind_of_folder(path.parent):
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
    for earlier in range(max(1, version), FORMAT_VERSION):
        content = model.migrated(content, earlier) | {"format_version": earlier + 1}
    try:
        return model.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise DamagedRecord(f"{path} is damaged: {place}: {first['msg']}") from None
