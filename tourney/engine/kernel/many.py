"""Loops over many games, and over many turns, that never come back to Python."""

import numpy as np

from tourney.engine.kernel.dealing import deal_round
from tourney.engine.kernel.habits import HABITS, proceed_by_habit, recall
from tourney.engine.kernel.menu import find_entry, find_heaviest
from tourney.engine.kernel.observing import OBSERVATION, observe
from tourney.engine.kernel.state import LOG_SIZE, OUTCOME, ROUND, SEATS, VIEW
from tourney.engine.kernel.turns import BEGIN, MOVE, OVER, REFUSED, pose
from tourney.jit import Buffer, Record, as_record, compiled, offset, record, record_at
from tourney.solver.records import KINDS, SEARCH, WEIGHTS

# Orders beyond those that `proceed` takes. FROM_MENU is followed by one for each further entry.
# LOOK poses a finished game for the seat `first`.
DEAL, LOOK, WEIGHED, FROM_MENU = range(4, 8)
ORDER = record(kind=np.int64, first=np.int64, second=np.int64)
_ROW = record(number=np.int64)

BOARD = record(
    key=(np.uint8, 16),  # Of the mover's Dice.
    chair=np.int64,  # Tells the mover's seat of this game from all others that are in flight.
    scores=(np.int64, SEATS),
    won=(np.int64, SEATS),
    round=np.int64,
    rounds=np.int64,
)
# All that a strategy is given of a turn. A GAME starts with it.
ASKED = record(board=BOARD, seen=VIEW)
GAME = record(
    board=BOARD,
    state=ROUND,
    seed=np.int64,
    block=np.int64,
    mover=np.int64,
    keys=(np.uint8, (SEATS, 16)),
    habits=HABITS,
)
# The start of a ROUND, which is kept when it ends.
ENDED = record(public=VIEW, outcome=OUTCOME, over=np.bool_, racks=(np.int8, (SEATS, KINDS)))
_GAME_SIZE, _ENDED_SIZE, _STATE = GAME.itemsize, ENDED.itemsize, offset(GAME, "state")


@compiled
def _choose(search: Record, view: Record, order: Record, weights: Buffer, place: int) -> None:
    """Turns an order that needs a search into a MOVE."""
    if order.kind < WEIGHED:
        return
    if order.kind == WEIGHED:
        given = record_at(weights, place, WEIGHTS)
        for code in range(KINDS):
            search.weight[code] = given.of[code]
        find_heaviest(search, view)
    else:
        find_entry(search, view, order.kind - FROM_MENU)
    order.kind, order.first, order.second = MOVE, search.found[0], search.found[1]


@compiled
def _deal(game: Record, ended: Record, scripted: int) -> None:
    """A `scripted` round follows the log that is already where it will be kept."""
    state = game.state
    deal_round(state, game.seed, game.block, game.board.round)
    state.scripted = scripted > 0
    for place in range(LOG_SIZE if scripted else 0):
        state.script[place] = ended.public.log[place]


def step_games(
    games: Buffer,
    archive: Buffer,
    search_memory: Buffer,
    rows: Buffer,
    orders: Buffer,
    weights: Buffer,
    count: int,
    scripted: int,
) -> int:
    """Carries out an order in each of some games, and goes on to its next turn, even a round later.

    Returns how many were illegal. Those change nothing, and their kind becomes REFUSED.
    """
    search = as_record(search_memory, SEARCH)
    refused = 0
    for place in range(count):
        row = record_at(rows, place, _ROW).number
        game, order = record_at(games, row, GAME), record_at(orders, place, ORDER)
        board, state = game.board, game.state
        if order.kind == LOOK:
            state.public.seat = order.first
            pose(state)
            continue
        if order.kind == WEIGHED and recall(
            search, game.habits, state.public, record_at(weights, place, WEIGHTS)
        ):
            order.kind, order.first, order.second = MOVE, search.found[0], search.found[1]
        _choose(search, state.public, order, weights, place)
        action = order.kind
        while True:
            kept = row * board.rounds + board.round
            if action == DEAL:
                _deal(game, record_at(archive, kept, ENDED), scripted)
                action = BEGIN
            mover = proceed_by_habit(search, state, game.habits, action, order.first, order.second)
            if mover != OVER:
                break
            for byte in range(_ENDED_SIZE):
                archive[kept * _ENDED_SIZE + byte] = games[row * _GAME_SIZE + _STATE + byte]
            for seat in range(state.public.rules.players):
                board.scores[seat] += state.outcome.score[seat]
            board.won[state.outcome.winner] += 1
            board.round += 1
            if board.round == board.rounds:
                break
            action = DEAL
        if mover == REFUSED:
            order.kind = REFUSED
            refused += 1
        else:
            game.mover = mover
            board.chair = row * state.public.rules.players + mover
            for byte in range(16):
                board.key[byte] = game.keys[mover, byte]
    return refused


def study_turns(
    asked: Buffer, search_memory: Buffer, orders: Buffer, weights: Buffer, out: Buffer, count: int
) -> None:
    """Fills `out` with observations. If that is empty, it finds the plays of the orders instead."""
    search = as_record(search_memory, SEARCH)
    for place in range(count):
        turn = record_at(asked, place, ASKED)
        if len(out):
            observe(search, turn.board, turn.seen, record_at(out, place, OBSERVATION))
        else:
            _choose(search, turn.seen, record_at(orders, place, ORDER), weights, place)
