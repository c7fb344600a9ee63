"""What takes a seat, and what may befall it that is no fault."""

from typing import Any, Protocol

from tourney.engine.play import Play
from tourney.engine.scoreboard import RoundResult
from tourney.engine.strategy import Strategy
from tourney.engine.turn import Turn
from tourney.errors import TourneyError
from tourney.failures import Failure
from tourney.machine import MachineTrouble


class Player(Protocol):
    """A Strategy, or what stands in for one during a game."""

    def play(self, turn: Turn) -> Play | None: ...

    def round_over(self, result: RoundResult) -> None: ...


# In place of a play, from a player whose call is under way. It is asked the same turn again.
WAITING: Any = object()


def listens(player: Player) -> bool:
    return getattr(player.round_over, "__func__", None) is not Strategy.round_over


class OutOfTime(TourneyError):
    """A seat has used up its clock. That is a fault, now and in each later round of the game."""


class Unscorable(BaseException):
    """No score may follow from what befell a move."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure)
        self.failure = failure


NO_FAULTS = (KeyboardInterrupt, MemoryError, Unscorable, MachineTrouble)
