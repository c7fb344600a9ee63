"""A Python strategy in a process of its own: both ends of the conversation.

The parent sends the bytes of each turn's view. It reads only integers and JSON back, since the
child may be hostile.
"""

import json
import pickle
import random
import struct
from contextlib import suppress
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tourney.children.child import Child, Ended, Overdue, Stopped
from tourney.children.launch import framed
from tourney.engine.dice import Dice
from tourney.engine.memory import Memory
from tourney.engine.play import Play, make_play, packed_answer
from tourney.engine.referee import Unscorable, listens
from tourney.engine.scoreboard import RoundResult, Scoreboard
from tourney.engine.strategy import Strategy
from tourney.engine.turn import Turn, make_turn
from tourney.entrants.code import Code
from tourney.entrants.tracebacks import RemoteFault, explain, line_of
from tourney.errors import BrokenStrategy
from tourney.messages import printable
from tourney.players.supervision import Berth, Sitting, SupervisedPlayer, out_of_memory, too_slow

if TYPE_CHECKING:
    from tourney.children.python import Link

# A message's first byte, from the parent and from the child. A NOTE comes before a turn's answer.
GAME, BOARD, TURN, ROUND_OVER, MEMORY = b"GBTRM"
PLAY, NOTE, DONE, FAULT, FAILURE = b"pndfx"
_TURN = struct.Struct("<Bd")  # With the time left, or -1. The view follows.
_FRAMED_TURN = struct.Struct("<IBd")
_PLAY = struct.Struct("<Bqq")
_TWISTER_WORDS = 624
_unpickled = lru_cache(4)(pickle.loads)
_pickled = lru_cache(4)(pickle.dumps)


def _said(kind: int, *content: object) -> bytes:
    return bytes([kind]) + json.dumps(content).encode()


def _generators_were_used() -> bool:
    """Since they were seeded. Each then stands at the end of its first batch of numbers."""
    state: Any = np.random.get_state()
    return bool(random.getstate()[1][-1] != _TWISTER_WORDS or state[2] != _TWISTER_WORDS)


class _Host:
    """The child's end."""

    def __init__(self, code: Code, parameters: bytes) -> None:
        from tourney.children.python import seed_generators  # That module is for children alone.

        self._seed = seed_generators
        self._code = code
        self._parameters = parameters
        self._factory = code.factory(pickle.loads(parameters))
        self._strategy: Strategy | None = None
        self._dice: Any = None

    def serve(self, link: "Link") -> None:
        while True:
            message = link.receive()
            if message[0] in (TURN, ROUND_OVER):
                answer = self._answer(message)
                if message[0] == TURN and self._dice.notes:
                    link.send(_said(NOTE, self._dice.notes))
                    self._dice.notes = None
                link.send(answer)
            elif message[0] == MEMORY:
                link.send(_said(DONE, self._memory.is_used(self._dice) or _generators_were_used()))
            elif message[0] == GAME:
                self._new_game(message[1:])
            else:
                rules, key, *standing = pickle.loads(message[1:])
                self._board = Scoreboard(_unpickled(rules), *standing)
                self._dice = self._dice or Dice.from_key(key)

    def _new_game(self, parameters: bytes) -> None:
        if parameters != self._parameters:
            self._parameters = parameters
            self._factory = self._code.factory(pickle.loads(parameters))
        self._strategy = None
        self._dice = None

    def _answer(self, message: bytes) -> bytes:
        try:
            if self._strategy is None:
                self._seed(self._dice._key if self._dice else b"")
                self._strategy = self._factory()
                self._memory = Memory(self._strategy)
            if message[0] == ROUND_OVER:
                self._strategy.round_over(pickle.loads(message[1:]))
                return _said(DONE, listens(self._strategy))
            left = _TURN.unpack_from(message)[1]
            self._dice.time_left = None if left < 0 else left
            turn = make_turn(message[_TURN.size :], self._board, self._dice)
            return _PLAY.pack(PLAY, *packed_answer(self._strategy.play(turn)))
        except MemoryError as error:
            self._strategy = None
            lack = out_of_memory(line_of(error, self._code.root))
            return _said(FAILURE, lack.deed, lack.more, lack.limit)
        except BaseException as error:
            cause, trace = explain(error, self._code.root.parent)
            if self._strategy is None:
                return _said(FAILURE, "could not be built", f":\n{trace}", "")
            return _said(FAULT, cause, trace)


