"""Building a play tile by tile: which tile may be picked next.

A play that was found for one pick is kept as a witness. It vouches for each of its other tiles for
as long as it has all that are picked, so most picks need no search.
"""

import numpy as np

from tourney.engine.kernel.state import MOST_TILES, VIEW
from tourney.jit import Buffer, Record, as_record, compiled, record
from tourney.solver.best_play import choose_most
from tourney.solver.position import can_be_completed, copy_position, forms_melds, has_partners
from tourney.solver.records import SEARCH
from tourney.tabletop.tiles import FACES, JOKER

# An action below FACES picks that tile, and the next FACES pick a joker as that face.
LAY = 2 * FACES
_WITNESS = record(
    picks=(np.int8, LAY),  # A joker that was never picked has no face, and is not among them.
    spare_jokers=np.int8,
    holds=np.bool_,
)
PICKS = record(
    picked=(np.int8, LAY),
    allowed=(np.int8, LAY + 1),
    vouched=(np.int8, LAY),
    least=np.int64,  # Tiles that the whole play must have.
    witnesses=(_WITNESS, LAY),  # By the action that each was found for.
)


@compiled
def _pick(trial: Record, action: int, copies: int) -> None:
    trial.rack[min(action, JOKER)] -= copies
    trial.table[action % FACES] += copies


@compiled
def _hear(picks: Record, witness: Record) -> None:
    for action in range(LAY if witness.holds else 0):
        witness.holds &= witness.picks[action] >= picks.picked[action]
    for action in range(LAY if witness.holds else 0):
        if witness.picks[action] > picks.picked[action]:
            picks.vouched[action] = 1
            if action < FACES and witness.spare_jokers:
                picks.vouched[FACES + action] = 1


@compiled
def _vouch_for_plain_melds(picks: Record, trial: Record) -> None:
    """Any three rack tiles that are a meld are a play, whatever is on the table."""
    trial.loose = 0
    for face in range(FACES):
        trial.table[face] = 0
    for action in range(LAY):
        _pick(trial, action, 1)
        picks.vouched[action] = has_partners(trial, action % FACES)
        _pick(trial, action, -1)


@compiled
def _find_witness(search: Record, picks: Record, action: int, picked: int) -> bool:
    """For `search.trial`, in which the action is taken. Each joker makes a search much slower."""
    trial = search.trial
    jokers = int(trial.rack[JOKER])
    found = False
    for offered in range(jokers + 1):
        trial.rack[JOKER] = offered
        if can_be_completed(search, trial, action % FACES):
            found = picked + 1 + choose_most(search, trial) >= picks.least
        if found:
            break
    trial.rack[JOKER] = jokers
    if found:
        witness = picks.witnesses[action]
        for other in range(LAY):
            more = search.laid[other] if other < FACES else 0
            witness.picks[other] = picks.picked[other] + (other == action) + more
        witness.spare_jokers = jokers - search.laid[JOKER]
        witness.holds = True
        _hear(picks, witness)
    return found


def narrow_picks(search_memory: Buffer, seen: Buffer, picks_memory: Buffer) -> None:
    """Leaves allowed only the picks that some legal play contains, with all that are picked."""
    search, picks = as_record(search_memory, SEARCH), as_record(picks_memory, PICKS)
    trial = search.trial
    view = as_record(seen, VIEW)
    rules = view.rules
    # Where a play must be complete, an opening that the turn goes on from only has to be made.
    completing = rules.completes and not (rules.continues and not view.opened[view.seat])
    picked = 0
    for action in range(LAY):
        picks.vouched[action] = 0
        picked += picks.picked[action]
    if picked == 0 and completing and rules.lay_all == MOST_TILES:
        picks.least = choose_most(search, view.position)
    elif picked == 0 and view.position.points == 0:
        copy_position(view.position, trial)
        _vouch_for_plain_melds(picks, trial)
    copy_position(view.position, trial)
    for action in range(LAY):
        _pick(trial, action, int(picks.picked[action]))
        _hear(picks, picks.witnesses[action])
    any_allowed = False
    for action in range(LAY):
        picks.allowed[action] &= trial.rack[min(action, JOKER)] > 0
        if picks.allowed[action] and not picks.vouched[action]:
            _pick(trial, action, 1)
            picks.allowed[action] = _find_witness(search, picks, action, picked)
            _pick(trial, action, -1)
        any_allowed |= picks.allowed[action] > 0
    if completing or (rules.completes and picked == 0):
        picks.allowed[LAY] = not any_allowed
    else:
        picks.allowed[LAY] = picked == 0 or forms_melds(search, trial)
