"""A player that lives in a child: keeping children, and what follows when one stops answering."""

import hashlib
import math
import shutil
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

from tourney.children.child import Child, Ended, OutOfCpu, OutOfMemory, Stopped
from tourney.children.limits import Limits
from tourney.engine.play import Play
from tourney.engine.player import WAITING, OutOfTime, Unscorable
from tourney.engine.scoreboard import RoundResult
from tourney.engine.turn import Turn
from tourney.entrants.code import Code
from tourney.entrants.tracebacks import RemoteFault
from tourney.errors import TourneyError
from tourney.failures import Failure, Kind, Place
from tourney.machine import MachineTrouble, files_left, require_resources, trouble

if TYPE_CHECKING:
    from tourney.children.python import Link

MOST_CHILDREN = 64  # In one worker. Beyond that, the longest idle is ended.
SEATS = 4
ATTEMPTS = 6  # Processes that one turn may cost, if they die at different places.
_FILES_EACH = 4
_FILES_SPARE = 32
Step = Callable[[Child, Any], Play | None]


class Sitting(NamedTuple):
    """Which of an entrant's processes takes a seat in one game."""

    process: Hashable = 0
    deals: tuple[int, range] | None = None
    """In the sandbox, the seed and the blocks that it is about to meet."""
    occasion: object = None
    """If they count, something unique. A process that may have met one on another will not do."""
    chair: int | None = None
    """Its seat among games in flight, if the process plays in several at once."""
    flight: bytes = b""
    """Tells those games from earlier ones that had the same chairs."""
    waits: bool = False
    """Whether its player may answer WAITING."""


class Children:
    """The children of one worker, kept from game to game. The longest idle is first."""

    def __init__(self) -> None:
        self.most = MOST_CHILDREN
        self.living: dict[Hashable, Child] = {}
        self._reached: WeakKeyDictionary[Child, dict[int, tuple[int, object]]] = WeakKeyDictionary()
        """By seed, the last block that each has met, and on what occasion."""

    def get(self, key: Hashable, start: Callable[[], Child], sitting: Sitting) -> Child:
        child = self.living.pop(key, None)
        seed, blocks = sitting.deals or (0, range(1))
        if child and sitting.occasion:
            last, occasion = self._reached[child].get(seed, (-1, None))
            if last >= blocks.start and occasion is not sitting.occasion:
                child.close()
        if child is None or child.closed:
            self.living = {key: one for key, one in self.living.items() if not one.closed}
            room = (files_left() - _FILES_SPARE) / _FILES_EACH
            self.keep(min(self.most, len(self.living) + room) - 1)
            try:
                child = start()
            except MachineTrouble:
                self.keep(0)
                child = start()
        self.living[key] = child
        reached = self._reached.setdefault(child, {})
        reached[seed] = (max(blocks[-1], reached.get(seed, (0, None))[0]), sitting.occasion)
        return child

    def keep(self, count: float, least: int = SEATS - 1) -> None:
        """Ends all but so many. The latest few may be in the middle of a game."""
        while len(self.living) > max(count, least):
            self.living.pop(next(iter(self.living))).close()


@dataclass
class Processes:
    """All that an entrant's children have in common."""

    label: str
    code: Code
    limits: Limits
    children: Children
    listen: Callable[[bytes], None]
    """Given what they write to their logs."""
    died: Callable[[str], None] = lambda _: None
    """Told how, whenever one of them ends by itself."""
    repeatable: bool = True
    """If not, no turn is ever put to a second process."""
    facts: dict[str, Any] = field(default_factory=dict)
    """What one game has found out about the strategy, for the next."""

    def start(self, work: "Callable[[Code], Sequence[str] | Callable[[Link], None]]") -> Child:
        """In the sandbox each child has a copy of its own, and so no way to write to another."""
        code = self.code
        if self.limits.isolation != "sandbox":
            return code.start(work(code), self.limits)
        home = Path(tempfile.mkdtemp(prefix=".", dir=code.top.parent))
        code = code.copied_to(home / code.top.name)
        child = code.start(work(code), self.limits)
        child.after_closing = partial(shutil.rmtree, home, ignore_errors=True)
        return child


def blame(error: BaseException, processes: Processes) -> BaseException:
    """What to raise for an error of a seat whose code runs elsewhere. Most are never a fault."""
    if isinstance(error, RemoteFault | Unscorable):
        require_resources(processes.code.top.parent)
    is_known = isinstance(error, RemoteFault | Unscorable | TourneyError | KeyboardInterrupt)
    return error if is_known else trouble(error)


def out_of_time(seconds: float) -> OutOfTime:
    return OutOfTime(f"it has used up its {seconds:g} s of CPU time for this game")


def out_of_memory(place: Place) -> Unscorable:
    return Unscorable(Failure(Kind.OUT_OF_MEMORY, place=place))


