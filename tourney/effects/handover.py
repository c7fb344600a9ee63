"""What each decision was worth, found by handing the seat over from one strategy to the other.

A is entrant 0, and B entrant 1. A plays a game while B looks over its shoulder. Wherever B would
have decided otherwise, B takes over and plays the round out. So the score is known with the
handover just before that decision and just after it, and the step between them is its worth.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from tourney.analysis.games import ranks_and_shares
from tourney.effects.steps_file import STEPS
from tourney.engine.decisions import Decision, kind_of
from tourney.engine.dice import Dice
from tourney.engine.game import Game
from tourney.engine.kernel.state import OUTCOME, ROUND
from tourney.engine.memory import Memory
from tourney.engine.play import Play, make_play, packed_answer
from tourney.engine.player import NO_FAULTS, Player, listens
from tourney.engine.referee import Fault
from tourney.engine.scoreboard import RoundResult
from tourney.engine.turn import Turn, make_turn
from tourney.errors import RunError
from tourney.jit import fields
from tourney.players.seating import Guest, Timed
from tourney.players.supervision import Sitting, SupervisedPlayer
from tourney.store.part import EMPTY, SCHEMAS, Part
from tourney.tabletop.tiles import spell
from tourney.workers.assignment import Assignment
from tourney.workers.blocks import BlockRunner

Seating = tuple[int, ...]
Event = Turn | RoundResult
_FAULTED = Decision((), False, True)


class TooCostly(RunError):
    """The handovers of one block take more moves than those of all blocks may."""


def _decision(answer: object, turn: Turn) -> Decision:
    if not any(packed := packed_answer(answer)):
        return Decision((), turn.rules.lay_all != "off", False)
    play = make_play(turn, packed)
    return Decision(play.laid, play.penalty, False)


def _show(player: Player, event: Event, dice: Dice) -> Decision:
    """What the player would decide. It has no effect on any game."""
    try:
        if isinstance(event, Turn):
            return _decision(player.play(make_turn(event._view, event._board, dice)), event)
        player.round_over(event)
    except NO_FAULTS:
        raise
    except BaseException:
        pass
    return _FAULTED


class _Fork(NamedTuple):
    """A decision in which the two differ, and the game just before it."""

    turn: Turn
    a: Decision
    b: Decision
    game: Game
    recall: list[int]
    """For each seat, how many of its events a fresh player must be shown to be up to date."""

    @property
    def kind(self) -> str:
        return kind_of(self.a, self.b, self.turn.pool_size, self.turn.opening, lambda: self.turn)


class _Seat:
    """A seat of A's game. `heir` is B where A sits, and elsewhere the seat's own player."""

    def __init__(self, table: "_Table", player: Player, heir: Player, dice: Dice) -> None:
        self._table = table
        self._player = player
        self._heir = heir
        self._dice = dice if heir is player else Dice.from_key(dice._key)
        self.events: list[Event] = []
        self.remembers = False
        if isinstance(heir, SupervisedPlayer):
            self._look = heir.remembers
        else:
            memory = Memory(heir.strategy if isinstance(heir, Guest | Timed) else heir)
            self._look = lambda: memory.is_used(self._dice)

    def _saw(self, event: Event) -> None:
        self.events.append(event)
        self.remembers = self.remembers or self._look()

    def play(self, turn: Turn) -> Play | None:
        watched = self._heir is not self._player
        b = _show(self._heir, turn, self._dice) if watched else _FAULTED
        a = _FAULTED
        try:
            play = self._player.play(turn)
            a = _decision(play, turn) if watched else a
            return play
        finally:
            if a != b:
                self._table.fork(turn, a, b)
            self._saw(turn)

    def round_over(self, result: RoundResult) -> None:
        if listens(self._heir):
            _show(self._heir, result, self._dice)
            self._saw(result)
        if self._heir is not self._player and listens(self._player):
            self._player.round_over(result)


class _Table:
    def __init__(self, game: Game, players: Sequence[Player], heirs: Sequence[Player]) -> None:
        self.game = game
        self.seats = [_Seat(self, *each) for each in zip(players, heirs, game._dice, strict=True)]
        self.forks: list[_Fork] = []

    def fork(self, turn: Turn, a: Decision, b: Decision) -> None:
        recall = [len(seat.events) * seat.remembers for seat in self.seats]
        self.forks.append(_Fork(turn, a, b, self.game.rest_of_round(), recall))


@dataclass(frozen=True)
class Handovers(Assignment):
    most_moves: int = 0
    """That the handovers of one block may ask for."""


class HandoverRunner(BlockRunner):
    """Its parts have the `steps`, and as `costs` the moves that each block's handovers took."""

    assignment: Handovers

    def _on_fault(self, fault: Fault) -> None:
        """The games that count have told of these."""

    def _sitting(self, seating: Seating, seat: int) -> Sitting:
        if self._is_sandboxed:
            return Sitting(("handover", seat), self._deals)
        return Sitting(seating[:seat].count(seating[seat]))

    def _in_turn(self, blocks: range) -> Iterator[bool]:
        self._rows: list[dict[str, Any]] = []
        self._costs: list[int] = []
        for block in blocks:
            self._game = block * self._schedule.games_per_block
            self._moves = 0
            with self._transcript.muted():
                self._rows += self._steps(block, self._schedule.block(block).seatings)
            self._costs.append(self._moves)
            yield True

    def _part(self, blocks: range, deaths: list[dict[str, Any]]) -> Part:
        tables = {
            "steps": pa.Table.from_pylist(self._rows, STEPS),
            "deaths": pa.Table.from_pylist(deaths, SCHEMAS["deaths"]),
            "costs": pa.table({"block": list(blocks), "moves": self._costs}),
        }
        return Part(blocks, EMPTY | tables)

    def _steps(self, block: int, seatings: Sequence[Seating]) -> list[dict[str, Any]]:
        """A row for each decision that differs, scaled as the block's difference is."""
        first = seatings[0]
        # Without a field, what A's seats gain is what B's seats lose.
        scale = 1 / first.count(0) + (1 / first.count(1) if 1 in first else 0)
        rows = []
        for game, seating in enumerate(seatings, block * len(seatings)):
            for fork, step in self._forks(block, seating) if 0 in seating else ():
                turn = fork.turn
                rows.append(
                    {
                        "block": block,
                        "game": game,
                        "round": turn.round,
                        "turn": turn.number,
                        "again": bool(turn.opened_with),
                        "kind": fork.kind,
                        "a_play": spell(fork.a.laid),
                        "b_play": spell(fork.b.laid),
                        "step": step,
                        "effect": step * scale / len(seating),
                    }
                )
        return rows

    def _forks(self, block: int, seating: Seating) -> list[tuple[_Fork, float]]:
        own = [seat for seat, entrant in enumerate(seating) if entrant == 0]
        handed = tuple(entrant or 1 for entrant in seating)
        players = self.seat(seating)
        heirs = self.seat(handed)
        players = [players[seat] if seat in own else heir for seat, heir in enumerate(heirs)]
        table = _Table(self._referee.deal(block), players, heirs)
        self._referee.play_game(table.seats, table.game)
        # From the last decision back to the first, each round in turn goes over to B.
        rounds = list(table.game.results)
        after = self._worth(rounds, own)
        steps = []
        for fork in reversed(table.forks):
            rounds[fork.turn.round] = self._taken_over(fork, table, handed)
            before = self._worth(rounds, own)
            steps.append((fork, after - before))
            after = before
        self._referee.outcomes.clear()
        self._referee.logs.clear()
        self._referee.notes.clear()
        return steps[::-1]

    def _taken_over(self, fork: _Fork, table: _Table, handed: Seating) -> RoundResult:
        if self._moves > self.assignment.most_moves:
            raise TooCostly("these games differ too often to play their rounds again")
        players = self.seat(handed)
        for seat, count in enumerate(fork.recall):
            self._referee.seat = seat
            for event in table.seats[seat].events[:count]:
                _show(players[seat], event, fork.game._dice[seat])
        made = fields(fork.game._memory, ROUND)["outcome"]["moves"].sum()
        self._referee.play_game(players, fork.game)
        in_all = fields(fork.game.finished[-1].outcome, OUTCOME)["moves"].sum()
        self._moves += int(in_all - made) + sum(fork.recall)
        return fork.game.result()

    def _worth(self, rounds: list[RoundResult], own: list[int]) -> float:
        if self.manifest.config.by != "wins":
            return sum(one.scores[seat] for one in rounds for seat in own)
        scores = np.sum([one.scores for one in rounds], axis=0)
        won = np.bincount([one.winner for one in rounds], minlength=len(scores))
        shares = ranks_and_shares(scores[None], won[None], self.manifest.rules)[1]
        return float(shares[0, own].sum())
