"""Playing a tournament of a fixed number of games."""

from typing import Unpack

from tourney.config.request import request
from tourney.entrants.file_trees import bundled_folder
from tourney.jobs.run.options import RunOptions
from tourney.options import PathLike
from tourney.playing.lifecycle import conduct, job_function
from tourney.playing.pilot import Forecast, Pilot
from tourney.playing.tournaments import Tournament
from tourney.results.run_results import Results
from tourney.store.job_folder import TournamentFolder


class RunJob(Tournament[Results]):
    def forecast(self, folder: TournamentFolder, pilot: Pilot) -> Forecast:
        (sample,) = pilot.play([folder.games])
        return pilot.forecast(folder.games.games_left, closest=sample.closest())

    def outcome(self, folder: TournamentFolder) -> Results:
        return Results(folder.path)


@job_function(RunOptions)
def run(
    config: PathLike | None = None, *, dry_run: bool = False, **options: Unpack[RunOptions]
) -> Results | Forecast:
    """Plays a tournament into a run folder. The options are the config's keys, and override them.

    A strategy is a SPEC, a Strategy object or a Strategy class. With neither a config nor
    strategies, the bundled default is played. A Ray that the caller has started is used, and left
    running. The same call with the same `out` gives the stored results.

    Every job takes these: `report=False` skips the page, the plots and the CSV files, and
    `progress=False` the progress. `on_results` is called as soon as play is over. A `dry_run`
    writes nothing, and gives a Forecast.
    """
    if config is None and options.get("strategies") is None:
        config = bundled_folder("configs") / "default.toml"
    asked = request(config, options, RunOptions)
    roster = asked.roster()
    job = RunJob(asked, asked.manifest(roster), roster)
    job.stem = asked.file.stem if asked.file else "run"
    return conduct(job, dry_run)
