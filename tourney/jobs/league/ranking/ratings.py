"""Ratings against the panel, compared on the deals that both entrants have played.

An entrant's `scores` have, for each block, its mean over the panel.
"""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from tourney.analysis.intervals import ALPHA, Floats
from tourney.analysis.ranks import Order
from tourney.jobs.league.ranking.yardstick import Yardstick, look_sizes
from tourney.tournament.settings import Measure

DRAWS = 5_000
LEAST_DRAWN = 25 / DRAWS  # A smaller chance cannot be read off the draws.
MOST_DRAWN_PAIRS = 2_000  # More would take too long.


@lru_cache(4)
def _draws(entrants: int) -> NDArray[np.float32]:
    return np.random.default_rng(0).standard_normal((entrants, DRAWS), np.float32)


class Look:
    """One look at the entrants that have played so many blocks, and which of them it puts in order.

    Its tables have a row and a column for each entrant who is `there`.
    """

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


def pair_yardstick(by: Measure, planned: int, margin: float, entered: int, panel: int) -> Yardstick:
    """For who plays on, the 5% is shared among all pairs of a field rounded up to 16, 32 and so on.

    So one more entrant seldom changes what is asked of the others.
    """
    room = max(16, 1 << (entered - 1).bit_length())
    return Yardstick(by, planned, margin, ALPHA / math.comb(room, 2), panel)


def blocks_needed(scores: Sequence[Floats], most: int, yardstick: Yardstick) -> NDArray[Any]:
    """Both of a pair go on to the next look if no look so far has settled it.

    Later results never make a needed look unneeded. So the league ends with the same games in
    whatever order they arrive, and nobody has to wait for a slow entrant.
    """
    levels = look_sizes(most)
    size = len(scores)
    needed = np.full(size, levels[0])
    settled = np.eye(size, dtype=bool)
    for blocks, following in pairwise(levels):
        look = Look(scores, blocks, yardstick)
        settled[look.pairs] |= look.settled
        needed[look.there[~settled[look.pairs].all(axis=1)]] = following
    return needed


def surely_above(scores: Sequence[Floats], yardstick: Yardstick) -> Order:
    """By step-down max-t: each pair that a look decides leaves more of the 5% for the others."""
    depths = {len(own) for own in scores} - {0}
    levels = depths | set(look_sizes(max(depths, default=1)))
    looks = [Look(scores, blocks, yardstick) for blocks in levels]
    above = np.zeros((len(scores),) * 2, bool)
    while True:
        undecided = ~(above | above.T | np.eye(len(scores), dtype=bool))
        wider = above.copy()
        for look in looks:
            wider[look.pairs] |= look.shows(undecided)
        if (wider == above).all():
            return above & ~above.T
        above = wider
