"""The compiled search, as Python calls it."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from tourney.jit import entry_point
from tourney.solver.arrange import END, write_melds
from tourney.solver.best_play import WHETHER, WHOLE_RACK, best_play
from tourney.solver.packing import REAL, Packed, faces_laid, left_of, unpack
from tourney.solver.records import KINDS, POSITION, SEARCH
from tourney.tabletop.melds import Meld
from tourney.tabletop.tiles import (
    FACES,
    JOKER,
    Tile,
    count,
    face_code,
    tile_set,
)

# One working memory serves the process: compiled calls hold the GIL, and return what they find.
MEMORY = bytearray(SEARCH.itemsize)
_WRITTEN_SIZE = 256
_NO_FACES = bytes(FACES)
_AS_ON_TABLE = bytes(map(face_code, range(256)))  # The joker without a face stays itself.


def position(rack: Iterable[int] = (), table: Iterable[int] = (), points: int = 0) -> bytearray:
    """A POSITION from tile codes. A joker without a face, on the table, is a loose one."""
    on_table = count(bytes(table).translate(_AS_ON_TABLE), KINDS)
    return count(rack, KINDS) + on_table + bytes([points])


def most(rack: Iterable[int], table: Iterable[int], points: int = 0) -> list[int]:
    """The codes of the play that lays the most tiles; none if no play leaves only melds."""
    return unpack(entry_point(best_play)(MEMORY, position(rack, table, points), b"", b"", 0))


def named(asked: bytes, packed: Packed) -> Packed:
    """A play in this POSITION, with a face for each UNNAMED joker."""
    only_laid = bytearray(asked)
    for code in left_of(asked, packed):
        only_laid[code] -= 1
    found: Packed = entry_point(best_play)(MEMORY, only_laid, b"", b"", WHOLE_RACK)
    return found


def name_jokers(codes: Sequence[int], points: int = 0) -> list[int] | None:
    """The same tiles with a face for every joker, or None if no faces let them form melds."""
    if not (jokers := codes.count(JOKER)):
        return list(codes)
    others = [code for code in codes if code != JOKER]
    faces = most([JOKER] * jokers, others, points)
    return others + faces if len(faces) == jokers else None


def written_melds(table: bytes, fixed: bytes, bare: int, laid: Packed = (0, 0)) -> bytes:
    """The canonical melds as codes, each followed by END. Empty if there are none.

    `table` counts faces, those of `fixed` jokers too. A `bare` one gets the first that fits.
    """
    if bare:
        counts = int.from_bytes(table, "little") + faces_laid(laid)
        asked = _NO_FACES + bytes([bare]) + counts.to_bytes(FACES + 2, "little")
        faces = entry_point(best_play)(MEMORY, asked, b"", b"", 0)
        if not faces[bare - 1]:
            return b""
        fixed += bytes([(copy >> FACES) - 1 for copy in laid if copy > REAL])
        table, laid = asked[KINDS:], faces
    out = bytearray(_WRITTEN_SIZE)  # Not shared, since another thread may write before it is read.
    return bytes(out[: max(0, entry_point(write_melds)(MEMORY, table, fixed, *laid, out))])


class _Melds(dict[bytes, Meld]):
    """By their codes. Few differ, so each is made once."""

    def __init__(self, tiles: Sequence[Tile]) -> None:
        self._tiles = tiles

    def __missing__(self, codes: bytes) -> Meld:
        return self.setdefault(codes, Meld(map(self._tiles.__getitem__, codes)))


@cache
def _melds(joker_points: int) -> Callable[[bytes], Meld]:
    return _Melds(tile_set(joker_points)).__getitem__


def melds_of(written: bytes, tiles: Sequence[Tile]) -> tuple[Meld, ...]:
    return tuple(map(_melds(tiles[JOKER].points), written.split(END)[:-1]))


def arrange(codes: Sequence[int], tiles: Sequence[Tile]) -> tuple[Meld, ...] | None:
    """The canonical melds for these tiles, runs first, or None if they form none."""
    table = bytes(position(table=codes)[KINDS : KINDS + FACES])
    fixed = bytes([face_code(code) for code in codes if code > JOKER])
    return melds_of(written_melds(table, fixed, codes.count(JOKER)), tiles) or (
        None if codes else ()
    )


def heap(codes: Iterable[int]) -> int:
    """Tiles as a POSITION in one integer, which can be added. A bare joker is in the rack."""
    return sum(1 << (8 * (JOKER if code == JOKER else KINDS + face_code(code))) for code in codes)


def can_arrange(tiles: int) -> bool:
    """Whether a `heap` forms melds. Much quicker than `arrange`."""
    asked = bytearray(tiles.to_bytes(POSITION.itemsize, "little"))
    if asked[JOKER]:
        return bool(entry_point(best_play)(MEMORY, asked, b"", b"", WHETHER)[0])
    out = bytearray(_WRITTEN_SIZE)
    return bool(entry_point(write_melds)(MEMORY, asked[KINDS:], b"", 0, 0, out) >= 0)


def can_lay_whole(racks: NDArray[np.integer], table: Iterable[int]) -> NDArray[np.bool_]:
    """For each row of counts, whether that whole rack and the table form melds."""
    positions = np.empty((len(racks), POSITION.itemsize), np.int8)
    positions[:] = position(table=table)
    positions[:, :KINDS] = racks
    ask = entry_point(best_play)
    rows = positions.view(f"V{POSITION.itemsize}").ravel().tolist()
    return np.array([ask(MEMORY, row, b"", b"", WHETHER)[0] for row in rows], bool)
