"""The menu: a few whole plays that differ in kind. Each is left in `search.found`."""

import math

from tourney.jit import Record, compiled
from tourney.solver.best_play import find_best
from tourney.solver.position import copy_position, forms_melds, has_partners
from tourney.solver.records import KINDS
from tourney.tabletop.tiles import FACES, JOKER, NUMBERS

MENU = ("nothing", "least", "all-but-jokers", "all")
"""The names of a few whole plays that differ in kind, for `from_menu`. Each is always legal."""
NOTHING, LEAST, ALL_BUT_JOKERS, ALL = range(len(MENU))


@compiled
def find_heaviest(search: Record, view: Record) -> None:
    """By `search.weight`."""
    copy_position(view.position, search.asked)
    search.ranked = search.whole_rack = False
    find_best(search)


@compiled
def _shed_points(search: Record, view: Record, with_jokers: int) -> None:
    for face in range(FACES):
        search.weight[face] = face % NUMBERS + 1
    # Even a joker worth nothing is laid.
    search.weight[JOKER] = view.rules.joker_points + 0.01 if with_jokers else -math.inf
    for face in range(FACES if with_jokers else 0):
        search.weight[face] += 0.01
    find_heaviest(search, view)


@compiled
def _one_tile(search: Record, position: Record) -> int:
    """The highest real tile that fits the table by itself, packed."""
    trial = search.trial
    copy_position(position, trial)
    for code in range(KINDS):
        trial.rack[code] = 0
    for place in range(FACES):
        face = place % 4 * NUMBERS + NUMBERS - 1 - place // 4
        if position.rack[face]:
            trial.table[face] += 1
            if has_partners(trial, face) and forms_melds(search, trial):
                return 1 << face
            trial.table[face] -= 1
    return 0


@compiled
def _plain_meld(position: Record) -> int:
    """The shortest and then the highest meld of real rack tiles that is worth enough, packed."""
    for size in range(3, 6):
        for number in range(NUMBERS - 1, -1, -1):
            group = tiles = 0
            for face in range(number, FACES, NUMBERS):
                if position.rack[face] and tiles < size:
                    group |= 1 << face
                    tiles += 1
            if tiles == size and size * (number + 1) >= position.points:
                return group
            worth = size * (2 * number + 3 - size) // 2
            for top in range(number, FACES if number >= size - 1 else 0, NUMBERS):
                length = 0
                while length < size and position.rack[top - length]:
                    length += 1
                if length == size and worth >= position.points:
                    return ((1 << size) - 1) << (top - size + 1)
    return 0


@compiled
def _find_least(search: Record, view: Record) -> None:
    small = _one_tile(search, view.position) if view.position.points == 0 else 0
    if small := small or _plain_meld(view.position):
        copy_position(view.position, search.asked)
        search.found[0], search.found[1] = small, 0
        search.found_all = False
        return
    # Only a rack without a meld comes so far, or an opening of several. Neither is slow to search.
    _shed_points(search, view, 0)
    needs_joker = search.found[0] == 0
    wanted = JOKER
    for face in range(0 if needs_joker else FACES):
        if search.laid[face] and (wanted == JOKER or face % NUMBERS > wanted % NUMBERS):
            wanted = face
    for code in range(KINDS):
        search.weight[code] = 1000.0 if code == wanted else -1.0
    search.weight[JOKER] = 1000.0 if needs_joker else -math.inf
    find_heaviest(search, view)


@compiled
def find_entry(search: Record, view: Record, entry: int) -> None:
    if entry == NOTHING:
        search.found[0] = search.found[1] = 0
    elif entry == LEAST:
        _find_least(search, view)
    else:
        _shed_points(search, view, int(entry == ALL))