class SupervisedPlayer(ABC):
    """One seat's game in a child. If that dies, another is told the game so far."""

    slowness = Kind.SLOW

    def __init__(self, processes: Processes, sitting: Sitting) -> None:
        self.processes = processes
        self.sitting = sitting
        self.seconds = 0.0
        """The CPU time that it has used, if there is a clock."""
        self._child: Child | None = None
        self._past: list[tuple[Step, Any]] = []
        self._key = b""
        self._reading = 0.0

    @abstractmethod
    def _begin(self, subject: Turn | RoundResult) -> Child:
        """A child that is ready for this game."""

    @abstractmethod
    def _play(self, child: Child, turn: Turn) -> Play | None: ...

    @abstractmethod
    def _round_over(self, child: Child, result: RoundResult) -> None: ...

    def play(self, turn: Turn) -> Play | None:
        self._key = self._key or turn._dice._key
        if not (clock := self.processes.limits.clock):
            return self._call(self._play, turn)
        if self.seconds < clock:
            turn._dice.time_left = clock - self.seconds
            play = self._call(self._play, turn)
        if self.seconds >= clock:
            raise out_of_time(clock)
        return play

    def round_over(self, result: RoundResult) -> None:
        if self.seconds < (self.processes.limits.clock or math.inf):
            self._call(self._round_over, result)

    def remembers(self) -> bool:
        """Whether anything that it has seen in this game could change its play."""
        return True

    def _lost_its_call(self) -> None:  # noqa: B027
        """Its own step has ended with its process."""

    def _call(self, step: Step, subject: Turn | RoundResult) -> Play | None:
        try:
            return self._attempt(step, subject)
        except BaseException as error:
            raise blame(error, self.processes) from None

    def _attempt(self, step: Step, subject: Turn | RoundResult) -> Play | None:
        died_here = False
        for _ in range(ATTEMPTS):
            here = False
            try:
                # Another game in flight may have seen the process die.
                if (child := self._child) is None or child.closed:
                    child = self._catch_up(subject)
                here = True
                return self._step(child, step, subject)
            except Ended as ended:
                self._child = None
                last = ended
                if not self.processes.repeatable:
                    self._lost_its_call()
                    cause = f"its process {ended}{ended.line}"
                    raise RemoteFault(cause, cause + ended.log) from None
                self.processes.died(f"{ended}{ended.line}")
                if here and died_here:
                    self._start_afresh()
                    raise death_fault(ended) from None
                died_here |= here
            except OutOfCpu:
                self._child = None
                return None  # The caller finds that the time is up.
            except Stopped as stop:
                self._lost_its_call()
                raise unscorable(
                    stop, self.processes.limits.move_seconds, "over one move", self.slowness
                ) from None
        how = f"The last time, its process {last}{last.log}"
        raise Unscorable(Failure(Kind.DYING, place=last.line, detail=how))

    def _step(self, child: Child, step: Step, subject: object) -> Play | None:
        child.allow(self.processes.limits.move_seconds)
        if is_new := self.processes.repeatable:
            self._past.append((step, subject))
        if clock := self.processes.limits.clock:
            child.cpu_limit = self._reading + clock - self.seconds
        try:
            if (answer := step(child, subject)) is WAITING and is_new:
                self._past.pop()
            return answer
        except Stopped:
            del self._past[len(self._past) - is_new :]
            raise
        except KeyboardInterrupt:
            child.close()  # Its answer may still come, and must not be taken for the next one.
            raise
        finally:
            if clock:
                reading = child.usage.seconds()
                self.seconds += reading - self._reading
                self._reading = reading
                child.cpu_limit = math.inf

    def _catch_up(self, subject: Turn | RoundResult) -> Child:
        child = self._begin(subject)
        child.listen = lambda _: None
        for step, earlier in self._past:
            child.allow(self.processes.limits.move_seconds)
            try:
                while step(child, earlier) is WAITING:
                    pass
            except RemoteFault:
                continue  # It was counted the first time.
        child.listen = self.processes.listen
        if isinstance(subject, Turn):
            subject._dice.notes = None
        if self.processes.limits.clock:
            self._reading = child.usage.seconds()
        self._child = child
        return child

    def _start_afresh(self) -> None:
        """After a fault that cost the process. Old randomness would only lead to it again."""
        self._child = None
        self._past = []
        self._key = self._key and hashlib.blake2b(self._key, digest_size=16).digest()


def death_fault(ended: Ended) -> RemoteFault:
    cause = f"its process {ended}{ended.line}, twice in this turn"
    fault = RemoteFault(cause, cause + ended.log)
    fault.is_crash = True
    return fault


def unscorable(stop: Stopped, seconds: float, doing: str, kind: Kind = Kind.SLOW) -> Unscorable:
    if isinstance(stop, OutOfMemory):
        return out_of_memory(stop.line)
    return Unscorable(Failure(kind, f"{seconds:g} s {doing}", stop.line, stop.log))
