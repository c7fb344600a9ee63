"""The outcome of a tuning."""

import json
import math
from collections.abc import Iterator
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
from tourney.jobs.tune.folder import (
    Trial,
    TuningFolder,
    Values,
    key_of,
    leader_of,
    means_of,
    stored_trials,
)
from tourney.messages import nearby
from tourney.report.alerts import Trouble, show_troubles
from tourney.report.exports import to_json
from tourney.report.numerals import mishaps
from tourney.report.terminal import say, show_table, tell_verdict
from tourney.results.outcome import Outcome
from tourney.store.outputs import Outputs
from tourney.store.run_folder import RunFolder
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
        show_troubles(self.troubles)
        tell_verdict(words.verdict(self))
        if len(self.against) > 1:
            table = words.opponents(self)
            say()
            show_table(table.header, table.rows)
        say(f"\nSPEC:   {self.advised}")

    @property
    def troubles(self) -> list[Trouble]:
        had = mishaps(self)
        return (
            [Trouble(f"The final games had {had}. `tourney check` shows the cause.")] if had else []
        )

    def write_result(self, outputs: Outputs) -> None:
        outputs.write(RESULT, to_json(self.as_json() | {"path": "."}) + "\n")

    def write_report(self, folder: Path | None = None) -> None:
        from tourney.jobs.tune.report import write_tune_report

        write_tune_report(self, Outputs(folder or self.path))

    def stored_runs(self) -> Iterator[RunFolder]:
        """Up to format 4, a tuning stored scores and no games."""
        scores = stored_trials(self.path).get("scores", {})
        finished = [one for one in self.trials if not one.stopped]
        if leader_of(finished).values != self.parameters or any(
            scores.get(key_of(one.values), one.score) != one.score for one in finished
        ):
            raise InputError("Its result is not that of its trials.")
        if "search" in stored_trials(self.path):
            return
        folder = TuningFolder(self.path)
        for key in folder.record.played:
            run = folder.stored_trial(json.loads(key))
            shared = range(folder.record.played[key])
            means = means_of(run, run.parts()).reindex(shared)
            if means.isna().any() or not math.isclose(
                scores.get(key, means.mean()), means.mean(), abs_tol=1e-9
            ):
                raise InputError(
                    f"The games of the trial {key} are missing, or give another score."
                )
        yield from folder.stored_trials()


def _interval(blocks: pd.DataFrame, column: str) -> Interval:
    found = estimate(blocks, column).iloc[0]
    return Interval(float(found["mean"]), float(found["ci_low"]), float(found["ci_high"]))


def _against(blocks: pd.DataFrame) -> Against:
    return Against(_interval(blocks, "score"), _interval(blocks, "gain"))


def _fresh(run: RunFolder, blocks: range) -> tuple["pd.Series[float]", int, int]:
    """Its means in these blocks, and its faults and deaths."""
    parts = [part for part in run.survey().sound if part.stop > blocks.start]
    means = means_of(run, parts).reindex(blocks)
    if means.isna().any():
        raise InputError(
            f"{nearby(run.path)} lacks games. The same `tourney tune` command plays them."
        )
    results, deaths = (
        pd.concat([run.read(kind, part).to_pandas() for part in parts])
        for kind in ("results", "deaths")
    )
    faults = results.loc[results["block"].isin(blocks), "faults"].sum()
    return means, int(faults), int(deaths["block"].isin(blocks).sum())


def tuning_of(folder: TuningFolder) -> Tuning:
    record = folder.record
    assert record.found is not None
    trials = record.found.trials
    fresh = range(*record.found.fresh)
    best, start = leader_of(trials).values, trials[0].values
    after, faults, deaths = _fresh(folder.stored_trial(best), fresh)
    blocks = pd.DataFrame(
        {"score": after, "gain": after - _fresh(folder.stored_trial(start), fresh)[0]}
    )
    blocks["lineup"] = [block.lineup for block in map(Schedule.of(record).block, fresh)]
    overall = _against(blocks)
    spec = as_spec(record.entrants[0].spec)
    return Tuning(
        spec=str(Spec(spec.name, spec.file, {**spec.parameters, **best})),
        parameters=best,
        score=overall.score,
        gain=overall.gain,
        improved=overall.gain.ci_low > 0 and int((blocks["gain"] != 0).sum()) >= FEWEST_DIFFERING,
        games=len(fresh) * record.config.players,
        faults=faults,
        deaths=deaths,
        seed=record.config.seed,
        path=folder.path,
        by=record.config.by,
        against={
            label: _against(blocks[blocks["lineup"] == lineup])
            for lineup, label in enumerate(record.labels[1:])
        },
        search_games=sum({key_of(one.values): one.games for one in trials}.values()),
        start=start,
        trials=trials,
    )


def opened(path: Path) -> Tuning | None:
    """Up to format 4, the figures are only in result.json, and up to 3 it has no trials."""
    if not TuningFolder.is_at(path):
        return None
    content = stored_trials(path)
    if "search" not in content and (folder := TuningFolder(path)).record.found:
        return tuning_of(folder)
    if not (path / RESULT).exists():
        raise InputError(
            f"{nearby(path)} is an unfinished tuning. Give the same `tourney tune` command to go "
            "on."
        )
    try:
        trials = [Trial(json.loads(key), score, 0) for key, score in content["scores"].items()]
        earlier = {"start": trials[0].values if trials else {}, "trials": trials}
        stored = json.loads((path / RESULT).read_bytes(), object_hook=_with_open_ends)
        return TypeAdapter(Tuning).validate_python(earlier | stored | {"path": path.absolute()})
    except (OSError, KeyError, ValueError, TypeError):
        raise InputError(
            f"{path / RESULT} is damaged. The same `tourney tune` command writes it again."
        ) from None


def _with_open_ends(found: dict[str, Any]) -> dict[str, Any]:
    """JSON has null for the infinite ends of an interval."""
    return found | (
        {"ci_low": -math.inf, "ci_high": math.inf} if found.get("ci_low", 0) is None else {}
    )
