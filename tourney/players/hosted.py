"""The parent's end of the conversation with a Python strategy in a process of its own.

It sends the bytes of each turn's view. It reads only numbers and JSON back, since the child may be
hostile.
"""

import json
import pickle
import struct
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import accumulate
from time import monotonic
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from tourney.children.child import Child, Ended, Overdue, Stopped
from tourney.children.framing import framed
from tourney.engine.answers import Answers, singly
from tourney.engine.kernel.many import FROM_MENU, WEIGHED
from tourney.engine.kernel.menu import MENU
from tourney.engine.kernel.turns import MOVE
from tourney.engine.notes import with_values
from tourney.engine.play import Play, make_play
from tourney.engine.player import WAITING, Unscorable
from tourney.engine.scoreboard import RoundResult, Scoreboard
from tourney.engine.strategy import Strategy
from tourney.engine.turn import Turn
from tourney.engine.turns import HEAVIEST, Turns, chairs_of, trimmed
from tourney.entrants.tracebacks import RemoteFault
from tourney.failures import Failure, Kind, Place
from tourney.machine import require_resources
from tourney.messages import printable
from tourney.players.host import (
    BOARD,
    CALL,
    CHAIR,
    DONE,
    FAILURE,
    FAULT,
    FETCH,
    GAME,
    MANY,
    MEMORY,
    NOTE,
    ONE_PLAY,
    PLAY,
    PLAYS,
    PLAYS_HEAD,
    POLL,
    ROUND_OVER,
    SWITCH,
    TURN,
    TURN_HEAD,
    host,
)
from tourney.players.supervision import (
    Processes,
    Sitting,
    SupervisedPlayer,
    blame,
    death_fault,
    unscorable,
)
from tourney.solver.records import KINDS

_FRAMED_TURN = struct.Struct("<IBd")
_pickled = lru_cache(4)(pickle.dumps)
_ORDERS = [MOVE, WEIGHED, *range(FROM_MENU, FROM_MENU + len(MENU))]  # That a strategy may give.
_NONSENSE = "wrote nonsense to the harness"
Answer = TypeVar("Answer")


def _done(child: Child, answer: bytes) -> bool:
    """The flag of an answer that is DONE. Any other is raised."""
    try:
        content = json.loads(answer[1:])
    except (ValueError, RecursionError):
        content = None
    match answer and answer[0], content:
        case kind, [bool(flag)] if kind == DONE:
            return flag
        case kind, [str(cause), str(trace), bool(is_bad_play)] if kind == FAULT:
            fault = RemoteFault(cause, trace)
            fault.is_bad_play = is_bad_play
            raise fault
        case kind, [str(what), str(subject), [str(file), int(line)], str(detail)] if (
            kind == FAILURE and what in set(Kind) - {Kind.FAULTY}
        ):
            child.close()
            subject, file = printable(subject[:400]), printable(file[:200])
            detail = printable(detail[:20_000], keep="\n")
            raise Unscorable(Failure(Kind(what), subject, Place(file, line), detail))
    raise child.stop(Ended, _NONSENSE)


def _start(processes: Processes, parameters: bytes) -> Child:
    child = processes.start(lambda code: partial(host, code, parameters))
    child.listen = processes.listen
    child.allow(processes.limits.import_seconds)
    try:
        _done(child, child.ask())
    except Overdue as overdue:
        raise unscorable(overdue, processes.limits.import_seconds, "to import") from None
    except BaseException:
        child.close()
        raise
    return child


def _child_for(processes: Processes, parameters: bytes, sitting: Sitting) -> Child:
    key = (processes.label, processes.code, sitting.process)
    return processes.children.get(key, partial(_start, processes, parameters), sitting)


