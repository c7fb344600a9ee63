"""Skill: the score less as much of the luck as makes it steadiest."""

from typing import Any

import numpy as np
import pandas as pd

from tourney.analysis.intervals import Floats
from tourney.analysis.pairs import differences

# Until blocks have shown more luck than this, all of it is taken out.
_PRIOR = 50.0**2
_FIRST_FIT = 16  # Blocks.


def beta(products: Any, squares: Any) -> Any:
    """By least squares, from the sums of centred score times luck, and of luck squared."""
    return np.clip((products + _PRIOR) / (squares + _PRIOR), 0, 1)


def _centred(blocks: pd.DataFrame, pair: int | None) -> tuple[Floats, Floats]:
    """The score and the luck of each pair in each block."""
    found = []
    for by in ("points", "luck"):
        rows = differences(blocks, by)
        rows = rows if pair is None else rows[rows["pair"] == pair]
        own = rows["difference"] - rows.groupby("pair")["difference"].transform("mean")
        found.append(own.to_numpy())
    return found[0], found[1]


def with_skill(blocks: pd.DataFrame, first_pair: bool = False) -> tuple[pd.DataFrame, float]:
    """One β for all, fitted to the gaps of every pair or the first. Also the variance removed."""
    score, luck = _centred(blocks, 1 if first_pair else None)
    share = beta(score @ luck, luck @ luck)
    skill = blocks.assign(skill=blocks["score"] - share * blocks["luck"])
    return skill, removed(score, score - share * luck)


def removed(scores: Floats, skills: Floats) -> float:
    """The share of the variance."""
    before = np.var(scores) if len(scores) else 0.0
    return float(max(0, 1 - np.var(skills) / before)) if before > 1e-9 else 0.0


def steady_skill(scores: Floats, lucks: Floats) -> Floats:
    """For figures that later blocks must not move: β is from the blocks up to the last doubling."""
    skills = np.array(scores, float)
    start, fitted = 0, _FIRST_FIT
    while start < len(scores):
        luck = lucks[:fitted] - lucks[:fitted].mean()
        stop = 2 * fitted
        skills[start:stop] -= beta(scores[:fitted] @ luck, luck @ luck) * lucks[start:stop]
        start = fitted = stop
    return skills
