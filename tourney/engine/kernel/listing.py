"""Listing plays by size, a few at a time.

The plays are split into families, each with tiles that it must lay and tiles that it may. The
search gives a family's first play, and the rest of the family is split into smaller ones (Lawler's
method). The families wait in a heap, each under the best size that it may still have. A family is
only asked whether it has that size, which is a far quicker search than for its best play.
"""

import numpy as np

from tourney.engine.kernel.judging import LEGAL, ruling
from tourney.engine.kernel.state import MOST_TILES, OFF, VIEW
from tourney.jit import Buffer, Record, as_record, compiled, record, record_at
from tourney.solver.best_play import find_most
from tourney.solver.bounds import NOTHING, meldable
from tourney.solver.packing import REAL
from tourney.solver.position import copy_position, drop_lonely
from tourney.solver.records import KINDS, SEARCH
from tourney.solver.scan import best_gain
from tourney.tabletop.tiles import FACES, JOKER, NUMBERS

CHUNK = 64  # Plays in one call.
ROOM = 2 * FACES + 2  # For the families that one split can add.
PATIENCE = 2  # Sizes that a family is asked for, before it is searched for any.
FEW_PLAYS = 4  # After so many, it pays to find out which tiles can be laid at all.

# Tiles are packed as in a play, with `must` for the first copies and `must_twice` for the second.
FAMILY = record(
    rank=np.int64,  # The highest is next: the size that it waits under, and then its ticket.
    must=np.int64,
    must_twice=np.int64,
    may=np.int64,
    may_twice=np.int64,
    more=np.int64,  # What its first play lays beyond `must`.
    more_twice=np.int64,
    jokers=np.int8,  # That it must lay, and that have no face yet.
    asked=np.int8,  # How often, or FOUND.
)
FOUND = -1
_TICKET_BITS = 48
LISTING = record(
    sign=np.int64,  # 1 for the largest first, and -1 for the smallest.
    penalised=np.int64,
    wanted=np.int64,
    waiting=np.int64,
    listed=np.int64,
    plays=(np.int64, 2 * CHUNK),
    tickets=np.int64,
    total=np.int64,
    fewest=np.int64,
    layable=np.int64,
    layable_twice=np.int64,
    now=FAMILY,
    new=FAMILY,
)


@compiled
def _copy(source: Record, target: Record) -> None:
    target.rank, target.jokers, target.asked = source.rank, source.jokers, source.asked
    target.must, target.must_twice = source.must, source.must_twice
    target.may, target.may_twice = source.may, source.may_twice
    target.more, target.more_twice = source.more, source.more_twice


@compiled
def _push(task: Record, heap: Buffer, family: Record) -> None:
    place = task.waiting
    task.waiting += 1
    while place and record_at(heap, (place - 1) >> 1, FAMILY).rank < family.rank:
        _copy(record_at(heap, (place - 1) >> 1, FAMILY), record_at(heap, place, FAMILY))
        place = (place - 1) >> 1
    _copy(family, record_at(heap, place, FAMILY))


@compiled
def _pop(task: Record, heap: Buffer) -> None:
    _copy(record_at(heap, 0, FAMILY), task.now)
    task.waiting -= 1
    last = record_at(heap, task.waiting, FAMILY)
    place = 0
    while 2 * place + 1 < task.waiting:
        child = 2 * place + 1
        if record_at(heap, 2 * place + 2, FAMILY).rank > record_at(heap, child, FAMILY).rank:
            child = 2 * place + 2
        if record_at(heap, child, FAMILY).rank <= last.rank:
            break
        _copy(record_at(heap, child, FAMILY), record_at(heap, place, FAMILY))
        place = child
    _copy(last, record_at(heap, place, FAMILY))


