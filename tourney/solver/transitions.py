"""Taking the scan's states past one number. scan.py says what a state is."""

from tourney.jit import Record, compiled
from tourney.solver.bounds import NOTHING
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
from tourney.tabletop.tiles import NUMBERS

LARGE_FRONTIER = 48  # States.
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
        laid = next_within(laid, may, ALL) if may else 0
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
    going_on = lesser(tiles, next_tiles + jokers * ONES)
    return fresh | (short << SHORT) | ((SEVENS - going_on) << ROOM)


@compiled
def step(search: Record, number: int, before: int, floor: int, count: int, done: int) -> int:
    """Takes the states past one number, but for those that have used `done` jokers.

    Returns how many have come out, with the `count` that had before.
    """
    states = search.states[number & 1]
    after_states = search.states[1 - (number & 1)]
    floor -= search.gain_after[number]
    leading = NOTHING
    enough = search.enough
    for place in range(before):
        if (states[place].key >> USED) & 3 != done:
            leading = max(leading, states[place].gain)
    if leading == NOTHING:
        return count
    choices = _list_choices(search, number, floor - leading)
    jokers = search.must_jokers + search.may_jokers
    jokerless_floor = floor + search.lost_after[number] if jokers else floor
    following = number + search.heading
    later = number + 2 * search.heading
    next_tiles = search.must[following] + search.may[following]
    later_tiles = search.must[later] + search.may[later]
    # For a state whose short runs will take all its jokers, at the next number or by the one after.
    next_floor = later_floor = floor
    if 0 <= later < NUMBERS:
        next_floor += search.lost_after[following]
        later_floor += search.lost_after[later]
    for place in range(before):
        start = states[place]
        state = start.key
        in_hand = jokers - ((state >> USED) & 3)
        # The fullest choices come first, since they are the ones that beat the others.
        for option in range(choices - 1 if jokers - in_hand != done else -1, -1, -1):
            chosen = search.choices[option]
            choice = chosen.key
            gain = min(start.gain + chosen.gain, enough)
            if gain <= floor:
                continue
            gaps = excess((state >> SHORT) & ALL, choice & ALL)
            left = in_hand - ((choice >> _JOKERS) & 3) - total(gaps)
            spare = left - (gain <= jokerless_floor)
            if spare < 0:
                continue
            early, late = start.early | chosen.early, start.late | chosen.late
            in_runs = (choice & ALL) + gaps
            # Further jokers may join the runs. With thrift, only as a bridge from a finished run.
            places = spare * ONES
            if spare and search.thrifty:
                places = lesser(excess(running(state), in_runs), next_tiles)
            extra = 0
            while True:
                unused = left - total(extra)
                after = extend_runs(state, in_runs + extra, next_tiles, later_tiles, unused)
                if after >= 0 and unused and gain <= max(next_floor, later_floor):
                    soon = total(excess((after >> SHORT) & ALL, next_tiles))
                    if soon == unused:
                        after = after if gain > next_floor else -1
                    elif soon + total(excess(after & ALL, later_tiles)) == unused:
                        after = after if gain > later_floor else -1
                if after >= 0:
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
                extra = next_within(extra, places, spare) if places else 0
                if not extra:
                    break
    return keep_noted(search, after_states, count)


@compiled
def plain_step(search: Record, number: int, before: int, floor: int, used: int) -> int:
    """`step` for the states that have `used` all jokers. Each tells just which ways it allows."""
    states = search.states[number & 1]
    after_states = search.states[1 - (number & 1)]
    count = 0
    floor += search.lost_after[number] - search.gain_after[number]
    following = number + search.heading
    later = number + 2 * search.heading
    next_tiles = search.must[following] + search.may[following]
    later_tiles = search.must[later] + search.may[later]
    must = search.must[number]
    tiles = must + search.may[number]
    for place in range(before):
        start = states[place]
        if (start.key >> USED) & 3 != used:
            continue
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
                missing = (start.key >> MISSING) & 63
                if missing:
                    missing = max(0, missing - (number + 1) * total(in_runs + grouped))
                if gain > floor and missing <= search.points_after[number]:
                    fresh = excess(in_runs, going)
                    room = SEVENS - lesser(in_runs, next_tiles)
                    after = fresh | ((fresh + young) << SHORT) | (room << ROOM)
                    after |= (used << USED) | (missing << MISSING)
                    early = start.early | _marks(laid, number) * search.marking
                    late = start.late | _marks(laid >> 8, number) * search.marking
                    if before < LARGE_FRONTIER:
                        count = keep(after_states, count, after, gain, early, late)
                    else:
                        count = note(search, after_states, count, after, gain, early, late)
                if extra == places:
                    break
                extra = next_within(extra, places, ALL)
    return keep_noted(search, after_states, count) if search.recent_count else count
