"""Ratings against the panel, compared on the deals that both entrants have played.

An entrant's `scores` have, for each block, its mean over the panel.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tourney.analysis.intervals import ALPHA, Floats, holm
from tourney.analysis.league.stages import Yardstick, stages
from tourney.analysis.ranks import Order
from tourney.tournament.manifest import Measure


def pair_yardstick(by: Measure, planned: int, margin: float, entered: int, panel: int) -> Yardstick:
    """For who plays on, the 5% is shared among all pairs of a field rounded up to 16, 32 and so on.

    So one more entrant seldom changes what is asked of the others.
    """
    room = max(16, 1 << (entered - 1).bit_length())
    return Yardstick(by, planned, margin, ALPHA / math.comb(room, 2), panel)


def _differences(
    scores: Sequence[Floats], levels: Sequence[int]
) -> Iterator[tuple[int, NDArray[Any], Floats, Floats]]:
    """For each level: who has that many blocks, and each pair's mean difference and squares."""
    depths = np.array([len(own) for own in scores])
    for blocks in levels:
        there = np.flatnonzero(depths >= blocks)
        played = np.array([scores[one][:blocks] for one in there.tolist()]).reshape(
            len(there), blocks
        )
        mean = played.mean(axis=1)
        products = (played - mean[:, None]) @ (played - mean[:, None]).T
        squares = products.diagonal()[:, None] + products.diagonal() - 2 * products
        yield blocks, there, mean[:, None] - mean, squares


def blocks_needed(scores: Sequence[Floats], most: int, yardstick: Yardstick) -> NDArray[Any]:
    """Both of a pair go on to the next stage if no stage so far has settled it.

    More results never take a need away, so the league ends with the same games in whatever order
    they arrive, and nobody has to wait for a slow entrant.
    """
    levels = stages(most)
    size = len(scores)
    needed = np.full(size, levels[0])
    settled = np.eye(size, dtype=bool)
    for following, (blocks, there, mean, squares) in zip(
        levels[1:], _differences(scores, levels), strict=False
    ):
        pairs = np.ix_(there, there)
        settled[pairs] |= yardstick.settles(mean, yardstick.reach(blocks, squares))
        needed[there[~settled[pairs].all(axis=1)]] = following
    return needed


def surely_above(scores: Sequence[Floats], yardstick: Yardstick) -> Order:
    """By Holm's test over the pairs that there are, each at its most telling look."""
    depths = {len(own) for own in scores} - {0}
    looks = sorted(depths | set(stages(max(depths, default=1))))
    p = np.ones((len(scores),) * 2)
    for blocks, there, mean, squares in _differences(scores, looks):
        pairs = np.ix_(there, there)
        p[pairs] = np.minimum(p[pairs], yardstick.p(blocks, mean, squares))
    either = np.minimum(p, p.T)[np.triu_indices(len(scores), 1)]
    above: Order = p <= either[holm(either) < ALPHA].max(initial=-1)
    return above & ~above.T
