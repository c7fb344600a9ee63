"""Putting a position to the scan, and the yes-or-no questions that the rules ask."""

import numpy as np

from tourney.jit import Record, compiled, inlined
from tourney.solver.bounds import NOTHING, colours_at, meldable, with_companions
from tourney.solver.lanes import lane, present, total
from tourney.solver.records import KINDS, REMEMBERED
from tourney.solver.scan import best_gain
from tourney.tabletop.tiles import FACES, JOKER, NUMBERS

ANY_TILE = JOKER  # A joker that has just been drawn narrows nothing down either.
UNKNOWN = -1
_SCATTER = np.array([pow(5, 9 + face, 65_537) for face in range(FACES)], np.int32)


@compiled
def _lanes(counts: Record, number: int) -> int:
    red = counts[number]
    blue = counts[NUMBERS + number]
    black, orange = counts[2 * NUMBERS + number], counts[3 * NUMBERS + number]
    return int(red | (blue << 4) | (black << 8) | (orange << 12))


@compiled
def drop_lonely(search: Record) -> int:
    """Takes away the rack tiles that can be in no meld. Returns how many remain."""
    remaining: int = search.may_jokers
    jokers = search.must_jokers + search.may_jokers
    far_left = left = 0
    here, right = colours_at(search, 0), colours_at(search, 1)
    for number in range(NUMBERS):
        far_right = colours_at(search, number + 2)
        search.may[number] &= 7 * with_companions(far_left, left, here, right, far_right, jokers)
        remaining += total(search.may[number])
        far_left, left, here, right = left, here, right, far_right
    return remaining


@compiled
def set_position(search: Record, position: Record) -> int:
    """Sets the question. Returns how many rack tiles might be laid."""
    search.must_jokers = position.loose
    search.may_jokers = position.rack[JOKER]
    search.points = position.points
    search.marking = 0
    search.enough = -NOTHING
    for number in range(NUMBERS):
        search.must[number] = _lanes(position.table, number)
        search.may[number] = _lanes(position.rack, number)
    return drop_lonely(search)


@inlined
def lays_more(search: Record, position: Record, tiles: int) -> bool:
    """Whether more than so many rack tiles can be laid."""
    if set_position(search, position) <= tiles:
        return False
    for code in range(KINDS):
        search.gain[code] = 1
    search.floor = tiles
    search.enough = tiles + 1
    return best_gain(search) != NOTHING


@compiled
def _holds_a_meld(position: Record) -> bool:
    """Whether three real tiles of the rack are a meld."""
    before = last = 0
    for number in range(NUMBERS):
        here = present(_lanes(position.rack, number))
        if total(here) >= 3 or before & last & here:
            return True
        before = last
        last = here
    return False


@compiled
def _opens_plainly(position: Record) -> bool:
    """Whether one run or group of real tiles is worth an opening."""
    for colour in range(4):
        length = worth = 0
        for number in range(NUMBERS):
            held = int(position.rack[colour * NUMBERS + number] > 0)
            length = (length + 1) * held
            worth = (worth + number + 1) * held
            if length >= 3 and worth >= position.points:
                return True
    for number in range(NUMBERS):
        colours = total(present(_lanes(position.rack, number)))
        if colours >= 3 and colours * (number + 1) >= position.points:
            return True
    return False


@compiled
def _has_room_for_a_joker(position: Record) -> bool:
    """Any meld takes one, but for a group of four. Even a run of 13 does, once it is split."""
    tiles = position.loose
    for face in range(FACES):
        tiles += position.table[face]
    return bool(tiles & 3)


@compiled
def slot_of(position: Record) -> int:
    """Where an answer about this position is remembered."""
    slot = 0
    for face in range(FACES):
        slot += (position.rack[face] + 3 * position.table[face]) * _SCATTER[face]
    return slot & (REMEMBERED - 1)


@compiled
def at_a_glance(search: Record, position: Record, only_with: int) -> int:
    """`can_lay` as 1 or 0, or UNKNOWN if that takes a search."""
    if only_with != ANY_TILE and not has_partners(position, only_with):
        return 0
    # A large rack, whose search would be slow, nearly always has a meld in plain sight.
    if _holds_a_meld(position) and (position.points == 0 or _opens_plainly(position)):
        return 1
    if position.rack[JOKER] and _has_room_for_a_joker(position):
        return 1
    slot = slot_of(position)
    is_known = same_position(search.remembered[slot], position)
    return int(search.layable[slot]) if is_known else UNKNOWN


@compiled
def remember(search: Record, position: Record, layable: bool) -> bool:
    slot = slot_of(position)
    copy_position(position, search.remembered[slot])
    search.layable[slot] = layable
    return layable


@compiled
def can_lay(search: Record, position: Record, only_with: int) -> bool:
    """`only_with` is a face that any play has to lay, or ANY_TILE."""
    known = at_a_glance(search, position, only_with)
    if known != UNKNOWN:
        return known > 0
    if only_with == ANY_TILE:
        layable = lays_more(search, position, 0)
    else:
        copy_position(position, search.trial)
        search.trial.rack[only_with] -= 1
        search.trial.table[only_with] += 1
        layable = can_be_completed(search, search.trial, only_with)
    return remember(search, position, layable)


@compiled
def has_partners(position: Record, code: int) -> bool:
    """Whether the rack and the table have two tiles that would make a meld with this one."""
    number = code % NUMBERS
    jokers = position.rack[JOKER] + position.loose
    others = near = 0
    for face in range(number, FACES, NUMBERS):
        others += face != code and position.rack[face] + position.table[face] > 0
    for step in range(max(-2, -number), min(3, NUMBERS - number)):
        near |= int(position.rack[code + step] + position.table[code + step] > 0) << (step + 2)
    if jokers:
        return bool(jokers > 1 or others or near != 0b00100)
    return others >= 2 or (near & (near >> 1) & (near >> 2)) > 0


@compiled
def copy_position(source: Record, target: Record) -> None:
    for code in range(KINDS):
        target.rack[code] = source.rack[code]
    for face in range(FACES):
        target.table[face] = source.table[face]
    target.loose = source.loose
    target.points = source.points


@compiled
def same_position(one: Record, other: Record) -> bool:
    differences = (one.loose ^ other.loose) | (one.points ^ other.points)
    for code in range(KINDS):
        differences |= one.rack[code] ^ other.rack[code]
    for face in range(FACES):
        differences |= one.table[face] ^ other.table[face]
    return bool(differences == 0)


@inlined
def forms_melds(search: Record, position: Record) -> bool:
    """Whether the table alone is all melds, worth the points that the position asks for."""
    set_position(search, position)
    for number in range(NUMBERS):
        search.may[number] = 0
    search.may_jokers = 0
    search.floor = -1
    return best_gain(search) != NOTHING


@compiled
def can_be_completed(search: Record, position: Record, face: int) -> bool:
    """Whether some of the rack, or none, makes the table all melds. `face` is tried first."""
    set_position(search, position)
    jokers = search.must_jokers + search.may_jokers
    if not lane(meldable(search, face % NUMBERS, jokers), face // NUMBERS):
        return False
    for code in range(KINDS):
        search.gain[code] = 0
    search.floor = -1
    return best_gain(search) != NOTHING
