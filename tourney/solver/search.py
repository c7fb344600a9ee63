"""The compiled search, as Python calls it."""

from collections.abc import Iterable, Sequence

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


def position(rack: Iterable[int] = (), table: Iterable[int] = (), points: int = 0) -> bytearray:
    """A POSITION from tile codes. A joker without a face, on the table, is a loose one."""
    on_table = count((code if code == JOKER else face_code(code) for code in table), KINDS)
    return count(rack, KINDS) + on_table + bytes([points])


def most(rack: Iterable[int], table: Iterable[int], points: int = 0) -> list[int]:
    """The codes of the play that lays the most tiles; none if no play leaves only melds."""
    return unpack(entry_point(best_play)(MEMORY, position(rack, table, points), b"", b"", 0))


def name_jokers(codes: Sequence[int], points: int = 0) -> list[int] | None:
    """The same tiles with a face for every joker, or None if no faces let them form melds."""
    jokers = codes.count(JOKER)
    named = [code for code in codes if code != JOKER]
    faces = most([JOKER] * jokers, named, points) if jokers else []
    return named + faces if len(faces) == jokers else None


def arrange(codes: Sequence[int], tiles: Sequence[Tile]) -> tuple[Meld, ...] | None:
    """The canonical melds for these tiles, runs first, or None if they form none."""
    named = name_jokers(codes)
    if named is None:
        return None
    whole = position(table=named)
    in_runs = bytearray(whole)
    if not entry_point(split_off_groups)(MEMORY, in_runs):
        return None
    runs, everything = in_runs[KINDS : KINDS + FACES], whole[KINDS : KINDS + FACES]
    melds = _runs(runs) + _groups([all_ - run for all_, run in zip(everything, runs, strict=True)])
    for joker in sorted(code for code in named if code >= LAID_JOKER):
        meld = next(meld for meld in melds if face_code(joker) in meld)
        meld[meld.index(face_code(joker))] = joker
    return tuple([Meld(map(tiles.__getitem__, meld)) for meld in melds])


def _runs(counts: bytearray) -> list[list[int]]:
    runs: list[list[int]] = []
    going: list[list[int]] = []
    for face, copies in enumerate(counts):
        if face % NUMBERS == 0 or not copies:
            going = []
        # The youngest runs are first, and they are the ones that must go on.
        while len(going) < copies:
            going.insert(0, [])
            runs.append(going[0])
        del going[copies:]
        for run in going:
            run.append(face)
    return runs


def _groups(counts: list[int]) -> list[list[int]]:
    groups = []
    for number in range(NUMBERS):
        if size := max(counts[number::NUMBERS]):
            faces = [face for face in range(number, FACES, NUMBERS) for _ in range(counts[face])]
            groups += [faces[start::size] for start in range(size)]
    return groups


def heap(codes: Iterable[int]) -> int:
    """Tiles as a POSITION in one integer, so that heaps can be added. A faceless joker is in
    the rack.
    """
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
    positions[:], positions[:, :KINDS] = position(table=table), racks
    ask, rows = entry_point(best_play), positions.view(f"V{POSITION.itemsize}").ravel().tolist()
    return np.array([ask(MEMORY, row, b"", b"", WHETHER)[0] for row in rows], bool)
