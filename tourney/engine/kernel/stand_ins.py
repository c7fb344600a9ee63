"""Stand-ins: small trees of questions about a turn, with one of a few quick plays at each leaf."""

import math

import numpy as np

from tourney.engine.kernel.judging import PENALISED, ruling
from tourney.engine.kernel.menu import LEAST, NOTHING, find_entry
from tourney.engine.kernel.state import PENALTY
from tourney.engine.kernel.turns import can_move, draw_instead, pose, take_turn
from tourney.jit import Record, compiled, record
from tourney.solver.best_play import can_go_out, find_best
from tourney.solver.position import copy_position
from tourney.solver.records import KINDS
from tourney.tabletop.tiles import FACES, JOKER, NUMBERS

# What a tree may ask. Those from GOES_OUT on take a search.
OPENED, NEAREST, POOL, HELD, JOKERS, GOES_OUT, MOST_LAID = range(QUESTIONS := 7)
LEAF = -1

# What a play weighs a tile by: so much for the tile and for each of its points, whether it lays
# jokers, and whether it looks at the table. Of two that fit an entrant alike, the first is taken.
_WEIGHINGS = np.array(
    [
        [each, point, jokers, 1]
        for jokers in (1, 0)
        for each, point in ((0.01, 1), (0, 1), (1, 0), (1000, 1), (300, -1))
    ]
    + [[0.01, 1, 1, 0], [1, 0, 1, 0]]
)
_WEIGHED = len(_WEIGHINGS)
PLAYS = _WEIGHED + 2  # With NOTHING and LEAST from the menu.

LAYS_NOTHING = _WEIGHED

MOST_NODES = 127
# If the answer to `question` is at most `most`, it goes to `then`, and otherwise to `otherwise`.
# A LEAF has its play in `then`.
NODE = record(question=np.int64, most=np.int64, then=np.int64, otherwise=np.int64)
STAND_IN = record(nodes=(NODE, MOST_NODES))


@compiled
def _find_play(search: Record, view: Record, play: int) -> None:
    if play >= _WEIGHED:
        find_entry(search, view, NOTHING if play == LAYS_NOTHING else LEAST)
        return
    each, point = _WEIGHINGS[play, 0], _WEIGHINGS[play, 1]
    copy_position(view.position, search.asked)
    for face in range(FACES):
        search.weight[face] = each + point * (face % NUMBERS + 1)
        search.asked.table[face] *= int(_WEIGHINGS[play, 3])
    search.asked.loose *= int(_WEIGHINGS[play, 3])
    joker = max(each + point * view.rules.joker_points, 0.001)
    search.weight[JOKER] = joker if _WEIGHINGS[play, 2] else -math.inf
    search.ranked = search.whole_rack = False
    find_best(search)


@compiled
def answer(search: Record, view: Record, question: int) -> int:
    if question == OPENED:
        return int(view.opened[view.seat])
    if question == NEAREST:
        nearest = 127
        for seat in range(view.rules.players):
            nearest = nearest if seat == view.seat else min(nearest, int(view.rack_sizes[seat]))
        return nearest
    if question == POOL:
        return int(view.pool_size)
    if question == HELD:
        return int(view.rack_sizes[view.seat])
    if question == JOKERS:
        return int(view.position.rack[JOKER])
    if question == GOES_OUT:
        return int(can_go_out(search, view.position))
    _find_play(search, view, 0)
    laid = 0
    for code in range(KINDS if search.found[0] else 0):
        laid += search.laid[code]
    return laid


@compiled
def make_play(search: Record, state: Record, play: int) -> None:
    """For a mover whose position is posed, and who can lay something."""
    _find_play(search, state.public, play)
    first, second = search.found[0], search.found[1]
    penalised = ruling(search, state.public, first, second) == PENALISED
    take_turn(search, state, first, second, PENALTY * penalised)


@compiled
def move_as(search: Record, state: Record, stand_in: Record) -> None:
    pose(state)
    if not can_move(search, state):
        draw_instead(state)
        return
    node = stand_in.nodes[0]
    while node.question != LEAF:
        is_low = answer(search, state.public, node.question) <= node.most
        node = stand_in.nodes[node.then if is_low else node.otherwise]
    make_play(search, state, node.then)
