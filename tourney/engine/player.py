"""What takes a seat, and what may befall it that is no fault."""

from typing import Protocol

from tourney.engine.play import Play
from tourney.engine.scoreboard import RoundResult
from tourney.engine.strategy import Strategy
from tourney.engine.turn import Turn
from tourney.errors import TourneyError

OUTSIDE = "outside"  # The `limit` of a failure that a file outside the seal may have caused.


class Player(Protocol):
    """A Strategy, or what stands in for one during a game."""

    def play(self, turn: Turn) -> Play | None: ...

    def round_over(self, result: RoundResult) -> None: ...


def listens(player: Player) -> bool:
    return getattr(player.round_over, "__func__", None) is not Strategy.round_over


class OutOfTime(TourneyError):
    """A seat has used up its clock. That is a fault, now and in each later round of the game."""


class Unscorable(BaseException):
    """No score may follow from what befell a move. Its words follow the strategy's name.

    `limit` is the option that it ran into, if any.
    """

    def __init__(self, deed: str, more: str = "", limit: str = "") -> None:
        super().__init__(deed + more)
        self.deed = deed
        self.more = more
        self.limit = limit


NO_FAULTS = (KeyboardInterrupt, MemoryError, Unscorable)
