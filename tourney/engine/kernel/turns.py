"""Taking turns."""

from tourney.engine.kernel.dealing import draw
from tourney.engine.kernel.judging import ILLEGAL, PENALISED, move_tiles, ruling
from tourney.engine.kernel.scoring import score_round
from tourney.engine.kernel.state import AGAIN, FAULT, LOG_SIZE, PENALTY, ROUND, TURN
from tourney.jit import Buffer, Record, as_record, compiled, inlined
from tourney.solver.position import can_lay, copy_position
from tourney.solver.records import KINDS, SEARCH
from tourney.tabletop.tiles import FACES, JOKER, LAID_JOKER

BEGIN, MOVE, FAULTED, FOLLOW = range(4)  # What `advance` is told.
OVER, REFUSED = -1, -2  # What it answers, other than a seat.


@compiled
def pose(state: Record) -> None:
    """Puts the mover's position into the view. The table is out of reach in an opening."""
    view = state.public
    position = view.position
    opened = int(view.opened[view.seat])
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
def _end_turn(state: Record, laid: bool, flags: int) -> None:
    """Draws what is due, and passes the turn on or ends the round."""
    view = state.public
    outcome = state.outcome
    seat = int(state.public.seat)
    forfeited = view.rules.forfeits and (flags & FAULT) > 0
    flags = FAULT if forfeited else flags
    due = view.rules.penalty_tiles if flags & PENALTY else int(not (laid or forfeited))
    drawn = min(due, view.pool_size)
    draw(state, seat, drawn)
    _log(view, TURN | flags | drawn)
    outcome.penalties[seat] += (flags & PENALTY) > 0
    outcome.faults[seat] += (flags & FAULT) > 0
    outcome.unopened_turns[seat] += not view.opened[seat]
    view.turn += 1
    view.continuing = False
    view.idle = 0 if laid or drawn else view.idle + 1
    if forfeited or view.rack_sizes[seat] == 0 or view.idle == view.rules.players:
        score_round(state, forfeited)
    view.seat = seat + 1 if seat + 1 < view.rules.players else 0


@compiled
def take_turn(search: Record, state: Record, first: int, second: int, flags: int) -> None:
    """Lays a legal packed play or nothing, and ends the turn unless an opening continues it."""
    view = state.public
    opens = (first | second) != 0 and not view.opened[view.seat]
    for copy in (first, second):
        if copy:
            _lay(state, copy)
    if opens and view.rules.continues:
        pose(state)
        if can_lay(search, view.position):
            _log(view, AGAIN)
            view.continuing = True
            return
    _end_turn(state, (first | second) != 0 or view.continuing, flags)


@compiled
def _read_script(state: Record) -> int:
    """Packs the next stored play into `next_play`. Returns its flags."""
    packed = state.next_play
    place = int(state.public.log_size)
    packed[0] = packed[1] = 0
    while place < LOG_SIZE - 1 and state.script[place] < AGAIN:
        code = int(state.script[place])
        if code < JOKER:
            packed[(packed[0] >> code) & 1] |= 1 << code
        else:
            packed[int((packed[0] >> FACES) > 0)] |= (code - JOKER) << FACES
        place += 1
    return int(state.script[place] & (PENALTY | FAULT)) if state.script[place] >= TURN else 0


@inlined
def _is_asked(search: Record, state: Record) -> bool:
    """Whether the mover can lay something. A stored play or penalty shows that without a search."""
    if state.scripted and (_read_script(state) or state.next_play[0]):
        return True
    return state.summoned[state.public.seat] > 0 or can_lay(search, state.public.position)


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
    view = state.public
    if action == FOLLOW:
        # A stored play was judged when it was made, so it only has to be held.
        flags = _read_script(state)
        first, second = state.next_play
        copy_position(view.position, search.trial)
        if move_tiles(search.trial, first) < 0 or move_tiles(search.trial, second) < 0:
            return REFUSED
    elif action != BEGIN:
        judged = ruling(search, view, first, second)
        if judged == ILLEGAL:
            return REFUSED
        flags = (PENALTY * (judged == PENALISED)) | (FAULT * (action == FAULTED))
    if action != BEGIN:
        state.outcome.moves[view.seat] += 1
        take_turn(search, state, first, second, flags)
    while not state.over:
        pose(state)
        if _is_asked(search, state):
            _list_distinct(view)
            return int(view.seat)
        take_turn(search, state, 0, 0, 0)
    return OVER
