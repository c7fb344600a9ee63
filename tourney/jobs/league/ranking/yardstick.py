"""A league looks at its results after 16, 32, 64 blocks and so on. The looks share the 5%."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import stdtr, stdtrit

from tourney.analysis.intervals import ALPHA, UNSEEN_DIFFERENCE, Floats
from tourney.tournament.settings import Measure

FIRST_LOOK = 16  # Blocks. Each further look doubles them.
# Shares of the 5%: for the looks up to the cap that a league was founded with, and for those beyond
# it. The rest is for late entrants.
PLANNED = 0.8
RAISED = 0.1


def look_sizes(most: int) -> list[int]:
    """The blocks played by each look."""
    doubling = (FIRST_LOOK << look for look in range(most.bit_length()))
    return [*(blocks for blocks in doubling if blocks < most), most]


@dataclass(frozen=True)
class Yardstick:
    """How means over blocks are judged. Each block is itself the mean of so many `matches`.

    `squares` is always the sum of the blocks' squared deviations from their mean.
    """

    by: Measure
    planned: int
    """The most blocks, as the league was founded."""
    margin: float = 0.0
    alpha: float = ALPHA
    matches: int = 1

    @property
    def guard(self) -> float:
        """What is added to all squares."""
        return (UNSEEN_DIFFERENCE[self.by] / self.matches) ** 2

    def share(self, blocks: int) -> float:
        if blocks <= self.planned:
            return PLANNED * blocks / sum(look_sizes(self.planned))
        doublings = math.ceil(math.log2(blocks / self.planned))
        return RAISED / (doublings * (doublings + 1))

    def _error(self, blocks: int, squares: Any) -> Floats:
        variance = (np.maximum(squares, 0) + self.guard) / (blocks - 1) if blocks > 1 else np.inf
        return np.asarray(np.sqrt(variance / blocks))

    def _reach(self, blocks: int, squares: Any, share: float) -> Floats:
        quantile = stdtrit(max(1, blocks - 1), 1 - self.alpha * share / 2)
        return np.asarray(quantile * self._error(blocks, squares))

    def reach(self, blocks: int, squares: Any) -> Floats:
        """How far from zero a mean must be, to have a sign at this look."""
        return self._reach(blocks, squares, self.share(blocks))

    def p(self, blocks: int, mean: Floats, squares: Floats) -> Floats:
        """Two-sided for a mean above zero, and 1 for any other."""
        t = mean / self._error(blocks, squares)
        p = np.ones(t.shape)
        clear = t > 2  # Nothing less can pass, and in a large league the tails take a while.
        p[clear] = 2 * stdtr(blocks - 1, -t[clear])
        return p

    def interval(self, values: Floats) -> tuple[float, float, float]:
        """The mean, and the ends of an interval that holds at whichever look play has stopped."""
        if not len(values):
            return np.nan, np.nan, np.nan
        mean = float(values.mean())
        looks = len(look_sizes(max(self.planned, len(values))))
        reach = float(self._reach(len(values), ((values - mean) ** 2).sum(), PLANNED / looks))
        return mean, mean - reach, mean + reach

    def settles(self, mean: Any, reach: Any) -> Any:
        """Whether a difference is shown to have a sign, or to be within the margin."""
        return (np.abs(mean) > reach) | (np.abs(mean) + reach < self.margin)
