"""The child's end of the conversation with a Python strategy in a process of its own."""

import json
import pickle
import random
import struct
from base64 import b64decode, b64encode
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from tourney.children.launch import PRELOADED
from tourney.engine.answers import Answers, Batched
from tourney.engine.dice import Dice
from tourney.engine.memory import Memory
from tourney.engine.play import is_bad_play, packed_answer, settled
from tourney.engine.player import listens
from tourney.engine.scoreboard import RoundResult, Scoreboard
from tourney.engine.strategy import Strategy, batching
from tourney.engine.turn import make_turn
from tourney.engine.turns import Turns, chairs_of, make_turns, untrimmed
from tourney.entrants.code import Code
from tourney.entrants.importing import Namespace
from tourney.entrants.tracebacks import explain, line_of, short_paths
from tourney.errors import BrokenStrategy
from tourney.failures import Failure, Kind
from tourney.players.supervision import (
    out_of_memory,
)

if TYPE_CHECKING:
    from tourney.children.python import Link

PRELOADED.append(__name__)

# A message's first byte, from the parent and from the child. A NOTE comes before a turn's answer.
# An async call may CALL in place of TURN. POLL then asks which are READY, and FETCH for the answer.
GAME, SWITCH, BOARD, TURN, ROUND_OVER, MEMORY, MANY, CALL, POLL, FETCH = b"GSBTRMNCPF"
PLAY, PLAYS, NOTE, DONE, FAULT, FAILURE, READY = b"pmndfxr"
POLL_SECONDS = 0.004
CHAIR = struct.Struct("<Bq")  # For GAME, the parameters follow.
TURN_HEAD = struct.Struct("<Bd")  # With the time left, or -1. The view follows.
ONE_PLAY = struct.Struct("<Bqq")
PLAYS_HEAD = struct.Struct("<BII")  # With the bytes of the orders and the weights. JSON follows.
_TWISTER_WORDS = 624
_unpickled = lru_cache(4)(pickle.loads)


def _said(kind: int, *content: object) -> bytes:
    return bytes([kind]) + json.dumps(content).encode()


def _failed(failure: Failure) -> bytes:
    return _said(FAILURE, failure.kind, failure.subject, failure.place, failure.detail)


def _unless_refused(answer: bytes) -> bytes:
    refusal = Namespace.active and Namespace.active.refusal
    return _failed(refusal.failure) if refusal else answer


def _spelt_play(answer: object) -> bytes:
    try:
        return ONE_PLAY.pack(PLAY, *packed_answer(answer))
    except TypeError as error:
        vars(error)["is_bad_play"] = True
        raise


def _generators_were_used() -> bool:
    """Since they were seeded. Each then stands at the end of its first batch of numbers."""
    state: Any = np.random.get_state()
    return bool(random.getstate()[1][-1] != _TWISTER_WORDS or state[2] != _TWISTER_WORDS)


@dataclass
class _Game:
    """A plain strategy's seat in one game."""

    strategy: Strategy | None = None
    dice: Any = None
    board: Any = None
    memory: Any = None
    call: Any = None
    generators: Any = None
    """The state of the global ones, while another game has its turn."""


