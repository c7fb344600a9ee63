"""Means over blocks, with intervals and tests.

Blocks are the independent unit, and line-ups are strata. Each line-up counts alike however many
blocks it has had so far, so only the spread within a line-up is noise.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import betaincinv, stdtr, stdtrit

ALPHA = 0.05
TIGHTEST_AT = 2_000  # Blocks, for the confidence sequence.
# A guard against rare large differences: the variance counts one more block that is this far off.
UNSEEN_DIFFERENCE = {"points": 200.0, "wins": 1.0, "skill": 100.0}
UNSEEN_STEP = 3  # By skill, that block is also at least so many standard deviations of points off.
_NO_SPREAD = 1e-9

Floats = NDArray[np.float64]
# A table by its columns. Making a DataFrame takes longer than most of what is worked out here.
Columns = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Fit:
    """The means of some groups of rows, and what each row tells of their errors."""

    index: "pd.Index[Any]"
    group: NDArray[Any]
    """For each row, the number of its group."""
    share: Floats
    """For each row, its weight in that group's mean."""
    error: Floats
    """For each row. The squares add up to the variance of the group's mean."""
    mean: Floats
    freedom: Floats

    @property
    def blocks(self) -> NDArray[Any]:
        return np.bincount(self.group)

    @property
    def variance(self) -> Floats:
        return np.bincount(self.group, self.error**2).astype(float)

    def farthest(self, by_points: "Fit | None" = None) -> Floats:
        """The largest error of each group, or that of an unseen step if it is larger."""
        found = np.zeros(len(self.mean))
        if by_points:
            found += UNSEEN_STEP * np.sqrt(by_points.variance / self.blocks)
        np.maximum.at(found, self.group, np.abs(self.error))
        return found


def fit(blocks: pd.DataFrame, total: str, weight: str | None = None, by: str | None = None) -> Fit:
    group = np.zeros(len(blocks), np.int64)
    index = pd.Index([0])
    if by:
        group, index = pd.factorize(blocks[by], sort=True)
    lineup = blocks["lineup"].to_numpy()
    totals = blocks[total].to_numpy(float)
    weights = blocks[weight].to_numpy(float) if weight else np.ones(len(blocks))
    width = int(lineup.max()) + 1
    stratum, keys = pd.factorize(group * width + lineup)
    owner = keys // width
    size = np.bincount(stratum)
    scale = 1 / size[stratum]
    scale /= np.bincount(group, weights * scale)[group]
    mean = np.bincount(group, totals * scale).astype(float)
    error = (totals - mean[group] * weights) * scale
    between = np.bincount(stratum, error)
    spare = np.maximum(size - 1, 1)

    within = (error - (between / size)[stratum]) * np.sqrt(size / spare)[stratum]
    shares = np.bincount(stratum, within**2)
    spread = np.bincount(owner, shares**2 / spare)
    # Satterthwaite's degrees of freedom. Without any spread, all of the blocks count.
    variance = np.bincount(owner, shares)
    freedom = np.bincount(owner, spare).astype(float)
    np.divide(variance**2, spread, out=freedom, where=variance > _NO_SPREAD**2)

    # A line-up with one block says nothing of its spread. In such a group the line-ups' means are
    # taken as one sample, which errs wide.
    thin = np.bincount(owner, size < 2) > 0
    lineups = np.bincount(owner)
    sampled = between * np.sqrt(lineups / np.maximum(lineups - 1, 1))[owner] / np.sqrt(size)
    error = np.where(thin[group], sampled[stratum], within)
    freedom = np.where(thin, np.maximum(lineups - 1, 1), freedom)
    return Fit(index.rename(by), group, weights * scale, error, mean, freedom)


def t_test(mean: Floats, variance: Floats, freedom: Floats, blocks: NDArray[Any]) -> Columns:
    """The columns are mean, se, ci_low, ci_high, blocks, and p for the mean being 0.

    One block has no interval: its ends are infinite.
    """
    se = np.where(blocks > 1, np.sqrt(np.where(variance < _NO_SPREAD**2, 0, variance)), np.inf)
    reach = se * stdtrit(freedom, 1 - ALPHA / 2)
    t = np.divide(np.abs(mean), se, out=np.zeros(len(mean)), where=se > 0)
    # Without any spread there is no t, and all that the blocks show is that their signs agree.
    signs = np.where(np.abs(mean) > _NO_SPREAD, 0.5 ** np.minimum(blocks - 1, 1000), 1.0)
    p = np.where(se > 0, 2 * stdtr(freedom, -t), signs)
    ends = {"ci_low": mean - reach, "ci_high": mean + reach}
    return {"mean": mean, "se": se, **ends, "blocks": blocks, "p": p}


def _mixing(blocks: Any) -> Any:
    return np.maximum(blocks, 1) * 8.2 / TIGHTEST_AT + 1


