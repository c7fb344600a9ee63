"""Dealing the tiles that a player cannot see, for a playout."""

from tourney.engine.kernel.dealing import absorb, clear_racks, draw, shuffle_pool
from tourney.engine.kernel.state import DRAWN, OFF, TURN
from tourney.engine.kernel.turns import pose
from tourney.jit import Record, compiled, inlined
from tourney.solver.best_play import find_most
from tourney.solver.position import copy_position
from tourney.solver.records import KINDS
from tourney.tabletop.tiles import JOKER

REDEALS = 6


@compiled
def _last_drawn(seen: Record, seat: int) -> int:
    """How many of a seat's tiles it has not yet had the chance to lay."""
    turns_back = (seen.seat - seat) % seen.rules.players
    for place in range(seen.log_size - 1, -1, -1):
        turns_back -= seen.log[place] >= TURN
        if turns_back == 0:
            return int(seen.log[place] & DRAWN)
    return int(seen.rack_sizes[seat])


@inlined
def _swap_out_layable(search: Record, state: Record) -> None:
    """Exchanges what the mover could lay for tiles from the pool, a few times at most."""
    view = state.public
    for _ in range(REDEALS):
        pose(state)
        copy_position(view.position, search.asked)
        if view.rules.lay_all == OFF:
            search.asked.rack[JOKER] = 0  # It may well be saving them.
        find_most(search)
        if not search.found[0]:
            return
        returned = 0
        for code in range(KINDS):
            for _ in range(search.laid[code]):
                state.racks[view.seat, code] -= 1
                state.pool[view.pool_size] = code
                view.pool_size += 1
                returned += 1
        view.rack_sizes[view.seat] -= returned
        shuffle_pool(state)
        draw(state, int(view.seat), returned)


@inlined
def deal_unseen(
    search: Record, state: Record, seen: Record, key: int, playout: int, stuck: int
) -> None:
    """Fills the other racks and the pool of a state whose view is a copy of `seen`."""
    view = state.public
    clear_racks(state)
    view.pool_size = 0
    for code in range(KINDS):
        held = state.racks[view.seat, code] = seen.position.rack[code]
        unseen = (
            view.rules.jokers - view.table_jokers - held
            if code == JOKER
            else 2 - view.table[code] - held
        )
        for joker in range(0 if view.rules.free_jokers else view.table_jokers):
            unseen += view.joker_faces[joker] == code
        for _ in range(unseen):
            state.pool[view.pool_size] = code
            view.pool_size += 1
    state.generator = key
    absorb(state, playout)
    shuffle_pool(state)
    view.rack_sizes[seen.seat] = seen.rack_sizes[seen.seat]
    for seat in range(view.rules.players):
        if seat != seen.seat:
            untried = _last_drawn(seen, seat) if stuck else int(seen.rack_sizes[seat])
            if untried < seen.rack_sizes[seat]:
                view.seat = seat
                draw(state, seat, seen.rack_sizes[seat] - untried)
                _swap_out_layable(search, state)
            draw(state, seat, untried)
    view.seat = seen.seat
    pose(state)
