"""Listing plays in plain Python, by the method of the compiled listing without its shortcuts."""

import heapq
from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from tourney.engine import view
from tourney.engine.kernel.judging import LEGAL, judge
from tourney.engine.named_plays import with_faces
from tourney.jit import entry_point
from tourney.solver.packing import Packed
from tourney.solver.search import MEMORY, most
from tourney.tabletop.rules import Rules
from tourney.tabletop.tiles import FACES, JOKER, LAID_JOKER, face_code


class _Family(NamedTuple):
    must: list[int]  # A joker without a face may take any.
    may: list[int]
    largest: list[int] | None = None  # Until it has been searched.


def _largest(seen: bytes, table: list[int], family: _Family) -> list[int] | None:
    """The family's largest play, jokers still without faces."""
    points = seen[view.POINTS]
    if more := most(family.may, table + family.must, points):
        return family.must + more
    return family.must if family.must and with_faces(seen, family.must) else None


def _by_face(family: _Family) -> Iterator[_Family]:
    """Splits a family by one joker's face. Two jokers take their faces in order, to count once."""
    rest = list(family.must)
    rest.remove(JOKER)
    lowest = max((face_code(code) for code in rest if code > JOKER), default=0)
    return (_Family([*rest, LAID_JOKER + face], family.may) for face in range(lowest, FACES))


def _others(family: _Family, largest: list[int], smaller_too: bool) -> Iterator[_Family]:
    """Splits the rest of a family by the first tile in which a play differs from the largest."""
    laid = Counter(largest) - Counter(family.must)
    must, may = list(family.must), list(family.may)
    for code, copies in sorted(Counter(family.may).items()):
        may = [other for other in may if other != code]
        for times in range(0 if smaller_too else laid[code], copies + 1):
            if times != laid[code]:
                yield _Family(must + [code] * times, may)
        if smaller_too:
            must += [code] * laid[code]
        else:
            # What lays no more of any tile is a part of the largest play, and so draws the penalty.
            may = may + [code] * laid[code]


def list_plays(seen: bytes, rules: Rules, penalised: bool) -> Iterator[Packed]:
    table = view.reachable_codes(seen)
    rack = view.expand(seen[view.RACK], range(JOKER + 1))
    real = [code for code in rack if code != JOKER]
    everything = penalised or rules.lay_all == "off"
    fewest = (
        len(most(rack, table, seen[view.POINTS]))
        if rules.lay_all == "most-tiles" and not penalised
        else 0
    )
    # A family waits under a bound on its size. The newest of equals is nearest to a play.
    waiting: list[tuple[int, int, _Family]] = []
    ticket = count(step=-1)

    def add(families: list[_Family], size: int) -> None:
        for family in reversed(families):
            bound = min(size, len(family.must) + len(family.may))
            if bound >= fewest:
                heapq.heappush(waiting, (-bound, next(ticket), family))

    add([_Family([JOKER] * jokers, real) for jokers in range(seen[JOKER], -1, -1)], len(rack))
    while waiting:
        family = heapq.heappop(waiting)[2]
        if family.largest is None:
            if largest := _largest(seen, table, family):
                add([family._replace(largest=largest)], len(largest))
        elif JOKER in family.must and rules.laid_joker == "fixed":
            add(list(_by_face(family)), len(family.largest))
        else:
            packed = with_faces(seen, family.largest)
            if packed and (everything or entry_point(judge)(MEMORY, seen, *packed) == LEGAL):
                yield packed
            add(list(_others(family, family.largest, everything)), len(family.largest))
