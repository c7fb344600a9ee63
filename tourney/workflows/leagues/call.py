"""One call on a league: change it, play what is open, and report."""

import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tourney.config.request import LeagueConfig, request_for
from tourney.errors import RunError, at
from tourney.plugins.catalogue import user_path
from tourney.report.commands import command
from tourney.report.league_terminal import LiveBoard
from tourney.store.folder import FolderGone, locked, new_folder
from tourney.store.league_folder import LeagueFolder, is_league, require_free
from tourney.workers.dispatch import Workers
from tourney.workers.interrupts import catching_interrupts
from tourney.workflows.leagues.entries import changed
from tourney.workflows.leagues.results import League
from tourney.workflows.leagues.sitting import Sitting
from tourney.workflows.leagues.tally import Tally
from tourney.workflows.run_loop import Interrupted


def _sit(folder: LeagueFolder, workers: Workers, seconds: float, progress: bool) -> League:
    tally, way_on = Tally(folder), f"To go on: {command('league', folder.path)}"
    try:
        with catching_interrupts() as interrupts, LiveBoard(progress) as live:
            Sitting(folder, tally, live, interrupts).play(workers, seconds)
    except KeyboardInterrupt:
        raise Interrupted(f"Interrupted. The finished blocks are saved. {way_on}") from None
    except FolderGone:
        raise
    except RunError as error:
        raise RunError(f"{error}\nThe finished blocks are saved. {way_on}") from None
    return League(folder, tally)


def league(
    path: str | os.PathLike[str],
    *,
    config: str | os.PathLike[str] | None = None,
    report: bool = True,
    progress: bool = True,
    on_results: Callable[[League], None] | None = None,
    **options: Any,
) -> League:
    """Founds the league in `path` or goes on with it, and plays until every entrant is at rest.

    The keywords are the options of `tourney league`: strategies, panel, drop, final, players,
    rules, rounds, seed, by, margin, max_games, minutes, move_seconds, plugins, workers and address.
    It plays the strategies that are stored in the folder, so only use folders that you trust.
    """
    asked, home = request_for(LeagueConfig, config, options), user_path(Path(path))
    minutes = math.inf if asked.config.minutes is None else asked.config.minutes
    workers = Workers(asked.config.workers, asked.config.address, clocked=True)
    founding = None
    if not is_league(home):
        # Whatever can be wrong with the call is found before the folder is made.
        require_free(home)
        founding = changed(asked, None)
        new_folder(home, "")
    with locked(home):
        if founding and not is_league(home):
            record, bundles = founding
            LeagueFolder(home, record).found()
        else:
            stored = LeagueFolder(home).record
            with at(home):
                stored.require_same_games()
            record, bundles = changed(asked, stored)
        folder = LeagueFolder(home, record)
        folder.save(bundles)
        with workers.closing():
            results = _sit(folder, workers, 60 * minutes, progress)
            if on_results:
                on_results(results)
        if report:
            from tourney.workflows.leagues.reporting import write_league_report  # Loads matplotlib.

            write_league_report(results)
        return results
