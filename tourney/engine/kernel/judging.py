"""Whether a play is legal, and whether it holds back. Both follow from what the mover can see."""

from tourney.engine.kernel.state import MOST_TILES, OFF, VIEW
from tourney.jit import Buffer, Record, as_record, compiled
from tourney.solver.position import (
    ANY_TILE,
    can_lay,
    copy_position,
    forms_melds,
    lays_more,
    same_position,
)
from tourney.solver.records import SEARCH
from tourney.tabletop.tiles import FACES, JOKER

LEGAL, PENALISED, ILLEGAL = 0, 1, 2


@compiled
def move_tiles(trial: Record, copy: int) -> int:
    """Moves one half of a packed play to the table. Returns how many tiles, or -1 if not held."""
    joker = copy >> FACES
    if joker < 0 or joker > FACES or (joker > 0 and trial.rack[JOKER] == 0):
        return -1
    moved = 0
    if joker:
        trial.rack[JOKER] -= 1
        trial.table[joker - 1] += 1
        moved += 1
    for face in range(FACES if copy else 0):
        if (copy >> face) & 1:
            if trial.rack[face] == 0:
                return -1
            trial.rack[face] -= 1
            trial.table[face] += 1
            moved += 1
    return moved


@compiled
def was_found(search: Record, view: Record, first: int, second: int) -> bool:
    """Whether the search has just given this play in this position."""
    is_same = search.found[0] == first and search.found[1] == second
    return bool(is_same and same_position(search.asked, view.position))


@compiled
def ruling(search: Record, view: Record, first: int, second: int) -> int:
    """Judges a packed play, or laying nothing, by a player who is able to lay something."""
    rules = view.rules
    trial = search.trial
    if not first | second:
        return LEGAL if rules.lay_all == OFF else PENALISED
    found = was_found(search, view, first, second)
    # Were more layable after the heaviest play, the search would have laid that too. The exception
    # is a free joker in an opening, which could take a lower face once the points no longer matter.
    complete = found and search.found_all and rules.lay_all != MOST_TILES
    if (found and rules.lay_all == OFF) or (
        complete and not (rules.free_jokers and view.position.points > 0)
    ):
        return LEGAL
    copy_position(view.position, trial)
    firsts, seconds = move_tiles(trial, first), move_tiles(trial, second)
    if firsts < 0 or seconds < 0 or not (found or forms_melds(search, trial)):
        return ILLEGAL
    # An opening that the turn goes on from is judged at the end of that turn.
    if rules.lay_all == OFF or (rules.continues and not view.opened[view.seat]):
        return LEGAL
    if rules.lay_all == MOST_TILES:
        return PENALISED if lays_more(search, view.position, firsts + seconds) else LEGAL
    trial.points = 0
    for joker in (first >> FACES, second >> FACES):
        if joker and rules.free_jokers:
            trial.table[joker - 1] -= 1
            trial.loose += 1
    return PENALISED if can_lay(search, trial, ANY_TILE) else LEGAL


def judge(memory: Buffer, seen: Buffer, first: int, second: int) -> int:
    return ruling(as_record(memory, SEARCH), as_record(seen, VIEW), first, second)
