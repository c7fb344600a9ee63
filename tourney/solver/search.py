"""The compiled search, as Python calls it."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from operator import sub

import numpy as np
from numpy.typing import NDArray

from tourney.jit import entry_point
from tourney.solver.arrange import split_off_groups
from tourney.solver.best_play import WHETHER, best_play
from tourney.solver.packing import unpack
from tourney.solver.records import KINDS, POSITION, SEARCH
from tourney.tabletop.melds import Meld
from tourney.tabletop.tiles import FACES, JOKER, LAID_JOKER, NUMBERS, Tile, count, face_code

# One working memory serves the process: compiled calls hold the GIL, and return what they find.
MEMORY = bytearray(SEARCH.itemsize)
_AS_ON_TABLE = bytes(map(face_code, range(256)))  # The joker without a face stays itself.


def position(rack: Iterable[int] = (), table: Iterable[int] = (), points: int = 0) -> bytearray:
    """A POSITION from tile codes. A joker without a face, on the table, is a loose one."""
    on_table = count(bytes(table).translate(_AS_ON_TABLE), KINDS)
    return count(rack, KINDS) + on_table + bytes([points])


def most(rack: Iterable[int], table: Iterable[int], points: int = 0) -> list[int]:
    """The codes of the play that lays the most tiles; none if no play leaves only melds."""
    return unpack(entry_point(best_play)(MEMORY, position(rack, table, points), b"", b"", 0))


def name_jokers(codes: Sequence[int], points: int = 0) -> list[int] | None:
    """The same tiles with a face for every joker, or None if no faces let them form melds."""
    if not (jokers := codes.count(JOKER)):
        return list(codes)
    named = [code for code in codes if code != JOKER]
    faces = most([JOKER] * jokers, named, points)
    return named + faces if len(faces) == jokers else None


def arrange(codes: Sequence[int], tiles: Sequence[Tile]) -> tuple[Meld, ...] | None:
    """The canonical melds for these tiles, runs first, or None if they form none."""
    melds = arrange_codes(codes)
    if melds is None:
        return None
    return tuple([Meld(map(tiles.__getitem__, meld)) for meld in melds])


def arrange_codes(codes: Sequence[int]) -> list[tuple[int, ...]] | None:
    named = name_jokers(codes)
    if named is None:
        return None
    whole = position(table=named)
    in_runs = bytearray(whole)
    if not entry_point(split_off_groups)(MEMORY, in_runs):
        return None
    runs = bytes(in_runs[KINDS : KINDS + FACES])
    everything = whole[KINDS : KINDS + FACES]
    groups = bytes(map(sub, everything, runs))
    melds: list[tuple[int, ...]] = []
    for first in range(0, FACES, NUMBERS):
        melds += _runs(first, runs[first : first + NUMBERS])
    for number in range(NUMBERS):
        melds += _groups(number, groups[number::NUMBERS])
    for joker in sorted([code for code in named if code >= LAID_JOKER]):
        place, meld = next(found for found in enumerate(melds) if face_code(joker) in found[1])
        at = meld.index(face_code(joker))
        melds[place] = (*meld[:at], joker, *meld[at + 1 :])
    return melds


@lru_cache(1 << 12)
def _runs(first: int, counts: bytes) -> tuple[tuple[int, ...], ...]:
    """The runs of one colour, whose lowest face is `first`."""
    runs: list[list[int]] = []
    going: list[list[int]] = []
    for face, copies in enumerate(counts, first):
        # The youngest runs are first, and they are the ones that must go on.
        while len(going) < copies:
            going.insert(0, [])
            runs.append(going[0])
        del going[copies:]
        for run in going:
            run.append(face)
    return tuple(map(tuple, runs))


@cache
def _groups(number: int, counts: bytes) -> tuple[tuple[int, ...], ...]:
    """The groups of one number, from its count in each colour."""
    faces = [
        number + NUMBERS * colour for colour, copies in enumerate(counts) for _ in range(copies)
    ]
    return tuple(tuple(faces[start :: max(counts)]) for start in range(max(counts)))


def heap(codes: Iterable[int]) -> int:
    """Tiles as a POSITION in one integer, which can be added. A bare joker is in the rack."""
    return sum(1 << (8 * (JOKER if code == JOKER else KINDS + face_code(code))) for code in codes)


def can_arrange(tiles: int) -> bool:
    """Whether a `heap` forms melds. Much quicker than `arrange`."""
    asked = bytearray(tiles.to_bytes(POSITION.itemsize, "little"))
    if asked[JOKER]:
        return bool(entry_point(best_play)(MEMORY, asked, b"", b"", WHETHER)[0])
    return bool(entry_point(split_off_groups)(MEMORY, asked))


def can_lay_whole(racks: NDArray[np.integer], table: Iterable[int]) -> NDArray[np.bool_]:
    """For each row of counts, whether that whole rack and the table form melds."""
    positions = np.empty((len(racks), POSITION.itemsize), np.int8)
    positions[:] = position(table=table)
    positions[:, :KINDS] = racks
    ask = entry_point(best_play)
    rows = positions.view(f"V{POSITION.itemsize}").ravel().tolist()
    return np.array([ask(MEMORY, row, b"", b"", WHETHER)[0] for row in rows], bool)
