"""Means over blocks, with intervals and tests.

Blocks are the independent unit. The schedule fixes how often each line-up plays, so only the spread
within a line-up is noise: line-ups are strata.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

ALPHA = 0.05
_NO_SPREAD = 1e-9
Floats = NDArray[np.float64]


def _stratified(
    group: NDArray[Any], lineup: NDArray[Any], total: Floats, weight: Floats
) -> tuple[Floats, Floats, Floats]:
    """For groups numbered from 0: the mean, the variance of the mean, and its degrees of
    freedom.
    """
    weights = np.bincount(group, weight)
    mean = np.bincount(group, total) / weights
    error = (total - mean[group] * weight) / weights[group]
    # A line-up with one block says nothing of its spread. Such a group is taken as one sample,
    # which errs wide.
    width = int(lineup.max()) + 1
    stratum, keys = pd.factorize(group * width + lineup)
    too_thin = np.bincount(keys // width, np.bincount(stratum) < 2) > 0
    if too_thin.any():
        stratum, keys = pd.factorize(group * width + np.where(too_thin[group], 0, lineup))
    size = np.bincount(stratum)
    freedom = np.maximum(size - 1, 1)
    within = error - (np.bincount(stratum, error) / size)[stratum]
    shares = np.bincount(stratum, within**2) * size / freedom
    variance = np.bincount(keys // width, shares).astype(float)
    variance[variance < _NO_SPREAD**2] = 0
    # Satterthwaite's degrees of freedom.
    spread = np.bincount(keys // width, shares**2 / freedom)
    return (
        mean,
        variance,
        np.divide(variance**2, spread, out=np.ones(len(mean)), where=variance > 0),
    )


def estimate(
    blocks: pd.DataFrame, total: str, weight: str | None = None, by: str | None = None
) -> pd.DataFrame:
    """sum(total) / sum(weight), for each value of `by`. `blocks` has a row for each block, and a
    `lineup`.

    The columns are mean, se, ci_low, ci_high, blocks, and p for the mean being 0. One block has no
    interval: its ends are infinite.
    """
    if blocks.empty:
        return pd.DataFrame(columns=["mean", "se", "ci_low", "ci_high", "blocks", "p"], dtype=float)
    group, index = (
        pd.factorize(blocks[by], sort=True)
        if by
        else (np.zeros(len(blocks), np.int64), pd.Index([0]))
    )
    weights = blocks[weight].to_numpy(float) if weight else np.ones(len(blocks))
    mean, variance, freedom = _stratified(
        group, blocks["lineup"].to_numpy(), blocks[total].to_numpy(float), weights
    )
    count = np.bincount(group)
    se = np.where(count > 1, np.sqrt(variance), np.inf)
    reach = se * stdtrit(freedom, 1 - ALPHA / 2)
    t = np.divide(np.abs(mean), se, out=np.zeros(len(mean)), where=se > 0)
    # Without any spread there is no t, and all that the blocks show is that their signs agree.
    signs = np.where(np.abs(mean) > _NO_SPREAD, 0.5 ** np.minimum(count - 1, 1000), 1.0)
    p = np.where(se > 0, 2 * stdtr(freedom, -t), signs)
    columns = {
        "mean": mean,
        "se": se,
        "ci_low": mean - reach,
        "ci_high": mean + reach,
        "blocks": count,
        "p": p,
    }
    return pd.DataFrame(columns, index=index.rename(by))


def bounded(found: pd.DataFrame, least: float, most: float) -> pd.DataFrame:
    """Estimates of something that lies between two bounds, such as a win rate, with their intervals
    inside them.

    A mean at a bound has no spread, yet is not certain. Its interval allows for as large a share of
    blocks at the other bound as could have gone unseen (Clopper and Pearson's limit).
    """
    unseen = (most - least) * (1 - (ALPHA / 2) ** (1 / found["blocks"]))
    low = found["ci_low"].where(found["mean"] < most, np.minimum(found["ci_low"], most - unseen))
    high = found["ci_high"].where(
        found["mean"] > least, np.maximum(found["ci_high"], least + unseen)
    )
    return found.assign(ci_low=low.clip(least, most), ci_high=high.clip(least, most))


def holm(p: Floats) -> Floats:
    """Holm's correction: rejecting below α then makes any false finding at most α likely."""
    order = np.argsort(p, kind="stable")
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)))
    return adjusted
