"""Giving each seat of a game its player, in this process or in a child."""

import pickle
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import thread_time
from typing import Any, cast

from tourney.children.limits import Limits
from tourney.engine.answers import Batched, ManyPlayer, OneByOne
from tourney.engine.play import Play, settled
from tourney.engine.player import NO_FAULTS, Player, Unscorable, listens
from tourney.engine.scoreboard import RoundResult
from tourney.engine.strategy import Strategy
from tourney.engine.turn import Turn
from tourney.entrants.bot_file import BotFile
from tourney.entrants.catalogue import is_ours
from tourney.entrants.code import Code, Factory, require_restorable, with_private_files
from tourney.entrants.entrant import Entrant
from tourney.entrants.files import HELD, Bundle
from tourney.entrants.importing import Namespace
from tourney.entrants.program_builds import prepare
from tourney.entrants.tracebacks import explain
from tourney.errors import BrokenStrategy
from tourney.failures import Failure, Kind
from tourney.machine import Scratch
from tourney.players.calls import Calls
from tourney.players.hosted import AsyncPlayer, HostedMany, HostedPlayer
from tourney.players.program_player import (
    Overhear,
    ProgramPlayer,
    require_silence_after_rounds,
)
from tourney.players.supervision import Children, Processes, Sitting, out_of_time

TIGHT_SECONDS = 1.0  # No bundled strategy comes near this in one move.
Maker = Callable[[Sitting], Player]


class Guest:
    """A plugin's strategy in this process."""

    def __init__(self, strategy: Strategy, namespace: Namespace) -> None:
        self.strategy = strategy
        self._namespace = namespace
        if not listens(strategy):
            self.round_over = strategy.round_over  # type: ignore[method-assign]

    def play(self, turn: Turn) -> Play | None:
        if Namespace.active is not self._namespace:
            self._namespace.enter()
        return self.strategy.play(turn)

    def round_over(self, result: RoundResult) -> None:
        self._namespace.enter()
        settled(self.strategy.round_over(result))  # type: ignore[func-returns-value]


class _Clocked:
    """A bundled strategy on the clock. It has no threads and no children."""

    def __init__(self, strategy: Strategy, clock: float) -> None:
        self._strategy = strategy
        self._clock = clock
        self.round_over = strategy.round_over
        self.seconds = 0.0

    def play(self, turn: Turn) -> Play | None:
        if self.seconds <= self._clock:
            turn._dice.time_left = self._clock - self.seconds
            began = thread_time()
            play = self._strategy.play(turn)
            self.seconds += thread_time() - began
        if self.seconds > self._clock:
            raise out_of_time(self._clock)
        return play


class Timed:
    """A bundled strategy under a tight limit. It never hangs, so a move is judged afterwards."""

    def __init__(self, player: Player, seconds: float) -> None:
        self.strategy = player
        self._most = seconds
        self.round_over = player.round_over

    def __getattr__(self, name: str) -> Any:
        return getattr(self.strategy, name)

    def play(self, turn: Turn) -> Play | None:
        began = thread_time()
        play = self.strategy.play(turn)
        if thread_time() - began > self._most:
            raise Unscorable(Failure(Kind.SLOW, f"{self._most:g} s over one move"))
        return play


def is_timed(processes: Processes) -> bool:
    return processes.code.bundled and processes.limits.move_seconds < TIGHT_SECONDS