@compiled
def _tiles(first: int, second: int) -> int:
    count = int(first > REAL) + int(second > REAL)
    for copy in (first & REAL, second & REAL):
        bits = copy - ((copy >> 1) & 0x5555555555555555)
        bits = (bits & 0x3333333333333333) + ((bits >> 2) & 0x3333333333333333)
        count += (((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101) >> 56
    return count


@compiled
def _least(family: Record) -> int:
    return _tiles(family.must, family.must_twice) + int(family.jokers)


@compiled
def _add(task: Record, heap: Buffer, size: int) -> None:
    """Makes `task.new` wait. The newest of equals is nearest to a play, and comes first."""
    family = task.new
    if family.must & REAL & ~task.layable or family.must_twice & REAL & ~task.layable_twice:
        return
    least = _least(family)
    most = least + _tiles(family.may, family.may_twice)
    bound = min(size, most) if task.sign > 0 else max(size, least)
    if max(task.fewest, least) <= bound <= most:
        task.tickets += 1
        family.rank = ((task.sign * bound) << _TICKET_BITS) | task.tickets
        family.asked = 0
        _push(task, heap, family)


@compiled
def _lanes(first: int, second: int, number: int) -> int:
    lanes = 0
    for colour in range(4):
        face = colour * NUMBERS + number
        lanes += (((first >> face) & 1) + ((second >> face) & 1)) << (4 * colour)
    return lanes


@compiled
def _pose(search: Record, position: Record, task: Record, family: Record) -> int:
    """Returns how many tiles it may lay, or NOTHING if one that it must has no companions."""
    search.must_jokers, search.may_jokers = position.loose + family.jokers, 0
    search.points, search.marking, search.enough = position.points, 0, -NOTHING
    may = family.may & task.layable
    may_twice = family.may_twice & task.layable_twice
    for number in range(NUMBERS):
        search.must[number] = _lanes(family.must, family.must_twice, number)
        search.may[number] = _lanes(may, may_twice, number)
        for colour in range(4):
            search.must[number] += int(position.table[colour * NUMBERS + number]) << (4 * colour)
    for joker in (family.must >> FACES, family.must_twice >> FACES):
        if joker:
            search.must[(joker - 1) % NUMBERS] += 1 << (4 * ((joker - 1) // NUMBERS))
    offered = drop_lonely(search)
    for number in range(NUMBERS):
        if search.must[number] & ~(7 * meldable(search, number, search.must_jokers)):
            return NOTHING
    return offered


@compiled
def _has_a_play(search: Record, position: Record, task: Record, family: Record) -> bool:
    if _pose(search, position, task, family) == NOTHING:
        return False
    for code in range(KINDS):
        search.gain[code] = 0
    search.floor = -1
    return best_gain(search) != NOTHING


@compiled
def _search(search: Record, position: Record, task: Record, family: Record, floor: int) -> int:
    """The signed number of tiles that its first play adds to `must`, if that is above `floor`."""
    offered = _pose(search, position, task, family)
    if offered == NOTHING or (task.sign > 0 and offered <= floor):
        return NOTHING
    for code in range(KINDS):
        search.gain[code] = task.sign
    is_whole = task.sign > 0 and offered == floor + 1  # Then there is nothing to choose.
    family.more = family.more_twice = 0
    for number in range(NUMBERS if is_whole else 0):
        for colour in range(4):
            copies = (search.may[number] >> (4 * colour)) & 15
            family.more |= int(copies > 0) << (colour * NUMBERS + number)
            family.more_twice |= int(copies > 1) << (colour * NUMBERS + number)
        search.must[number] += search.may[number]
        search.may[number] = 0
    search.floor, search.marking = -1 if is_whole else floor, not is_whole
    gain = best_gain(search)
    search.marking = 0
    if gain == NOTHING or is_whole:
        return gain if gain == NOTHING else offered
    for face in range(FACES):
        marks = search.best.early if face < 2 * NUMBERS else search.best.late
        copies = (marks >> (2 * (2 * NUMBERS - 1 - face % (2 * NUMBERS)))) & 3
        family.more |= int(copies > 0) << face
        family.more_twice |= int(copies > 1) << face
    return gain


@compiled
def _ask(search: Record, position: Record, task: Record, heap: Buffer, everything: bool) -> None:
    """Puts `task.now` back, with its first play or under the next size, unless it has no play."""
    family = task.now
    level, ticket = family.rank >> _TICKET_BITS, family.rank & ((1 << _TICKET_BITS) - 1)
    if not family.asked:
        task.tickets += 1
        ticket = task.tickets
    least = task.sign * _least(family)
    last = 0 if task.sign > 0 else -_tiles(family.may, family.may_twice)
    floor = (level - least if family.asked < PATIENCE else last) - 1
    gain = _search(search, position, task, family, floor)
    family.asked = FOUND if gain != NOTHING else family.asked + 1
    level = least + gain if gain != NOTHING else level - 1
    # A family that must lay more than a complete play seldom has any play.
    is_doubtful = family.asked == 1 and not everything
    if gain == NOTHING and floor < last:
        return
    if is_doubtful and not _has_a_play(search, position, task, family):
        return
    if abs(level) >= task.fewest:
        family.rank = (level << _TICKET_BITS) | ticket
        _push(task, heap, family)


@compiled
def _find_layable(search: Record, position: Record, task: Record) -> None:
    """Tiles that are in no play at all would have the families tried for sizes they cannot have."""
    family = task.new
    rack, rack_twice = task.layable, task.layable_twice
    seen = task.now.must | task.now.more
    seen_twice = task.now.must_twice | task.now.more_twice | (task.now.must & task.now.more)
    for copy in range(2):
        for face in range(FACES):
            bit = 1 << face
            if (rack_twice & ~seen_twice if copy else rack & ~seen) & bit:
                family.must, family.must_twice = bit, bit * copy
                family.may = (rack & ~bit) | (rack_twice & bit * (1 - copy))
                family.may_twice = rack_twice & ~bit
                family.jokers = 0
                while family.jokers <= position.rack[JOKER] and not _has_a_play(
                    search, position, task, family
                ):
                    family.jokers += 1
                if family.jokers > position.rack[JOKER]:
                    task.layable &= ~bit if not copy else -1
                    task.layable_twice &= ~bit


@compiled
def _split_by_face(task: Record, heap: Buffer, size: int) -> None:
    """By one joker's face. Two jokers take their faces in order, to count once."""
    now, new = task.now, task.new
    named = now.must >> FACES
    for face in range(FACES - 1, max(0, named - 1) - 1, -1):
        _copy(now, new)
        new.jokers -= 1
        if named:
            new.must_twice |= (face + 1) << FACES
        else:
            new.must |= (face + 1) << FACES
        _add(task, heap, size)


@compiled
def _split_the_rest(task: Record, heap: Buffer, size: int, smaller_too: bool) -> None:
    """By the first tile in which a play differs from the family's first play."""
    now, new = task.now, task.new
    for face in range(FACES - 1, -1, -1):
        bit = 1 << face
        copies = int(now.may & bit > 0) + int(now.may_twice & bit > 0)
        laid = int(now.more & bit > 0) + int(now.more_twice & bit > 0)
        # What lays no more of any tile is a part of the first play, and so draws the penalty.
        for times in range(copies, -1 if smaller_too and copies else laid, -1):
            if times != laid:
                _copy(now, new)
                earlier, earlier_twice = now.more & (bit - 1), now.more_twice & (bit - 1)
                new.may &= -2 * bit
                new.may_twice &= -2 * bit
                if smaller_too:
                    new.must |= earlier
                    new.must_twice |= earlier_twice
                else:
                    new.may |= earlier
                    new.may_twice |= earlier_twice
                new.must |= bit * (times > 0)
                new.must_twice |= bit * (times > 1)
                _add(task, heap, size)


@compiled
def _list(search: Record, view: Record, task: Record, everything: bool) -> None:
    """The first play of `task.now`. A joker without a face gets the first that fits."""
    now = task.now
    first, second = now.must | now.more, now.must_twice | now.more_twice
    if now.jokers:
        copy_position(view.position, search.asked)
        for face in range(FACES):
            search.asked.rack[face] = 0
            search.asked.table[face] += ((first >> face) & 1) + ((second >> face) & 1)
        search.asked.rack[JOKER] = now.jokers
        find_most(search)
        first |= search.found[0]
        second |= search.found[1]
    copy_position(view.position, search.asked)
    search.found[0], search.found[1], search.found_all = first, second, False
    if first and (everything or ruling(search, view, first, second) == LEGAL):
        task.plays[2 * task.listed] = first
        task.plays[2 * task.listed + 1] = second
        task.listed += 1
        task.total += 1


@compiled
def _begin(search: Record, view: Record, task: Record, heap: Buffer) -> None:
    family = task.new
    for face in range(FACES):
        task.layable |= int(view.position.rack[face] > 0) << face
        task.layable_twice |= int(view.position.rack[face] > 1) << face
    if view.rules.lay_all == MOST_TILES and not task.penalised:
        copy_position(view.position, search.asked)
        find_most(search)
        task.fewest = _tiles(search.found[0], search.found[1])
    for jokers in range(view.position.rack[JOKER] + 1):
        family.may, family.may_twice, family.jokers = task.layable, task.layable_twice, jokers
        _add(task, heap, 2 * KINDS if task.sign > 0 else 0)


def list_some(search_memory: Buffer, seen: Buffer, asked: Buffer, heap: Buffer) -> None:
    """Lists plays until it has those that are wanted, there are no more, or the heap is full."""
    search, view = as_record(search_memory, SEARCH), as_record(seen, VIEW)
    task = as_record(asked, LISTING)
    everything = task.penalised > 0 or view.rules.lay_all == OFF
    if not task.tickets:
        _begin(search, view, task, heap)
    task.listed = 0
    room = len(heap) // _FAMILY_SIZE - ROOM
    while 0 < task.waiting < room and task.listed < task.wanted:
        _pop(task, heap)
        size = abs(task.now.rank >> _TICKET_BITS)
        if task.now.asked != FOUND:
            _ask(search, view.position, task, heap, everything)
        elif task.now.jokers and not view.rules.free_jokers:
            _split_by_face(task, heap, size)
        else:
            before = task.total
            _list(search, view, task, everything)
            if before < task.total == FEW_PLAYS:
                _find_layable(search, view.position, task)
            _split_the_rest(task, heap, size, everything)


_FAMILY_SIZE = FAMILY.itemsize
