"""The outcome of a tuning."""

import json
import math
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import TypeAdapter

from tourney.analysis.intervals import estimate
from tourney.analysis.pairs import FEWEST_DIFFERING
from tourney.entrants.spec import Spec, as_spec
from tourney.errors import InputError
from tourney.jobs.tune import words
from tourney.jobs.tune.folder import TuningFolder, is_tuning, stored_trials
from tourney.jobs.tune.planner import Trial, TunePlanner, Values
from tourney.messages import nearby
from tourney.report.terminal import say, show_table, tell_verdict
from tourney.results.outcome import Outcome
from tourney.tournament.schedule import Schedule
from tourney.tournament.settings import Measure

RESULT = "result.json"


@dataclass(frozen=True)
class Interval:
    """A mean with the ends of its 95% interval."""

    mean: float
    ci_low: float
    ci_high: float


@dataclass(frozen=True)
class Against:
    """The winner's score and gain against one opponent."""

    score: Interval
    gain: Interval


@dataclass(frozen=True)
class Tuning(Outcome):
    """The outcome of a tuning. Its figures are from the fresh deals alone."""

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
    start: Values = field(default_factory=dict)
    """The values that the tuning began with."""
    trials: list[Trial] = field(default_factory=list)

    @property
    def advised(self) -> str:
        """The SPEC to go on with: the winner's if it has `improved`, and otherwise the start's."""
        spec = as_spec(self.spec)
        kept = {key: value for key, value in spec.parameters.items() if key not in self.parameters}
        return self.spec if self.improved else str(Spec(spec.name, spec.file, kept | self.start))

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"path": str(nearby(self.path))}

    def show(self) -> None:
        tell_verdict(words.verdict(self))
        if len(self.against) > 1:
            table = words.opponents(self)
            say()
            show_table(table.header, table.rows)
        say(f"\nSPEC:   {self.advised}")

    def write_report(self) -> None:
        from tourney.jobs.tune.report import write_tune_report

        write_tune_report(self)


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
        start=played.start,
        trials=played.tried,
    )


def opened(path: Path) -> Tuning | None:
    """Formats 1 to 3 have the finished trials only in trials.json, without their games."""
    if not is_tuning(path):
        return None
    scores = stored_trials(path)["scores"]
    if not (path / RESULT).exists():
        raise InputError(
            f"{nearby(path)} is an unfinished tuning. Give the same `tourney tune` command to go "
            "on."
        )
    try:
        trials = [Trial(json.loads(key), score, 0) for key, score in scores.items()]
        earlier = {"start": trials[0].values if trials else {}, "trials": trials}
        stored = json.loads((path / RESULT).read_bytes(), object_hook=_with_open_ends)
        return TypeAdapter(Tuning).validate_python(earlier | stored | {"path": path.absolute()})
    except (OSError, ValueError, TypeError):
        raise InputError(
            f"{path / RESULT} is damaged. The same `tourney tune` command writes it again."
        ) from None


def _with_open_ends(found: dict[str, Any]) -> dict[str, Any]:
    """JSON has null for the infinite ends of an interval."""
    return found | (
        {"ci_low": -math.inf, "ci_high": math.inf} if found.get("ci_low", 0) is None else {}
    )
