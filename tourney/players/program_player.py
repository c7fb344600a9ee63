"""A program as a player."""

from collections.abc import Callable
from contextlib import suppress
from random import Random
from typing import Any
from weakref import WeakSet

from tourney.children.child import MAX_LINE, Child, LineTooLong, Overdue, Stopped
from tourney.engine.play import Play
from tourney.engine.player import Unscorable
from tourney.engine.scoreboard import RoundResult
from tourney.engine.turn import Turn
from tourney.errors import BrokenStrategy, TourneyError
from tourney.failures import Failure, Kind
from tourney.messages import quoted
from tourney.players import protocol
from tourney.players.supervision import Processes, Sitting, SupervisedPlayer

MAX_QUESTIONS = 1_000  # In one turn.
MAX_BANNER = 1_000  # Lines.
START_SECONDS = 5.0  # The most that a program may take to start without being charged for it.
Overhear = Callable[[str, bytes], None]  # Told each line, after ">" if sent and "<" if read.
_ANSWERED: WeakSet[Child] = WeakSet()


def _wait_until_idle(child: Child) -> None:
    """A program does not say when it has started, but then it stops using the processor."""
    before = -1.0
    for _ in range(int(START_SECONDS / 0.05)):
        if before == (before := child.usage.seconds()) and child.usage.asleep:
            return
        child.allow(1)
        child.wait()


def _started(processes: Processes, command: list[str]) -> Child:
    root = str(processes.code.root)
    return processes.start(lambda code: [word.replace(root, str(code.root)) for word in command])


def require_silence_after_rounds(processes: Processes, command: list[str]) -> None:
    """A line after a round would be taken for the next answer, in whatever game that falls.

    So when a program seems to misbehave, a fresh one is tried for that, to name the true cause.
    """
    if processes.facts.get("silent") or "round_over" not in processes.facts:
        return
    child = _started(processes, command)
    line = b""
    with suppress(Stopped, LineTooLong):
        child.allow(1.5)
        child.send(processes.facts["game"] + processes.facts["round_over"])
        for _ in range(processes.facts.get("banner", 0)):
            child.line()
        line = child.line()
    child.close()
    if line:
        raise Unscorable(Failure(Kind.STRAY_LINE, quoted(line.decode(errors="replace"))))
    processes.facts["silent"] = True


class ProgramPlayer(SupervisedPlayer):
    """Its process is found, and told of the game, at its first turn."""

    slowness = Kind.SILENT

    def __init__(
        self,
        processes: Processes,
        command: list[str],
        parameters: dict[str, Any],
        overhear: Overhear | None,
        sitting: Sitting,
    ) -> None:
        super().__init__(processes, sitting)
        self._command = command
        self._parameters = parameters
        self._overhear = overhear
        self._told = 0

    def round_over(self, result: RoundResult) -> None:
        if self._child:
            super().round_over(result)
        else:
            self._past.append((self._round_over, result))

    def _start(self) -> Child:
        try:
            child = _started(self.processes, self._command)
        except BrokenStrategy as error:
            raise Unscorable(Failure(Kind.UNLOADABLE, detail=str(error))) from None
        child.listen = self.processes.listen
        if self.processes.limits.clock:
            with suppress(Overdue):
                _wait_until_idle(child)
        return child

    def _begin(self, subject: Turn | RoundResult) -> Child:
        assert isinstance(subject, Turn)
        processes = self.processes
        process = self.sitting.process if self.sitting.deals else (subject.seat, self.sitting.chair)
        child = processes.children.get(
            (processes.label, processes.code, process), self._start, self.sitting
        )
        seed = Random(int.from_bytes(self._key)).getrandbits(53)
        processes.facts["game"] = protocol.game_line(subject, seed, self._parameters)
        self._send(child, processes.facts["game"])
        self._told = 0
        return child

    def _send(self, child: Child, line: bytes) -> None:
        child.send(line)
        if self._overhear:
            self._overhear(">", line)

    def _round_over(self, child: Child, result: RoundResult) -> None:
        self._told = 0
        self.processes.facts["round_over"] = protocol.round_over_line(result)
        self._send(child, self.processes.facts["round_over"])

    def _first_answer(self, child: Child) -> bytes:
        """Before it, a launcher may print a banner, which goes to the log."""
        count = 0
        while not protocol.looks_like_an_answer(line := child.line()) and count < MAX_BANNER:
            child.note(line + b"\n")
            count += 1
        self.processes.facts["banner"] = max(count, self.processes.facts.get("banner", 0))
        _ANSWERED.add(child)
        return line

    def _play(self, child: Child, turn: Turn) -> Play | None:
        line, self._told = protocol.turn_line(turn, self._told)
        offered = None
        try:
            for _ in range(MAX_QUESTIONS + 1):
                self._send(child, line)
                line = child.line() if child in _ANSWERED else self._first_answer(child)
                if self._overhear:
                    self._overhear("<", line)
                answer = protocol.read_answer(line, turn, offered)
                if not isinstance(answer, protocol.Question):
                    if line := child.unread.strip():
                        raise protocol.BadAnswer("it had already answered")
                    return answer
                asked, offered = line, answer.best
                line = protocol.answer_line(turn, offered)
            line = asked
            cause = f"it asked more than {MAX_QUESTIONS:,} questions in one turn"
        except LineTooLong as error:
            line = error.args[0]
            cause = f"a line may have at most {MAX_LINE:,} bytes"
        except TourneyError as error:
            cause = str(error)
        # Its real answer may still be on the way, and must not be taken for the next one.
        log = child.stop(Stopped, "").log
        self._start_afresh()
        require_silence_after_rounds(self.processes, self._command)
        raise protocol.BadAnswer(f"it wrote {quoted(line.decode(errors='replace'))}: {cause}{log}")
