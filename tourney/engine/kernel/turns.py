"""Taking turns."""

from tourney.engine.kernel.completing import completion
from tourney.engine.kernel.dealing import draw
from tourney.engine.kernel.judging import ILLEGAL, PENALISED, move_tiles, ruling, was_found
from tourney.engine.kernel.scoring import score_round
from tourney.engine.kernel.state import (
    ADDED,
    AGAIN,
    FAULT,
    LOG_SIZE,
    OFF,
    PENALTY,
    ROUND,
    TURN,
)
from tourney.jit import Buffer, Record, as_record, compiled, inlined
from tourney.solver.position import ANY_TILE, can_lay, copy_position
from tourney.solver.records import KINDS, SEARCH
from tourney.tabletop.tiles import FACES, JOKER, LAID_JOKER

BEGIN, MOVE, FAULTED, FOLLOW = range(4)  # What `proceed` is told.
OVER, REFUSED = -1, -2  # What it answers, other than a seat.
NO_TILE = -1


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
    state.plays += 1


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
    state.drawn[seat] = state.pool[view.pool_size] if drawn else NO_TILE
    _log(view, TURN | flags | drawn)
    outcome.held_back[seat] += (flags & PENALTY) > 0
    outcome.faults[seat] += (flags & FAULT) > 0
    outcome.unopened_turns[seat] += not view.opened[seat]
    view.turn += 1
    view.continuing = False
    view.idle = 0 if laid or drawn else view.idle + 1
    if forfeited or view.rack_sizes[seat] == 0 or view.idle == view.rules.players:
        score_round(state, forfeited)
    view.seat = seat + 1 if seat + 1 < view.rules.players else 0


@compiled
def _lay_play(state: Record, first: int, second: int) -> None:
    for copy in (first, second):
        if copy:
            _lay(state, copy)


@compiled
def _add(state: Record, first: int, second: int) -> None:
    """Lays the tiles with which the engine completes a play."""
    if first:
        _log(state.public, ADDED)
        _lay_play(state, first, second)


@compiled
def _goes_on(search: Record, state: Record, opens: int) -> bool:
    """Whether the turn goes on from the opening that has just been laid."""
    view = state.public
    if opens and view.rules.continues:
        pose(state)
        if can_lay(search, view.position, ANY_TILE):
            _log(view, AGAIN)
            view.continuing = True
            return True
    return False


@compiled
def take_turn(search: Record, state: Record, first: int, second: int, flags: int) -> None:
    """Lays a legal packed play or nothing, and ends the turn unless an opening continues it."""
    view, seat = state.public, int(state.public.seat)
    opens = int(not view.opened[seat])
    state.stuck_at[seat] = 0
    if flags & PENALTY and view.rules.completes and not (flags & FAULT and view.rules.forfeits):
        state.outcome.held_back[seat] += 1
        while True:
            first, second, one, other = completion(search, view, first, second)
            _lay_play(state, first, second)
            _add(state, one, other)
            if not _goes_on(search, state, opens):
                break
            first = second = opens = 0
        _end_turn(state, True, flags & FAULT)
        return
    _lay_play(state, first, second)
    if first | second and _goes_on(search, state, opens):
        return
    # Could it lay more, it would have drawn the penalty, or the search would have found that.
    is_all = view.rules.lay_all != OFF or (
        search.found_all and was_found(search, view, first, second)
    )
    if first and is_all and not (flags or opens):
        state.stuck_at[seat] = state.plays + 1
    _end_turn(state, (first | second) != 0 or view.continuing, flags)


@compiled
def draw_instead(state: Record) -> None:
    """The turn of a seat that can lay nothing."""
    state.stuck_at[state.public.seat] = state.plays + 1
    _end_turn(state, False, 0)


