"""The search's input and its working memory."""

import numpy as np

from tourney.jit import record
from tourney.tabletop.tiles import FACES, NUMBERS

KINDS = FACES + 1  # What a rack can hold: the faces and the joker.
MAX_STATES = 1 << 16
MAX_CHOICES = 1 << 14
RECENT = 1 << 16
REMEMBERED = 1 << 11

POSITION = record(
    rack=(np.int8, KINDS),  # May be laid.
    table=(np.int8, FACES),  # Must be in melds. A joker with a fixed face counts as that face.
    loose=np.int8,  # Jokers that must be in melds, as any face.
    points=np.int8,  # What all the melds must be worth together.
)
# One weight for each distinct rack tile, in the order of their codes.
WEIGHTS = record(of=(np.float64, KINDS))
# The faces for a joker, the most wanted first.
RANKING = record(faces=(np.int8, FACES))

# A state or a choice, as `key`, and what it is worth. The marks have a digit of two bits for each
# tile laid, the earliest tile highest: `early` for red and blue, `late` for black and orange. They
# break ties between equal gains.
WORTH = record(key=np.int64, gain=np.int64, early=np.int64, late=np.int64)

SEARCH = record(
    # The question. Counts are lanes by number, with two empty numbers after 13 to look ahead into.
    must=(np.int64, NUMBERS + 2),
    may=(np.int64, NUMBERS + 2),
    must_jokers=np.int64,
    may_jokers=np.int64,
    points=np.int64,
    gain=(np.int64, KINDS),  # For laying one of the tiles that may be laid.
    floor=np.int64,  # Only a greater gain is of interest.
    marking=np.int64,  # 1 if ties are to be broken and the tiles told, or else 0.
    enough=np.int64,  # Gains above this are all alike, which lets more states dominate.
    likely_loss=np.int64,  # How far below the most conceivable gain to look first, or 0.
    # The answer: the best play's marks, and the jokers that it lays.
    best=WORTH,
    best_jokers=np.int64,
    # The scan.
    without_shortcuts=np.bool_,  # For the test that holds them equal to the full search.
    thrifty=np.bool_,
    heading=np.int64,  # 1 from the ones upwards, or -1 from the thirteens downwards.
    gain_after=(np.int64, NUMBERS),
    lost_after=(np.int64, NUMBERS),
    points_after=(np.int64, NUMBERS),
    # By heading and number, what is lost from there on without jokers.
    lost_from=(np.int64, (2, NUMBERS)),
    choices=(WORTH, MAX_CHOICES),
    choice_slots=(np.int16, 3 * 625),
    states=(WORTH, (2, MAX_STATES)),
    recent=(WORTH, RECENT),
    recent_slots=(np.int32, RECENT),
    recent_count=np.int64,
    # Choosing among plays.
    weight=(np.float64, KINDS),
    open_codes=(np.int64, KINDS),
    open_count=np.int64,
    laid=(np.int8, KINDS),
    whole_rack=np.bool_,  # No other play will do.
    ranked=np.bool_,
    ranking=(np.int8, FACES),
    # The last play found and its position, which spare the engine a second look at it.
    asked=POSITION,
    found=(np.int64, 2),
    found_all=np.bool_,  # No play lays these tiles and more.
    # The last large rack, and the tiles that its best play left. The next is often much the same.
    last_rack=(np.int8, KINDS),
    last_left=(np.int8, KINDS),
    trial=POSITION,
    # Whether anything could be laid in some recent positions. A block's games meet the same ones.
    remembered=(POSITION, REMEMBERED),
    layable=(np.int8, REMEMBERED),
    # Whether the whole rack could be laid, in the positions that `can_go_out` last scanned.
    tried_whole=(POSITION, REMEMBERED),
    goes_out=(np.int8, REMEMBERED),  # 1 for yes and -1 for no.
    # Arranging.
    path=(np.int64, NUMBERS + 1),
    way=(np.int64, NUMBERS + 1),
    dead_ends=(np.int64, (NUMBERS + 1, 64)),
)
