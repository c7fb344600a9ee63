"""The end of a round."""

from tourney.jit import Record, compiled
from tourney.tabletop.tiles import FACES, JOKER, NUMBERS


@compiled
def _rack_worth(state: Record, seat: int) -> int:
    worth: int = state.racks[seat, JOKER] * state.public.rules.joker_points
    for face in range(FACES):
        worth += state.racks[seat, face] * (face % NUMBERS + 1)
    return worth


@compiled
def score_round(state: Record) -> None:
    """The lowest rack wins, then the smallest, then the earliest from the starter. An empty one is
    all that.
    """
    view, outcome = state.public, state.outcome
    players, winner = view.rules.players, int(view.starter)
    for step in range(players):
        seat = (view.starter + step) % players
        outcome.score[seat] = _rack_worth(state, seat)
        outcome.jokers_left[seat], outcome.opened[seat] = (
            state.racks[seat, JOKER],
            view.opened[seat],
        )
        if (outcome.score[seat], view.rack_sizes[seat]) < (
            outcome.score[winner],
            view.rack_sizes[winner],
        ):
            winner = seat
    lowest, gained = outcome.score[winner], 0
    for seat in range(players):
        outcome.score[seat] = lowest - outcome.score[seat]
        gained -= outcome.score[seat]
    outcome.score[winner] = gained
    outcome.winner, outcome.starter, outcome.turns = winner, view.starter, view.turn
    outcome.blocked = view.rack_sizes[winner] > 0
    state.over = True
