"""A strategy's weights and its liking for jokers' faces, as the search reads them."""

import math
import struct
from collections.abc import Callable, Sequence
from functools import lru_cache

from tourney.engine.view import DISTINCT, DISTINCT_COUNT
from tourney.solver.records import KINDS
from tourney.tabletop.notation import TilesLike, parse_tiles
from tourney.tabletop.tiles import FACES, Tile, rack_code

Liking = Callable[[Tile], float]

_PACKERS = [struct.Struct(f"{count}d").pack for count in range(KINDS + 1)]


def _kept(tiles: TilesLike) -> frozenset[int]:
    return frozenset(rack_code(tile.code) for tile in parse_tiles(tiles))


_kept_text = lru_cache(256)(_kept)


def weights_of(seen: bytes, tiles: Sequence[Tile], weight: Liking | None, keep: TilesLike) -> bytes:
    """A WEIGHTS record, as far as the rack needs it."""
    count = seen[DISTINCT_COUNT]
    codes = seen[DISTINCT : DISTINCT + count]
    if weight is None:
        weights = [1.0] * count
    else:
        weights = []
        for code in codes:  # Before Python 3.12, a comprehension is slower.
            weights.append(weight(tiles[code]))
    if keep:
        for code in _kept_text(keep) if isinstance(keep, str) else _kept(keep):
            if seen[code]:
                weights[codes.index(code)] = -math.inf
    try:
        return _PACKERS[count](*weights)
    except struct.error:
        kinds = " and ".join(sorted({type(one).__name__ for one in weights}))
        raise TypeError(f"weight must return a number for each tile, but gave {kinds}") from None


def ranking_of(tiles: Sequence[Tile], joker_face: Liking) -> bytes:
    """A RANKING record."""
    liking = [joker_face(face) for face in tiles[:FACES]]
    return bytes(sorted(range(FACES), key=liking.__getitem__, reverse=True))
