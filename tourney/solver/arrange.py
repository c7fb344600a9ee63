"""The canonical arrangement of a table: from 1 upwards, as few tiles as possible go into groups."""

from tourney.jit import Buffer, as_record, compiled
from tourney.solver.frontier import SHORT
from tourney.solver.groups import STARTS, WAYS
from tourney.solver.lanes import ALL, excess, index, lane
from tourney.solver.position import set_position
from tourney.solver.records import POSITION, SEARCH
from tourney.solver.transitions import START, extend_runs
from tourney.tabletop.tiles import NUMBERS


@compiled
def _slot(state: int) -> int:
    return ((state * 0x2545F4914F6CDD1D) >> 58) & 63


def split_off_groups(memory: Buffer, table: Buffer) -> bool:
    """Takes the tiles of the groups off the position's table. False if it has no arrangement."""
    search, position = as_record(memory, SEARCH), as_record(table, POSITION)
    set_position(search, position)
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
    if number < 0:
        return False
    for number in range(NUMBERS):
        for colour in range(4):
            position.table[colour * NUMBERS + number] -= lane(int(WAYS[search.way[number]]), colour)
    return True
