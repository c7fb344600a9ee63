"""What a seat may know, as one row of numbers."""

from itertools import accumulate

import numpy as np

from tourney.engine.kernel.picks import LAY
from tourney.engine.kernel.state import BOX, SEATS
from tourney.jit import Record, compiled, record
from tourney.solver.best_play import can_go_out
from tourney.solver.records import KINDS
from tourney.tabletop.tiles import FACES, JOKER

# The size of each field, and its largest value. What is by seat starts with the observer's own.
FIELDS = {
    "rack": (KINDS, 2),
    "table": (FACES, 4),
    "unseen": (KINDS, 2),
    "rack_sizes": (SEATS, BOX),
    "opened": (SEATS, 1),
    "scores": (SEATS, 1e7),
    "rounds_won": (SEATS, 1e4),
    "free_jokers": (1, 2),
    "pool_size": (1, BOX),
    "rounds_left": (1, 1e4),
    "players": (1, SEATS),
    "continuing": (1, 1),
    "can_go_out": (1, 1),
    "picked": (LAY, 2),
}
_ENDS = list(accumulate(size for size, _ in FIELDS.values()))
SIZE = _ENDS[-1]
LAYOUT = {name: slice(end - FIELDS[name][0], end) for name, end in zip(FIELDS, _ENDS, strict=True)}
"""By the name of each field of an observation, its slice."""
OBSERVATION = record(**{name: (np.float32, (size,)) for name, (size, _) in FIELDS.items()})


@compiled
def observe(search: Record, board: Record, view: Record, row: Record) -> None:
    """Fills a row of zeros. Nothing is picked yet."""
    rack = view.position.rack
    for face in range(FACES):
        row.rack[face] = rack[face]
        row.table[face] = view.table[face]
        row.unseen[face] = 2 - rack[face] - view.table[face]
    for joker in range(0 if view.rules.free_jokers else view.table_jokers):
        row.unseen[view.joker_faces[joker]] += 1
    row.rack[JOKER] = rack[JOKER]
    row.unseen[JOKER] = view.rules.jokers - view.table_jokers - rack[JOKER]
    for place in range(view.rules.players):
        seat = (view.seat + place) % view.rules.players
        row.rack_sizes[place] = view.rack_sizes[seat]
        row.opened[place] = view.opened[seat]
        row.scores[place] = board.scores[seat]
        row.rounds_won[place] = board.won[seat]
    row.free_jokers[0] = view.table_jokers * view.rules.free_jokers
    row.pool_size[0] = view.pool_size
    row.rounds_left[0] = max(0, board.rounds - board.round - 1)
    row.players[0] = view.rules.players
    row.continuing[0] = view.continuing
    row.can_go_out[0] = view.rack_sizes[view.seat] > 0 and can_go_out(search, view.position)
