"""Searching a strategy's parameters, and measuring the winner on deals that the search never
saw.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import BaseModel, Field

from tourney.analysis.intervals import estimate
from tourney.analysis.pairs import FEWEST_DIFFERING
from tourney.config.request import MAX_GAMES, Config, Request, is_random, request
from tourney.errors import at
from tourney.messages import nearby
from tourney.plugins.roster import Roster, as_spec
from tourney.plugins.spec import Spec
from tourney.report import plots
from tourney.report.canvas import render
from tourney.report.exports import to_json
from tourney.report.numerals import UNITS
from tourney.report.progress import Progress
from tourney.spelling import fold
from tourney.store.files import write_atomically
from tourney.store.folder import locked, new_folder
from tourney.store.tuning_folder import TuningFolder, search_hash, stored_trials
from tourney.tabletop.validation import WHOLE, validate
from tourney.tournament.manifest import Manifest, Measure
from tourney.tournament.schedule import Schedule
from tourney.workers.batch import Job
from tourney.workers.dispatch import Workers
from tourney.workers.interrupts import catching_interrupts
from tourney.workflows.ranges import Range, plain_value, ranges_for
from tourney.workflows.run_loop import Interrupted
from tourney.workflows.running import Count
from tourney.workflows.trials import Bench, Values, load_optuna, search_ranges

Tried = list[tuple[Values, float]]


class _Budget(BaseModel):
    trials: Annotated[int, Field(ge=1, le=10_000), WHOLE]
    final_games: Annotated[int, Field(ge=8, le=MAX_GAMES), WHOLE] | None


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


def _space(roster: Roster, strategy: str, ranges: Sequence[str]) -> tuple[dict[str, Range], Values]:
    """What the search may try, and what it starts from."""
    tuned = roster.entrants[0]
    keys = [*tuned.parameters, *(text.partition("=")[0].strip() for text in ranges)]
    model = roster.catalogue.find(as_spec(strategy))[0].model(keys)
    with at(tuned.name):
        allowed = ranges_for(model, tuned.parameters, ranges)
    start = {key: plain_value(model, tuned.parameters, key) for key in allowed}
    # A program's own default for a parameter is not known, so it is left to the program.
    unknown = tuned.source.kind == "program"
    return allowed, {key: value for key, value in start.items() if value is not None or not unknown}


def _folder_for(asked: Request[Config], manifest: Manifest) -> Path:
    name = manifest.entrants[0].source.folder.rpartition("-")[0] or "installed"
    usual = Path("reports", f"tune-{name}-{search_hash(manifest)[:8]}")
    return new_folder(asked.out or usual, "").absolute()


def _search(
    folder: TuningFolder, bench: Bench, allowed: dict[str, Range], start: Values, trials: int
) -> Tried:
    config = folder.manifest.config
    shared = range(Schedule.of(folder.manifest).blocks_for(config.games))

    def score(values: Values) -> float:
        if (key := json.dumps(values, sort_keys=True)) in folder.scores:
            bench.progress.skip(len(shared) * config.players)
        else:
            folder.scores[key] = float(bench.scores(values, shared).mean())
            folder.save()
        return folder.scores[key]

    return search_ranges(allowed, start, trials, config.seed, score)


def _confirm(bench: Bench, best: Values, start: Values, fresh: range, path: Path) -> Tuning:
    manifest, bench.faults = bench.job.manifest, 0
    after = bench.scores(best, fresh)
    faults = bench.faults
    gains = after - (after if best == start else bench.scores(start, fresh))
    spec, gain = as_spec(manifest.entrants[0].spec), _interval(gains)
    return Tuning(
        spec=str(Spec(spec.name, spec.file, {**spec.parameters, **best})),
        parameters=best,
        score=_interval(after),
        gain=gain,
        improved=gain.ci_low > 0 and int((gains != 0).sum()) >= FEWEST_DIFFERING,
        games=len(fresh) * manifest.config.players,
        faults=faults,
        path=path,
        by=manifest.config.by,
    )


def tune(
    strategy: str,
    against: str,
    *,
    ranges: Sequence[str] = (),
    trials: Count = 30,
    final_games: Count | None = None,
    report: bool = True,
    progress: bool = True,
    **options: Any,
) -> Tuning:
    """Searches for the parameters that do best against an opponent. The other keywords are `run`'s.

    `games` is for each trial, and `final_games`, by default five times that, for the fresh deals.
    The same call again goes on where a stopped search was. `report=False` skips the plots.
    """
    load_optuna()
    budget = validate(_Budget, {"trials": trials, "final_games": final_games}, "option")
    asked = request(None, options)
    if is_random(options.get("seed")) and asked.out and "seed" in stored_trials(asked.out):
        asked = request(None, options | {"seed": stored_trials(asked.out)["seed"]})
    roster = asked.roster()
    tuned, _ = roster.enter_one(strategy), roster.enter_one(against)
    allowed, start = _space(roster, strategy, ranges)
    manifest = asked.manifest(roster, challenger=tuned.label, record_moves=False)
    config, blocks_for = manifest.config, Schedule.of(manifest).blocks_for
    shared = blocks_for(config.games)
    fresh = range(shared, shared + blocks_for(budget.final_games or 5 * config.games))
    total = (budget.trials * shared + 2 * len(fresh)) * config.players
    rules = asked.config.rules
    rule_given = isinstance(rules, Mapping) and "on-fault" in map(fold, rules)

    workers, path = (
        Workers(asked.config.workers, asked.config.address),
        _folder_for(asked, manifest),
    )
    try:
        with (
            locked(path),
            catching_interrupts() as interrupts,
            workers,
            Progress(total, shown=progress) as shown,
        ):
            folder = TuningFolder(path, manifest, roster.bundles, rule_given)
            bench = Bench(Job(folder.manifest, folder.bundles), workers, shown, interrupts)
            tried = _search(folder, bench, allowed, start, budget.trials)
            # Among equals the first is kept, and the first is the start: a change must earn its
            # place.
            tuning = _confirm(bench, max(tried, key=lambda trial: trial[1])[0], start, fresh, path)
    except KeyboardInterrupt:
        seed = f", with --seed {config.seed}," * is_random(options.get("seed"))
        raise Interrupted(
            f"Interrupted. The finished trials are saved in {nearby(path)}. Give the same "
            f"command{seed} to go on."
        ) from None
    write_atomically(
        path / "result.json", to_json(asdict(tuning) | {"path": str(nearby(path))}) + "\n"
    )
    if report:
        _draw(tuning, tried)
    return tuning


def _draw(tuning: Tuning, tried: Tried) -> None:
    unit = UNITS[tuning.by]
    for key, chosen in tuning.parameters.items():
        points = [(values[key], unit.scale * score) for values, score in tried if key in values]
        plot = plots.trials(
            pd.DataFrame(points, columns=["value", "score"]), key, chosen, unit.axis
        )
        name = re.sub(r"[^\w-]", "-", key)
        for kind in ("png", "svg"):
            write_atomically(tuning.path / "plots" / f"{name}.{kind}", render(plot, kind))
