"""One look at the entrants that have played so many blocks, and which of them it puts in order."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from tourney.analysis.intervals import ALPHA, Floats
from tourney.analysis.ranks import Order
from tourney.jobs.league.ranking.yardstick import Yardstick

DRAWS = 5_000
LEAST_DRAWN = 25 / DRAWS  # A smaller chance cannot be read off the draws.
MOST_DRAWN_PAIRS = 2_000  # More would take too long.


@lru_cache(4)
def _draws(entrants: int) -> NDArray[np.float32]:
    return np.random.default_rng(0).standard_normal((entrants, DRAWS), np.float32)


class Look:
    """Its tables have a row and a column for each entrant who is `there`."""

    def __init__(self, scores: Sequence[Floats], blocks: int, yardstick: Yardstick) -> None:
        self.blocks = blocks
        self._yardstick = yardstick
        self.there = np.flatnonzero([len(own) >= blocks for own in scores])
        self.pairs = np.ix_(self.there, self.there)
        played = np.array([scores[one][:blocks] for one in self.there.tolist()]).reshape(-1, blocks)
        mean = played.mean(axis=1)
        self._products = (played - mean[:, None]) @ (played - mean[:, None]).T
        own = self._products.diagonal()
        self._squares = own[:, None] + own - 2 * self._products
        self._mean = mean[:, None] - mean

    @cached_property
    def settled(self) -> Order:
        reach = self._yardstick.reach(self.blocks, self._squares)
        return np.asarray(self._yardstick.settles(self._mean, reach))

    @cached_property
    def _p(self) -> Floats:
        return self._yardstick.p(self.blocks, self._mean, self._squares)

    def shows(self, undecided: Order) -> Order:
        """Who is above whom. The undecided pairs of the whole field share this look's chance."""
        here = undecided[self.pairs]
        pairs = int(here.sum()) // 2
        each = ALPHA * self._yardstick.share(self.blocks) / max(1, int(undecided.sum()) // 2)
        chance = each * pairs
        near = (here & (self._p > each) & (self._p < chance)).any()
        if near and chance >= LEAST_DRAWN and pairs <= MOST_DRAWN_PAIRS:
            each = max(each, 2 * ndtr(-np.quantile(self._largest_t(here), 1 - chance)))
        return self._p <= each

    def _largest_t(self, pairs: Order) -> Floats:
        """For each draw of a field in which all tie, the most that chance parts any of these pairs.

        Pairs that share an entrant, or entrants that play alike, err together, so this is less than
        Bonferroni allows for. The guard counts as an error of each entrant's own.
        """
        size = len(self.there)
        variances, axes = np.linalg.eigh(self._products + np.eye(size) * self._yardstick.guard / 2)
        root = (axes * np.sqrt(variances)) @ axes.T
        a, b = np.nonzero(np.triu(pairs))
        spread = np.sqrt(self._squares[a, b] + self._yardstick.guard)
        t = ((root[a] - root[b]) / spread[:, None]).astype(np.float32) @ _draws(size)
        return np.asarray(np.abs(t, out=t).max(axis=0), float)
