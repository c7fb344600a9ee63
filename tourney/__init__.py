"""Rummy Tourney: which way of playing Rummy Cube is better, by how much, and how sure are we?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.5.0"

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
    from tourney.folders.load import load as load
    from tourney.folders.resume import resume as resume
    from tourney.folders.verify import verify as verify
    from tourney.jobs.compare.compare import compare as compare
    from tourney.jobs.compare.results import Comparison as Comparison
    from tourney.jobs.exploit.exploit import exploit as exploit
    from tourney.jobs.exploit.results import Exploit as Exploit
    from tourney.jobs.grid.grid import grid as grid
    from tourney.jobs.grid.results import Grid as Grid
    from tourney.jobs.league.league import league as league
    from tourney.jobs.league.results import League as League
    from tourney.jobs.run.run import run as run
    from tourney.jobs.tune.figures import Against as Against
    from tourney.jobs.tune.figures import Interval as Interval
    from tourney.jobs.tune.results import Tuning as Tuning
    from tourney.jobs.tune.tune import tune as tune
    from tourney.playing.pilot import Forecast as Forecast
    from tourney.results.run_results import Results as Results
    from tourney.tabletop.melds import Meld as Meld
    from tourney.tabletop.rules import Rules as Rules
    from tourney.tabletop.tiles import Tile as Tile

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
    "Results": "results.run_results",
    "Rules": "tabletop.rules",
    "RunError": "errors",
    "Solution": "engine.solution",
    "Strategy": "engine.strategy",
    "Tile": "tabletop.tiles",
    "TourneyError": "errors",
    "Turn": "engine.turn",
    "bundled": "entrants.catalogue",
    "compare": "jobs.compare.compare",
    "exploit": "jobs.exploit.exploit",
    "Exploit": "jobs.exploit.results",
    "league": "jobs.league.league",
    "League": "jobs.league.results",
    "grid": "jobs.grid.grid",
    "Grid": "jobs.grid.results",
    "Forecast": "playing.pilot",
    "load": "folders.load",
    "resume": "folders.resume",
    "run": "jobs.run.run",
    "solve": "engine.solution",
    "tune": "jobs.tune.tune",
    "Comparison": "jobs.compare.results",
    "Interval": "jobs.tune.figures",
    "Against": "jobs.tune.figures",
    "Tuning": "jobs.tune.results",
    "verify": "folders.verify",
}
__all__ = list(_HOMES)
# The functions that play games: that of each job, and two for stored folders.
_TOURNAMENTS = [name for name, home in _HOMES.items() if home == f"jobs.{name}.{name}"]
_TOURNAMENTS += ["resume", "verify"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tourney' has no attribute {name!r}")
    return getattr(import_module(f"tourney.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
