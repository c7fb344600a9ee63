"""A round's turns: as the log stores them, and as text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tourney.engine.kernel.state import AGAIN, DRAWN, FAULT, PENALTY, TURN
from tourney.errors import InputError
from tourney.messages import quoted
from tourney.tabletop.notation import parse_tiles
from tourney.tabletop.tiles import JOKER, Tile, spell

_WRITTEN = re.compile(r"(?:([^/+]*)/)?([^/+]*)\+(\d\d?)\s*(penalty)?\s*(fault)?\s*")


@dataclass(frozen=True)
class PastTurn:
    """What everybody at the table saw of one turn."""

    seat: int
    laid: tuple[Tile, ...]
    drawn: int
    """How many tiles the player drew."""
    penalty: bool
    fault: bool
    opened_with: tuple[Tile, ...] = ()
    """The part of `laid` that was an opening, if the player was then asked again."""

    @property
    def plays(self) -> list[tuple[Tile, ...]]:
        """The tiles of each answer that the turn took."""
        rest = list(self.laid)
        for tile in self.opened_with:
            rest.remove(tile)
        return [self.opened_with, tuple(rest)] if self.opened_with else [self.laid]

    def __str__(self) -> str:
        words = [" / ".join(map(spell, self.plays)), f"+{self.drawn}"]
        return " ".join(words + ["penalty"] * self.penalty + ["fault"] * self.fault).strip()


def by_face(tiles: Iterable[Tile]) -> tuple[Tile, ...]:
    return tuple(sorted(tiles, key=lambda tile: (tile.face.code, tile.code)))


def read_log(log: bytes, starter: int, players: int, tiles: Sequence[Tile]) -> tuple[PastTurn, ...]:
    """The finished turns of a log."""
    turns: list[PastTurn] = []
    laid: list[Tile] = []
    opening: tuple[Tile, ...] = ()
    for byte in log:
        if byte < AGAIN:
            laid.append(tiles[byte])
        elif byte == AGAIN:
            opening = by_face(laid)
        else:
            seat = (starter + len(turns)) % players
            flags = bool(byte & PENALTY), bool(byte & FAULT)
            turns.append(
                PastTurn(seat, by_face(laid) if laid else (), byte & DRAWN, *flags, opening)
            )
            laid = []
            opening = ()
    return tuple(turns)


def write_log(turns: Iterable[PastTurn]) -> bytes:
    log = bytearray()
    for turn in turns:
        log += bytes([AGAIN]).join(bytes(tile.code for tile in play) for play in turn.plays)
        log.append(TURN | (PENALTY * turn.penalty) | (FAULT * turn.fault) | turn.drawn)
    return bytes(log)


def parse_history(text: str) -> list[PastTurn]:
    """Turns from text such as "+1, r10 r11 r12 +0, +7 penalty". All are given seat 0."""
    turns = []
    for written in filter(str.strip, text.split(",")):
        found = _WRITTEN.fullmatch(written)
        opening, rest = (parse_tiles(found[part] or "") if found else [] for part in (1, 2))
        if not found or int(found[3]) > DRAWN or any(tile.code == JOKER for tile in opening + rest):
            raise InputError(
                f"{quoted(written.strip())} is not a turn. Write the tiles laid and the number "
                'drawn, as in "r5 j=r6 +0", "+1" or "+7 penalty".'
            )
        flags = bool(found[4]), bool(found[5])
        turns.append(PastTurn(0, by_face(opening + rest), int(found[3]), *flags, by_face(opening)))
    return turns
