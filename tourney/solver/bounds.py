"""What is known before the scan: which tiles can be in melds, and the most to be gained."""

from tourney.jit import Record, compiled
from tourney.solver.lanes import ONES, lane, present, total
from tourney.tabletop.tiles import JOKER, NUMBERS

NOTHING = -(1 << 62)
CROWDED, LARGE = 20, 10  # Tiles in the rack.


@compiled
def colours_at(search: Record, number: int) -> int:
    """Below 1, the indices wrap around to the two empty numbers after 13."""
    return present(search.must[number] + search.may[number])


@compiled
def with_companions(
    far_left: int, left: int, here: int, right: int, far_right: int, jokers: int
) -> int:
    """`meldable`, from the colours at five numbers."""
    if jokers >= 2:
        return ONES
    others = total(here) * ONES - here
    if jokers:
        return far_left | left | right | far_right | present(others)
    return (far_left & left) | (left & right) | (right & far_right) | ((others >> 1) & ONES)


@compiled
def meldable(search: Record, number: int, jokers: int) -> int:
    """1 for each colour in which a tile of this number would find two companions for a meld."""
    return with_companions(
        colours_at(search, number - 2),
        colours_at(search, number - 1),
        colours_at(search, number),
        colours_at(search, number + 1),
        colours_at(search, number + 2),
        jokers,
    )


@compiled
def number_at(search: Record, step: int) -> int:
    """The number that the scan comes to after so many others."""
    return step if search.heading > 0 else NUMBERS - 1 - step


@compiled
def dearer_at_the_top(search: Record) -> bool:
    """Whether more is at stake among the high numbers than among the low ones."""
    tilt = 0
    for number in range(NUMBERS):
        for colour in range(4):
            stake = lane(search.may[number], colour) * abs(search.gain[colour * NUMBERS + number])
            tilt += stake * ((number > NUMBERS // 2) - (number < NUMBERS // 2))
    return tilt > 0


@compiled
def survey(search: Record) -> tuple[int, int]:
    """Notes the most that the numbers after each one can add.

    Returns the most gain of all and, if the rack is crowded, what a tile matters on
    average.
    """
    gain = max(0, search.gain[JOKER]) * search.may_jokers
    points = crowd = stakes = largest = 0
    for step in range(NUMBERS - 1, -1, -1):
        number = number_at(search, step)
        search.lost_after[number] = 0
        search.gain_after[number] = gain
        search.points_after[number] = points
        may = search.may[number]
        points += (number + 1) * total(search.must[number] + may)
        if not may:
            continue
        for colour in range(4):
            copies = lane(may, colour)
            each = search.gain[colour * NUMBERS + number]
            gain += copies * max(0, each)
            # An unwanted tile counts double: laying it is not dominated, so it makes more states.
            crowd += copies + copies * (each < 0)
            stakes += copies * abs(each)
            largest = max(largest, copies * abs(each))
    if crowd <= (LARGE if search.likely_loss else CROWDED):
        return gain, 0
    # One tile that outweighs the rest must not set the pace.
    return gain, (stakes - largest) // crowd + 1


@compiled
def survey_jokers(search: Record, stuck: int) -> None:
    """Notes what the numbers after each one lose if no joker is left for them.

    From step `stuck` on, they cannot do without one.
    """
    lost = 0
    for step in range(NUMBERS - 1, 2, -1):
        number = number_at(search, step)
        lonely = ~(7 * meldable(search, number, 0))
        for colour in range(4 if search.may[number] & lonely else 0):
            lost += lane(search.may[number] & lonely, colour) * max(
                0, search.gain[colour * NUMBERS + number]
            )
        lost = max(lost, search.lost_from[int(search.heading > 0), number])
        if search.must[number] & lonely or step == stuck:
            lost = -NOTHING >> 1
        # A joker that is placed by then can still help the two numbers between.
        search.lost_after[number - 3 * search.heading] = lost
