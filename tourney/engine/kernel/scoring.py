"""The end of a round."""

from tourney.engine.kernel.state import BLOCKED, FORFEIT, OUT
from tourney.jit import Record, compiled
from tourney.tabletop.tiles import FACES, JOKER, NUMBERS


@compiled
def _rack_worth(state: Record, seat: int) -> int:
    worth: int = state.racks[seat, JOKER] * state.public.rules.joker_points
    for face in range(FACES):
        worth += state.racks[seat, face] * (face % NUMBERS + 1)
    return worth


@compiled
def _pay_forfeit(state: Record, loser: int) -> None:
    """The loser pays for its rack and the whole pool: the most that playing on could have cost."""
    view = state.public
    outcome = state.outcome
    players = int(view.rules.players)
    loss = int(outcome.score[loser])
    for place in range(view.pool_size):
        code = state.pool[place]
        loss += view.rules.joker_points if code == JOKER else code % NUMBERS + 1
    share, remainder = loss // (players - 1), loss % (players - 1)
    outcome.score[loser] = -loss
    for step in range(1, players):
        outcome.score[(loser + step) % players] = share + (step <= remainder)


@compiled
def score_round(state: Record, forfeited: bool) -> None:
    """The lowest rack wins, then the smallest, then the earliest from the starter.

    An empty rack is all of that. A mover who has `forfeited` cannot win.
    """
    view = state.public
    outcome = state.outcome
    players = view.rules.players
    winner = -1
    for step in range(players):
        seat = (view.starter + step) % players
        outcome.score[seat] = _rack_worth(state, seat)
        outcome.jokers_left[seat] = state.racks[seat, JOKER]
        outcome.opened[seat] = view.opened[seat]
        if forfeited and seat == view.seat:
            continue
        rack = (outcome.score[seat], view.rack_sizes[seat])
        if winner < 0 or rack < (outcome.score[winner], view.rack_sizes[winner]):
            winner = seat
    outcome.winner = winner
    outcome.starter = view.starter
    outcome.turns = view.turn
    state.over = True
    if forfeited:
        outcome.end = FORFEIT
        _pay_forfeit(state, int(view.seat))
        return
    outcome.end = BLOCKED if view.rack_sizes[winner] else OUT
    lowest = outcome.score[winner]
    gained = 0
    for seat in range(players):
        outcome.score[seat] = lowest - outcome.score[seat]
        gained -= outcome.score[seat]
    outcome.score[winner] = gained
