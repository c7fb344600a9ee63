"""The canonical arrangement of a table: from 1 upwards, as few tiles as possible go into groups."""

from tourney.jit import Buffer, Record, as_record, compiled
from tourney.solver.frontier import SHORT
from tourney.solver.groups import STARTS, WAYS
from tourney.solver.lanes import ALL, excess, index, lane
from tourney.solver.records import SEARCH
from tourney.solver.transitions import START, extend_runs
from tourney.tabletop.tiles import FACES, LAID_JOKER, NUMBERS

_END = 255
END = bytes([_END])


@compiled
def _slot(state: int) -> int:
    return ((state * 0x2545F4914F6CDD1D) >> 58) & 63


@compiled
def _find_groups(search: Record) -> bool:
    """Leaves the way of each number in `search.way`. False if the table has no arrangement."""
    for number in range(NUMBERS + 1):
        for slot in range(64):
            search.dead_ends[number, slot] = -1
    number = 0
    search.path[0] = START
    search.way[0] = STARTS[index(search.must[0])] - 1
    while 0 <= number < NUMBERS:
        search.way[number] += 1
        state = search.path[number]
        tiles = search.must[number]
        way = search.way[number]
        if way == STARTS[index(tiles) + 1] or WAYS[way] > ALL:
            search.dead_ends[number, _slot(state)] = state
            number -= 1
        elif not excess((state >> SHORT) & ALL, tiles - WAYS[way]):
            ahead = search.must[number + 1]
            after = extend_runs(
                state, tiles - WAYS[way], ahead, search.must[number + 2], search.may_jokers
            )
            if after >= 0 and search.dead_ends[number + 1, _slot(after)] != after:
                number += 1
                search.path[number] = after
                search.way[number] = STARTS[index(ahead)] - 1
    return number > 0


@compiled
def _write_runs(search: Record, colour: int, out: Buffer, size: int) -> int:
    """In the order of their beginnings. The youngest runs are the ones that go on."""
    # Each takes a place in a stack, where it stays for as long as there are more tiles than that.
    for first in range(NUMBERS):
        before = _in_runs(search, first - 1, colour) if first else 0
        for depth in range(_in_runs(search, first, colour) - before - 1, -1, -1):
            number, place = first, depth
            while number < NUMBERS and place < _in_runs(search, number, colour):
                out[size] = colour * NUMBERS + number
                size += 1
                number += 1
                ahead = _in_runs(search, number, colour) if number < NUMBERS else 0
                place += max(0, ahead - _in_runs(search, number - 1, colour))
            out[size] = _END
            size += 1
    return size


@compiled
def _in_runs(search: Record, number: int, colour: int) -> int:
    return lane(search.must[number] - WAYS[search.way[number]], colour)


@compiled
def _write_groups(search: Record, number: int, out: Buffer, size: int) -> int:
    """The number's tiles are dealt out to its groups in turn."""
    tiles = int(WAYS[search.way[number]])
    groups = max(lane(tiles, 0), lane(tiles, 1), lane(tiles, 2), lane(tiles, 3))
    for group in range(groups):
        dealt = 0
        for colour in range(4):
            for _ in range(lane(tiles, colour)):
                if dealt % groups == group:
                    out[size] = colour * NUMBERS + number
                    size += 1
                dealt += 1
        out[size] = _END
        size += 1
    return size


def write_melds(
    memory: Buffer, table: Buffer, jokers: Buffer, first: int, second: int, out: Buffer
) -> int:
    """Writes the melds of a table's counts with a packed play, runs first, each followed by END.

    `jokers` are the faces of those among the counts. Returns the length, or -1 if there are none.
    """
    search = as_record(memory, SEARCH)
    search.may_jokers = 0
    for number in range(NUMBERS):
        search.must[number] = 0
    for face in range(FACES):
        copies = table[face] + ((first >> face) & 1) + ((second >> face) & 1)
        copies += int(first >> FACES == face + 1) + int(second >> FACES == face + 1)
        search.must[face % NUMBERS] += copies << (4 * (face // NUMBERS))
    if not _find_groups(search):
        return -1
    size = 0
    for colour in range(4):
        size = _write_runs(search, colour, out, size)
    for number in range(NUMBERS):
        size = _write_groups(search, number, out, size)
    for joker in range(len(jokers) + 2):
        face = int(jokers[joker - 2]) if joker > 1 else ((second if joker else first) >> FACES) - 1
        for place in range(size if face >= 0 else 0):
            if out[place] == face:
                out[place] = LAID_JOKER + face
                break
    return size
