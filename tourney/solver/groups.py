"""A table of the ways in which tiles of one number can form groups."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

_COUNTS = [counts[::-1] for counts in product(range(5), repeat=4)]  # In the order of lanes.index.


def _can_occur(counts: tuple[int, ...]) -> bool:
    """A face lies more than twice only with the help of jokers, of which there are two."""
    return sum(max(0, copies - 2) for copies in counts) <= 2


def _forms_groups(counts: tuple[int, ...], jokers: int) -> bool:
    tiles = sum(counts) + jokers
    return any(3 * groups <= tiles <= 4 * groups for groups in range(max(counts), 4))


def _needs_them_all(counts: tuple[int, ...], jokers: int) -> bool:
    # One tile with two jokers is left out too: they make a run just as well.
    return sum(counts) != 1 and not any(_forms_groups(counts, fewer) for fewer in range(jokers))


def _table() -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    smallest_first = sorted(filter(_can_occur, _COUNTS), key=lambda counts: (sum(counts), counts))
    ways = [
        (counts, jokers)
        for jokers in range(3)
        for counts in smallest_first
        if _forms_groups(counts, jokers)
    ]
    grouped = np.array([counts for counts, _ in ways])
    packed = grouped @ [1, 1 << 4, 1 << 8, 1 << 12] + np.array([jokers << 16 for _, jokers in ways])
    fits = (grouped[None] <= np.array(_COUNTS)[:, None]).all(axis=2)
    fits &= np.array([_can_occur(counts) for counts in _COUNTS])[:, None]
    chosen = np.concatenate([fits, fits & np.array([_needs_them_all(*way) for way in ways])])
    starts = np.concatenate([[0], chosen.sum(axis=1).cumsum()])
    return starts.astype(np.int32), packed[chosen.nonzero()[1]].astype(np.int32)


# WAYS[STARTS[row]:STARTS[row + 1]] are the ways for the tiles whose lanes.index is `row`: the tiles
# that go into groups, plus 1 << 16 for each joker that joins them. Fewest jokers come first, then
# fewest tiles. Row THRIFTY + index has only the ways that waste no joker.
STARTS, WAYS = _table()
THRIFTY = len(_COUNTS)
