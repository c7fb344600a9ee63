"""Searching a strategy's parameters, and measuring the winner on deals that the search never
saw.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import BaseModel, Field

from tourney.analysis.intervals import estimate
from tourney.analysis.pairs import FEWEST_DIFFERING
from tourney.config.request import MAX_GAMES, request
from tourney.engine.strategy import parameter_model
from tourney.errors import at
from tourney.messages import nearby
from tourney.plugins.bundle import write_bundles
from tourney.plugins.roster import as_spec
from tourney.plugins.spec import Spec
from tourney.report import plots
from tourney.report.canvas import render
from tourney.report.exports import to_json
from tourney.report.progress import Progress
from tourney.store.files import write_atomically, writing
from tourney.store.folder import locked, new_folder
from tourney.tabletop.validation import WHOLE, validate
from tourney.tournament.schedule import Schedule
from tourney.workers.batch import Job
from tourney.workers.dispatch import Workers
from tourney.workers.interrupts import catching_interrupts
from tourney.workflows.ranges import plain_value, ranges_for
from tourney.workflows.run_loop import Interrupted
from tourney.workflows.running import Count
from tourney.workflows.trials import Bench, Values, load_optuna, read_trials, search_ranges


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
    """The outcome of a search. Its figures are points per game, from the fresh deals alone."""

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


def _interval(by_block: "pd.Series[float]") -> Interval:
    found = estimate(pd.DataFrame({"score": by_block, "lineup": 0}), "score").iloc[0]
    return Interval(float(found["mean"]), float(found["ci_low"]), float(found["ci_high"]))


def tune(
    strategy: str,
    against: str,
    *,
    ranges: Sequence[str] = (),
    trials: Count = 30,
    final_games: Count | None = None,
    progress: bool = True,
    **options: Any,
) -> Tuning:
    """Searches for the parameters that score most against an opponent. The other keywords are
    `run`'s.

    `games` is for each trial, and `final_games`, by default five times that, for the fresh deals.
    The same call again goes on where a stopped search was.
    """
    load_optuna()
    budget = validate(_Budget, {"trials": trials, "final_games": final_games}, "option")
    asked = request(None, options)
    roster = asked.roster()
    tuned, _ = roster.enter_one(strategy), roster.enter_one(against)
    model = parameter_model(roster.catalogue.find(as_spec(strategy))[0].kind)
    with at(tuned.name):
        allowed = ranges_for(model, tuned.parameters, ranges)
    start = {key: plain_value(model, tuned.parameters, key) for key in allowed}
    manifest = asked.manifest(roster, challenger=tuned.label, record_moves=False)
    config, schedule = manifest.config, Schedule.of(manifest)
    shared = range(schedule.blocks_for(config.games))
    fresh = range(
        shared.stop, shared.stop + schedule.blocks_for(budget.final_games or 5 * config.games)
    )
    played = (
        config.games,
        config.rounds,
        config.players,
        config.seed,
        manifest.rules,
        manifest.play_version,
    )
    search = hashlib.sha256(
        repr((played, [(one.source, one.parameters) for one in manifest.entrants])).encode()
    ).hexdigest()
    workers = Workers(asked.config.workers, asked.config.address)
    path = new_folder(
        asked.out
        or Path(
            "reports", f"tune-{tuned.source.folder.rpartition('-')[0] or 'installed'}-{search[:8]}"
        ),
        "",
    ).absolute()  # A strategy may change the working folder.
    total = (budget.trials * len(shared) + 2 * len(fresh)) * config.players
    try:
        with (
            locked(path),
            catching_interrupts() as interrupts,
            workers,
            Progress(total, shown=progress) as shown,
        ):
            known = read_trials(path / "trials.json", search)

            def save() -> None:
                write_atomically(
                    path / "trials.json", json.dumps({"search": search, "scores": known}, indent=1)
                )

            def score(values: Values) -> float:
                if (key := json.dumps(values, sort_keys=True)) in known:
                    shown.skip(len(shared) * config.players)
                else:
                    known[key] = float(bench.scores(values, shared).mean())
                    save()
                return known[key]

            save()
            with writing(path):
                write_bundles(roster.bundles, path / "plugins")
            bench = Bench(
                Job(manifest, roster.bundles), path / "plugins", workers, shown, interrupts
            )
            tried = search_ranges(allowed, start, budget.trials, config.seed, score)
            # Among equals the first is kept, and the first is the start: a change must earn its
            # place.
            best = max(tried, key=lambda trial: trial[1])[0]
            bench.faults = 0
            after = bench.scores(best, fresh)
            faults = bench.faults
            gains = after - (after if best == start else bench.scores(start, fresh))
    except KeyboardInterrupt:
        raise Interrupted(
            f"Interrupted. The finished trials are saved in {nearby(path)}. Give the same "
            "command to go on."
        ) from None
    spec, gain = as_spec(tuned.spec), _interval(gains)
    improved = gain.ci_low > 0 and int((gains != 0).sum()) >= FEWEST_DIFFERING
    winner = str(Spec(spec.name, spec.file, {**spec.parameters, **best}))
    tuning = Tuning(
        winner, best, _interval(after), gain, improved, len(fresh) * config.players, faults, path
    )
    _write(tuning, tried)
    return tuning


def _write(tuning: Tuning, tried: list[tuple[Values, float]]) -> None:
    write_atomically(
        tuning.path / "result.json",
        to_json(asdict(tuning) | {"path": str(nearby(tuning.path))}) + "\n",
    )
    for key, chosen in tuning.parameters.items():
        table = pd.DataFrame(
            {"value": [values[key] for values, _ in tried], "score": [score for _, score in tried]}
        )
        for kind in ("png", "svg"):
            write_atomically(
                tuning.path / "plots" / f"{key}.{kind}",
                render(plots.trials(table, key, chosen), kind),
            )