class HostedPlayer(SupervisedPlayer):
    """A plain strategy in one game. Each copy of an entrant at one table has its own process."""

    def __init__(self, processes: Processes, parameters: bytes, sitting: Sitting) -> None:
        super().__init__(processes, sitting)
        self._parameters = parameters
        self._switch = b"" if sitting.chair is None else framed(CHAIR.pack(SWITCH, sitting.chair))
        if not processes.facts.get("listens", True):
            self.round_over = Strategy.round_over.__get__(self)  # type: ignore[method-assign]

    def _begin(self, subject: Turn | RoundResult) -> Child:
        self._unsent = framed(CHAIR.pack(GAME, self.sitting.chair or 0) + self._parameters)
        self._board: Scoreboard | None = None
        return _child_for(self.processes, self._parameters, self.sitting)

    def _play(self, child: Child, turn: Turn) -> Play | None:
        return self._read(child, turn, self._ask(child, turn, TURN))

    def _ask(self, child: Child, turn: Turn, kind: int) -> bytes:
        if (board := turn._board) is not self._board:
            self._board = board
            standing = (board.round, board.rounds, board.scores, board.rounds_won)
            told = pickle.dumps((_pickled(board.rules), self._key, *standing))
            self._unsent += framed(bytes([BOARD]) + told)
        unsent, self._unsent = self._unsent, self._switch
        head = _FRAMED_TURN.pack(TURN_HEAD.size + len(turn._view), kind, turn._dice.time_left or -1)
        return child.ask(unsent + head + turn._view)

    def _read(self, child: Child, turn: Turn, answer: bytes) -> Play | None:
        if answer and answer[0] == NOTE:
            try:
                turn.note(**json.loads(answer[1:])[0])
            except (ValueError, TypeError, LookupError, RecursionError):
                raise child.stop(Ended, _NONSENSE) from None
            answer = child.ask()
        if len(answer) != ONE_PLAY.size or answer[0] != PLAY:
            _done(child, answer)
            raise child.stop(Ended, _NONSENSE)
        packed = ONE_PLAY.unpack(answer)[1:]
        return make_play(turn, packed) if any(packed) else None

    def _round_over(self, child: Child, result: RoundResult) -> None:
        unsent, self._unsent = self._unsent, self._switch
        answer = child.ask(unsent + framed(bytes([ROUND_OVER]) + pickle.dumps(result)))
        self.processes.facts["listens"] = _done(child, answer)

    def remembers(self) -> bool:
        with suppress(Stopped):
            if child := self._child:
                return _done(child, child.ask(framed(bytes([MEMORY]))))
        self._child = None
        return True


@dataclass
class _Poll:
    """The chairs whose calls had been answered when a child was last asked."""

    ready: list[object] = field(default_factory=list)
    chairs: set[int | None] = field(default_factory=set)
    """All that have had a call."""


_POLLS: WeakKeyDictionary[Child, _Poll] = WeakKeyDictionary()


class AsyncPlayer(HostedPlayer):
    """One of the games that an async strategy's process has under way. They share their polls."""

    _poll: _Poll | None = None
    """The last that it has seen, while a call is under way."""

    def _begin(self, subject: Turn | RoundResult) -> Child:
        was_asked, self._poll = self._poll, None
        if was_asked and not self.processes.repeatable:  # So that the next call is counted.
            cause = "its process ended while the call was under way"
            raise RemoteFault(cause, cause)
        return super()._begin(subject)

    def _lost_its_call(self) -> None:
        self._poll = None

    def _play(self, child: Child, turn: Turn) -> Any:
        if self._poll is None:
            _done(child, self._ask(child, turn, CALL))
            self._poll = _POLLS.setdefault(child, _Poll())
            self._poll.chairs.add(self.sitting.chair)
            self._waited, self._looked = 0.0, monotonic()
            return WAITING
        if self._poll is _POLLS[child]:
            # Calls that block their event loop take their time one after another.
            child.allow(self.processes.limits.move_seconds * len(self._poll.chairs))
            said = child.ask(framed(bytes([POLL])))
            try:
                _POLLS[child] = _Poll(list(json.loads(said[1:])), self._poll.chairs)
            except (ValueError, TypeError, RecursionError):
                raise child.stop(Ended, _NONSENSE) from None
        self._poll = _POLLS[child]
        if self.sitting.chair in self._poll.ready:
            self._poll = None
            return self._read(child, turn, child.ask(self._switch + framed(bytes([FETCH]))))
        # The call only gets on while it is polled, so a slow opponent's time is not its own.
        self._waited += min(1.0, -self._looked + (now := monotonic()))
        self._looked = now
        if self._waited > (most := self.processes.limits.move_seconds):
            self._poll = None
            raise Unscorable(Failure(Kind.SLOW, f"{most:g} s over one move"))
        return WAITING