class Players(ExitStack):
    """One worker's working copies and children. The workers of a node share `within`."""

    def __init__(self, within: Path | None = None) -> None:
        super().__init__()
        self.plugins = self.enter_context(Scratch(within))
        self.children = Children()
        self.calls = Calls()
        self.overhear: Overhear | None = None
        self.shown: dict[str, dict[str, Path]] = {}
        """For an entrant's folder, where a debugger is to find each of its files."""
        self._large_files = (within or self.plugins).resolve() / ".files"
        self._bundles: dict[str, Bundle] = {}
        self._copies: dict[str, Code] = {}
        self._codes: dict[tuple[str, str, str], Code] = {}
        self._programs: dict[Path, tuple[BotFile, list[str]]] = {}
        self.callback(self.children.keep, 0, least=0)
        self.callback(Namespace.leave)

    def provide(self, bundles: Mapping[str, Bundle]) -> None:
        self._bundles = {**bundles, **self._bundles}

    def _code(self, entrant: Entrant, limits: Limits) -> Code:
        source = entrant.source
        if entrant.folder not in self._copies:
            files = with_private_files(source, self._bundles[entrant.folder], limits)
            files = {
                name: file.kept_in(self._large_files) if file.size > HELD else file
                for name, file in files.items()
            }
            top = self.plugins / (entrant.folder or "installed")
            self._copies[entrant.folder] = Code.in_copy(source, files, top)
        code = replace(
            self._copies[entrant.folder],
            source=source,
            bundled=is_ours(entrant),
            at_home=entrant.at_home,
            shown=self.shown.get(entrant.folder, {}),
        )
        return self._codes.setdefault(
            (entrant.folder, source.module or source.file, source.attribute), code
        )

    def processes(
        self, entrant: Entrant, limits: Limits, listen: Callable[[bytes], None]
    ) -> Processes:
        code = self._code(entrant, limits)
        return Processes(
            entrant.label, code, limits, self.children, listen, repeatable=entrant.repeatable
        )

    def maker(self, entrant: Entrant, processes: Processes) -> Maker:
        """Raises Unscorable, as the function that it returns may."""
        require_restorable(entrant)
        code = processes.code
        try:
            if code.source.kind == "program":
                if code.root not in self._programs:
                    self._programs[code.root] = prepare(code, processes.limits)
                bot, command = self._programs[code.root]
                parameters = bot.parameters(entrant.parameters)
                return partial(ProgramPlayer, processes, command, parameters, self.overhear)
            if code.bundled or processes.limits.isolation == "none":
                return partial(self._here, processes, code.factory(entrant.sealed_parameters))
        except BrokenStrategy as error:
            cause = str(error).replace(str(self.plugins), "plugins")
            raise Unscorable(Failure(Kind.UNLOADABLE, detail=cause)) from None
        pickled = pickle.dumps(entrant.sealed_parameters)
        return lambda sitting: (
            AsyncPlayer if sitting.waits and entrant.is_async else HostedPlayer
        )(processes, pickled, sitting)

    def many(self, entrant: Entrant, processes: Processes, sitting: Sitting) -> ManyPlayer:
        """For games in flight. Raises Unscorable, as what it returns may."""
        maker = self.maker(entrant, processes)
        if not entrant.batched or is_timed(processes):
            return OneByOne(lambda chair: maker(sitting._replace(chair=chair)))
        parameters = pickle.dumps(entrant.sealed_parameters)
        if not (processes.code.bundled or processes.limits.isolation == "none"):
            return HostedMany(processes, parameters, sitting)
        if "batched" not in processes.facts:
            player = maker(sitting)
            strategy = cast(Strategy, player.strategy if isinstance(player, Guest) else player)
            namespace = processes.code.namespace
            processes.facts["batched"] = (
                Batched(strategy, namespace.enter) if namespace else Batched(strategy)
            )
        return cast(Batched, processes.facts["batched"])

    def _here(self, processes: Processes, factory: Factory, _: Sitting) -> Player:
        if namespace := processes.code.namespace:
            namespace.enter()
        try:
            strategy = factory()
        except NO_FAULTS:
            raise
        except BaseException as error:
            trace = explain(error, self.plugins)[1]
            raise Unscorable(Failure(Kind.UNBUILDABLE, detail=trace)) from None
        if namespace:
            return Guest(strategy, namespace)
        player = _Clocked(strategy, processes.limits.clock) if processes.limits.clock else strategy
        return Timed(player, processes.limits.move_seconds) if is_timed(processes) else player

    def explain_difference(self, processes: Processes) -> None:
        """Raises Unscorable if there is a truer cause than games that do not repeat."""
        if processes.code.root in self._programs:
            require_silence_after_rounds(processes, self._programs[processes.code.root][1])
