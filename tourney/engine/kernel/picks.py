"""Building a play tile by tile: which tile may be picked next."""

import numpy as np

from tourney.engine.kernel.state import VIEW
from tourney.jit import Buffer, Record, as_record, compiled, record
from tourney.solver.best_play import find_most
from tourney.solver.position import can_be_completed, copy_position, forms_melds
from tourney.solver.records import SEARCH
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
    copy_position(as_record(seen, VIEW).position, trial)
    for action in range(LAY):
        _pick(trial, action, int(picks.picked[action]))
        picked += picks.picked[action]
    # The largest play vouches for all of its tiles at once.
    copy_position(trial, search.asked)
    find_most(search)
    for action in range(LAY):
        if action < FACES and search.laid[action]:
            continue
        one = int(picks.allowed[action] and trial.rack[min(action, JOKER)] > 0)
        _pick(trial, action, one)
        picks.allowed[action] = one and can_be_completed(search, trial, action % FACES)
        _pick(trial, action, -one)
    picks.allowed[LAY] = picked == 0 or forms_melds(search, trial)
