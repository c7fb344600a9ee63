"""Listing plays lazily, in the order of their sizes."""

from array import array
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from tourney.engine.kernel.listing import CHUNK, FAMILY, LISTING, ROOM, list_some
from tourney.engine.notes import CUT
from tourney.engine.play import Play, make_play
from tourney.jit import entry_point, offset
from tourney.solver.packing import Packed, unpack
from tourney.solver.search import MEMORY

if TYPE_CHECKING:
    from tourney.engine.turn import Turn


class _Default(int):
    """A limit that the strategy has not chosen."""


LIMIT: int = _Default(1000)
_SIGN, _PENALISED, _WANTED, _WAITING, _LISTED, _PLAYS = (
    offset(LISTING, name) // 8
    for name in ("sign", "penalised", "wanted", "waiting", "listed", "plays")
)


def _listed(seen: bytes, penalised: bool, sign: int) -> Iterator[Packed]:
    task = array("q", bytes(LISTING.itemsize))
    task[_SIGN], task[_PENALISED] = sign, penalised
    heap = bytearray(2 * ROOM * FAMILY.itemsize)
    total = 0
    while True:
        # Little is found that may never be read.
        task[_WANTED] = min(CHUNK, 1 + total // 4)
        entry_point(list_some)(MEMORY, seen, task, heap)
        total += task[_LISTED]
        halves = iter(task[_PLAYS : _PLAYS + 2 * task[_LISTED]])
        yield from zip(halves, halves, strict=True)
        if not task[_WAITING]:
            return
        if (task[_WAITING] + ROOM) * FAMILY.itemsize >= len(heap):
            heap *= 2


def list_plays(
    turn: "Turn", limit: int | None, penalised: bool, smallest_first: bool
) -> Iterator[Play]:
    if smallest_first and not (penalised or turn.rules.lay_all == "off"):
        # Nearly all small plays draw the penalty, so the few others are found from the top.
        every = iter(sorted(_listed(turn._view, False, 1), key=lambda one: len(unpack(one))))
    else:
        every = _listed(turn._view, bool(penalised), -1 if smallest_first else 1)
    for packed in islice(every, limit):
        yield make_play(turn, packed)
    if limit is LIMIT and next(every, None):
        turn._dice.notes = (turn._dice.notes or {}) | {CUT: True}
