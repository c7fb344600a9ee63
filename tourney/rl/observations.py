"""A turn as arrays, and a play as a series of actions."""

from collections.abc import Callable
from itertools import accumulate
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from tourney.engine import view
from tourney.engine.kernel.picks import LAY, narrow_picks
from tourney.engine.kernel.state import BOX, SEATS
from tourney.engine.play import Play, make_play
from tourney.engine.turn import Turn
from tourney.errors import IllegalPlay
from tourney.jit import entry_point
from tourney.solver.packing import pack
from tourney.solver.records import KINDS
from tourney.solver.search import MEMORY
from tourney.tabletop.tiles import FACES

ACTIONS = LAY + 1
Observation = NDArray[np.float32]
Mask = NDArray[np.int8]

# The size of each field, and its largest value. What is by seat starts with the observer's own.
_FIELDS = {
    "rack": (KINDS, 2),
    "table": (FACES, 4),
    "unseen": (KINDS, 2),
    "rack_sizes": (SEATS, BOX),
    "opened": (SEATS, 1),
    "scores": (SEATS, 1e7),
    "rounds_won": (SEATS, 1e4),
    "free_jokers": (1, 2),
    "pool_size": (1, BOX),
    "rounds_left": (1, 1e4),
    "players": (1, SEATS),
    "continuing": (1, 1),
    "can_go_out": (1, 1),
    "picked": (LAY, 2),
}
_ENDS = list(accumulate(size for size, _ in _FIELDS.values()))
LAYOUT = {
    name: slice(end - _FIELDS[name][0], end) for name, end in zip(_FIELDS, _ENDS, strict=True)
}
"""Where each field is in an observation."""
_PICKED = LAYOUT["picked"].start


def observation_space() -> spaces.Space[Any]:
    high = np.concatenate([np.full(size, most, np.float32) for size, most in _FIELDS.values()])
    low = np.zeros_like(high)
    low[LAYOUT["scores"]] = -high[LAYOUT["scores"]]
    return spaces.Box(low, high)


def observe(turn: Turn) -> Observation:
    """What the seat may know, with nothing picked yet."""
    seen = turn._view
    seat = turn.seat
    blank = (0,) * (SEATS - turn.players)
    values = [*seen[view.RACK], *seen[view.TABLE], *view.unseen_counts(seen, turn.rules.jokers)]
    for by_seat in (turn.rack_sizes, turn.opened, turn.scores, turn.rounds_won):
        values += by_seat[seat:] + by_seat[:seat] + blank
    values += [seen[view.TABLE_JOKERS] * seen[view.FREE_JOKERS], turn.pool_size, turn.rounds_left]
    values += [turn.players, seen[view.CONTINUING], turn.winning_play() is not None]
    observation = np.zeros(_ENDS[-1], np.float32)
    observation[:_PICKED] = values
    return observation


class Picking:
    """A play in the making."""

    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self._observation = observe(turn)
        self._picks = bytearray(LAY) + b"\1" * ACTIONS
        self._codes: list[int] = []
        entry_point(narrow_picks)(MEMORY, turn._view, self._picks)

    @property
    def observation(self) -> Observation:
        return self._observation.copy()

    @property
    def mask(self) -> Mask:
        return np.frombuffer(self._picks[LAY:], np.int8)

    @property
    def play(self) -> Play | None:
        """What is picked, once laying it is allowed."""
        return make_play(self._turn, pack(self._codes)) if self._codes else None

    def allows(self, action: int) -> bool:
        return 0 <= action <= LAY and bool(self._picks[LAY + action])

    def take(self, action: int) -> bool:
        """Returns whether the action was to lay."""
        if not self.allows(action):
            raise IllegalPlay(f"action {action} is not allowed now: see the mask")
        if action < LAY:
            self._picks[action] += 1
            self._observation[_PICKED + action] += 1
            self._codes.append(action if action < FACES else action + 1)
            entry_point(narrow_picks)(MEMORY, self._turn._view, self._picks)
        return action == LAY


def play_with(turn: Turn, choose: Callable[[Observation, Mask], Any]) -> Play | None:
    """The play that `choose(observation, mask)` builds, action by action."""
    picking = Picking(turn)
    while not picking.take(int(choose(picking.observation, picking.mask))):
        pass
    return picking.play
