"""Taking turns."""

from tourney.engine.kernel.dealing import draw
from tourney.engine.kernel.judging import ILLEGAL, PENALISED, ruling
from tourney.engine.kernel.scoring import score_round
from tourney.engine.kernel.state import FAULT, PENALTY, ROUND, TURN
from tourney.jit import Buffer, Record, as_record, compiled
from tourney.solver.position import most_tiles
from tourney.solver.records import KINDS, SEARCH
from tourney.solver.sweep import NOTHING
from tourney.tabletop.tiles import FACES, JOKER, LAID_JOKER

BEGIN, MOVE, FAULTED = 0, 1, 2  # What `advance` is told.
OVER, REFUSED = -1, -2  # What it answers, other than a seat.


@compiled
def pose(state: Record) -> None:
    """Puts the mover's position into the view. The table is out of reach in an opening."""
    view = state.public
    position, opened = view.position, int(view.opened[view.seat])
    rack = state.racks[view.seat]
    for code in range(KINDS):
        position.rack[code] = rack[code]
    for face in range(FACES):
        position.table[face] = view.table[face] * opened
    position.loose = view.table_jokers * opened * view.rules.free_jokers
    position.points = 0 if opened else view.rules.opening_points


@compiled
def _log(view: Record, byte: int) -> None:
    view.log[view.log_size] = byte
    view.log_size += 1


@compiled
def _lay(state: Record, copy: int) -> None:
    view = state.public
    before = view.log_size
    for face in range(FACES):
        if (copy >> face) & 1:
            state.racks[view.seat, face] -= 1
            view.table[face] += 1
            _log(view, face)
    if copy >> FACES:
        face = (copy >> FACES) - 1
        state.racks[view.seat, JOKER] -= 1
        view.table[face] += not view.rules.free_jokers
        view.joker_faces[view.table_jokers] = face
        view.table_jokers += 1
        _log(view, LAID_JOKER + face)
    view.rack_sizes[view.seat] -= view.log_size - before
    view.opened[view.seat] = 1


@compiled
def take_turn(state: Record, first: int, second: int, flags: int) -> None:
    """Lays a legal packed play or nothing, draws what is due, and passes the turn on or ends the
    round.
    """
    view, outcome, seat = state.public, state.outcome, int(state.public.seat)
    for copy in (first, second):
        if copy:
            _lay(state, copy)
    due = view.rules.penalty_tiles if flags & PENALTY else int(not first | second)
    drawn = min(due, view.pool_size)
    draw(state, seat, drawn)
    _log(view, TURN | flags | drawn)
    outcome.penalties[seat] += (flags & PENALTY) > 0
    outcome.faults[seat] += (flags & FAULT) > 0
    outcome.unopened_turns[seat] += not view.opened[seat]
    view.turn += 1
    view.idle = 0 if first | second | drawn else view.idle + 1
    if view.rack_sizes[seat] == 0 or view.idle == view.rules.players:
        score_round(state)
    view.seat = seat + 1 if seat + 1 < view.rules.players else 0


@compiled
def _list_distinct(view: Record) -> None:
    count = 0
    for code in range(KINDS):
        view.distinct[code] = 0  # The last mover's tiles must not show through.
    for code in range(KINDS):
        if view.position.rack[code]:
            view.distinct[count] = code
            count += 1
    view.distinct_count = count


def advance(
    round_memory: Buffer, search_memory: Buffer, action: int, first: int, second: int
) -> int:
    """Makes the mover's play, then all forced draws. Returns the next seat that can lay something.

    An illegal play changes nothing.
    """
    state, search = as_record(round_memory, ROUND), as_record(search_memory, SEARCH)
    # Not a literal 0, for which Numba would compile callees again.
    view, none = state.public, action & 0
    if action != BEGIN:
        judged = ruling(search, view, first, second)
        if judged == ILLEGAL:
            return REFUSED
        state.outcome.moves[view.seat] += 1
        take_turn(
            state, first, second, (PENALTY * (judged == PENALISED)) | (FAULT * (action == FAULTED))
        )
    while not state.over:
        pose(state)
        if most_tiles(search, view.position, none) != NOTHING:
            _list_distinct(view)
            return int(view.seat)
        take_turn(state, none, none, none)
    return OVER
