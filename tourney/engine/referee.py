"""Playing games: the loop that asks players for their plays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Protocol

from tourney.engine.game import Game
from tourney.engine.kernel.state import OUTCOME
from tourney.engine.notes import Note
from tourney.engine.play import Play
from tourney.engine.scoreboard import RoundResult
from tourney.engine.strategy import Strategy
from tourney.engine.turn import Turn
from tourney.errors import TourneyError
from tourney.jit import fields
from tourney.tabletop.rules import Rules


class Player(Protocol):
    """A Strategy, or what stands in for one during a game."""

    def play(self, turn: Turn) -> Play | None: ...

    def round_over(self, result: RoundResult) -> None: ...


def listens(player: Player) -> bool:
    return getattr(player.round_over, "__func__", None) is not Strategy.round_over


@dataclass(frozen=True)
class Fault:
    """A strategy raised, played illegally or returned something that is no play."""

    turn: Turn | None
    """None for a fault in `round_over`."""
    error: BaseException
    seat: int
    round: int
    number: int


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


class Referee:
    """Plays games under one set of rules, and collects what happened in them."""

    def __init__(
        self, rules: Rules, players: int, rounds: int, seed: int, on_fault: Callable[[Fault], None]
    ) -> None:
        self.rules = rules
        self.players = players
        self.rounds = rounds
        self.seed = seed
        self.on_fault = on_fault
        self.seat = 0
        """Whose code is running, or ran last."""
        self.outcomes = bytearray()
        """An OUTCOME record for each round played."""
        self.logs: list[bytes] = []
        self.notes: dict[tuple[int, int, int], Note] = {}
        """By round, turn and seat."""

    def deal(self, block: int) -> Game:
        return Game(self.players, self.rounds, self.rules, self.seed, block)

    def play_game(self, players: Sequence[Player], game: Game) -> list[float]:
        """Plays the game to its end. Returns each seat's thinking time in seconds."""
        plays = [player.play for player in players]
        listeners = [(seat, player) for seat, player in enumerate(players) if listens(player)]
        thinking = [0.0] * self.players
        rounds = 0
        began = perf_counter()
        while True:
            while rounds < len(game.finished):
                self._close_round(game, rounds, listeners)
                rounds += 1
                began = perf_counter()
            if (turn := game.turn) is None:
                return thinking
            seat = self.seat = game.mover
            try:
                game.step(plays[seat](turn))
            except NO_FAULTS:
                raise
            except BaseException as error:
                turn = game.turn or turn  # A fresh copy, in case the strategy has tampered with it.
                self.on_fault(Fault(turn, error, seat, turn.round, turn.number))
                if isinstance(error, OutOfTime) and self.rules.on_fault == "forfeit":
                    game.summon(seat)
                game.fault()
            ended = perf_counter()
            thinking[seat] += ended - began
            began = ended
            if note := turn._dice.notes:
                self.notes.setdefault((turn.round, turn.number, seat), {}).update(note)
                turn._dice.notes = None

    def _close_round(self, game: Game, number: int, listeners: list[tuple[int, Player]]) -> None:
        ended = game.finished[number]
        outcome = bytearray(ended.outcome)
        for self.seat, player in listeners:
            try:
                player.round_over(game.result(number))
            except NO_FAULTS:
                raise
            except BaseException as error:
                record = fields(outcome, OUTCOME)
                self.on_fault(Fault(None, error, self.seat, number, int(record["turns"])))
                record["faults"][self.seat] += 1
        self.outcomes += outcome
        self.logs.append(ended.log)
