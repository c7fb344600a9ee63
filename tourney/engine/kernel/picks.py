"""Building a play tile by tile: which tile may be picked next."""

import numpy as np

from tourney.engine.kernel.state import MOST_TILES, VIEW
from tourney.jit import Buffer, Record, as_record, compiled, record
from tourney.solver.best_play import find_most
from tourney.solver.position import can_be_completed, copy_position, forms_melds, lays_more
from tourney.solver.records import KINDS, SEARCH
from tourney.tabletop.tiles import FACES, JOKER

# An action below FACES picks that tile, and the next FACES pick a joker as that face.
LAY = 2 * FACES
PICKS = record(picked=(np.int8, LAY), allowed=(np.int8, LAY + 1))


@compiled
def _pick(trial: Record, action: int, copies: int) -> None:
    trial.rack[min(action, JOKER)] -= copies
    trial.table[action % FACES] += copies


def narrow_picks(search_memory: Buffer, seen: Buffer, picks_memory: Buffer) -> None:
    """Leaves allowed only the picks that some legal play contains, with all that are picked."""
    search, picks = as_record(search_memory, SEARCH), as_record(picks_memory, PICKS)
    trial = search.trial
    picked = 0
    view = as_record(seen, VIEW)
    rules = view.rules
    copy_position(view.position, trial)
    for action in range(LAY):
        _pick(trial, action, int(picks.picked[action]))
        picked += picks.picked[action]
    # Where a play must be complete, an opening that the turn goes on from only has to be made.
    completing = rules.completes and not (rules.continues and not view.opened[view.seat])
    largest_only = completing and rules.lay_all == MOST_TILES
    # The largest play vouches for all of its tiles at once.
    copy_position(trial, search.asked)
    find_most(search)
    more = 0
    for code in range(KINDS):
        more += search.laid[code]
    any_allowed = False
    for action in range(LAY):
        if not (action < FACES and search.laid[action]):
            one = int(picks.allowed[action] and trial.rack[min(action, JOKER)] > 0)
            _pick(trial, action, one)
            fits = one and can_be_completed(search, trial, action % FACES)
            picks.allowed[action] = fits and (
                not largest_only or lays_more(search, trial, more - 2)
            )
            _pick(trial, action, -one)
        any_allowed |= picks.allowed[action] > 0
    if completing or (rules.completes and picked == 0):
        picks.allowed[LAY] = not any_allowed
    else:
        picks.allowed[LAY] = picked == 0 or forms_melds(search, trial)
