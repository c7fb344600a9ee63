"""Giving each seat of a game its player, in this process or in a child."""

import pickle
import tempfile
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from time import thread_time

from tourney.children.terms import Terms
from tourney.engine.play import Play
from tourney.engine.referee import NO_FAULTS, Player, Unscorable, listens
from tourney.engine.scoreboard import RoundResult
from tourney.engine.strategy import Strategy
from tourney.engine.turn import Turn
from tourney.errors import BrokenStrategy
from tourney.plugins.building import Code, Factory, require_restorable
from tourney.plugins.bundle import Bundle, write_bundles
from tourney.plugins.host import HostedPlayer
from tourney.plugins.importing import Namespace
from tourney.plugins.programs.bot_file import BotFile
from tourney.plugins.programs.build import prepare
from tourney.plugins.programs.program_player import (
    Overhear,
    ProgramPlayer,
    require_silence_after_rounds,
)
from tourney.plugins.source import Entrant
from tourney.plugins.supervision import Berth, Children, out_of_time
from tourney.plugins.tracebacks import explain

Maker = Callable[[int], Player]  # Given how many copies of the entrant are at the table already.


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
        self.strategy.round_over(result)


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


class Players(ExitStack):
    """One worker's working copies and children. A debugger finds plugins' lines in `shown`."""

    def __init__(self, within: Path | None = None, shown: Path | None = None) -> None:
        super().__init__()
        scratch = tempfile.TemporaryDirectory(
            prefix="tourney-", dir=within, ignore_cleanup_errors=True
        )
        self.plugins = Path(self.enter_context(scratch)).resolve()
        self.children = Children()
        self.overhear: Overhear | None = None
        self._shown = shown
        self._codes: dict[Code, Code] = {}
        self._programs: dict[Path, tuple[BotFile, list[str]]] = {}
        self._written: set[str] = set()
        self.callback(self.children.keep, 0, least=0)
        self.callback(Namespace.leave)

    def provide(self, bundles: Mapping[str, Bundle]) -> None:
        write_bundles(
            {name: bundles[name] for name in bundles.keys() - self._written}, self.plugins
        )
        self._written.update(bundles)

    def berth(self, entrant: Entrant, terms: Terms, listen: Callable[[bytes], None]) -> Berth:
        code = Code.of(entrant, self.plugins, self._shown)
        return Berth(
            entrant.label, self._codes.setdefault(code, code), terms, self.children, listen
        )

    def maker(self, entrant: Entrant, berth: Berth) -> Maker:
        """Raises Unscorable, as the function that it returns may."""
        require_restorable(entrant)
        code = berth.code
        try:
            if code.source.kind == "program":
                if code.root not in self._programs:
                    self._programs[code.root] = prepare(code, berth.terms)
                bot, command = self._programs[code.root]
                parameters = bot.parameters(entrant.parameters)
                return lambda _: ProgramPlayer(berth, command, parameters, self.overhear)
            if code.bundled or berth.terms.isolation == "none":
                return partial(self._here, berth, code.factory(entrant.parameters))
        except BrokenStrategy as error:
            cause = str(error).replace(str(self.plugins), "plugins")
            raise Unscorable("cannot be loaded", f": {cause}") from None
        return partial(HostedPlayer, berth, pickle.dumps(entrant.parameters))

    def _here(self, berth: Berth, factory: Factory, copy: int) -> Player:
        if namespace := berth.code.namespace:
            namespace.enter()
        try:
            strategy = factory()
        except NO_FAULTS:
            raise
        except BaseException as error:
            raise Unscorable(
                "could not be built", f":\n{explain(error, self.plugins)[1]}"
            ) from None
        if berth.terms.clock:
            return _Clocked(strategy, berth.terms.clock)
        return Guest(strategy, namespace) if namespace else strategy

    def explain_difference(self, berth: Berth) -> None:
        """Raises Unscorable if there is a truer cause than games that do not repeat."""
        if berth.code.root in self._programs:
            require_silence_after_rounds(berth, self._programs[berth.code.root][1])
