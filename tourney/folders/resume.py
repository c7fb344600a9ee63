"""Going on with a stored run or comparison."""

from pathlib import Path
from typing import Unpack, cast

from tourney.config.request import request
from tourney.folders.options import ResumeOptions
from tourney.jobs.compare.compare import CompareJob
from tourney.jobs.run.run import RunJob
from tourney.options import PathLike, takes
from tourney.playing.lifecycle import conduct
from tourney.results.run_results import Results
from tourney.store.job_folder import TournamentFolder


@takes(ResumeOptions)
def resume(path: PathLike, **options: Unpack[ResumeOptions]) -> Results:
    """Finishes a run, plays its damaged parts again, or extends it to a total of `games`.

    It plays the strategies that are stored in the folder. Unless you trust it, give
    `isolation="sandbox"`.
    """
    asked = request(None, options, ResumeOptions)
    folder = TournamentFolder(Path(path).expanduser())
    job = CompareJob(asked) if folder.record.is_sequential else RunJob(asked)
    job.home = folder.path
    return cast(Results, conduct(job))
