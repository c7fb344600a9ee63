"""The exact search: dynamic programming over the numbers 1 to 13, from either end.

After van Rijn, Takes and Vis, "The Complexity of Rummikub Problems". Between two numbers, all that
matters of the melds so far is one state, an integer with these fields:

    fresh    for each colour, runs of one tile
    short    for each colour, runs of one or two tiles: these must go on
    room     for each colour, 7 less the runs that can go on
    used     jokers placed
    unused   jokers not placed
    missing  points that the opening still lacks

Less is better in every field, so one subtraction tells whether a state dominates another, and only
states that none dominates at an equal or greater gain are kept.

A thrifty scan places a joker only where it is needed, and leaves `unused` at 0 so that saving a
joker dominates. That is exact whenever the best melds hold a run, since a run can always take two
more jokers.
"""

from tourney.jit import Record, compiled
from tourney.solver.bounds import NOTHING, dearer_at_the_top, number_at, survey, survey_jokers
from tourney.solver.frontier import (
    HAS_RUN,
    MISSING,
    SHORT,
    USED,
    lead,
    put,
)
from tourney.solver.lanes import ALL, lane, total
from tourney.solver.transitions import START, plain_step, step
from tourney.tabletop.tiles import JOKER, NUMBERS

FEW_TILES = 4  # Of one number, in the rack.


@compiled
def _suits_plain_step(search: Record, number: int) -> bool:
    return total(search.may[number]) <= FEW_TILES and not search.without_shortcuts


@compiled
def stuck_without_jokers(search: Record, weighs: bool) -> int:
    """The step at which a scan from the far end, with no jokers, is stuck. 0 if none is found.

    If it `weighs`, it also notes what the tiles that it has passed lose without jokers.
    """
    enough, marking = search.enough, search.marking
    lost = search.lost_from[int(search.heading > 0)]
    search.marking = 0
    search.enough = enough if weighs else 0
    search.heading *= -1
    most = 0
    for number in range(NUMBERS):
        lost[number] = 0
    put(search.states[0, 0], START, 0, 0, 0)
    count, passed = 1, 0
    while count and passed < NUMBERS - 3:
        number = number_at(search, passed)
        if not _suits_plain_step(search, number):
            break
        count = plain_step(search, number, count, NOTHING, 0)
        passed += 1
        if weighs and count:
            best = NOTHING
            for place in range(count):
                best = max(best, search.states[1 - (number & 1), place].gain)
            for colour in range(4):
                most += lane(search.may[number], colour) * max(
                    0, search.gain[colour * NUMBERS + number]
                )
            lost[number] = most - best
    search.heading *= -1
    search.enough, search.marking = enough, marking
    return 0 if count else NUMBERS - passed


@compiled
def _plan_for_jokers(search: Record, is_crowded: bool) -> None:
    """States are fewer once the jokers are placed, so the scan begins where they are needed."""
    stuck = stuck_without_jokers(search, is_crowded)
    if not is_crowded and stuck > NUMBERS // 2:
        search.heading *= -1
        other = stuck_without_jokers(search, is_crowded)
        if other < stuck:
            stuck = other
            survey(search)
        else:
            search.heading *= -1
    survey_jokers(search, stuck)


@compiled
def _finish(search: Record, count: int, floor: int) -> tuple[int, bool]:
    """The best gain among the last states, and whether it is sure to be attainable."""
    best = search.best
    sure = True
    put(best, floor, floor, -NOTHING, floor)
    for place in range(count):
        end = search.states[1, place]
        jokers = ((end.key >> USED) & 3) - search.must_jokers
        fits = True
        if search.thrifty:
            # A run that is still short was allowed only with jokers for its other end.
            fits = jokers == search.may_jokers or (end.key >> HAS_RUN) > 0
            jokers = search.may_jokers
        elif jokers < 0 or (end.key >> SHORT) & ALL or end.key >> MISSING:
            continue
        gain = end.gain + jokers * search.gain[JOKER]
        if lead(best, gain, end.early, end.late) < 0:
            put(best, end.key, gain, end.early, end.late)
            search.best_jokers = jokers
            sure = fits
    return best.gain if best.gain > floor else NOTHING, sure


@compiled
def best_gain(search: Record) -> int:
    """The greatest gain above the floor that leaves only melds, or NOTHING."""
    search.heading = 1
    most, pace = survey(search)
    pace *= search.enough > most
    if pace and dearer_at_the_top(search):
        # Once the dear losses are taken, the floor leaves little to give away on cheap tiles.
        search.heading = -1
        survey(search)
    jokers = search.must_jokers + search.may_jokers
    if jokers:
        _plan_for_jokers(search, pace > 0)
    search.thrifty = search.points == 0 and (search.may_jokers == 0 or search.gain[JOKER] >= 0)
    # A crowded rack has the most states, but its best play is seldom far from the most that is
    # conceivable. So it first gets floors just below that, which are quick to try.
    loss = max(1, search.likely_loss)
    while True:
        floor = max(search.floor, most - loss) if pace else search.floor
        put(search.states[0, 0], START | (search.points << MISSING), 0, 0, 0)
        count, passed = 1, 0
        while count and passed < NUMBERS:
            number = number_at(search, passed)
            if _suits_plain_step(search, number):
                plain = plain_step(search, number, count, floor, jokers)
                count = step(search, number, count, floor, plain, jokers) if jokers else plain
            else:
                count = step(search, number, count, floor, 0, -1)
            passed += 1
        gain, sure = _finish(search, count, floor)
        if not sure:
            search.thrifty = False
        elif gain == NOTHING and floor > search.floor:
            loss += max(pace // 2 + 1, loss // 2)
        else:
            return gain