@compiled
def read_script(state: Record) -> int:
    """Packs the next stored play into `next_play` and `next_added`. Returns its flags."""
    packed, place = state.next_play, int(state.public.log_size)
    packed[0] = packed[1] = state.next_added[0] = state.next_added[1] = 0
    while place < LOG_SIZE - 1 and state.script[place] < AGAIN:
        code = int(state.script[place])
        if code == ADDED:
            packed = state.next_added
        elif code < JOKER:
            packed[(packed[0] >> code) & 1] |= 1 << code
        else:
            packed[int((packed[0] >> FACES) > 0)] |= (code - JOKER) << FACES
        place += 1
    return int(state.script[place] & (PENALTY | FAULT)) if state.script[place] >= TURN else 0


@inlined
def follow(search: Record, state: Record) -> bool:
    """Makes the next stored play. It was judged when it was made, so it only has to be held."""
    flags, chosen, added = read_script(state), state.next_play, state.next_added
    copy_position(state.public.position, search.trial)
    for copy in (chosen[0], chosen[1], added[0], added[1]):
        if move_tiles(search.trial, copy) < 0:
            return False
    view = state.public
    state.outcome.moves[view.seat] += 1
    state.stuck_at[view.seat] = 0
    opens = int(not view.opened[view.seat])
    _lay_play(state, chosen[0], chosen[1])
    _add(state, added[0], added[1])
    laid = (chosen[0] | added[0]) != 0
    if not (laid and _goes_on(search, state, opens)):
        _end_turn(state, laid or view.continuing, flags)
    return True


@compiled
def tile_needed(state: Record) -> int:
    """The face that any play of the mover has to lay, or ANY_TILE. NO_TILE if it has no play."""
    view, seat = state.public, int(state.public.seat)
    # The table is out of reach in an opening, so what the others lay changes nothing there.
    if state.stuck_at[seat] == state.plays + 1 or (state.stuck_at[seat] and not view.opened[seat]):
        return int(state.drawn[seat])
    return ANY_TILE


@inlined
def can_move(search: Record, state: Record) -> bool:
    """Whether the mover, whose position is posed, can lay something."""
    needed = tile_needed(state)
    return needed != NO_TILE and can_lay(search, state.public.position, needed)


@inlined
def is_asked(search: Record, state: Record) -> bool:
    """A stored play or penalty shows without a search that the mover can lay something."""
    if state.scripted and (read_script(state) or state.next_play[0] or state.next_added[0]):
        return True
    return state.summoned[state.public.seat] > 0 or can_move(search, state)


@compiled
def call_mover(view: Record) -> int:
    """Completes the view for the mover, and returns its seat."""
    count = 0
    for code in range(KINDS):
        view.distinct[code] = 0  # The last mover's tiles must not show through.
    for code in range(KINDS):
        held = int(view.position.rack[code] > 0)
        view.distinct[count] = code * held
        count += held
    view.distinct_count = count
    return int(view.seat)


def advance(
    round_memory: Buffer, search_memory: Buffer, action: int, first: int, second: int
) -> int:
    state, search = as_record(round_memory, ROUND), as_record(search_memory, SEARCH)
    return proceed(search, state, action, first, second)


@inlined
def act(search: Record, state: Record, action: int, first: int, second: int) -> bool:
    """Makes the mover's play. Returns whether it is legal, and otherwise changes nothing."""
    view = state.public
    if action == FOLLOW:
        return follow(search, state)
    if action != BEGIN:
        judged = ruling(search, view, first, second)
        if judged == ILLEGAL:
            return False
        state.outcome.moves[view.seat] += 1
        flags = (PENALTY * (judged == PENALISED)) | (FAULT * (action == FAULTED))
        take_turn(search, state, first, second, flags)
    return True


@compiled
def proceed(search: Record, state: Record, action: int, first: int, second: int) -> int:
    """Acts, and then makes all forced draws. Returns the next seat that can lay something."""
    if not act(search, state, action, first, second):
        return REFUSED
    while not state.over:
        pose(state)
        if is_asked(search, state):
            return call_mover(state.public)
        draw_instead(state)
    return OVER