def _host(code: Code, parameters: bytes, link: "Link") -> None:
    try:
        host = _Host(code, parameters)
    except BrokenStrategy as error:
        cause = str(error).replace(str(code.root.parent), "plugins")
        link.send(_said(FAILURE, "cannot be loaded", f": {cause}", ""))
        return
    link.send(_said(DONE, True))
    host.serve(link)


def _done(child: Child, answer: bytes) -> bool:
    """The flag of an answer that is DONE. Any other is raised."""
    try:
        content = json.loads(answer[1:])
    except (ValueError, RecursionError):
        content = None
    match answer and answer[0], content:
        case kind, [bool(flag)] if kind == DONE:
            return flag
        case kind, [str(cause), str(trace)] if kind == FAULT:
            raise RemoteFault(cause, trace)
        case kind, [str(deed), str(more), str(limit)] if kind == FAILURE:
            child.close()
            raise Unscorable(printable(deed[:200]), printable(more[:20_000], keep="\n"), limit)
    raise child.stop(Ended, "wrote nonsense to the harness")


class HostedPlayer(SupervisedPlayer):
    """The parent's end. Each copy of an entrant at one table has its own process."""

    def __init__(self, berth: Berth, parameters: bytes, sitting: Sitting) -> None:
        super().__init__(berth, sitting)
        self._parameters = parameters
        if not berth.facts.get("listens", True):
            self.round_over = Strategy.round_over.__get__(self)  # type: ignore[method-assign]

    def _start(self) -> Child:
        berth = self.berth
        child = berth.start(lambda code: partial(_host, code, self._parameters))
        child.listen = berth.listen
        child.allow(berth.terms.import_seconds)
        try:
            _done(child, child.ask())
        except Overdue as overdue:
            raise too_slow(berth.terms.import_seconds, "to import", overdue) from None
        except BaseException:
            child.close()
            raise
        return child

    def _begin(self, subject: Turn | RoundResult) -> Child:
        berth = self.berth
        self._unsent = framed(bytes([GAME]) + self._parameters)
        self._board: Scoreboard | None = None
        return berth.children.get(
            (berth.label, berth.code, self.sitting.process), self._start, self.sitting
        )

    def _play(self, child: Child, turn: Turn) -> Play | None:
        if (board := turn._board) is not self._board:
            self._board = board
            standing = (board.round, board.rounds, board.scores, board.rounds_won)
            told = pickle.dumps((_pickled(board.rules), self._key, *standing))
            self._unsent += framed(bytes([BOARD]) + told)
        unsent, self._unsent = self._unsent, b""
        head = _FRAMED_TURN.pack(_TURN.size + len(turn._view), TURN, turn._dice.time_left or -1)
        answer = child.ask(unsent + head + turn._view)
        if answer and answer[0] == NOTE:
            try:
                turn.note(**json.loads(answer[1:])[0])
            except (ValueError, TypeError, LookupError, RecursionError):
                raise child.stop(Ended, "wrote nonsense to the harness") from None
            answer = child.ask()
        if len(answer) != _PLAY.size or answer[0] != PLAY:
            _done(child, answer)
            raise child.stop(Ended, "wrote nonsense to the harness")
        packed = _PLAY.unpack(answer)[1:]
        return make_play(turn, packed) if any(packed) else None

    def _round_over(self, child: Child, result: RoundResult) -> None:
        unsent, self._unsent = self._unsent, b""
        answer = child.ask(unsent + framed(bytes([ROUND_OVER]) + pickle.dumps(result)))
        self.berth.facts["listens"] = _done(child, answer)

    def remembers(self) -> bool:
        with suppress(Stopped):
            if child := self._child:
                return _done(child, child.ask(framed(bytes([MEMORY]))))
        self._child = None
        return True
