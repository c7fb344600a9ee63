"""The trials of a parameter search: choosing them, playing them and remembering their scores."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from tourney.analysis.sequential import block_means
from tourney.errors import InputError
from tourney.plugins.source import Entrant
from tourney.report.progress import Progress
from tourney.workers.batch import Job
from tourney.workers.dispatch import Workers
from tourney.workers.faults import BrokenWatch
from tourney.workers.interrupts import Interrupts
from tourney.workflows.ranges import Range

Values = dict[str, Any]


@dataclass
class Bench:
    """Plays the tuned strategy, entrant 0 of `job`, with other values."""

    job: Job

    workers: Workers
    progress: Progress
    interrupts: Interrupts
    faults: int = 0

    def scores(self, values: Values, blocks: range) -> "pd.Series[float]":
        """Its mean score per game, or its share of wins, in each block."""
        manifest, watch, means = (
            self.job.manifest,
            BrokenWatch(self.job.manifest.labels),
            list[float](),
        )
        tuned, opponent = manifest.entrants
        entrants = [
            Entrant.model_validate(dict(tuned) | {"parameters": tuned.parameters | values}),
            opponent,
        ]
        job = Job(manifest.model_copy(update={"entrants": entrants}), self.job.bundles)
        for batch in filter(None, self.workers.play(job, blocks)):
            self.interrupts.check()
            watch.see(batch.part)
            rounds = batch.part.data["results"].to_pandas()
            self.faults += int(rounds["faults"].sum())
            means += list(block_means(rounds, manifest, tuned.label))
            self.progress.relay(batch.printed)
            self.progress.advance(len(batch.part.blocks) * manifest.config.players)
        return pd.Series(means, dtype=float)


def load_optuna() -> Any:
    try:
        import optuna
    except ImportError:
        raise InputError(
            'tuning needs Optuna. Install the tune extra: pip install ".[tune]" in a clone, or '
            "pip install optuna."
        ) from None
    return optuna


def _suggest(trial: Any, key: str, allowed: Range) -> Any:
    if allowed.choices:
        return trial.suggest_categorical(key, allowed.choices)
    if isinstance(allowed.low, int):
        return trial.suggest_int(key, allowed.low, allowed.high)
    # Rounded so that the SPEC to paste is short, and is exactly what was played.
    return min(
        allowed.high,
        max(allowed.low, float(f"{trial.suggest_float(key, allowed.low, allowed.high):.4g}")),
    )


def search_ranges(
    ranges: dict[str, Range],
    start: Values,
    trials: int,
    seed: int,
    score: Callable[[Values], float],
) -> list[tuple[Values, float]]:
    """The sampler is seeded, so a search that is started again asks for the same values in the same
    order.
    """
    optuna, tried = load_optuna(), [(start, score(start))]
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        study = optuna.create_study(
            direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed % 2**32)
        )
        for _ in range(trials - 1):
            trial = study.ask()
            values = {key: _suggest(trial, key, allowed) for key, allowed in ranges.items()}
            tried.append((values, score(values)))
            study.tell(trial, tried[-1][1])
    finally:
        optuna.logging.set_verbosity(verbosity)
    return tried
