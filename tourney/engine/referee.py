"""Playing games: asking players for their plays, in one game or in many side by side."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tourney.engine.answers import ManyPlayer
from tourney.engine.game import Game, illegal_play
from tourney.engine.games import Games, Rows, orders_of
from tourney.engine.kernel.state import OUTCOME
from tourney.engine.kernel.turns import FAULTED
from tourney.engine.notes import Note
from tourney.engine.play import make_play, settled
from tourney.engine.player import NO_FAULTS, WAITING, OutOfTime, Player, listens
from tourney.engine.scoreboard import RoundResult
from tourney.engine.turn import Turn
from tourney.jit import Record, fields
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
    row: int = 0
    """Among games in flight, the place of its own."""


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
        self.seat = self.row = 0
        """Whose code is running or ran last, and in which of the games in flight."""
        self.outcomes = bytearray()
        """An OUTCOME record for each round played."""
        self.logs: list[bytes] = []
        self.notes: dict[tuple[int, int, int, int], Note] = {}
        """By row, round, turn and seat."""

    def deal(self, block: int) -> Game:
        return Game(self.players, self.rounds, self.rules, self.seed, block)

    def play_game(self, players: Sequence[Player], game: Game) -> list[float]:
        """Plays the game to its end. Returns each seat's thinking time in seconds."""
        thinking = [0.0] * self.players
        for _ in self.moves(players, game, thinking):
            pass
        return thinking

    def moves(self, players: Sequence[Player], game: Game, thinking: list[float]) -> Iterator[None]:
        """Plays the game, and pauses whenever a player is WAITING."""
        plays = [player.play for player in players]
        listeners = [(seat, player) for seat, player in enumerate(players) if listens(player)]
        rounds = 0
        began = perf_counter()
        while True:
            while rounds < len(game.finished):
                self._close_round(game, rounds, listeners)
                rounds += 1
                began = perf_counter()
            if (turn := game.turn) is None:
                return
            seat = self.seat = game.mover
            answer = None
            try:
                if (answer := plays[seat](turn)) is not WAITING:
                    game.step(answer)
            except NO_FAULTS:
                raise
            except BaseException as error:
                turn = game.turn or turn  # A fresh copy, in case the strategy has tampered with it.
                self.on_fault(Fault(turn, error, seat, turn.round, turn.number))
                if isinstance(error, OutOfTime) and self.rules.on_fault == "forfeit":
                    game.summon(seat)
                game.fault()
            if answer is WAITING:
                yield
                continue
            ended = perf_counter()
            thinking[seat] += ended - began
            began = ended
            if note := turn._dice.notes:
                self._note(0, turn, note)
                turn._dice.notes = None

    def _note(self, row: int, turn: Turn, note: Note) -> None:
        self.notes.setdefault((row, turn.round, turn.number, turn.seat), {}).update(note)

    def _tell(
        self, tell: Callable[[RoundResult], Any], result: RoundResult, number: int, outcome: Record
    ) -> None:
        try:
            settled(tell(result))
        except NO_FAULTS:
            raise
        except BaseException as error:
            self.on_fault(Fault(None, error, self.seat, number, int(outcome["turns"]), self.row))
            outcome["faults"][self.seat] += 1

    def _close_round(self, game: Game, number: int, listeners: list[tuple[int, Player]]) -> None:
        ended = game.finished[number]
        outcome = bytearray(ended.outcome)
        for self.seat, player in listeners:
            self._tell(player.round_over, game.result(number), number, fields(outcome, OUTCOME))
        self.outcomes += outcome
        self.logs.append(ended.log)

    def play_games(
        self, players: Sequence[ManyPlayer], owners: NDArray[np.int64], games: Games
    ) -> NDArray[np.float64]:
        """Plays games side by side. `owners` has each seat's player, by its place among `players`.

        A game waits when it comes to a seat that has none. Returns each seat's thinking time.
        """
        thinking = np.zeros(owners.shape)
        # The last column is for a game that is over, whose mover is -1.
        seated = np.pad(owners, ((0, 0), (0, 1)), constant_values=-1)
        due = seated[np.arange(len(games)), games.movers]
        self._close_rounds(players, owners, games)
        while due.max() >= 0:
            for number, player in enumerate(players):
                if len(rows := (due == number).nonzero()[0]):
                    seats = games.movers[rows]
                    self.row, self.seat = int(rows[0]), int(seats[0])
                    began = perf_counter()
                    self._ask(player, games, rows)
                    thinking[rows, seats] += (perf_counter() - began) / len(rows)
                    due[rows] = seated[rows, games.movers[rows]]
                    self._close_rounds(players, owners, games)
        return thinking

    def _ask(self, player: ManyPlayer, games: Games, rows: Rows) -> None:
        answers = player.answer(games.turns(rows))
        orders = answers.orders
        errors = answers.errors
        if answers.notes or errors:
            turns = games.turns(rows)  # A fresh copy, in case the strategy has tampered with it.
            for place, note in answers.notes.items():
                self._note(int(rows[place]), turns[place], note)
            for place, error in errors.items():
                self._fault(int(rows[place]), turns[place], error)
                orders[place] = (FAULTED, 0, 0)
        if illegal := games.step(rows, orders, answers.weights):
            for place, turn in zip(illegal, games.turns(rows[illegal]), strict=True):
                play = make_play(turn, tuple(orders[place, 1:].tolist()))
                self._fault(int(rows[place]), turn, illegal_play(play))
            games.step(rows[illegal], orders_of(FAULTED, len(illegal)))

    def _fault(self, row: int, turn: Turn, error: BaseException) -> None:
        self.on_fault(Fault(turn, error, turn.seat, turn.round, turn.number, row))

    def _close_rounds(
        self, players: Sequence[ManyPlayer], owners: NDArray[np.int64], games: Games
    ) -> None:
        if not any(player.listens for player in players):
            return
        for row in np.flatnonzero(games.told < games.finished).tolist():
            self.row = row
            for number in range(games.told[row], games.finished[row]):
                result = games.result(row, number)
                for self.seat, owner in enumerate(owners[row].tolist()):
                    if owner >= 0 and players[owner].listens:
                        tell = partial(players[owner].round_over, row * self.players + self.seat)
                        self._tell(tell, result, number, games.ended["outcome"][row, number])
        games.told[:] = games.finished
