"""Strategies two at a time, in the blocks that both played."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from tourney.analysis.intervals import ALPHA, UNSEEN_DIFFERENCE, Method, estimate, fit, holm
from tourney.tournament.settings import Measure

# The column of the block sums for each measure, and for the luck.
TOTALS = {"points": "score", "wins": "win_share", "skill": "skill", "luck": "luck"}
FEWEST_DIFFERING = 20
POWER = 0.8
COLUMNS = [
    "a", "b", "difference", "ci_low", "ci_high", "p_holm", "decided", "games", "blocks",
    "differing_blocks",
    "trusted", "games_to_decide",
]  # fmt: skip


def differences(blocks: pd.DataFrame, by: str = "points") -> pd.DataFrame:
    """A row for each pair in each block: a's mean score per seat less b's.

    `blocks` is sorted by block and strategy. `pair` is a * entrants + b, by their places among the
    categories.
    """
    code = blocks["strategy"].cat.codes.to_numpy(np.int32)
    block = blocks["block"].to_numpy()
    score = (blocks[TOTALS[by]] / blocks["seats"]).to_numpy()
    most = (blocks["games"] / blocks["seats"]).to_numpy()  # Of wins, since copies share them.
    # A block has at most five strategies: four seats, one of which two may take in turn.
    firsts = [np.flatnonzero(block[:-gap] == block[gap:]) for gap in range(1, 5)]
    a = np.concatenate(firsts)
    b = np.concatenate([first + gap for gap, first in enumerate(firsts, start=1)])
    return pd.DataFrame(
        {
            "pair": code[a] * len(blocks["strategy"].cat.categories) + code[b],
            "lineup": blocks["lineup"].to_numpy()[a],
            "games": blocks["games"].to_numpy()[a],
            "difference": score[a] - score[b],
            "least": -most[b],
            "most": most[a],
        },
        copy=False,
    )


def pairs_of(
    blocks: pd.DataFrame, games: int, by: Measure = "points", sequential: bool = False
) -> pd.DataFrame:
    """A row for each pair that met, in a run of `games` games. `a` was entered before `b`."""
    rows = differences(blocks, by)
    labels = blocks["strategy"].cat.categories
    bounds = None
    if by == "wins" and len(rows):
        bounds = (fit(rows, "least", by="pair").mean, fit(rows, "most", by="pair").mean)
    method = Method.of(sequential, UNSEEN_DIFFERENCE[by], bounds, by)
    points = "points" if by == "skill" else ""
    if points:
        rows[points] = differences(blocks)["difference"]
    pairs = estimate(rows, "difference", by="pair", method=method, points=points)
    pairs = pairs.rename(columns={"mean": "difference"})
    first, second = np.divmod(pairs.index.to_numpy(np.int64), len(labels))
    pairs["a"], pairs["b"] = labels[first], labels[second]
    pairs["games"] = rows.groupby("pair")["games"].sum().astype(np.int64)
    pairs["differing_blocks"] = (rows["difference"].abs() > 1e-9).groupby(rows["pair"]).sum()
    pairs["p_holm"] = holm(pairs["p"].to_numpy())
    pairs["trusted"] = pairs["differing_blocks"] >= FEWEST_DIFFERING
    pairs["decided"] = pairs["trusted"] & (pairs["p_holm"] < ALPHA)
    pairs["games_to_decide"] = np.where(pairs["decided"], 0, _games_to_decide(pairs, games))
    return pairs[COLUMNS].reset_index(drop=True)


def _games_to_decide(pairs: pd.DataFrame, games: int) -> "pd.Series[float]":
    """The size of a new run that would probably decide each pair, if the difference is true."""
    needed = ndtri(1 - ALPHA / 2 / max(1, len(pairs))) + ndtri(POWER)
    growth = (needed * pairs["se"] / pairs["difference"].abs()) ** 2
    growth = growth.fillna(np.inf).clip(lower=FEWEST_DIFFERING / pairs["differing_blocks"])
    return (growth * games).map(lambda size: float(f"{size:.2g}"))


def seen_from(pairs: pd.DataFrame) -> pd.DataFrame:
    """Every pair twice, once with each strategy as `a`."""
    mirrored = pairs.assign(
        a=pairs["b"],
        b=pairs["a"],
        difference=0 - pairs["difference"],
        ci_low=0 - pairs["ci_high"],
        ci_high=0 - pairs["ci_low"],
    )
    return pd.concat([pairs, mirrored], ignore_index=True)
