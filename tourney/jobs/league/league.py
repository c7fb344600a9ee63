"""One call on a league: change it, play what is open, and report."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Literal, Unpack, overload

from tourney.config.request import Request, request
from tourney.entrants.file_trees import user_path
from tourney.entrants.files import Bundle
from tourney.errors import at
from tourney.jobs.league.courses.marks import write_marks
from tourney.jobs.league.entries import changed
from tourney.jobs.league.folder import OWN_NAMES, LeagueFolder, is_league
from tourney.jobs.league.forecast import league_forecast
from tourney.jobs.league.options import LeagueOptions
from tourney.jobs.league.planner import LeaguePlanner
from tourney.jobs.league.public_board import Site
from tourney.jobs.league.record import LeagueRecord
from tourney.jobs.league.results import League
from tourney.jobs.league.score_cache import ScoreCache
from tourney.options import PathLike, takes
from tourney.playing.pilot import Forecast
from tourney.playing.play_loop import play
from tourney.playing.worker_settings import workers_for
from tourney.store.output_folder import locked, new_folder, require_unused
from tourney.workers.dispatch import Workers


def _planned(asked: Request, home: Path) -> tuple[LeagueRecord, dict[str, Bundle], Workers]:
    """The league as this call would have it. Nothing is written yet."""
    stored = LeagueFolder(home).record if is_league(home) else None
    if stored:
        with at(home):
            stored.require_same_games()
    else:
        require_unused(home, "league", OWN_NAMES)
    # A record without members is all that is left of a founding that was stopped.
    record, bundles = changed(asked, stored if stored and stored.members else None, home)
    return record, bundles, workers_for(asked, record.config, home)


@overload
def league(
    path: PathLike,
    *,
    dry_run: Literal[True],
    config: PathLike | None = None,
    progress: bool = True,
    **options: Unpack[LeagueOptions],
) -> Forecast: ...
@overload
def league(
    path: PathLike,
    *,
    config: PathLike | None = None,
    report: bool = True,
    progress: bool = True,
    on_results: Callable[[League], None] | None = None,
    **options: Unpack[LeagueOptions],
) -> League: ...
@takes(LeagueOptions)
def league(
    path: PathLike,
    *,
    config: PathLike | None = None,
    report: bool = True,
    progress: bool = True,
    on_results: Callable[[League], None] | None = None,
    dry_run: bool = False,
    **options: Unpack[LeagueOptions],
) -> League | Forecast:
    """Founds the league in `path` or goes on with it, and plays until every entrant is at rest.

    It plays the strategies that are stored in the folder, so only use folders that you trust.
    A `dry_run` writes nothing, and gives a Forecast that lists the entrants.
    """
    asked = request(config, options, LeagueOptions)
    home = user_path(Path(path))
    minutes = math.inf if asked.config.minutes is None else asked.config.minutes
    site = Site(published, home) if (published := asked.path("publish")) else None
    if dry_run:
        record, bundles, workers = _planned(asked, home)
        return league_forecast(LeagueFolder(home, record), bundles, workers, progress)
    founding = None
    if not is_league(home):
        # Whatever can be wrong with the call is found before the folder is made.
        founding = _planned(asked, home)
        new_folder(home, "")
    with locked(home):
        if founding and not is_league(home):
            record, bundles, workers = founding
            folder = LeagueFolder.create(home, record, bundles)
        else:
            record, bundles, workers = _planned(asked, home)
            folder = LeagueFolder(home, record)
            folder.take_up(bundles)
        cache = ScoreCache(folder)
        with workers.closing():
            play(LeaguePlanner(folder, cache, site), workers, progress, 60 * minutes)
            results = League(folder, cache)
            if on_results:
                on_results(results)
        if report:
            results.write_report()
        elif record.students:
            write_marks(results)
        if site:
            site.publish(results)
        return results
