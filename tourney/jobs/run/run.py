"""Playing a tournament of a fixed number of games."""

from typing import Literal, Unpack, overload

from tourney.config.request import Request, request
from tourney.entrants.file_trees import bundled_folder
from tourney.entrants.files import Bundle
from tourney.jobs.run.options import RunOptions
from tourney.options import PathLike, takes
from tourney.playing.pilot import Forecast, pilot
from tourney.playing.run_planner import RunPlanner
from tourney.playing.runs import Listener, start
from tourney.playing.worker_settings import workers_for
from tourney.results.run_results import Results
from tourney.tournament.manifest import Manifest
from tourney.tournament.schedule import Schedule
from tourney.workers.job import Job


def _forecast(
    asked: Request, manifest: Manifest, bundles: dict[str, Bundle], progress: bool
) -> Forecast:
    workers = workers_for(asked, manifest.config, None)
    samples = pilot([Job(manifest, bundles)], workers, progress)
    games = Schedule.of(manifest).whole(manifest.config.games)
    return Forecast.from_pilot(
        manifest.entrants, samples, workers, games=games, closest=samples[0].closest()
    )


@overload
def run(
    config: PathLike | None = None,
    *,
    dry_run: Literal[True],
    progress: bool = True,
    **options: Unpack[RunOptions],
) -> Forecast: ...
@overload
def run(
    config: PathLike | None = None,
    *,
    report: bool = True,
    progress: bool = True,
    on_results: Listener = None,
    **options: Unpack[RunOptions],
) -> Results: ...
@takes(RunOptions)
def run(
    config: PathLike | None = None,
    *,
    report: bool = True,
    progress: bool = True,
    on_results: Listener = None,
    dry_run: bool = False,
    **options: Unpack[RunOptions],
) -> Results | Forecast:
    """Plays a tournament into a run folder. The options are the config's keys, and override them.

    A strategy is a SPEC, a Strategy object or a Strategy class. With neither a config nor
    strategies, the bundled default is played. A Ray that the caller has started is used, and left
    running. `report=False` skips writing the page, the plots and the CSV files. `on_results` is
    called as soon as play is over, before Ray is stopped and the report is written.
    A `dry_run` writes nothing, and gives a Forecast.
    """
    if config is None and options.get("strategies") is None:
        config = bundled_folder("configs") / "default.toml"
    asked = request(config, options, RunOptions)
    roster = asked.roster()
    if dry_run:
        return _forecast(asked, asked.manifest(roster), roster.bundles, progress)
    stem = asked.file.stem if asked.file else "run"
    return start(
        RunPlanner,
        asked,
        asked.manifest(roster),
        roster.bundles,
        stem,
        report,
        progress,
        on_results,
    )
