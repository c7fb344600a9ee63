"""Going on with a stored run or comparison."""

from pathlib import Path
from typing import Unpack

from tourney.config.continuing import continued
from tourney.config.request import request
from tourney.errors import InputError, at
from tourney.folders.options import ResumeOptions
from tourney.jobs.compare.planner import ComparePlanner
from tourney.options import PathLike, takes
from tourney.playing.run_planner import RunPlanner
from tourney.playing.runs import Listener, finish
from tourney.playing.worker_settings import workers_for
from tourney.results.run_results import Results
from tourney.store.output_folder import locked
from tourney.store.run_folder import RunFolder
from tourney.tournament.schedule import Schedule


@takes(ResumeOptions)
def resume(
    path: PathLike,
    *,
    report: bool = True,
    progress: bool = True,
    on_results: Listener = None,
    **options: Unpack[ResumeOptions],
) -> Results:
    """Finishes a run, plays its damaged parts again, or extends it to a total of `games`.

    It plays the strategies that are stored in the folder, so only resume folders that you trust.
    """
    asked = request(None, options, ResumeOptions)
    path = RunFolder(Path(path).expanduser()).path
    with locked(path):
        folder = RunFolder(path)
        manifest = folder.manifest.with_settings(**dict(continued(asked, folder.manifest.config)))
        with at(path):
            manifest.require_same_games()
        folder.bundles()  # A changed copy is refused before anything is written.
        survey = folder.survey()
        played = survey.reach * Schedule.of(manifest).games_per_block
        if played > Schedule.of(manifest).whole(manifest.config.games):
            raise InputError(
                f"games: {path} already has {played:,} games. Give the new total, not the number "
                "to add."
            )
        workers = workers_for(asked, manifest.config, path)
        folder.take_up(manifest, survey)
        planner = ComparePlanner if manifest.is_sequential else RunPlanner
        return finish(planner(folder, survey.sound), workers, report, progress, on_results)
