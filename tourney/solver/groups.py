"""A table of the ways in which tiles of one number can form groups."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from tourney.jit import compiled

_LANES = [1, 1 << 4, 1 << 8, 1 << 12]
_MODULUS = 67  # Each power of two below 2**66 leaves another remainder.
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
    packed = grouped @ _LANES + np.array([jokers << 16 for _, jokers in ways])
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


def _sets() -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
    ways = np.array([one for one in _COUNTS if _can_occur(one) and _forms_groups(one, 0)])
    bits = 1 << np.arange(len(ways))
    by_remainder = np.zeros(_MODULUS, np.int64)
    by_remainder[bits % _MODULUS] = ways @ _LANES
    limits = np.column_stack([np.arange(128) & 15, np.arange(128) >> 4])[:, None]
    halves = (ways[:, :2], ways[:, 2:])
    at_most = np.array([(half <= limits).all(axis=2) @ bits for half in halves])
    at_least = np.array([(half >= limits).all(axis=2) @ bits for half in halves])
    return by_remainder, at_most, at_least


# Without jokers there are so few ways that a set of them is an integer, with a bit for each.
_BY_REMAINDER, _AT_MOST, _AT_LEAST = _sets()


@compiled
def ways_between(least: int, most: int) -> int:
    """The set of ways without jokers that take so many tiles of each colour."""
    enough = _AT_LEAST[0, least & 127] & _AT_LEAST[1, (least >> 8) & 127]
    return int(enough & _AT_MOST[0, most & 127] & _AT_MOST[1, (most >> 8) & 127])


@compiled
def first_way(ways: int) -> int:
    """The tiles that go into groups in the way whose bit is lowest."""
    return int(_BY_REMAINDER[np.uint64(ways & -ways) % np.uint64(_MODULUS)])
