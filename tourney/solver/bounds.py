"""What can be told of a position before the sweep: which tiles can be in melds, and the most to
be gained.
"""

from tourney.jit import Record, compiled
from tourney.solver.lanes import ONES, lane, present, total
from tourney.tabletop.tiles import JOKER, NUMBERS

NOTHING = -(1 << 62)
CROWDED = 20  # Tiles in the rack.


@compiled
def meldable(search: Record, number: int, jokers: int) -> int:
    """1 for each colour in which a tile of this number would find two companions for a meld."""
    if jokers >= 2:
        return ONES
    here = present(search.must[number] + search.may[number])
    # Below 1, the indices wrap around to the two empty numbers after 13.
    far_left = present(search.must[number - 2] + search.may[number - 2])
    left = present(search.must[number - 1] + search.may[number - 1])
    right = present(search.must[number + 1] + search.may[number + 1])
    far_right = present(search.must[number + 2] + search.may[number + 2])
    others = total(here) * ONES - here
    if jokers:
        return far_left | left | right | far_right | present(others)
    return (far_left & left) | (left & right) | (right & far_right) | ((others >> 1) & ONES)


@compiled
def survey(search: Record) -> tuple[int, int]:
    """Notes the most that the numbers after each one can add.

    Returns the most gain of all and, if the rack is crowded, what a tile matters on
    average.
    """
    gain = max(0, search.gain[JOKER]) * search.may_jokers
    points = crowd = stakes = largest = 0
    for number in range(NUMBERS - 1, -1, -1):
        search.gain_after[number] = gain
        search.points_after[number] = points
        may = search.may[number]
        points += (number + 1) * total(search.must[number] + may)
        if not may:
            continue
        for colour in range(4):
            copies, each = lane(may, colour), search.gain[colour * NUMBERS + number]
            gain += copies * max(0, each)
            # An unwanted tile counts double: laying it is not dominated, so it makes more states.
            crowd += copies + copies * (each < 0)
            stakes += copies * abs(each)
            largest = max(largest, copies * abs(each))
    if crowd <= CROWDED:
        return gain, 0
    # One tile that outweighs the rest must not set the pace.
    return gain, (stakes - largest) // crowd + 1


@compiled
def survey_jokers(search: Record) -> None:
    """Notes what the numbers after each one lose if no joker is left for them."""
    lost = 0
    for number in range(NUMBERS - 1, 2, -1):
        lonely = ~(7 * meldable(search, number, lost & 0))
        for colour in range(4 if search.may[number] & lonely else 0):
            lost += lane(search.may[number] & lonely, colour) * max(
                0, search.gain[colour * NUMBERS + number]
            )
        if search.must[number] & lonely:
            lost = -NOTHING >> 1
        # A joker that is placed by then can still help the two numbers between.
        search.lost_after[number - 3] = lost
