"""A tuning's folder: what is tuned, each trial's games, and their scores."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import BaseModel, Field

from tourney.analysis.sequential import block_means
from tourney.entrants.entrant import Entrant
from tourney.errors import InputError
from tourney.store.job_folder import JobFolder
from tourney.store.run_folder import RunFolder
from tourney.tournament.manifest import Manifest

Values = dict[str, Any]


@dataclass(frozen=True)
class Trial:
    values: Values
    score: float
    """On the shared deals. For one that was stopped, the leader's score plus its gap so far."""
    games: int
    stopped: bool = False


class Finding(BaseModel, frozen=True):
    """What the last call that came to its end has tried. The first trial has the user's values."""

    trials: list[Trial] = Field(min_length=1)
    fresh: tuple[int, int]
    """The first of the blocks that measure the winner, and their end."""


class TuningRecord(Manifest, frozen=True):
    """The first entrant is tuned. Trials go by their values, as JSON."""

    JOB = "tune"
    FILE = "trials.json"
    OWN_NAMES = ("trials",)

    job: str = "tune"
    scores: dict[str, float] = Field(default_factory=dict)
    steps: dict[str, list[float]] | None = Field(default_factory=dict)
    """Each trial's score in the slices of the deals that it has played. None before format 3."""
    inputs: dict[str, str] = Field(default_factory=dict)
    """The hashes of the files that the values name."""
    played: dict[str, int] = Field(default_factory=dict)
    """The shared blocks that each trial has stored. Up to format 4, none were."""
    found: Finding | None = None


def key_of(values: Values) -> str:
    return json.dumps(values, sort_keys=True)


def leader_of(trials: list[Trial]) -> Trial:
    """Among equals it is the first, which is the start: a change must earn its place."""
    return max((one for one in trials if not one.stopped), key=lambda one: one.score)


def stored_trials(path: Path) -> dict[str, Any]:
    """The content of trials.json, in any format. Nothing if it cannot be read."""
    try:
        stored: dict[str, Any] = json.loads((path / TuningRecord.FILE).read_bytes())
        return stored | {"scores": dict(stored["scores"])}
    except (OSError, ValueError, KeyError, TypeError):
        return {}


class TuningFolder(JobFolder[TuningRecord]):
    model = TuningRecord

    def _name(self, values: Values) -> str:
        return hashlib.sha256(key_of(values).encode()).hexdigest()[:12]

    def trial(self, values: Values, tuned: Entrant, games: int) -> RunFolder:
        """The run of the entrant that has these values."""
        record = self.record
        name = self._name(values)
        config = record.with_settings(games=games, one_of_many=bool(record.scores)).config
        manifest = record.inner_run(f"-{name}", config, record.rules, [tuned, *record.entrants[1:]])
        return self.run(f"trials/{name}", manifest)

    def stored_trial(self, values: Values) -> RunFolder:
        path = self.path / "trials" / self._name(values)
        if not path.is_dir():
            raise InputError(f"{path} is missing. The same `tourney tune` command plays it again.")
        return RunFolder(path)

    def stored_trials(self) -> list[RunFolder]:
        return [RunFolder(path.parent) for path in sorted(self.path.glob("trials/*/run.json"))]


def means_of(run: RunFolder, parts: list[range]) -> "pd.Series[float]":
    """By block, the tuned entrant's mean score a game, or its share of wins."""
    manifest = run.manifest
    if not parts:
        return pd.Series(np.zeros(0))
    rounds = pa.concat_tables(map(run.results_and_luck, parts)).to_pandas()
    means = block_means(rounds, manifest, manifest.labels[0])
    return pd.Series(means, [one for part in parts for one in part], float)
