"""A turn as arrays, and a play as a series of actions."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tourney.engine.kernel.observing import LAYOUT
from tourney.engine.kernel.picks import LAY, PICKS, narrow_picks
from tourney.engine.play import Play, make_play, packed_answer
from tourney.engine.turn import Turn
from tourney.engine.turns import Turns
from tourney.errors import IllegalPlay
from tourney.jit import entry_point
from tourney.solver.packing import pack, unpack
from tourney.solver.search import MEMORY
from tourney.tabletop.tiles import FACES

ACTIONS = LAY + 1
Observation = NDArray[np.float32]
Mask = NDArray[np.int8]

_PICKED = LAYOUT["picked"].start
_NOTHING_PICKED = (bytes(LAY) + b"\1" * ACTIONS).ljust(PICKS.itemsize, b"\0")


def observe(turn: Turn) -> Observation:
    """What the seat may know, laid out as `LAYOUT`, with nothing picked yet."""
    observation: Observation = Turns([turn]).observations[0]
    return observation


def actions(play: Play | None) -> list[int]:
    """The actions that pick a play's tiles, and then the one that lays them."""
    codes = unpack(packed_answer(play))
    return [*(code if code < FACES else code - 1 for code in codes), LAY]


class Picking:
    """A play in the making."""

    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self._observation = observe(turn)
        self._picks = bytearray(_NOTHING_PICKED)
        self._codes: list[int] = []
        entry_point(narrow_picks)(MEMORY, turn._view, self._picks)

    @property
    def observation(self) -> Observation:
        return self._observation.copy()

    @property
    def mask(self) -> Mask:
        return np.frombuffer(self._picks[LAY : LAY + ACTIONS], np.int8)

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
