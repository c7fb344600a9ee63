"""The state of a round. All that a strategy is given is a copy of the VIEW."""

import numpy as np

from tourney.jit import record
from tourney.solver.records import KINDS, POSITION
from tourney.tabletop.tiles import FACES

SEATS = 4
BOX = 106
START_DRAWS = 32  # More draws for the start than this are played, but not all recorded.

LAY_ALL = ("off", "nothing-left", "most-tiles")
OFF, NOTHING_LEFT, MOST_TILES = range(3)

# The log has the codes of the tiles that a turn laid, then TURN plus its flags and its draws.
TURN, PENALTY, FAULT, DRAWN = 128, 64, 32, 31
AGAIN = 127  # Stands after an opening whose player was asked once more in the same turn.
ADDED = 126  # Stands before the tiles with which the engine completed a play.
ENDS = ("out", "blocked", "forfeit")
OUT, BLOCKED, FORFEIT = range(3)
# At most 106 tiles are laid, in as many turns, each followed by three passes; 100 more turns draw.
LOG_SIZE = 640

SETTINGS = record(
    players=np.int8,
    rack_size=np.int8,
    jokers=np.int8,
    opening_points=np.int8,
    free_jokers=np.bool_,
    lay_all=np.int8,
    penalty_tiles=np.int8,
    forfeits=np.bool_,
    continues=np.bool_,
    completes=np.bool_,  # A play that holds back is completed, and draws no penalty.
    joker_points=np.int16,
)

VIEW = record(
    # The mover's rack, and the table if it is in reach. First, so that a view is also a position.
    position=POSITION,
    distinct_count=np.int8,
    distinct=(np.int8, KINDS),  # The codes in the mover's rack.
    rules=SETTINGS,
    table=(np.int8, FACES),  # With the jokers whose faces are fixed.
    table_jokers=np.int8,
    joker_faces=(np.int8, 2),
    seat=np.int8,
    starter=np.int8,
    pool_size=np.int8,
    idle=np.int8,  # Turns in succession without laying or drawing.
    continuing=np.bool_,  # The mover has just opened, and is asked again.
    rack_sizes=(np.int8, SEATS),
    opened=(np.int8, SEATS),
    turn=np.int16,
    log_size=np.int16,
    log=(np.uint8, LOG_SIZE),
)

OUTCOME = record(
    score=(np.int16, SEATS),
    held_back=(np.int16, SEATS),  # Turns that drew the penalty, or were completed.
    faults=(np.int16, SEATS),
    moves=(np.int16, SEATS),  # Turns in which the strategy was asked.
    unopened_turns=(np.int16, SEATS),
    opened=(np.int16, SEATS),
    jokers_left=(np.int16, SEATS),
    winner=np.int16,
    starter=np.int16,
    end=np.int16,
    turns=np.int16,
)

ROUND = record(
    public=VIEW,
    outcome=OUTCOME,
    over=np.bool_,
    racks=(np.int8, (SEATS, KINDS)),
    pool=(np.int8, BOX),  # Tiles are drawn from place pool_size - 1 downwards.
    start_draws=(np.int8, (START_DRAWS, SEATS)),  # -1 for a seat that is out of the tie.
    start_draw_count=np.int8,
    generator=np.uint64,
    # A stored log that the round is to follow, and the packed play that it has next.
    scripted=np.bool_,
    script=(np.uint8, LOG_SIZE),
    next_play=(np.int64, 2),
    # A pickled Game holds this record, so new fields go last.
    summoned=(np.int8, SEATS),  # Asked even when they can lay nothing.
    next_added=(np.int64, 2),  # What the engine added to `next_play`.
    # Until more is laid than `stuck_at` says, a seat can lay only with the tile that it has drawn.
    plays=np.int16,
    stuck_at=(np.int16, SEATS),  # `plays` plus one, or 0 if nothing is known.
    drawn=(np.int8, SEATS),  # The code of that tile, or -1.
)
