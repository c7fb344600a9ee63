"""All that Optuna is asked: which values to try next, and whether a trial is worth finishing."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tourney.errors import InputError
from tourney.jobs.tune.ranges import Range

PRUNE_BELOW = 0.1  # The p-value at which a trial counts as behind.


def load_optuna() -> Any:
    try:
        import optuna
    except ImportError:
        raise InputError(
            'tuning needs Optuna. Install the tune extra: pip install ".[tune]" in a clone, or '
            "pip install optuna."
        ) from None
    return optuna


@contextmanager
def _quiet_optuna() -> Iterator[Any]:
    optuna = load_optuna()
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield optuna
    finally:
        optuna.logging.set_verbosity(verbosity)


def new_study(seed: int) -> Any:
    """It is seeded, so a search that is started again asks for the same values in turn."""
    with _quiet_optuna() as optuna:
        sampler = optuna.samplers.TPESampler(seed=seed % 2**32)
        return optuna.create_study(direction="maximize", sampler=sampler)


def suggest(trial: Any, key: str, allowed: Range) -> Any:
    low, high = allowed.low, allowed.high
    if allowed.choices:
        return trial.suggest_categorical(key, allowed.choices)
    if isinstance(low, int):
        return trial.suggest_int(key, low, high)
    # Rounded so that the SPEC to paste is short, and is exactly what was played.
    narrowness = max(abs(low), abs(high)) / (high - low) if high > low else 1
    digits = 4 if narrowness <= 100 else 4 + math.ceil(math.log10(narrowness))
    return min(high, max(low, float(f"{trial.suggest_float(key, low, high):.{digits}g}")))


def is_behind(gaps: list[float]) -> bool:
    """By Wilcoxon's test, given a trial's score less the leader's in each step so far.

    The pruner gets gaps, against a leader of zeros. Given scores, it would spare any trial whose
    first deals were lucky ones.
    """
    with _quiet_optuna() as optuna:
        study = optuna.create_study(direction="maximize")
        zeros = dict.fromkeys(range(len(gaps)), 0.0)
        study.add_trial(optuna.create_trial(value=0, intermediate_values=zeros))
        # Ties would send SciPy through every permutation, so they go to the trial by a hair.
        untied = {step: gap + 1e-9 * (1 + step) for step, gap in enumerate(gaps)}
        trial = optuna.create_trial(value=0, intermediate_values=untied)
        return bool(optuna.pruners.WilcoxonPruner(p_threshold=PRUNE_BELOW).prune(study, trial))
