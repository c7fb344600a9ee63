"""Seats that give the same weights in every turn.

To learn whether such a seat can lay anything, the engine looks for its best play, which takes no
longer. The play is then ready if the seat gives those weights once more.
"""

import numpy as np

from tourney.engine.kernel.state import SEATS
from tourney.engine.kernel.turns import (
    NO_TILE,
    OVER,
    REFUSED,
    act,
    call_mover,
    draw_instead,
    is_asked,
    pose,
    tile_needed,
)
from tourney.jit import Record, compiled, inlined, record
from tourney.solver.best_play import find_best_with
from tourney.solver.position import UNKNOWN, at_a_glance, copy_position, remember
from tourney.solver.records import KINDS

HABITS = record(
    ready=(np.int64, 2),  # The mover's packed play by its last weights, if that was looked for.
    steady=(np.int8, SEATS),  # Its last weights were those before, and want every tile laid.
    weights=(np.float64, (SEATS, KINDS)),
)
_LIGHTEST, _HEAVIEST = 1e-6, 1e6  # Between these, the search rounds no weight to 0.


@compiled
def recall(search: Record, habits: Record, view: Record, weights: Record) -> bool:
    """Notes the mover's weights. Returns whether their play was ready, and is in `search.found`."""
    last, steady = habits.weights[view.seat], True
    for code in range(KINDS):
        weight = weights.of[code]
        steady &= (weight == last[code]) & (weight >= _LIGHTEST) & (weight <= _HEAVIEST)
        last[code] = weight
    habits.steady[view.seat] = steady
    if not (steady and habits.ready[0]):
        return False
    copy_position(view.position, search.asked)
    search.found[0], search.found[1] = habits.ready[0], habits.ready[1]
    search.found_all = True
    return True


@inlined
def _has_a_play(search: Record, state: Record, habits: Record) -> bool:
    view, needed = state.public, tile_needed(state)
    known = 0 if needed == NO_TILE else at_a_glance(search, view.position, needed)
    if known != UNKNOWN:
        return known > 0
    last = habits.weights[view.seat]
    for code in range(KINDS):
        search.weight[code] = last[code]
    copy_position(view.position, search.asked)
    search.ranked = search.whole_rack = False
    find_best_with(search, needed, 0)
    habits.ready[0], habits.ready[1] = search.found[0], search.found[1]
    return remember(search, view.position, search.found[0] > 0)


@inlined
def proceed_by_habit(
    search: Record, state: Record, habits: Record, action: int, first: int, second: int
) -> int:
    """`proceed`, for a game that has habits."""
    if not act(search, state, action, first, second):
        return REFUSED
    habits.ready[0] = 0
    while not state.over:
        pose(state)
        if habits.steady[state.public.seat] and not state.scripted:
            asked = _has_a_play(search, state, habits)
        else:
            asked = is_asked(search, state)
        if asked:
            return call_mover(state.public)
        draw_instead(state)
    return OVER
