"""Racks that a player supposes the others to hold."""

from collections.abc import Mapping, Sequence
from random import Random

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tourney.engine import view
from tourney.engine.kernel.state import ROUND
from tourney.errors import InputError, at
from tourney.jit import offset
from tourney.messages import quoted
from tourney.solver.records import KINDS
from tourney.solver.search import can_lay_whole
from tourney.tabletop.notation import TilesLike, parse_tiles
from tourney.tabletop.rules import Rules
from tourney.tabletop.tiles import FACES, JOKER, TILES, count, rack_code

_RACKS, _POOL = offset(ROUND, "racks"), offset(ROUND, "pool")


def could_go_out(racks: ArrayLike, table: Sequence[int], rules: Rules) -> NDArray[np.bool_]:
    counts = np.asarray(racks)
    if counts.ndim != 2 or counts.shape[1] != KINDS or counts.dtype.kind not in "iu":
        raise InputError(f"racks: give rows of {KINDS} whole numbers, a count for each tile code")
    if not len(counts):
        return np.zeros(0, bool)
    if counts.min() < 0:
        raise InputError("racks: a count cannot be negative")
    laid = count(map(rack_code, table), KINDS)
    too_many = counts.max(axis=0) > np.subtract([2] * FACES + [rules.jokers], laid)
    if too_many.any():
        tile = TILES[too_many.argmax()]
        raise InputError(f"racks: a rack and the table hold more of {tile} than the box has")
    free = rules.laid_joker == "free"
    return can_lay_whole(counts, [min(code, JOKER) for code in table] if free else table)


def deal_racks(
    memory: bytearray, seen: bytes, jokers: int, racks: Mapping[int, TilesLike], key: int
) -> None:
    """Deals the unseen tiles of a ROUND record again, so that these seats hold these racks."""
    left = list(view.unseen_counts(seen, jokers))
    held = {}
    others = [seat for seat in range(seen[view.PLAYERS]) if seat != seen[view.SEAT]]
    for seat, tiles in racks.items():
        if seat not in others:
            raise InputError(f"racks: {quoted(seat)} is not another player's seat")
        with at(f"racks: seat {seat}"):
            held[seat] = [rack_code(tile.code) for tile in parse_tiles(tiles)]
            if len(held[seat]) != (size := seen[view.RACK_SIZES + seat]):
                raise InputError(f"it holds {size} tiles, not {len(held[seat])}")
            for code in held[seat]:
                if not left[code]:
                    raise InputError(f"no further {TILES[code]} is unseen")
                left[code] -= 1
    pool = view.expand(left, range(KINDS))
    Random(key).shuffle(pool)
    for seat in others:
        rack = held.get(seat) or [pool.pop() for _ in range(seen[view.RACK_SIZES + seat])]
        memory[_RACKS + seat * KINDS : _RACKS + (seat + 1) * KINDS] = count(rack, KINDS)
    memory[_POOL : _POOL + len(pool)] = pool
