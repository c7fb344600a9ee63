"""Opening a stored run or league."""

import os
from pathlib import Path
from typing import Any

from tourney.messages import notify
from tourney.report import alerts
from tourney.report.league_text import unfinished
from tourney.store.league_folder import LeagueFolder, is_league
from tourney.workflows.compare.compare_results import open_results
from tourney.workflows.league.league_results import League
from tourney.workflows.run.run_results import Results


def load_run(path: str | os.PathLike[str]) -> Results:
    """The results in a run folder. It warns if the run is unfinished or a part is damaged."""
    results = open_results(Path(path).expanduser())
    for message in results._survey.damage.values():
        notify(alerts.damaged(message, results.path))
    if not results.finished:
        notify(alerts.unfinished(results._played, results._planned, results.path))
    return results


def load(path: str | os.PathLike[str]) -> Any:
    """The results in a run's or a league's folder. It warns of what is unfinished or damaged."""
    home = Path(path).expanduser()
    if not is_league(home):
        return load_run(home)
    league = League(LeagueFolder(home))
    if not league.finished:
        notify(unfinished(league.path))
    return league
