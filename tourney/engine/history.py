"""A round's turns: as the log stores them, and as text."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import cycle, repeat

from tourney.engine.kernel.state import ADDED, AGAIN, DRAWN, FAULT, PENALTY, TURN
from tourney.errors import InputError
from tourney.messages import quoted
from tourney.tabletop.notation import parse_tiles
from tourney.tabletop.tiles import JOKER, Tile, spell, tile_set

_WRITTEN = re.compile(r"(?:([^/+]*)/)?([^/+]*)\+(\d\d?)\s*(penalty)?\s*(fault)?\s*(?:added (.*))?")
LOGGED_TURN = re.compile(rb"[\x00-\x7f]*[\x80-\xff]")
_SEATS = [[seat % max(1, players) for seat in range(8)] for players in range(5)]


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
    added: tuple[Tile, ...] = ()
    """The part of `laid` with which the engine completed the play."""

    @property
    def completed(self) -> bool:
        return bool(self.added)

    @property
    def plays(self) -> list[tuple[Tile, ...]]:
        """The tiles of each answer that the turn took."""
        rest = list(self.laid)
        for tile in self.opened_with:
            rest.remove(tile)
        return [self.opened_with, tuple(rest)] if self.opened_with else [self.laid]

    def __str__(self) -> str:
        words = [" / ".join(map(spell, self.plays)), f"+{self.drawn}"]
        flags = {
            "penalty": self.penalty,
            "fault": self.fault,
            f"added {spell(self.added)}": self.completed,
        }
        return " ".join(words + [word for word, holds in flags.items() if holds]).strip()


def by_face(tiles: Iterable[Tile]) -> tuple[Tile, ...]:
    return tuple(sorted(tiles, key=lambda tile: (tile.face.code, tile.code)))


@lru_cache(1 << 14)
def _past_turn(logged: bytes, seat: int, joker_points: int) -> PastTurn:
    tiles = tile_set(joker_points)

    def shown(codes: bytes) -> tuple[Tile, ...]:
        return by_face(tiles[code] for code in codes if code < ADDED)

    last = logged[-1]
    opening, again, _ = logged.partition(bytes([AGAIN]))
    flags = bool(last & PENALTY), bool(last & FAULT)
    added = shown(logged.partition(bytes([ADDED]))[2])
    return PastTurn(
        seat, shown(logged), last & DRAWN, *flags, shown(opening) if again else (), added
    )


def read_log(log: bytes, starter: int, players: int, tiles: Sequence[Tile]) -> tuple[PastTurn, ...]:
    """The finished turns of a log."""
    seats = cycle(_SEATS[players][starter : starter + players])
    return tuple(map(_past_turn, LOGGED_TURN.findall(log), seats, repeat(tiles[JOKER].points)))


def write_log(turns: Iterable[PastTurn]) -> bytes:
    log = bytearray()
    for turn in turns:
        # What was added is the end of the last play, or else all of both.
        whole = len(turn.added) == len(turn.laid)
        for number, play in enumerate(turn.plays):
            added = play if whole else (turn.added if number == len(turn.plays) - 1 else ())
            chosen = (Counter(play) - Counter(added)).elements()
            log += bytes([AGAIN] * number + [tile.code for tile in chosen])
            log += bytes([ADDED, *(tile.code for tile in added)]) if added else b""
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
        parts = by_face(opening), by_face(parse_tiles(found[6] or ""))
        turns.append(PastTurn(0, by_face(opening + rest), int(found[3]), *flags, *parts))
    return turns
