"""One call on a league: change it, play what is open, and report."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Unpack

from tourney.config.request import Request, request
from tourney.entrants.file_trees import user_path
from tourney.jobs.league.entries import changed
from tourney.jobs.league.folder import LeagueFolder
from tourney.jobs.league.forecast import league_forecast
from tourney.jobs.league.options import LeagueOptions
from tourney.jobs.league.planner import LeaguePlanner
from tourney.jobs.league.public_board import Site
from tourney.jobs.league.record import LeagueRecord
from tourney.jobs.league.results import League
from tourney.jobs.league.score_cache import ScoreCache
from tourney.options import PathLike
from tourney.playing.lifecycle import Bundles, Job, conduct, job_function
from tourney.playing.pilot import Forecast, Pilot
from tourney.playing.play_loop import Planner
from tourney.store.run_folder import RunFolder


class LeagueJob(Job[LeagueFolder, League]):
    kind = LeagueFolder
    home: Path

    def __init__(self, asked: Request, home: Path) -> None:
        super().__init__(asked)
        self.home = home
        self.seconds = math.inf if asked.config.minutes is None else 60 * asked.config.minutes
        self._site = Site(published, home) if (published := asked.path("publish")) else None

    def planned(self, stored: LeagueFolder | None) -> tuple[LeagueRecord, Bundles]:
        # A record without members is all that is left of a founding that was stopped.
        record = stored.record if stored and stored.record.members else None
        return changed(self.asked, record, self.home)

    def forecast(self, folder: LeagueFolder, pilot: Pilot) -> Forecast:
        return league_forecast(folder, pilot)

    def earlier_runs(self, folder: LeagueFolder) -> Iterator[RunFolder]:
        for member in (one for one in folder.record.members if not one.broken):
            yield from folder.panel_runs(member, *list(member.blocks)[:1])

    def every_run(self, folder: LeagueFolder) -> Iterator[RunFolder]:
        return (folder.match(one) for one in folder.stored_matches() if not one.exhibition)

    def planners(self, folder: LeagueFolder) -> Iterable[Planner]:
        self._cache = ScoreCache(folder)
        return [LeaguePlanner(folder, self._cache, self._site, self.asked.calls)]

    def outcome(self, folder: LeagueFolder) -> League:
        # By skill, games may have got their luck since.
        return League(folder, None if folder.record.config.by == "skill" else self._cache)

    def conclude(self, folder: LeagueFolder, found: League) -> None:
        if folder.record.students:
            folder.outputs.write(*found.marks_file())
        if self._site:
            self._site.publish(found)


@job_function(LeagueOptions)
def league(
    path: PathLike,
    *,
    config: PathLike | None = None,
    dry_run: bool = False,
    **options: Unpack[LeagueOptions],
) -> League | Forecast:
    """Founds the league in `path` or goes on with it, and plays until every entrant is at rest.

    It plays the strategies that are stored in the folder, so only use folders that you trust.
    """
    asked = request(config, options, LeagueOptions)
    return conduct(LeagueJob(asked, user_path(Path(path))), dry_run)
