"""Opening a stored folder of any kind."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tourney.config.options import PathLike
from tourney.errors import InputError
from tourney.messages import notify
from tourney.report import grid_text, league_text
from tourney.store.grid_folder import GridFolder, is_grid
from tourney.store.league_folder import LeagueFolder, is_league
from tourney.store.output_folder import TRIALS
from tourney.workflows.compare.compare_results import open_results
from tourney.workflows.exploit.exploit_folder import is_exploit
from tourney.workflows.exploit.exploit_results import Exploit
from tourney.workflows.grid.grid_results import Grid
from tourney.workflows.league.league_results import League
from tourney.workflows.run.run_results import Results
from tourney.workflows.tune.tune_results import Tuning, read_tuning


def opened(paths: PathLike | Iterable[PathLike]) -> Results | League | Grid | Exploit | Tuning:
    listed = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not listed:
        raise InputError("give at least one folder")
    home, *more = (Path(path).expanduser() for path in listed)
    if more:
        return Results(home, *more)
    if is_exploit(home):
        return Exploit(home)
    if (home / TRIALS).exists():
        return read_tuning(home)
    if is_league(home):
        return League(LeagueFolder(home))
    return Grid(GridFolder(home)) if is_grid(home) else open_results(home)


def _warned(results: Results) -> Results:
    for message in results.shortfalls:
        notify(message)
    return results


def with_games(path: PathLike) -> Path:
    """The folder itself, unless it is an exploit, whose games are in a run inside it."""
    home = Path(path).expanduser()
    return Exploit(home).fresh.path if is_exploit(home) else home


def load_run(path: PathLike) -> Results:
    return _warned(open_results(with_games(path)))


def load(path: PathLike | Iterable[PathLike]) -> Any:
    """The Results, League, Grid, Tuning or Exploit in a folder.

    It warns of what is unfinished or damaged.
    Several runs of the same entrants and rules give one Results.
    """
    found = opened(path)
    if isinstance(found, Results):
        return _warned(found)
    if isinstance(found, Exploit):
        _warned(found.fresh)
    elif not (isinstance(found, Tuning) or found.finished):
        notify((league_text if isinstance(found, League) else grid_text).unfinished(found.path))
    return found
