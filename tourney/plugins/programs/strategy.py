"""A program as a Strategy like any other."""

import json
import math
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from time import monotonic
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, create_model

from tourney.engine.play import Play
from tourney.engine.scoreboard import RoundResult
from tourney.engine.strategy import Strategy
from tourney.engine.turn import Turn
from tourney.errors import TourneyError
from tourney.messages import quoted
from tourney.plugins.programs import protocol
from tourney.plugins.programs.bot_file import BotFile, build, located, read_bot_file
from tourney.plugins.programs.process import MAX_LINE, LineTooLong, Process
from tourney.plugins.source import Entrant

MAX_QUESTIONS = 1_000  # In one turn.
MAX_PROCESSES = 64  # In one worker. Beyond that, the longest idle is ended.

# By this process's id, the program's folder and the seat. The longest idle is first.
_RUNNING: dict[tuple[int, Path, int], Process] = {}


def _process(command: list[str], folder: Path, seat: int) -> Process:
    key = (os.getpid(), folder, seat)
    known = _RUNNING.pop(key, None)
    _RUNNING[key] = known if known and not known.closed else Process(command, folder)
    own = [other for other in _RUNNING if other[0] == key[0]]
    for idle in own[:-MAX_PROCESSES]:
        _RUNNING.pop(idle).close()
    return _RUNNING[key]


def end_programs(plugins: Path) -> None:
    """Ends those that run in a folder of working copies."""
    for key in [key for key in _RUNNING if key[0] == os.getpid() and key[1].parent == plugins]:
        _RUNNING.pop(key).close()


def _typed(value: Any) -> Any:
    """A SPEC's values are text. What reads as JSON is sent as that."""
    try:
        read = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value
    return value if isinstance(read, float) and not math.isfinite(read) else read


def parameters_of(bot: BotFile, keys: Iterable[str] = ()) -> type[BaseModel]:
    """A program takes any parameter. These are those of its bot.toml, and `keys`."""
    anything = Annotated[Any, BeforeValidator(_typed)]
    fields: dict[str, Any] = {
        key: (anything, Field(bot.params.get(key))) for key in [*bot.params, *keys]
    }
    return create_model("Parameters", __config__=ConfigDict(protected_namespaces=()), **fields)


class Program(Strategy):
    """One game of a program. The process is found, and told of the game, at the first turn."""

    def __init__(
        self, command: list[str], folder: Path, parameters: dict[str, Any], seconds: float
    ) -> None:
        self._command = command
        self._folder = folder
        self._parameters = parameters
        self._seconds = seconds
        self._process: Process | None = None
        self._unsent: list[bytes] = []
        self._told = 0

    def play(self, turn: Turn) -> Play | None:
        if self._process is None or self._process.closed:
            self._process = _process(self._command, self._folder, turn.seat)
            self._told = 0
            for line in [protocol.game_line(turn, self._parameters), *self._unsent]:
                self._process.post(line)
        line, self._told = protocol.turn_line(turn, self._told)
        self._process.post(line)
        return self._converse(self._process, turn)

    def _converse(self, process: Process, turn: Turn) -> Play | None:
        deadline = monotonic() + self._seconds
        line = b""
        offered = None
        try:
            for _ in range(MAX_QUESTIONS + 1):
                line = process.answer(deadline)
                answer = protocol.read_answer(line, turn, offered)
                if not isinstance(answer, protocol.Question):
                    if line := process.spoke_out_of_turn:
                        raise protocol.BadAnswer("it had already answered")
                    return answer
                process.post(protocol.answer_line(turn, offered := answer.best))
            cause = f"it asked more than {MAX_QUESTIONS:,} questions in one turn"
        except LineTooLong as error:
            line = error.args[0]
            cause = f"a line may have at most {MAX_LINE:,} bytes"
        except TourneyError as error:
            cause = str(error)
        except BaseException:
            process.close()
            raise
        # Its real answer may still be on the way, and must not be taken for the next one.
        log = process.log
        process.close()
        raise protocol.BadAnswer(f"it wrote {quoted(line.decode(errors='replace'))}: {cause}{log}")

    def round_over(self, result: RoundResult) -> None:
        self._told = 0
        if self._process is None or self._process.closed:
            self._unsent.append(protocol.round_over_line(result))
        else:
            self._process.post(protocol.round_over_line(result))
            self._process.flush(monotonic() + self._seconds)


def program_factory(entrant: Entrant, folder: Path, seconds: float) -> Callable[[], Strategy]:
    """`folder` is a working copy, which is built now if need be."""
    bot = read_bot_file(folder / entrant.source.file)
    build(bot, folder, entrant.source.sha256)
    command = located(bot.command, folder, "command")
    parameters = bot.params | {key: _typed(value) for key, value in entrant.parameters.items()}
    return lambda: Program(command, folder, parameters, seconds)
