"""The outcome of a search."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from tourney.analysis.intervals import estimate
from tourney.analysis.pairs import FEWEST_DIFFERING
from tourney.entrants.spec import Spec, as_spec
from tourney.store.tuning_folder import TuningFolder
from tourney.tournament.manifest import Measure
from tourney.tournament.schedule import Schedule
from tourney.workflows.tune.tune_planner import TunePlanner, Values


@dataclass(frozen=True)
class Interval:
    mean: float
    ci_low: float
    ci_high: float


@dataclass(frozen=True)
class Against:
    """The winner's score and gain against one opponent."""

    score: Interval
    gain: Interval


@dataclass(frozen=True)
class Tuning:
    """The outcome of a search. Its figures are from the fresh deals alone."""

    spec: str
    parameters: Values
    score: Interval
    """The winner's, as a mean over the opponents."""
    gain: Interval
    """The winner's score less that of the starting parameters, on the same deals."""
    improved: bool
    games: int
    faults: int
    path: Path
    by: Measure = "points"
    """Whether the figures are points per game, or shares of games won."""
    against: dict[str, Against] = field(default_factory=dict)
    """By the label of each opponent."""
    search_games: int = 0
    """The games of all trials."""
    deaths: int = 0
    seed: int = 0


def _interval(blocks: pd.DataFrame, column: str) -> Interval:
    found = estimate(blocks, column).iloc[0]
    return Interval(float(found["mean"]), float(found["ci_low"]), float(found["ci_high"]))


def _against(blocks: pd.DataFrame) -> Against:
    return Against(_interval(blocks, "score"), _interval(blocks, "gain"))


def tuning_of(played: TunePlanner, folder: TuningFolder) -> Tuning:
    manifest = folder.manifest
    schedule = Schedule.of(manifest)
    blocks = pd.DataFrame({"score": played.after, "gain": played.after - played.before})
    blocks["lineup"] = [schedule.block(number).lineup for number in played.fresh]
    overall = _against(blocks)
    spec = as_spec(manifest.entrants[0].spec)
    distinct = {repr(trial.values): trial.games for trial in played.tried}
    return Tuning(
        spec=str(Spec(spec.name, spec.file, {**spec.parameters, **played.best})),
        parameters=played.best,
        score=overall.score,
        gain=overall.gain,
        improved=overall.gain.ci_low > 0 and int((blocks["gain"] != 0).sum()) >= FEWEST_DIFFERING,
        games=len(played.fresh) * manifest.config.players,
        faults=played.faults,
        deaths=played.deaths,
        seed=manifest.config.seed,
        path=folder.path,
        by=manifest.config.by,
        against={
            label: _against(blocks[blocks["lineup"] == lineup])
            for lineup, label in enumerate(manifest.labels[1:])
        },
        search_games=sum(distinct.values()),
    )
