"""Telling whether a strategy has kept anything of the game so far."""

from enum import Enum
from pathlib import PurePath

from tourney.engine.dice import Dice

_UNCHANGING = (int, float, str, bytes, type(None), Enum, PurePath)


class Memory:
    """Made for a fresh strategy. Whatever it cannot look into counts as memory."""

    def __init__(self, strategy: object) -> None:
        self._strategy = strategy
        self._fresh = self._state()

    def _state(self) -> dict[str, object]:
        return {key: value for key, value in vars(self._strategy).items() if key != "_given"}

    def is_used(self, dice: Dice | None) -> bool:
        state = self._state()
        return (
            (dice is not None and dice._rng is not None)
            or any("__slots__" in vars(kind) for kind in type(self._strategy).__mro__)
            or not all(isinstance(value, _UNCHANGING) for value in state.values())
            or state != self._fresh
        )
