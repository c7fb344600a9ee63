"""Playing a round out from what one player can see."""

import numpy as np

from tourney.engine.kernel.hidden_tiles import deal_unseen
from tourney.engine.kernel.judging import PENALISED, ruling
from tourney.engine.kernel.state import MOST_TILES, OFF, PENALTY, ROUND, VIEW
from tourney.engine.kernel.turns import NO_TILE, draw_instead, pose, take_turn, tile_needed
from tourney.jit import Buffer, Record, as_record, compiled, inlined, record
from tourney.solver.best_play import find_best_with
from tourney.solver.position import at_a_glance, copy_position
from tourney.solver.records import KINDS, SEARCH
from tourney.tabletop.tiles import FACES, JOKER, NUMBERS

CHUNK = 64  # Playouts in one call, so that Python gets to handle Ctrl-C.
SCORES = record(of=(np.int16, CHUNK))
PLAYOUTS = record(
    first=np.int64,
    second=np.int64,
    key=np.int64,
    start=np.int64,
    count=np.int64,
    hold=np.int64,
    stuck=np.int64,
    deal_only=np.int64,
)
VIEW_SIZE = VIEW.itemsize
NEARLY_OUT = 3  # Jokers are let go once an opponent has this many tiles or fewer.


@compiled
def _holds_jokers(view: Record) -> bool:
    safe = view.rules.lay_all == OFF and view.pool_size > 0
    for seat in range(view.rules.players):
        safe &= seat == view.seat or view.rack_sizes[seat] > NEARLY_OUT
    return bool(safe and view.position.rack[JOKER] > 0)


@inlined
def _choose_play(search: Record, view: Record, hold: int, needed: int) -> bool:
    """Sheds the most points, but holds a joker unless it goes out. False if it has no play."""
    if needed == NO_TILE or not at_a_glance(search, view.position, needed):
        return False
    copy_position(view.position, search.asked)
    for face in range(FACES):
        search.weight[face] = face % NUMBERS + 1
    # Even a joker worth nothing is laid.
    search.weight[JOKER] = max(view.rules.joker_points, 0.001)
    search.ranked = search.whole_rack = False
    if view.rules.lay_all == MOST_TILES:
        for code in range(KINDS):
            search.weight[code] += 100_000  # Anything but the most tiles would draw the penalty.
    find_best_with(search, needed, 0)
    if not search.found[0]:
        return False
    if hold and search.found[0] >> FACES and _holds_jokers(view):
        left = view.rack_sizes[view.seat]
        for code in range(KINDS):
            left -= search.laid[code]
        if left:
            search.asked.rack[JOKER] = 0
            find_best_with(search, needed, 0)
    return True


def play_out(
    search_memory: Buffer, round_memory: Buffer, seen_memory: Buffer, asked: Buffer, out: Buffer
) -> None:
    """Scores some playouts of one legal play for the mover, or only makes the first one's deal."""
    search, state = as_record(search_memory, SEARCH), as_record(round_memory, ROUND)
    seen = as_record(seen_memory, VIEW)
    task = as_record(asked, PLAYOUTS)
    scores = as_record(out, SCORES)
    flags = PENALTY * (ruling(search, seen, task.first, task.second) == PENALISED)
    for playout in range(task.count):
        for place in range(VIEW_SIZE):
            round_memory[place] = seen_memory[place]
        deal_unseen(search, state, seen, task.key, task.start + playout, task.stuck)
        if task.deal_only:
            return
        take_turn(search, state, task.first, task.second, flags)
        while not state.over:
            pose(state)
            if not _choose_play(search, state.public, task.hold, tile_needed(state)):
                draw_instead(state)
                continue
            first, second = search.found[0], search.found[1]
            penalised = first != 0 and ruling(search, state.public, first, second) == PENALISED
            take_turn(search, state, first, second, PENALTY * penalised)
        scores.of[playout] = state.outcome.score[seen.seat]
