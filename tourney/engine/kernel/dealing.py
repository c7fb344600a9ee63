"""Shuffling, dealing and the draw for the start.

The generator is SplitMix64, written out here so that no library upgrade changes a deal. Stored runs
replay from their seeds, so what this file does is part of the run folder's format.
"""

import numpy as np

from tourney.engine.kernel.state import ROUND, SEATS, START_DRAWS
from tourney.jit import Buffer, Record, as_record, compiled
from tourney.solver.records import KINDS
from tourney.tabletop.tiles import FACES, JOKER, NUMBERS

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


@compiled
def _next(state: Record) -> np.uint64:
    state.generator += _STEP
    bits = (state.generator ^ (state.generator >> np.uint64(30))) * _FIRST
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND
    return np.uint64(bits ^ (bits >> np.uint64(31)))


@compiled
def absorb(state: Record, key: int) -> None:
    """Makes the generator depend on one more number."""
    state.generator += np.uint64(key)
    state.generator = _next(state)


@compiled
def shuffle_pool(state: Record) -> None:
    for place in range(state.public.pool_size - 1, 0, -1):
        other = np.int64(_next(state) % np.uint64(place + 1))
        state.pool[place], state.pool[other] = state.pool[other], state.pool[place]


@compiled
def draw(state: Record, seat: int, tiles: int) -> None:
    view = state.public
    for _ in range(tiles):
        view.pool_size -= 1
        state.racks[seat, state.pool[view.pool_size]] += 1
    view.rack_sizes[seat] += tiles


@compiled
def _draw_for_start(state: Record) -> int:
    """Those tied for the highest tile draw, until one is left. The tiles stay in the pool."""
    view = state.public
    tied = (1 << view.rules.players) - 1
    place = int(view.pool_size)
    draws = 0
    starter = 0
    while tied & (tied - 1):
        if place < view.rules.players:
            shuffle_pool(state)
            place = view.pool_size
        drawing = tied
        highest = 0
        shown = state.start_draws[min(draws, START_DRAWS - 1)]
        for seat in range(view.rules.players):
            shown[seat] = -1
            if (drawing >> seat) & 1:
                place -= 1
                shown[seat] = code = state.pool[place]
                height = NUMBERS + 1 if code == JOKER else code % NUMBERS + 1
                if height > highest:
                    highest = height
                    tied = 0
                    starter = seat
                tied |= int(height == highest) << seat
        draws += 1
    state.start_draw_count = min(draws, START_DRAWS)
    return starter


@compiled
def clear_racks(state: Record) -> None:
    outcome = state.outcome
    for seat in range(SEATS):
        outcome.held_back[seat] = outcome.faults[seat] = outcome.moves[seat] = 0
        outcome.unopened_turns[seat] = state.stuck_at[seat] = 0
        state.public.rack_sizes[seat] = 0
        for code in range(KINDS):
            state.racks[seat, code] = 0
    state.over = False
    state.plays = 0


def deal(memory: Buffer, seed: int, block: int, number: int) -> None:
    deal_round(as_record(memory, ROUND), seed, block, number)


@compiled
def deal_round(state: Record, seed: int, block: int, number: int) -> None:
    """Sets up round `number` of a block, under the rules that the state already holds."""
    view = state.public
    clear_racks(state)
    for seat in range(SEATS):
        view.opened[seat] = 0
    for face in range(FACES):
        view.table[face] = 0
    # Games of one block share their deals, so nothing of an earlier round may linger in the view.
    for place in range(view.log_size):
        view.log[place] = 0
    view.joker_faces[0] = view.joker_faces[1] = 0
    view.continuing = state.scripted = False
    view.table_jokers = view.idle = view.turn = view.log_size = 0
    state.generator = 0
    for key in (seed, block, number):
        absorb(state, key)
    view.pool_size = 2 * FACES + view.rules.jokers
    for place in range(view.pool_size):
        state.pool[place] = place // 2
    shuffle_pool(state)
    for seat in range(view.rules.players):
        draw(state, seat, int(view.rules.rack_size))
    view.seat = view.starter = _draw_for_start(state)
    shuffle_pool(state)