class HostedMany:
    """A strategy with `play_many`, for one flight. It is asked for all its turns in one message."""

    def __init__(self, processes: Processes, parameters: bytes, sitting: Sitting) -> None:
        self._berth = processes
        self._parameters = parameters
        self._sitting = sitting
        self._child: Child | None = None
        self._states: dict[int, str] = {}
        """By chair, the state of its `rng`, for the next process if this one dies."""
        self._lost: set[int] = set()

    @property
    def listens(self) -> bool:
        return bool(self._berth.facts.get("listens", True))

    def _call(self, ask: Callable[[Child], Answer]) -> Answer:
        """Raises Ended if its process dies twice."""
        try:
            return self._attempt(ask)
        except Ended:
            require_resources(self._berth.code.top.parent)
            raise
        except BaseException as error:
            raise blame(error, self._berth) from None

    def _attempt(self, ask: Callable[[Child], Answer]) -> Answer:
        processes = self._berth
        for last in (False, True):
            try:
                if (
                    child := _child_for(processes, self._parameters, self._sitting)
                ) is not self._child:
                    self._child = child
                    self._lost = set(self._states)
                child.listen = processes.listen
                child.allow(processes.limits.move_seconds)
                return ask(child)
            except Ended as ended:
                processes.died(f"{ended}{ended.line}")
                if last:
                    raise
            except Stopped as stop:
                raise unscorable(stop, processes.limits.move_seconds, "over one call") from None
            except KeyboardInterrupt:
                if self._child:
                    self._child.close()  # Its answer must not be taken for the next one.
                raise
        raise AssertionError

    def _message(self, asked: object) -> bytes:
        return framed(bytes([MANY]) + pickle.dumps((self._parameters, self._sitting.flight, asked)))

    def answer(self, turns: Turns) -> Answers:
        try:
            return self._call(partial(self._ask, turns))
        except Ended as ended:
            if len(turns) > 1:
                return singly(turns, self.answer)
            return Answers(Answers.nothing(1).orders, errors={0: death_fault(ended)})

    def _ask(self, turns: Turns, child: Child) -> Answers:
        chairs = chairs_of(turns)
        lost = [one for one in chairs if one in self._lost] if self._lost else []
        states = {chairs.index(one): self._states[one] for one in lost}
        rows = trimmed(turns).tobytes()
        said = child.ask(self._message((rows, len(turns), _pickled(turns.rules), states)))
        if said[:1] != bytes([PLAYS]):
            with suppress(RemoteFault):
                _done(child, said)
        try:
            answers, rest = _read_plays(said, len(turns))
            self._states |= {chairs[int(place)]: str(one) for place, one in rest["states"].items()}
            self._berth.facts["listens"] = bool(rest["listens"])
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError, struct.error):
            raise child.stop(Ended, _NONSENSE) from None
        self._lost.difference_update(lost)
        if answers.errors:
            require_resources(self._berth.code.top.parent)
        return answers

    def round_over(self, chair: int, result: RoundResult) -> None:
        try:
            told = self._call(lambda child: _done(child, child.ask(self._message(result))))
        except Ended as ended:
            raise death_fault(ended) from None
        self._berth.facts["listens"] = told


def _read_plays(said: bytes, count: int) -> tuple[Answers, Any]:
    _, *sizes = PLAYS_HEAD.unpack_from(said)
    start, middle, end = accumulate([PLAYS_HEAD.size, *sizes])
    orders = np.frombuffer(said[start:middle], np.int64).reshape(count, 3).copy()
    weights = np.frombuffer(memoryview(said)[middle:end], np.float64).reshape(-1, KINDS)
    kinds = set(orders[:, 0].tolist())
    if kinds.difference(_ORDERS) or (WEIGHED in kinds and len(weights) != count):
        raise ValueError
    if not weights.max(initial=0) < HEAVIEST:
        raise ValueError
    rest = json.loads(said[end:])
    causes = [RemoteFault(str(cause), str(trace)) for cause, trace in rest["causes"]]
    places = range(count)
    errors: dict[int, BaseException] = {
        places[int(at)]: causes[one] for at, one in rest["errors"].items()
    }
    notes = {places[int(at)]: with_values(None, note) for at, note in rest["notes"].items()}
    return Answers(orders, weights, errors, notes), rest
