"""The one best play: by weight, then number of tiles, then jokers' faces, then order of tiles.

Every tie is broken inside the objective, so the answer does not depend on how the scan works.
"""

import math

from tourney.jit import Buffer, Record, as_record, compiled, inlined
from tourney.solver.bounds import CROWDED, LARGE, NOTHING, meldable
from tourney.solver.lanes import lane
from tourney.solver.packing import UNNAMED
from tourney.solver.position import (
    ANY_TILE,
    copy_position,
    drop_lonely,
    same_position,
    set_position,
    slot_of,
)
from tourney.solver.records import KINDS, POSITION, RANKING, SEARCH, WEIGHTS
from tourney.solver.scan import best_gain, stuck_without_jokers
from tourney.tabletop.tiles import FACES, JOKER, NUMBERS

NO_PLAY = 0
BAD_WEIGHT = -1
WEIGHTED, RANKED, WHOLE_RACK, WHETHER, HURRIED = 1, 2, 4, 8, 16  # The flags of `best_play`.
_LARGEST = 1e13  # Weights become integers up to this size.


@compiled
def _copies(search: Record, code: int) -> int:
    """How many copies of a tile are still undecided."""
    return int(
        search.may_jokers if code == JOKER else lane(search.may[code % NUMBERS], code // NUMBERS)
    )


@compiled
def _list_open(search: Record) -> None:
    count = 0
    for colour in range(4):
        for number in range(NUMBERS):
            search.open_codes[count] = colour * NUMBERS + number
            count += lane(search.may[number], colour) > 0
    search.open_codes[count] = JOKER
    search.open_count = count + (search.may_jokers > 0)


@compiled
def _settle(search: Record, code: int, laid: int) -> None:
    """Decides that exactly `laid` more copies of a tile are laid."""
    search.laid[code] += laid
    if code == JOKER:
        search.must_jokers += laid
        search.may_jokers = 0
    else:
        shift = 4 * (code // NUMBERS)
        search.must[code % NUMBERS] += laid << shift
        search.may[code % NUMBERS] &= ~(15 << shift)


@compiled
def _set_worths(search: Record, unit: int) -> None:
    """Turns weights into integers, `unit` for each step of weight and 1 for the tile itself."""
    positive = 0.0
    largest = 0.0
    whole, kept = True, False
    for place in range(search.open_count):
        code = search.open_codes[place]
        positive += max(0.0, search.weight[code]) * _copies(search, code)
    for place in range(search.open_count):
        code = search.open_codes[place]
        # A tile that outweighs all the others is never laid, and must not cost them their
        # precision.
        weight = search.weight[code] = max(search.weight[code], -2 * positive)
        largest = max(largest, abs(weight))
        whole &= largest <= _LARGEST and weight == math.floor(weight)
    scale = 1.0
    if not whole:
        # A power of ten, so that 0.1 + 0.2 ties with 0.3.
        while largest * scale > _LARGEST:
            scale /= 10
        while largest * scale * 10 <= _LARGEST and scale < 1e307:
            scale *= 10
    for place in range(search.open_count):
        code = search.open_codes[place]
        search.gain[code] = math.floor(search.weight[code] * scale + 0.5) * unit + 1
        if search.weight[code] == -2 * positive and not search.without_shortcuts:
            _settle(search, code, 0)
            kept = True
    if kept:
        drop_lonely(search)


@inlined
def _choose_tiles(search: Record, least: int) -> int:
    """Settles the tiles of the best play worth `least` or more. Returns its worth, or NOTHING."""
    search.floor = least - 1
    search.marking = 1
    worth = best_gain(search)
    search.marking = search.likely_loss = 0
    for place in range(search.open_count if worth != NOTHING else 0):
        code = search.open_codes[place]
        marks = search.best.early if code < 2 * NUMBERS else search.best.late
        laid = (marks >> (2 * (2 * NUMBERS - 1 - code % (2 * NUMBERS)))) & 3
        _settle(search, code, search.best_jokers if code == JOKER else laid)
    return worth


@compiled
def _likely_loss(search: Record) -> int:
    """A rack that has grown from the last one seldom leaves more than that did."""
    loss = 1
    for code in range(KINDS):
        if search.asked.rack[code] < search.last_rack[code]:
            return 0
        loss += min(search.last_left[code], _copies(search, code)) * max(0, search.gain[code])
    return loss


@compiled
def _note_what_is_left(search: Record) -> None:
    for code in range(KINDS):
        search.last_rack[code] = search.asked.rack[code]
        search.last_left[code] = search.asked.rack[code] - search.laid[code]


@compiled
def _insist_on(search: Record, face: int) -> bool:
    """Decides that one copy of a tile is laid, unless it can be in no meld."""
    if not _copies(search, face):
        return False
    search.laid[face] += 1
    search.must[face % NUMBERS] += 1 << (4 * (face // NUMBERS))
    search.may[face % NUMBERS] -= 1 << (4 * (face // NUMBERS))
    return True


@inlined
def _name_joker(search: Record) -> int:
    """Fixes one joker to the first ranked face that still beats the floor, and returns it."""
    search.must_jokers -= 1
    lowest, highest = 0, NUMBERS
    if not (search.must_jokers or search.without_shortcuts):
        # The last joker is within two numbers of where a scan without it is stuck, from either end.
        search.heading = 1
        lowest = stuck_without_jokers(search, False) - 2
        search.heading = -1
        highest = NUMBERS + 1 - stuck_without_jokers(search, False)
    for place in range(FACES):
        face = search.ranking[place] if search.ranked else place
        number, colour = face % NUMBERS, face // NUMBERS
        if lowest <= number <= highest and lane(
            meldable(search, number, search.must_jokers), colour
        ):
            search.must[number] += 1 << (4 * colour)
            if best_gain(search) != NOTHING:
                return int(face)
            search.must[number] -= 1 << (4 * colour)
    raise AssertionError("a joker that was laid has no face")


@compiled
def _begin(search: Record) -> int:
    """Loads the position that was asked, with nothing laid yet. Returns how many tiles might be."""
    tiles = set_position(search, search.asked)
    _list_open(search)
    for code in range(KINDS):
        search.laid[code] = 0
    return tiles


@compiled
def _settle_whole_rack(search: Record, tiles: int, remember: int) -> bool:
    """Settles every tile of the rack, if all can be laid. With no choices, that is quick."""
    for code in range(KINDS):
        tiles -= search.asked.rack[code]
    if tiles:
        return False
    slot = slot_of(search.asked)
    known = search.goes_out[slot] if same_position(search.tried_whole[slot], search.asked) else 0
    if known < 0:
        return False
    for place in range(search.open_count):
        code = search.open_codes[place]
        _settle(search, code, _copies(search, code))
    search.floor = -1
    goes_out: bool = known > 0 or best_gain(search) != NOTHING
    if remember:
        copy_position(search.asked, search.tried_whole[slot])
        search.goes_out[slot] = 1 if goes_out else -1
    if not goes_out:
        _begin(search)
    return goes_out


@inlined
def find_best(search: Record) -> None:
    """Packs the best play for `search.asked` and `search.weight` into `search.found`."""
    find_best_with(search, ANY_TILE, 0)


@compiled
def find_best_with(search: Record, only_with: int, hurried: int) -> None:
    """`only_with` is ANY_TILE or, if all weights are positive, a face that any play has to lay.

    If it is `hurried`, jokers may be left UNNAMED.
    """
    search.found[0] = search.found[1] = NO_PLAY
    tiles = _begin(search)
    wanted, search.found_all = False, True
    for place in range(search.open_count):
        wanted |= search.weight[search.open_codes[place]] > 0
        search.found_all &= search.weight[search.open_codes[place]] >= 0
    if not wanted:
        return
    _set_worths(search, tiles + 1)
    worth, is_large = 0, tiles > LARGE and not search.without_shortcuts
    worth_a_try = search.found_all and tiles > CROWDED and not search.ranked
    if not ((search.whole_rack or worth_a_try) and _settle_whole_rack(search, tiles, 0)):
        if search.whole_rack or not (only_with == ANY_TILE or _insist_on(search, only_with)):
            return
        search.likely_loss = _likely_loss(search) if is_large else 0
        worth = _choose_tiles(search, tiles + 1 if only_with == ANY_TILE else 0)
        if is_large:
            _note_what_is_left(search)
    if worth == NOTHING:
        return
    jokers = int(search.laid[JOKER])
    search.floor = -1
    if jokers and search.ranked:
        # The faces count for more than the order of tiles, so the tiles are open again.
        _begin(search)
        _settle(search, JOKER, jokers)
        search.open_count -= 1
        worth -= jokers * search.gain[JOKER]
        search.floor = worth - 1
    # A strategy that holds so many tiles seldom makes the play that it asks for.
    for copy in range(jokers):
        if hurried and is_large and not (search.points or search.ranked):
            search.found[copy] = UNNAMED
        else:
            search.found[copy] = (_name_joker(search) + 1) << FACES
    if jokers and search.ranked:
        _choose_tiles(search, worth)
    for place in range(search.open_count):
        code = search.open_codes[place]
        for copy in range(search.laid[code] if code < JOKER else 0):
            search.found[copy] |= 1 << code


@inlined
def find_most(search: Record) -> None:
    """`find_best` for the most tiles."""
    for code in range(KINDS):
        search.weight[code] = 1.0
    search.ranked = search.whole_rack = False
    find_best(search)


@compiled
def choose_most(search: Record, position: Record) -> int:
    """Counts the tiles of a largest play into `search.laid`, and gives their number.

    It names no joker, and the table need not be all melds without them.
    """
    if not can_go_out(search, position):
        for code in range(KINDS):
            search.gain[code] = 1
        _choose_tiles(search, 0)
    tiles = 0
    for code in range(KINDS):
        tiles += search.laid[code]
    return tiles


@compiled
def can_go_out(search: Record, position: Record) -> bool:
    """The answer is remembered, which spares the search for that play its first step."""
    search.found[0] = search.found[1] = NO_PLAY
    copy_position(position, search.asked)
    return _settle_whole_rack(search, _begin(search), 1)


def best_play(
    memory: Buffer, asked: Buffer, weighed: Buffer, ranked: Buffer, flags: int
) -> tuple[int, int]:
    """The packed play, with NO_PLAY or BAD_WEIGHT in its place if there is none.

    With WHETHER, only 1 or 0 for whether the whole rack can be laid.
    """
    search, position = as_record(memory, SEARCH), as_record(asked, POSITION)
    if flags & WHETHER:
        return int(can_go_out(search, position)), 0
    weights, ranking = as_record(weighed, WEIGHTS), as_record(ranked, RANKING)
    given = 0
    for code in range(KINDS):
        if position.rack[code]:
            search.weight[code] = weights.of[given] if flags & WEIGHTED else 1.0
            given += 1
            if not search.weight[code] < 1e300:
                return BAD_WEIGHT, 0
    search.ranked = (flags & RANKED) > 0
    for place in range(FACES if search.ranked else 0):
        search.ranking[place] = ranking.faces[place]
    copy_position(position, search.asked)
    search.whole_rack = (flags & WHOLE_RACK) > 0
    find_best_with(search, ANY_TILE, flags & HURRIED)
    first, second = search.found[0], search.found[1]
    if first >= UNNAMED:
        search.found[0] = search.found[1] = NO_PLAY  # The engine must not take it for legal.
    return first, second
