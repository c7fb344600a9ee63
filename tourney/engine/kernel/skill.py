"""A round's skill: its worth before the deal, and a step wherever a player leaves its stand-in.

The two plays of a step are played out on the same shuffles. In those, each seat draws from a place
of its own in the pool. That is as random as drawing from the top, and a seat then gets the same
tiles after either play, however many the others have drawn.
"""

import numpy as np

from tourney.engine.kernel.dealing import absorb, deal_round, shuffle_pool
from tourney.engine.kernel.stand_ins import (
    PLAYS,
    QUESTIONS,
    STAND_IN,
    answer,
    make_play,
    move_as,
)
from tourney.engine.kernel.state import BOX, DRAWN, FAULT, ROUND, SEATS
from tourney.engine.kernel.turns import BEGIN, FOLLOW, OVER, follow, proceed, read_script
from tourney.jit import Buffer, Record, as_record, compiled, record, record_at
from tourney.solver.records import KINDS, SEARCH
from tourney.tabletop.tiles import FACES

STORED, ONE, OTHER = range(STATES := 3)  # The ROUND records that are worked on.
_SIZE = ROUND.itemsize
WEIGHING = record(
    stand_ins=(STAND_IN, SEATS),
    seed=np.int64,
    block=np.int64,
    round=np.int64,
    playouts=np.int64,
    sums=(np.int64, SEATS),  # The answer, over all playouts.
    order=(np.int8, BOX),
    taken=(np.int8, BOX),
    offered=(np.int64, DRAWN + 1),
    places=(np.int64, SEATS),
)
DECISION = record(seat=np.int8, answers=(np.int8, QUESTIONS), agrees=(np.uint8, PLAYS))


@compiled
def _copy(states: Buffer, target: int) -> Record:
    start = np.uint64(target * _SIZE)
    for byte in range(_SIZE):
        states[start + np.uint64(byte)] = states[np.uint64(byte)]
    return record_at(states, target, ROUND)


@compiled
def _are_alike(one: Record, other: Record, seat: int) -> bool:
    """After two plays in one turn."""
    differences = (one.over ^ other.over) | (one.public.continuing ^ other.public.continuing)
    for code in range(KINDS):
        differences |= one.racks[seat, code] != other.racks[seat, code]
    for face in range(FACES):
        differences |= one.public.table[face] != other.public.table[face]
    return not differences


@compiled
def _offer(state: Record, task: Record, size: int) -> None:
    """Puts the mover's own next tiles on top of the pool."""
    view = state.public
    place = task.places[view.seat]
    for depth in range(min(view.rules.penalty_tiles, view.pool_size)):
        while task.taken[place]:
            place = place + 1 if place + 1 < size else 0
        task.offered[depth] = place
        state.pool[view.pool_size - 1 - depth] = task.order[place]
        place = place + 1 if place + 1 < size else 0


@compiled
def _play_out(search: Record, state: Record, task: Record, follows: int, sign: int) -> None:
    """From a shuffled pool. The first move is the stored one if it `follows`."""
    view = state.public
    size = int(view.pool_size)
    for place in range(size):
        task.order[place] = state.pool[place]
        task.taken[place] = 0
    for seat in range(view.rules.players):
        task.places[seat] = seat * size // view.rules.players
    while not state.over:
        seat, before = int(view.seat), int(view.pool_size)
        # A forfeit pays for the whole pool, which must then be as it was.
        if not (follows and view.rules.forfeits and read_script(state) & FAULT):
            _offer(state, task, size)
        if follows:
            follow(search, state)
        else:
            move_as(search, state, task.stand_ins[seat])
        follows = 0
        for depth in range(before - view.pool_size):
            task.taken[task.offered[depth]] = 1
            task.places[seat] = task.offered[depth]
    for seat in range(view.rules.players):
        task.sums[seat] += sign * state.outcome.score[seat]


@compiled
def _step(search: Record, states: Buffer, task: Record) -> None:
    """Its shuffles are the same in all games of a block, so that twins' steps cancel."""
    for playout in range(2 * task.playouts):
        state = _copy(states, ONE)
        state.generator = 1
        for key in (task.seed, task.block, task.round):
            absorb(state, key)
        absorb(state, int(state.public.turn))
        absorb(state, playout // 2)
        shuffle_pool(state)
        _play_out(search, state, task, playout % 2, 2 * (playout % 2) - 1)


def weigh_round(search_memory: Buffer, states: Buffer, asked: Buffer, before_deal: int) -> int:
    """Sums playouts: on fresh deals, or for the steps of the round that is STORED.

    Returns OVER, unless the stored moves do not fit.
    """
    search, task = as_record(search_memory, SEARCH), as_record(asked, WEIGHING)
    stored = record_at(states, STORED, ROUND)
    for seat in range(SEATS):
        task.sums[seat] = 0
    if before_deal:
        for playout in range(task.playouts):
            state = _copy(states, ONE)
            # No real seed is negative.
            deal_round(state, ~task.seed, task.block, task.round * task.playouts + playout)
            _play_out(search, state, task, 0, 1)
        return OVER
    mover = proceed(search, stored, BEGIN, 0, 0)
    while mover >= 0:
        one, other = _copy(states, ONE), _copy(states, OTHER)
        move_as(search, other, task.stand_ins[mover])
        if follow(search, one) and not _are_alike(one, other, mover):
            _step(search, states, task)
        mover = proceed(search, stored, FOLLOW, 0, 0)
    return mover


def study_round(search_memory: Buffer, states: Buffer, out: Buffer) -> int:
    """Writes a DECISION for each play of the round that is STORED, and gives their number."""
    search, stored = as_record(search_memory, SEARCH), record_at(states, STORED, ROUND)
    count = 0
    mover = proceed(search, stored, BEGIN, 0, 0)
    while mover >= 0:
        one, decision = _copy(states, ONE), record_at(out, count, DECISION)
        is_sound = not read_script(one) & FAULT
        if is_sound and follow(search, one):
            decision.seat = mover
            for question in range(QUESTIONS):
                decision.answers[question] = answer(search, stored.public, question)
            for play in range(PLAYS):
                other = _copy(states, OTHER)
                make_play(search, other, play)
                decision.agrees[play] = _are_alike(one, other, mover)
            count += 1
        mover = proceed(search, stored, FOLLOW, 0, 0)
    return count
