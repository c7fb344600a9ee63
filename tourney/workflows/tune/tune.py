"""Searching a strategy's parameters, and measuring the winner on deals that are new to it."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Unpack

import pandas as pd

from tourney.analysis.intervals import estimate
from tourney.analysis.pairs import FEWEST_DIFFERING
from tourney.config.options import PathLike, TuneOptions, is_random, takes
from tourney.config.request import request
from tourney.messages import nearby
from tourney.plugins.programs.bot_file import read_bot_file
from tourney.plugins.roster import Roster, as_spec
from tourney.plugins.spec import Spec
from tourney.report import plots
from tourney.report.canvas import render
from tourney.report.exports import to_json
from tourney.report.numerals import UNITS
from tourney.store.files import write_atomically
from tourney.store.output_folder import locked, new_folder
from tourney.store.tuning_folder import TuningFolder, stored_trials, usual_folder
from tourney.tournament.manifest import Measure
from tourney.workflows.crew import workers_for
from tourney.workflows.play_loop import play
from tourney.workflows.tune.ranges import Space, space_in, space_of
from tourney.workflows.tune.tune_planner import TunePlanner, Values, load_optuna


@dataclass(frozen=True)
class Interval:
    mean: float
    ci_low: float
    ci_high: float


@dataclass(frozen=True)
class Tuning:
    """The outcome of a search. Its figures are from the fresh deals alone."""

    spec: str
    parameters: Values
    score: Interval
    """The winner's, against the opponent."""
    gain: Interval
    """The winner's score less that of the starting parameters, on the same deals."""
    improved: bool
    games: int
    faults: int
    path: Path
    by: Measure = "points"
    """Whether the figures are points per game, or shares of games won."""


def _interval(by_block: "pd.Series[float]") -> Interval:
    found = estimate(pd.DataFrame({"score": by_block, "lineup": 0}), "score").iloc[0]
    return Interval(float(found["mean"]), float(found["ci_low"]), float(found["ci_high"]))


def _space(roster: Roster, strategy: str, ranges: Sequence[str]) -> Space:
    tuned = roster.entrants[0]
    found = roster.catalogue.find(as_spec(strategy))[0]
    if found.source.kind == "program" and found.root:
        keys = [*tuned.parameters, *(text.partition("=")[0].strip() for text in ranges)]
        model = read_bot_file(found.root / found.source.file).parameter_model(keys)
        allowed, start = space_of(model, tuned, ranges)
        # A program's own default for a parameter is not known, so it is left to the program.
        return Space(allowed, {key: value for key, value in start.items() if value is not None})
    place = f"{tuned.name} does not import"
    return found.ask(space_in, tuned, ranges, terms=roster.catalogue.terms, place=place)


def _outcome(played: TunePlanner, folder: TuningFolder) -> Tuning:
    gains = played.after - played.before
    gain = _interval(gains)
    spec = as_spec(folder.manifest.entrants[0].spec)
    return Tuning(
        spec=str(Spec(spec.name, spec.file, {**spec.parameters, **played.best})),
        parameters=played.best,
        score=_interval(played.after),
        gain=gain,
        improved=gain.ci_low > 0 and int((gains != 0).sum()) >= FEWEST_DIFFERING,
        games=len(played.fresh) * folder.manifest.config.players,
        faults=played.faults,
        path=folder.path,
        by=folder.manifest.config.by,
    )


@takes(TuneOptions)
def tune(
    strategy: str,
    against: str,
    *,
    config: PathLike | None = None,
    report: bool = True,
    progress: bool = True,
    **options: Unpack[TuneOptions],
) -> Tuning:
    """Searches for the parameters that do best against an opponent.

    `games` is for each trial, and `final_games`, by default five times that, for the fresh deals.
    The same call again goes on where a stopped search was. `report=False` skips the plots.
    """
    load_optuna()
    asked = request(config, options, TuneOptions)
    chosen = asked.config
    out = asked.path("out")
    if out and is_random(asked.written.get("seed")):
        chosen.seed = stored_trials(out).get("seed", chosen.seed)
    roster = asked.roster()
    tuned = roster.enter_one(strategy)
    roster.enter_one(against)
    ranges, start = _space(roster, strategy, chosen.ranges)
    manifest = asked.manifest(roster, challenger=tuned.label, record_moves=False)
    workers = workers_for(asked, manifest.config, manifest.entrants, roster.bundles, out)
    path = new_folder(out or usual_folder(manifest), "").absolute()
    with locked(path), workers.closing():
        folder = TuningFolder(path, manifest, roster.bundles, "on_fault" in asked.rule_settings())
        final_games = chosen.final_games or 5 * chosen.games
        planner = TunePlanner(folder, ranges, start, chosen.trials, final_games)
        play(planner, workers, progress)
    tuning = _outcome(planner, folder)
    result = asdict(tuning) | {"path": str(nearby(path))}
    write_atomically(path / "result.json", to_json(result) + "\n")
    if report:
        _draw(tuning, planner.tried)
    return tuning


def _draw(tuning: Tuning, tried: list[tuple[Values, float]]) -> None:
    unit = UNITS[tuning.by]
    for key, chosen in tuning.parameters.items():
        points = [(values[key], unit.scale * score) for values, score in tried if key in values]
        plot = plots.trials(
            pd.DataFrame(points, columns=["value", "score"]), key, chosen, unit.axis
        )
        name = re.sub(r"[^\w-]", "-", key)
        for kind in ("png", "svg"):
            write_atomically(tuning.path / "plots" / f"{name}.{kind}", render(plot, kind))
