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

A thrifty sweep places a joker only where it is needed, and leaves `unused` at 0 so that saving a
joker dominates. That is exact whenever the best melds hold a run, since a run can always take two
more jokers.
"""

from tourney.jit import Record, compiled
from tourney.solver.bounds import NOTHING, dearer_at_the_top, number_at, survey, survey_jokers
from tourney.solver.frontier import (
    HAS_RUN,
    MISSING,
    ROOM,
    SHORT,
    UNUSED,
    USED,
    keep,
    keep_noted,
    lead,
    note,
    put,
)
from tourney.solver.groups import STARTS, THRIFTY, WAYS, first_way, ways_between
from tourney.solver.lanes import ALL, ONES, excess, index, lane, lesser, next_within, total
from tourney.tabletop.tiles import JOKER, NUMBERS

LARGE_FRONTIER = 48  # States.
FEW_TILES = 3  # Of one number, in the rack.
SEVENS = 7 * ONES
START = SEVENS << ROOM

# A choice is one number's tiles that go into runs, the jokers in its groups, and its points.
_JOKERS, _POINTS = 16, 20


@compiled
def running(state: int) -> int:
    return SEVENS - ((state >> ROOM) & ALL)


@compiled
def _marks(laid: int, number: int) -> int:
    """The digits for the tiles of one number in the two lower colours of `laid`."""
    return ((lane(laid, 0) << (2 * NUMBERS)) | lane(laid, 1)) << (2 * (NUMBERS - 1 - number))


@compiled
def _gain(search: Record, laid: int, number: int) -> int:
    gain = 0
    for colour in range(4):
        gain += lane(laid, colour) * search.gain[colour * NUMBERS + number]
    return gain


@compiled
def _list_choices(search: Record, number: int, floor: int) -> int:
    """Lists what can be done with the tiles of one number, whatever the runs. Returns how many."""
    jokers = search.must_jokers + search.may_jokers
    may = search.may[number]
    count = laid = 0
    while True:
        gain = early = late = 0
        if laid:
            early = _marks(laid, number) * search.marking
            late = _marks(laid >> 8, number) * search.marking
            gain = _gain(search, laid, number)
        tiles = search.must[number] + laid
        row = index(tiles) + THRIFTY * search.thrifty
        for way in range(STARTS[row], STARTS[row + int(gain > floor)]):
            in_groups = WAYS[way] >> _JOKERS
            if in_groups > jokers:
                break
            in_runs = tiles - (WAYS[way] & ALL)
            points = min(search.points, (number + 1) * (total(tiles) + in_groups))
            choice = in_runs | (in_groups << _JOKERS) | (points << _POINTS)
            if may:
                # The slot may be left over from another search; the comparison then fails.
                slot = 3 * index(in_runs) + in_groups
                twin = search.choice_slots[slot]
                if twin < count and search.choices[twin].key == choice:
                    if lead(search.choices[twin], gain, early, late) < 0:
                        put(search.choices[twin], choice, gain, early, late)
                    continue
                search.choice_slots[slot] = count
            put(search.choices[count], choice, gain, early, late)
            count += 1
        laid = next_within(laid, may) if may else 0
        if not laid:
            return count


@compiled
def extend_runs(state: int, tiles: int, next_tiles: int, later_tiles: int, jokers: int) -> int:
    """The runs after `tiles` join them, or -1 if later numbers and jokers cannot finish them."""
    # Extending a finished run is never worse than starting one: it may still stop at any time.
    fresh = excess(tiles, running(state))
    short = fresh + (state & ALL)
    if total(excess(short, next_tiles)) + total(excess(fresh, later_tiles)) > jokers:
        return -1
    # Runs that cannot go on are forgotten, which makes more states alike.
    going_on = tiles - excess(tiles, next_tiles + jokers * ONES)
    return fresh | (short << SHORT) | ((SEVENS - going_on) << ROOM)


@compiled
def _advance(search: Record, number: int, before: int, floor: int) -> int:
    """Takes every state past one number. Returns how many come out."""
    states = search.states[number & 1]
    after_states = search.states[1 - (number & 1)]
    count = 0
    floor -= search.gain_after[number]
    leading = NOTHING
    enough = search.enough
    for place in range(before):
        leading = max(leading, states[place].gain)
    choices = _list_choices(search, number, floor - leading)
    jokers = search.must_jokers + search.may_jokers
    jokerless_floor = floor + search.lost_after[number] if jokers else floor
    following = number + search.heading
    later = number + 2 * search.heading
    next_tiles = search.must[following] + search.may[following]
    later_tiles = search.must[later] + search.may[later]
    for place in range(before):
        start = states[place]
        state = start.key
        in_hand = jokers - ((state >> USED) & 3)
        # The fullest choices come first, since they are the ones that beat the others.
        for option in range(choices - 1, -1, -1):
            chosen = search.choices[option]
            choice = chosen.key
            gain = min(start.gain + chosen.gain, enough)
            if gain <= floor:
                continue
            gaps = excess((state >> SHORT) & ALL, choice & ALL)
            left = in_hand - ((choice >> _JOKERS) & 3) - total(gaps)
            if left < 0:
                continue
            early, late = start.early | chosen.early, start.late | chosen.late
            in_runs = (choice & ALL) + gaps
            # Further jokers may join the runs. With thrift, only as a bridge from a finished run.
            places = left * ONES
            if left and search.thrifty:
                ending = excess(running(state), in_runs)
                places = ending - excess(ending, next_tiles)
            extra = 0
            while True:
                unused = left - total(extra)
                after = (
                    extend_runs(state, in_runs + extra, next_tiles, later_tiles, unused)
                    if unused >= 0
                    else -1
                )
                if after >= 0 and (unused or gain > jokerless_floor):
                    after |= (jokers - unused) << USED
                    missing = 0
                    if search.thrifty:
                        after |= (state & (1 << HAS_RUN)) | (int(in_runs > 0) << HAS_RUN)
                    else:
                        points = (choice >> _POINTS) + (number + 1) * total(gaps + extra)
                        missing = max(0, ((state >> MISSING) & 63) - points)
                        after |= (unused << UNUSED) | (missing << MISSING)
                    if missing <= search.points_after[number] + NUMBERS * unused:
                        if before < LARGE_FRONTIER:
                            count = keep(after_states, count, after, gain, early, late)
                        else:
                            count = note(search, after_states, count, after, gain, early, late)
                extra = next_within(extra, places) if places else 0
                if not extra:
                    break
    return keep_noted(search, after_states, count)


@compiled
def _advance_plainly(search: Record, number: int, before: int, floor: int) -> int:
    """`_advance` without jokers or points. Each state then tells just which choices it allows."""
    states = search.states[number & 1]
    after_states = search.states[1 - (number & 1)]
    count = 0
    floor -= search.gain_after[number]
    following = number + search.heading
    later = number + 2 * search.heading
    next_tiles = search.must[following] + search.may[following]
    later_tiles = search.must[later] + search.may[later]
    must = search.must[number]
    tiles = must + search.may[number]
    for place in range(before):
        start = states[place]
        going = running(start.key)
        young = start.key & ALL
        least = (start.key >> SHORT) & ALL
        most = going + lesser(later_tiles, next_tiles - young)
        ways = ways_between(excess(must, most), tiles - least)
        while ways:
            grouped = first_way(ways)
            ways &= ways - 1
            fewest = least + excess(must, grouped + least)
            places = lesser(most, tiles - grouped) - fewest
            extra = 0
            while True:
                in_runs = fewest + extra
                laid = in_runs + grouped - must
                gain = min(start.gain + _gain(search, laid, number), search.enough)
                if gain > floor:
                    fresh = excess(in_runs, going)
                    room = SEVENS - lesser(in_runs, next_tiles)
                    after = fresh | ((fresh + young) << SHORT) | (room << ROOM)
                    early = start.early | _marks(laid, number) * search.marking
                    late = start.late | _marks(laid >> 8, number) * search.marking
                    count = keep(after_states, count, after, gain, early, late)
                if extra == places:
                    break
                extra = next_within(extra, places)
    return count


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
    most, step = survey(search)
    step *= search.enough > most
    if step and dearer_at_the_top(search):
        # Once the dear losses are taken, the floor leaves little to give away on cheap tiles.
        search.heading = -1
        survey(search)
    if search.must_jokers + search.may_jokers:
        survey_jokers(search)
    search.thrifty = search.points == 0 and (search.may_jokers == 0 or search.gain[JOKER] >= 0)
    # A crowded rack has the most states, but its best play is seldom far from the most that is
    # conceivable. So it first gets floors just below that, which are quick to try.
    loss = 1
    plain = not (search.must_jokers + search.may_jokers + search.points)
    while True:
        floor = max(search.floor, most - loss) if step else search.floor
        put(search.states[0, 0], START | (search.points << MISSING), 0, 0, 0)
        count, passed = 1, 0
        while count and passed < NUMBERS:
            number = number_at(search, passed)
            if plain and count < LARGE_FRONTIER and total(search.may[number]) <= FEW_TILES:
                count = _advance_plainly(search, number, count, floor)
            else:
                count = _advance(search, number, count, floor)
            passed += 1
        gain, sure = _finish(search, count, floor)
        if not sure:
            search.thrifty = False
        elif gain == NOTHING and floor > search.floor:
            loss += max(step, 3 * loss // 4)
        else:
            return gain
