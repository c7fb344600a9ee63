"""Rummy Tourney: which way of playing Rummy Cube is better, by how much, and how sure are we?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.4.0"

if TYPE_CHECKING:
    from tourney.engine.game import Game as Game
    from tourney.engine.kernel.menu import MENU as MENU
    from tourney.engine.kernel.observing import LAYOUT as LAYOUT
    from tourney.engine.play import Play as Play
    from tourney.engine.scoreboard import RoundResult as RoundResult
    from tourney.engine.solution import Solution as Solution
    from tourney.engine.solution import solve as solve
    from tourney.engine.strategy import Strategy as Strategy
    from tourney.engine.turn import Turn as Turn
    from tourney.engine.turns import Turns as Turns
    from tourney.entrants.catalogue import bundled as bundled
    from tourney.errors import IllegalPlay as IllegalPlay
    from tourney.errors import InputError as InputError
    from tourney.errors import RunError as RunError
    from tourney.errors import TourneyError as TourneyError
    from tourney.tabletop.melds import Meld as Meld
    from tourney.tabletop.rules import Rules as Rules
    from tourney.tabletop.tiles import Tile as Tile
    from tourney.workflows.compare.compare import compare as compare
    from tourney.workflows.exploit.exploit import exploit as exploit
    from tourney.workflows.exploit.exploit_results import Exploit as Exploit
    from tourney.workflows.grid.grid import grid as grid
    from tourney.workflows.grid.grid_results import Grid as Grid
    from tourney.workflows.league.league import league as league
    from tourney.workflows.league.league_results import League as League
    from tourney.workflows.load import load as load
    from tourney.workflows.pilot import Forecast as Forecast
    from tourney.workflows.run.run import resume as resume
    from tourney.workflows.run.run import run as run
    from tourney.workflows.run.run_results import Results as Results
    from tourney.workflows.tune.tune import tune as tune
    from tourney.workflows.tune.tune_results import Tuning as Tuning
    from tourney.workflows.verify import verify as verify

# Names load on first use, so that `tourney --help` imports none of the heavy libraries.
_HOMES = {
    "Game": "engine.game",
    "RoundResult": "engine.scoreboard",
    "IllegalPlay": "errors",
    "InputError": "errors",
    "LAYOUT": "engine.kernel.observing",
    "MENU": "engine.kernel.menu",
    "Turns": "engine.turns",
    "Meld": "tabletop.melds",
    "Play": "engine.play",
    "Results": "workflows.run.run_results",
    "Rules": "tabletop.rules",
    "RunError": "errors",
    "Solution": "engine.solution",
    "Strategy": "engine.strategy",
    "Tile": "tabletop.tiles",
    "TourneyError": "errors",
    "Turn": "engine.turn",
    "bundled": "entrants.catalogue",
    "compare": "workflows.compare.compare",
    "exploit": "workflows.exploit.exploit",
    "Exploit": "workflows.exploit.exploit_results",
    "league": "workflows.league.league",
    "League": "workflows.league.league_results",
    "grid": "workflows.grid.grid",
    "Grid": "workflows.grid.grid_results",
    "Forecast": "workflows.pilot",
    "load": "workflows.load",
    "resume": "workflows.run.run",
    "run": "workflows.run.run",
    "solve": "engine.solution",
    "tune": "workflows.tune.tune",
    "Tuning": "workflows.tune.tune_results",
    "verify": "workflows.verify",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tourney' has no attribute {name!r}")
    return getattr(import_module(f"tourney.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
