"""A round's log of turns, decoded."""

from collections.abc import Sequence
from dataclasses import dataclass

from tourney.engine.kernel.state import DRAWN, FAULT, PENALTY, TURN
from tourney.tabletop.tiles import Tile


@dataclass(frozen=True)
class PastTurn:
    """What everybody at the table saw of one turn."""

    seat: int
    laid: tuple[Tile, ...]
    drawn: int
    """How many tiles the player drew."""
    penalty: bool
    fault: bool


def read_log(log: bytes, starter: int, players: int, tiles: Sequence[Tile]) -> tuple[PastTurn, ...]:
    turns: list[PastTurn] = []
    laid: list[Tile] = []
    for byte in log:
        if byte < TURN:
            laid.append(tiles[byte])
            continue
        seat = (starter + len(turns)) % players
        laid.sort(key=lambda tile: tile.face.code)
        turns.append(
            PastTurn(seat, tuple(laid), byte & DRAWN, bool(byte & PENALTY), bool(byte & FAULT))
        )
        laid = []
    return tuple(turns)