def sequence_bar(blocks: Any) -> Any:
    """The standard errors that a confidence sequence reaches. It holds at every length at once.

    It is the asymptotic one of Waudby-Smith, Arbour, Sinha, Kennedy and Ramdas, "Time-uniform
    central limit theory and asymptotic confidence sequences".
    """
    mix = _mixing(blocks)
    return np.sqrt(2 * mix / (mix - 1) * np.log(np.sqrt(mix) / ALPHA))


def sequence_p(blocks: Any, t: Any) -> Any:
    mix = _mixing(blocks)
    return np.minimum(1, np.sqrt(mix) * np.exp(-(t**2) * (mix - 1) / (2 * mix)))


@dataclass(frozen=True)
class Method:
    """How a mean gets its interval and its p."""

    sequential: bool = False
    """Whether the results may have decided how many blocks there are."""
    guard: float = 0.0
    bounds: tuple[Any, Any] | None = None
    wary: bool = False
    """Whether the guard is at least as far off as the farthest block that was seen."""

    @classmethod
    def of(
        cls, sequential: bool, unseen: float, bounds: tuple[Any, Any] | None = None, by: str = ""
    ) -> "Method":
        """A sequence needs the guard, since it may stop just when the spread looks small.

        So does skill, whose spread comes of a few large steps.
        """
        if by == "skill" and not sequential:
            return cls(guard=unseen / 2, wary=True)
        return cls(sequential, unseen * sequential, bounds)

    def test(
        self,
        mean: Floats,
        variance: Floats,
        freedom: Floats,
        blocks: NDArray[Any],
        farthest: Floats | float = 0.0,
    ) -> Columns:
        """As `t_test`."""
        count = np.maximum(blocks, 2.0)
        guard = np.maximum(self.guard**2 / (count * (count - 1)), self.wary * farthest**2)
        found = t_test(mean, variance + guard, freedom, blocks)
        if self.sequential:
            reach = found["se"] * sequence_bar(blocks)
            p = sequence_p(blocks, mean / found["se"])
            found |= {"ci_low": mean - reach, "ci_high": mean + reach, "p": p}
        if self.bounds:
            found |= bounded(found, *(np.round(end, 12) for end in self.bounds))
            holds_zero = (found["ci_low"] <= 0) & (found["ci_high"] >= 0)
            found["p"] = np.where(holds_zero, np.maximum(found["p"], ALPHA), found["p"])
        return found


def estimate(
    blocks: pd.DataFrame,
    total: str,
    weight: str | None = None,
    by: str | None = None,
    method: Method = Method(),
    points: str = "",
) -> pd.DataFrame:
    """The test of total / weight, for each value of `by`.

    `blocks` has a row for each block, and a `lineup`. By skill, it has the same by `points`.
    """
    if blocks.empty:
        return pd.DataFrame(columns=["mean", "se", "ci_low", "ci_high", "blocks", "p"], dtype=float)
    found = fit(blocks, total, weight, by)
    farthest = (
        found.farthest(fit(blocks, points, weight, by) if points else None) if method.wary else 0
    )
    tested = method.test(found.mean, found.variance, found.freedom, found.blocks, farthest)
    return pd.DataFrame(tested, found.index)


def mean_and_ends(blocks: pd.DataFrame, total: str, method: Method) -> list[float]:
    """The `estimate` over all of some blocks."""
    found = estimate(blocks, total, method=method).iloc[0]
    return [float(found[name]) for name in ("mean", "ci_low", "ci_high")]


def _upper_limit(rate: Floats, se: Floats, blocks: Floats) -> Floats:
    """From a beta distribution, as if one more block had been at the bound."""
    squares = blocks * (blocks - 1) * np.where(blocks > 1, se, 0) ** 2
    mean = np.minimum((blocks * rate + 1) / (blocks + 1), 1 - 1e-12)
    squares += blocks / (blocks + 1) * (1 - rate) ** 2
    variance = np.maximum(squares / ((blocks + 1) * (blocks + 2)), 1e-30)
    size = np.maximum(mean * (1 - mean) / variance - 1, 1e-3)
    return np.where(rate < 1, betaincinv(mean * size, (1 - mean) * size, 1 - ALPHA / 2), 1.0)


def bounded(found: pd.DataFrame | Columns, least: Any, most: Any) -> Columns:
    """The mean, ci_low and ci_high of something between two bounds, such as a win rate.

    Near a bound the spread that was seen is far too small. Where each block is all or nothing,
    the limits are at least as wide as Clopper and Pearson's.
    """
    width = most - least
    mean, se, low, high, blocks = (
        np.asarray(found[name], float) for name in ("mean", "se", "ci_low", "ci_high", "blocks")
    )
    rate = ((mean - least) / width).clip(0, 1).round(12)
    low = np.minimum(low, most - width * _upper_limit(1 - rate, se / width, blocks))
    high = np.maximum(high, least + width * _upper_limit(rate, se / width, blocks))
    ends = {"mean": mean, "ci_low": low, "ci_high": high}
    return {name: end.clip(least, most) for name, end in ends.items()}


def holm(p: Floats) -> Floats:
    """Holm's correction: rejecting below α then makes any false finding at most α likely."""
    order = np.argsort(p, kind="stable")
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)))
    return adjusted
