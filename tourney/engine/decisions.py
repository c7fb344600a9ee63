"""The kinds in which two decisions in one position can differ."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tourney.engine.turn import Turn
from tourney.tabletop.tiles import JOKER, Tile, rack_code

FAULT = "a fault"
EMPTY_POOL = "play on an empty pool"
FACE = "another joker face"
KEEPING = "keeping a joker"
OPENING = "opening or waiting"
HOLDING = "holding back"
OTHER_TILES = "other tiles"
# These two are no decisions of the seat.
FIELD = "the field parts first"
EARLIER = "earlier rounds"


class Decision(NamedTuple):
    laid: Sequence[Tile]
    penalty: bool
    fault: bool


def _keeps_only_jokers(saved: Counter[int], turn: Turn) -> bool:
    """Whether nothing more could be laid beside these tiles, but with a joker."""
    if saved[JOKER]:
        return True
    most = turn.best_play(lambda tile: 1000 if saved[tile.code] else 1, keep="j")
    return most is None or len(most.laid) <= saved.total()


def kind_of(
    one: Decision, other: Decision, pool_size: int, opening: bool, turn: Callable[[], Turn]
) -> str:
    """`turn` is only called where the tiles alone do not tell."""
    a, b = (Counter(rack_code(tile.code) for tile in side.laid) for side in (one, other))
    if one.fault or other.fault:
        return FAULT
    if not pool_size:
        return EMPTY_POOL
    if a == b:
        return FACE
    if a[JOKER] != b[JOKER] and _keeps_only_jokers(a if a[JOKER] < b[JOKER] else b, turn()):
        return KEEPING
    if opening and not (a and b):
        return OPENING
    return HOLDING if a < b or b < a or one.penalty != other.penalty else OTHER_TILES
