"""Playing games: the loop that asks strategies for their plays."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any

from tourney.engine.clock import BEGAN, MOVER, Clock, new_clock
from tourney.engine.game import Game
from tourney.engine.kernel.state import OUTCOME, ROUND
from tourney.engine.strategy import Strategy
from tourney.engine.turn import Turn
from tourney.jit import fields
from tourney.tabletop.rules import Rules


@dataclass(frozen=True)
class Fault:
    """A strategy raised, played illegally or returned something that is no play."""

    turn: Turn | None
    """None for a fault in `round_over`."""
    error: BaseException
    seat: int
    round: int
    number: int


class Unscorable(BaseException):
    """What befell a move says more about the machine than the play, so no score may follow."""


class SlowMove(Unscorable):
    """A move took longer than the referee allows."""


class Hang(Unscorable):
    """A move was given up on. The message adds what is known of it."""


NO_FAULTS = (KeyboardInterrupt, MemoryError, Unscorable)


class Referee:
    """Plays games under one set of rules, and collects what happened in them.

    After one of NO_FAULTS, the clock tells whose move it was.
    """

    def __init__(
        self,
        rules: Rules,
        players: int,
        rounds: int,
        seed: int,
        on_fault: Callable[[Fault], None],
        move_seconds: float = math.inf,
        clock: Clock | None = None,
    ) -> None:
        self.rules = rules
        self.players = players
        self.rounds = rounds
        self.seed = seed
        self.on_fault = on_fault
        self.move_seconds = move_seconds
        self.clock = new_clock() if clock is None else clock
        self.outcomes = bytearray()
        """An OUTCOME record for each round played."""
        self.logs: list[bytes] = []

    def play_game(self, strategies: Sequence[Strategy], block: int) -> list[float]:
        """Plays the deals of `block`. Returns each seat's thinking time in seconds."""
        game = Game(self.players, self.rounds, self.rules, self.seed, block)
        plays: list[Callable[[Any], Any]] = [strategy.play for strategy in strategies]
        thinking = [0.0] * self.players
        clock = self.clock
        rounds = 0
        while True:
            while rounds < len(game.finished):
                self._close_round(game, rounds, strategies)
                rounds += 1
            if (seat := game.mover) < 0:
                clock[BEGAN] = 0.0
                return thinking
            clock[MOVER] = seat
            clock[BEGAN] = perf_counter()
            try:
                game.step(plays[seat](game.turn))
            except NO_FAULTS:
                raise
            except BaseException as error:
                turn = game.turn
                assert turn is not None
                self.on_fault(Fault(turn, error, seat, turn.round, turn.number))
                game.fault()
            seconds = perf_counter() - clock[BEGAN]
            if seconds > self.move_seconds:
                raise SlowMove
            thinking[seat] += seconds

    def _close_round(self, game: Game, number: int, strategies: Sequence[Strategy]) -> None:
        ended = game.finished[number]
        outcome = bytearray(ended.outcome)
        for seat, strategy in enumerate(strategies):
            if type(strategy).round_over is Strategy.round_over:
                continue
            self.clock[MOVER] = seat
            self.clock[BEGAN] = perf_counter()
            try:
                strategy.round_over(game.result(number))
            except NO_FAULTS:
                raise
            except BaseException as error:
                turns = int(fields(ended, ROUND)["outcome"]["turns"])
                self.on_fault(Fault(None, error, seat, number, turns))
                fields(outcome, OUTCOME)["faults"][seat] += 1
            if perf_counter() - self.clock[BEGAN] > self.move_seconds:
                raise SlowMove
        self.outcomes += outcome
        self.logs.append(ended.log)
