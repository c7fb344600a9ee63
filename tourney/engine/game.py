"""Playing games: the loop that asks strategies for their plays."""

import math
from collections.abc import Callable, MutableSequence, Sequence
from dataclasses import dataclass
from time import perf_counter

from tourney.engine.kernel.state import OUTCOME
from tourney.engine.kernel.turns import BEGIN, FAULTED, MOVE, REFUSED
from tourney.engine.play import Play
from tourney.engine.round import Round
from tourney.engine.seat import Dice, Seat
from tourney.engine.strategy import Strategy
from tourney.engine.turn import Turn
from tourney.errors import IllegalPlay
from tourney.jit import offset
from tourney.messages import quoted
from tourney.tabletop.rules import Rules

# The places in a clock: when the move in progress began (0 for none), and whose it is.
BEGAN, MOVER = 0, 1
_WINNER = offset(OUTCOME, "winner") // 2


@dataclass(frozen=True)
class Fault:
    """A strategy raised, played illegally or returned something that is no play."""

    turn: Turn
    error: BaseException


@dataclass(frozen=True)
class SlowMove(Exception):
    """A move took longer than the referee allows."""

    seat: int


class Referee:
    """Plays games under one set of rules, and collects what happened in them."""

    def __init__(
        self,
        rules: Rules,
        players: int,
        rounds: int,
        seed: int,
        on_fault: Callable[[Fault], None],
        move_seconds: float = math.inf,
        clock: MutableSequence[float] | None = None,
    ) -> None:
        self.rules, self.players, self.rounds, self.seed = rules, players, rounds, seed
        self.on_fault = on_fault
        self.move_seconds = move_seconds
        self.clock = [0.0, 0.0] if clock is None else clock
        self.outcomes = bytearray()
        """An OUTCOME record for each round played."""
        self.logs: list[bytes] = []
        self._round = Round(rules, players)

    def play_game(self, strategies: Sequence[Strategy], block: int) -> list[float]:
        """Plays the deals of `block`. Returns each seat's thinking time in seconds."""
        seats = range(self.players)
        plays = [strategy.play for strategy in strategies]
        dice = [Dice(self.seed, block, seat) for seat in seats]
        scores, won, thinking = [0] * self.players, [0] * self.players, [0.0] * self.players
        outcome = self._round.outcome.cast("h")
        for number in range(self.rounds):
            self._round.deal(self.seed, block, number)
            known = [
                Seat(self.rules, dice[seat], number, self.rounds, scores, won) for seat in seats
            ]
            self._play_round(plays, known, thinking)
            self.outcomes += self._round.outcome
            self.logs.append(self._round.log)
            won[outcome[_WINNER]] += 1
            for seat in seats:
                scores[seat] += outcome[seat]
        return thinking

    def _play_round(
        self, plays: Sequence[Callable[[Turn], object]], known: list[Seat], thinking: list[float]
    ) -> None:
        advance, snapshot, clock, new = (
            self._round.advance,
            self._round.view.tobytes,
            self.clock,
            object.__new__,
        )
        seat = advance(BEGIN, 0, 0)
        while seat >= 0:
            turn = new(Turn)
            turn._view, turn._seat = snapshot(), known[seat]
            clock[MOVER], clock[BEGAN] = seat, perf_counter()
            try:
                play = plays[seat](turn)
                if type(play) is Play:
                    following = advance(MOVE, *play._packed)
                    if following == REFUSED:
                        raise IllegalPlay(f"{play} is not a legal play in this turn")
                elif play is None:
                    following = advance(MOVE, 0, 0)
                else:
                    raise TypeError(
                        f"play() must return a Play or None, not {type(play).__name__} "
                        f"{quoted(play)}"
                    )
            except KeyboardInterrupt:
                raise
            except BaseException as error:
                # The strategy has had the first Turn in its hands, so the report gets another.
                turn = new(Turn)
                turn._view, turn._seat = snapshot(), known[seat]
                self.on_fault(Fault(turn, error))
                following = advance(FAULTED, 0, 0)
            seconds = perf_counter() - clock[BEGAN]
            if seconds > self.move_seconds:
                raise SlowMove(seat)
            thinking[seat] += seconds
            seat = following
        clock[BEGAN] = 0.0
