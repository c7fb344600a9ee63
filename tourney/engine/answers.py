"""Asking for many turns at once: a strategy's `play_many`, or a plain player for each game."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from tourney.engine.games import orders_of
from tourney.engine.kernel.turns import MOVE
from tourney.engine.notes import Note
from tourney.engine.play import Play, packed_answer
from tourney.engine.player import NO_FAULTS, Player, listens
from tourney.engine.scoreboard import RoundResult
from tourney.engine.strategy import Strategy
from tourney.engine.turns import (
    NO_WEIGHTS,
    Orders,
    Plays,
    Turns,
    Weights,
    WrongShape,
    chairs_of,
    in_other_games,
    make_turns,
)
from tourney.messages import quoted


@dataclass
class Answers:
    """An order for each turn. The `errors` and `notes` are by the turn's place."""

    orders: Orders
    weights: Weights = field(default_factory=lambda: NO_WEIGHTS)
    errors: dict[int, BaseException] = field(default_factory=dict)
    notes: dict[int, Note] = field(default_factory=dict)

    @classmethod
    def nothing(cls, count: int) -> "Answers":
        return cls(orders_of(MOVE, count))

    def put(self, place: int, ask: Callable[[], object]) -> None:
        """The play that `ask` gives, or else its fault."""
        try:
            self.orders[place, 1:] = packed_answer(ask())
        except NO_FAULTS:
            raise
        except BaseException as error:
            self.errors[place] = error

    def take_notes(self, turns: Turns) -> "Answers":
        for place, turn in turns._made.items():
            if note := turn._dice.notes:
                self.notes[place] = note
                turn._dice.notes = None
        return self


class ManyPlayer(Protocol):
    """One entrant's seats in games that are in flight."""

    @property
    def listens(self) -> bool: ...

    def answer(self, turns: Turns) -> Answers: ...

    def round_over(self, chair: int, result: RoundResult) -> None: ...


def singly(turns: Turns, answer: Callable[[Turns], Answers]) -> Answers:
    """Asks for each turn alone, so that only those that go wrong are forfeited."""
    every = Answers.nothing(len(turns))
    every.weights = np.zeros((len(turns), NO_WEIGHTS.shape[1]))
    for place in range(len(turns)):
        one = answer(make_turns(turns._asked[place : place + 1], turns.rules, turns._dice))
        every.orders[place] = one.orders[0]
        every.weights[place : place + len(one.weights)] = one.weights
        if one.errors:
            every.errors[place] = one.errors[0]
        if one.notes:
            every.notes[place] = one.notes[0]
    return every


def listed_plays(answer: object, count: int) -> Sequence[Play | None]:
    """What `play_many` has returned, if that is one thing for each turn."""
    if not isinstance(answer, Iterable) or isinstance(answer, str):
        kind = f"{type(answer).__name__} {quoted(answer)}"
        raise WrongShape(f"play_many() must return a Play or None for each turn, not {kind}")
    if len(plays := answer if type(answer) is Plays else list(answer)) != count:
        raise WrongShape(f"play_many() was given {count} turns, and returned {len(plays)} plays")
    return plays


class Batched:
    """A strategy that has `play_many`. `enter` is called before its code runs."""

    def __init__(self, strategy: Strategy, enter: Callable[[], None] = lambda: None) -> None:
        self._strategy = strategy
        self._enter = enter
        self.listens = listens(strategy)

    def answer(self, turns: Turns) -> Answers:
        self._enter()
        answers = Answers.nothing(len(turns))
        try:
            plays = listed_plays(self._strategy.play_many(turns), len(turns))
        except NO_FAULTS:
            raise
        except BaseException as error:
            answers.errors = dict.fromkeys(range(len(turns)), error)
            answers.take_notes(turns)
            if len(turns) == 1 or isinstance(error, WrongShape):
                return answers
            if not (answers := singly(turns, self.answer)).errors:
                print(f"play_many() raised {error!r} for {len(turns)} turns, but for none alone.")
            return answers
        if type(plays) is Plays and plays._turns is turns:
            answers = Answers(plays._orders.copy(), plays._weights)
        else:
            for place, play in enumerate(plays):
                answers.put(place, lambda play=play: play)  # type: ignore[misc]
        return answers.take_notes(turns)

    def round_over(self, chair: int, result: RoundResult) -> None:
        self._enter()
        self._strategy.round_over(result)


class Distracted:
    """Before each call, its player is asked an earlier one again, as if in other games.

    The real calls stay as they were, to the last digit. So only a memory can change their answers.
    """

    def __init__(self, player: ManyPlayer) -> None:
        self._player = player
        self._earlier: list[Turns] = []
        self.round_over = player.round_over

    @property
    def listens(self) -> bool:
        return self._player.listens

    def answer(self, turns: Turns) -> Answers:
        self._earlier.append(in_other_games(turns))
        count = len(self._earlier)
        self._player.answer(in_other_games(self._earlier[count // 2 if count % 2 else 0]))
        return self._player.answer(turns)


class OneByOne:
    """A plain strategy among games in flight. `seat` gives a fresh player for a chair."""

    listens = True

    def __init__(self, seat: Callable[[int], Player]) -> None:
        self._seat = seat
        self.players: dict[int, Player] = {}

    def _player(self, chair: int) -> Player:
        if chair not in self.players:
            self.players[chair] = self._seat(chair)
        return self.players[chair]

    def answer(self, turns: Turns) -> Answers:
        answers = Answers.nothing(len(turns))
        for place, chair in enumerate(chairs_of(turns)):
            play = self._player(chair).play
            answers.put(place, lambda: play(turns[place]))  # noqa: B023
        return answers.take_notes(turns)

    def round_over(self, chair: int, result: RoundResult) -> None:
        if listens(player := self._player(chair)):
            player.round_over(result)
