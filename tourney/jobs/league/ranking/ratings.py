"""Ratings against the panel, compared on the deals that both entrants have played.

An entrant's `scores` have, for each block, its mean over the panel.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tourney.analysis.intervals import ALPHA, Floats
from tourney.analysis.ranks import Order
from tourney.jobs.league.ranking.looks import Look
from tourney.jobs.league.ranking.yardstick import Yardstick, look_sizes
from tourney.tournament.settings import Measure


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
