"""run.json: everything that decides which games a run plays."""

import json
import platform
from datetime import datetime
from importlib import metadata
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

import tourney
from tourney.errors import InputError
from tourney.plugins.source import Entrant
from tourney.tabletop.rules import Rules

FORMAT_VERSION = 1
# Raise this whenever a seed would give other games: a change to deals, the schedule, rules or
# tie-breaks.
PLAY_VERSION = 1


class Comparing(BaseModel, frozen=True):
    """The first two entrants are compared until there is a verdict. Any others are the field."""

    margin: float = Field(ge=0)


class Settings(BaseModel, frozen=True):
    """The resolved config."""

    games: int = Field(ge=1)
    rounds: int = Field(ge=1)
    players: int = Field(ge=2, le=4)
    seed: int = Field(ge=0, lt=2**63)
    challenger: str | None = None
    compare: Comparing | None = None
    plugins: list[str] = []
    record_moves: bool = True
    strict: bool = False
    move_seconds: float = 30


def _versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in ("numba", "numpy", "pyarrow", "ray")}
    return {"rummy-tourney": tourney.__version__, "python": platform.python_version(), **libraries}


class Manifest(BaseModel, frozen=True):
    format_version: int = FORMAT_VERSION
    play_version: int = PLAY_VERSION
    created: str = Field(
        default_factory=lambda: datetime.now().astimezone().isoformat(timespec="seconds")
    )
    config: Settings
    rules: Rules
    entrants: list[Entrant] = Field(min_length=1)
    versions: dict[str, str] = Field(default_factory=_versions)

    @property
    def labels(self) -> list[str]:
        return [entrant.label for entrant in self.entrants]

    def with_settings(self, **changes: object) -> "Manifest":
        return self.model_copy(update={"config": self.config.model_copy(update=changes)})

    def require_same_games(self) -> None:
        """Refuses to go on if this release would play other games than the one that began the
        run.
        """
        if self.play_version != PLAY_VERSION:
            raise InputError(
                f"the run has play version {self.play_version} and this release has "
                f"{PLAY_VERSION}, so the same "
                "seed would give different games. Install rummy-tourney "
                f"{self.versions.get('rummy-tourney')} "
                "to go on, or start a new run."
            )


def read_manifest(path: Path) -> Manifest:
    try:
        content = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{path.parent} is not a run folder: it has no {path.name}") from None
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path} cannot be read: {error}") from None
    version = content.get("format_version") if isinstance(content, dict) else None
    if not isinstance(version, int):
        raise InputError(f"{path} is not the manifest of a run: it has no format_version")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path.parent} has format version {version}, which is newer than this release's "
            f"{FORMAT_VERSION}. Upgrade rummy-tourney to open it."
        )
    try:
        return Manifest.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"{path} is damaged: {'.'.join(map(str, first['loc']))}: {first['msg']}"
        ) from None
