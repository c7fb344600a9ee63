"""Completing a play that holds tiles back, where the rules forbid that."""

from tourney.engine.kernel.judging import move_tiles
from tourney.engine.kernel.state import MOST_TILES
from tourney.jit import Record, compiled
from tourney.solver.best_play import find_best, find_most
from tourney.solver.packing import REAL
from tourney.solver.position import copy_position
from tourney.solver.records import KINDS
from tourney.tabletop.tiles import JOKER


@compiled
def _tiles_found(search: Record) -> int:
    tiles = 0
    for code in range(KINDS if search.found[0] else 0):
        tiles += search.laid[code]
    return tiles


@compiled
def completion(search: Record, view: Record, first: int, second: int) -> tuple[int, int, int, int]:
    """Two packed plays that together are complete: what is kept of this one, and what is added."""
    asked = search.asked
    copy_position(view.position, asked)
    if view.rules.lay_all == MOST_TILES:
        find_most(search)
        first &= search.found[0] & REAL
        second &= search.found[1] & first
        one, other = search.found[0] ^ first, search.found[1] ^ second
        return first, second, one | (other & REAL), other & (one | ~REAL)
    move_tiles(asked, first)
    move_tiles(asked, second)
    find_most(search)
    one, other = search.found[0], search.found[1]
    jokers = int(first > REAL) + int(second > REAL)
    if jokers and view.rules.free_jokers:
        # A free joker takes another face if more can be laid so.
        most = _tiles_found(search) + jokers
        copy_position(view.position, asked)
        move_tiles(asked, first & REAL)
        move_tiles(asked, second & REAL)
        for code in range(KINDS):
            search.weight[code] = 1000.0 if code == JOKER else 1.0
        find_best(search)
        if _tiles_found(search) > most:
            return first & REAL, second & REAL, search.found[0], search.found[1]
    return first, second, one, other
