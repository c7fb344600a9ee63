"""A confidence sequence: an interval that holds however often it is looked at.

It is the asymptotic one of Waudby-Smith, Arbour, Sinha, Kennedy and Ramdas, "Time-uniform central
limit theory and asymptotic confidence sequences", on the differences between two strategies in each
block.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tourney.analysis.games import games_of
from tourney.analysis.intervals import ALPHA, Floats
from tourney.analysis.pairs import TOTALS
from tourney.tournament.manifest import Manifest
from tourney.tournament.settings import Measure

TIGHTEST_AT = 2_000  # Blocks.
# Similar strategies differ in few blocks, so an early variance can be far too small.
FEWEST_BLOCKS = 100
# The variance is reckoned as if one more block had differed by this much.
UNSEEN_DIFFERENCE = {"points": 200.0, "wins": 1.0}


def _scale(n: Any, squares: Any, by: Measure) -> tuple[Any, Any]:
    rho_squared = 8.2 / TIGHTEST_AT
    n = np.maximum(n, 1.0)
    mix = n * rho_squared + 1
    variance = (squares + UNSEEN_DIFFERENCE[by] ** 2) / np.maximum(n - 1, 1)
    return variance * 2 * mix / (n**2 * rho_squared), mix


def reach_after(n: Any, squares: Any, by: Measure) -> Floats:
    """Half of the interval's width. `squares` are those of the deviations from the mean."""
    scale, mix = _scale(n, squares, by)
    return np.where(n > 1, np.sqrt(scale * np.log(np.sqrt(mix) / ALPHA)), np.inf)


@dataclass(frozen=True)
class Standing:
    """Where a comparison stands. The verdict is said of the first strategy."""

    verdict: str = "undecided"
    difference: float = 0.0
    ci_low: float = -math.inf
    ci_high: float = math.inf
    p: float = 1.0
    blocks: int = 0

    def blocks_to_decide(self, margin: float) -> float:
        """Roughly how many blocks in all bring a verdict, if the difference stays as it is."""
        if self.verdict != "undecided":
            return 0.0
        room = max(abs(self.difference), margin - abs(self.difference))
        if not room or self.blocks < 2:
            return math.inf
        needed = self.blocks * ((self.ci_high - self.difference) / room) ** 2
        return float(f"{max(FEWEST_BLOCKS, needed):.2g}")


class ConfidenceSequence:
    """Reads block differences in order, up to the first at which there is a verdict."""

    def __init__(self, margin: float, by: Measure = "points") -> None:
        self.margin = margin
        self._by: Measure = by
        self.standing = Standing()
        self._sum = self._squares = 0.0

    @property
    def decided(self) -> bool:
        return self.standing.verdict != "undecided"

    def read(self, differences: Floats) -> pd.DataFrame:
        """Returns the interval after each difference that was read."""
        differences = differences[:0] if self.decided else differences
        n = self.standing.blocks + np.arange(1, len(differences) + 1)
        # Summed on from the totals so far, so that rounding does not depend on the batches.
        sums = np.cumsum(np.append(self._sum, differences))[1:]
        squares = np.cumsum(np.append(self._squares, differences**2))[1:]
        mean = sums / n
        scale, mix = _scale(n, squares - sums * mean, self._by)
        reach = reach_after(n, squares - sums * mean, self._by)
        low, high = mean - reach, mean + reach
        inside = (low > -self.margin) & (high < self.margin)
        ends = np.flatnonzero((n >= FEWEST_BLOCKS) & (inside | (low > 0) | (high < 0)))
        last = ends[0] if len(ends) else len(n) - 1
        if last >= 0:
            verdict = "equivalent" if inside[last] else "better" if low[last] > 0 else "worse"
            p = min(1.0, math.sqrt(mix[last]) * math.exp(-(mean[last] ** 2) / scale[last]))
            found = verdict if len(ends) else "undecided"
            self.standing = Standing(
                found, float(mean[last]), float(low[last]), float(high[last]), p, int(n[last])
            )
            self._sum = sums[last]
            self._squares = squares[last]
        return pd.DataFrame({"blocks": n, "difference": mean, "ci_low": low, "ci_high": high}).iloc[
            : last + 1
        ]


def block_means(rounds: pd.DataFrame, manifest: Manifest, label: str) -> Floats:
    """For each block, a strategy's mean per seat and game, in the run's measure."""
    config = manifest.config
    games = games_of(rounds, manifest.rules, config.players, config.rounds)
    own = games[games["strategy"] == label].groupby("block")[TOTALS[config.by]]
    return (own.sum() / own.size()).to_numpy(float)


def first_less_second(rounds: pd.DataFrame, manifest: Manifest) -> Floats:
    first, second = (block_means(rounds, manifest, label) for label in manifest.labels[:2])
    return first - second