class _Host:
    def __init__(self, code: Code, parameters: bytes) -> None:
        from tourney.children.python import seed_generators  # That module is for children alone.

        self._seed = seed_generators
        self._code = code
        self._parameters = parameters
        self._factory = code.factory(pickle.loads(parameters))
        self._shared: Strategy | None = None
        self._games: defaultdict[int, _Game] = defaultdict(_Game)
        self._game = self._games[0]
        self._batched: Batched | None = None
        self._flight = b""
        self._dice: dict[int, Dice] = {}

    def serve(self, link: "Link") -> None:
        while True:
            message = link.receive()
            game = self._game
            if message[0] in (TURN, ROUND_OVER, CALL, FETCH):
                answer = self._answer(message, game)
                if message[0] in (TURN, FETCH) and game.dice.notes:
                    link.send(_said(NOTE, game.dice.notes))
                    game.dice.notes = None
                link.send(_unless_refused(answer))
            elif message[0] == POLL:
                link.send(_said(READY, *self._ready()))
            elif message[0] == MANY:
                link.send(_unless_refused(self._answer_many(*pickle.loads(message[1:]))))
            elif message[0] == MEMORY:
                link.send(_said(DONE, game.memory.is_used(game.dice) or _generators_were_used()))
            elif message[0] == BOARD:
                rules, key, *standing = pickle.loads(message[1:])
                game.board = Scoreboard(_unpickled(rules), *standing)
                game.dice = game.dice or Dice.from_key(key)
            else:
                self._switch(CHAIR.unpack_from(message)[1])
                if message[0] == GAME:
                    self._take_up(message[CHAIR.size :])
                    self._game.strategy = self._game.dice = None

    def _ready(self) -> list[int]:
        from tourney.engine.awaiting import wait_for_one  # Loads asyncio.

        calls = {chair: game.call for chair, game in self._games.items() if game.call}
        wait_for_one(calls.values(), POLL_SECONDS)
        return [chair for chair, call in calls.items() if call.done()]

    def _call(self, game: _Game, answer: Any) -> bytes:
        from tourney.engine.awaiting import started

        if game.call:
            game.call.cancel()
        game.call = started(answer)
        return _said(DONE, True)

    def _fresh(self) -> Strategy:
        """One object with `play_many` serves all games, even if it is asked a turn at a time."""
        strategy = self._shared or self._factory()
        if not strategy.repeatable and batching(type(strategy)):
            self._shared = strategy
        return strategy

    def _switch(self, chair: int) -> None:
        """Each game has the global generators as if it were alone."""
        if (game := self._games[chair]) is not self._game:
            self._game.generators = (random.getstate(), np.random.get_state())
            self._game = game
            if game.generators:
                random.setstate(game.generators[0])
                np.random.set_state(game.generators[1])

    def _take_up(self, parameters: bytes) -> None:
        if parameters != self._parameters:
            self._parameters = parameters
            self._factory = self._code.factory(pickle.loads(parameters))
            self._batched = self._shared = None

    def _answer(self, message: bytes, game: _Game) -> bytes:
        try:
            if game.strategy is None:
                self._seed(game.dice._key if game.dice else b"")
                game.strategy = self._fresh()
                game.memory = Memory(game.strategy)
            if message[0] == ROUND_OVER:
                settled(game.strategy.round_over(pickle.loads(message[1:])))  # type: ignore[func-returns-value]
                return _said(DONE, listens(game.strategy))
            if message[0] == FETCH:
                call, game.call = game.call, None
                return _spelt_play(call.result())
            left = TURN_HEAD.unpack_from(message)[1]
            game.dice.time_left = None if left < 0 else left
            turn = make_turn(message[TURN_HEAD.size :], game.board, game.dice)
            answer = game.strategy.play(turn)
            return self._call(game, answer) if message[0] == CALL else _spelt_play(settled(answer))
        except BaseException as error:
            return self._mishap(error, built=game.strategy is not None)

    def _mishap(self, error: BaseException, built: bool) -> bytes:
        if isinstance(error, MemoryError):
            self._games.clear()
            self._game.strategy = self._batched = None
            return _failed(out_of_memory(line_of(error, self._code.root)).failure)
        cause, trace = explain(error, self._code.top.parent)
        if not built:
            return _failed(Failure(Kind.UNBUILDABLE, "", line_of(error, self._code.root), trace))
        return _said(FAULT, cause, trace, is_bad_play(error))

    def _answer_many(
        self,
        parameters: bytes,
        flight: bytes,
        asked: RoundResult | tuple[bytes, int, bytes, dict[int, str]],
    ) -> bytes:
        """It is asked for turns, with their rules and what it has told of their `rng` before."""
        try:
            self._take_up(parameters)
            if self._batched is None:
                self._seed(b"")
                self._batched = Batched(self._factory())
            if isinstance(asked, RoundResult):
                self._batched.round_over(0, asked)
                return _said(DONE, self._batched.listens)
            rows, count, rules, states = asked
            self._dice = self._dice if flight == self._flight else {}
            self._flight = flight
            turns = make_turns(untrimmed(rows, count), _unpickled(rules), self._dice)
            for place, state in states.items():
                turns[place].rng.setstate(pickle.loads(b64decode(state)))
            self._seed(turns._asked[0].tobytes())
            return self._spelt(self._batched.answer(turns), turns)
        except BaseException as error:
            return self._mishap(error, built=self._batched is not None)

    def _spelt(self, answers: Answers, turns: Turns) -> bytes:
        plugins = self._code.top.parent
        distinct = {id(error): error for error in answers.errors.values()}
        places = {key: place for place, key in enumerate(distinct)}
        used = (self._dice.get(chair) for chair in (chairs_of(turns) if self._dice else ()))
        rest = {
            "causes": [explain(error, plugins) for error in distinct.values()],
            "errors": {place: places[id(error)] for place, error in answers.errors.items()},
            "notes": answers.notes,
            "states": {
                place: b64encode(pickle.dumps(dice._rng.getstate())).decode()
                for place, dice in enumerate(used)
                if dice and dice._rng
            },
            "listens": bool(self._batched and self._batched.listens),
        }
        arrays = (answers.orders.tobytes(), answers.weights.tobytes())
        return b"".join(
            [PLAYS_HEAD.pack(PLAYS, *map(len, arrays)), *arrays, json.dumps(rest).encode()]
        )


def host(code: Code, parameters: bytes, link: "Link") -> None:
    try:
        host = _Host(code, parameters)
    except BrokenStrategy as error:
        cause = short_paths(str(error), code.top.parent)
        link.send(_unless_refused(_failed(Failure(Kind.UNLOADABLE, detail=cause))))
        return
    link.send(_said(DONE, True))
    host.serve(link)
