"""Playing a tournament of a fixed number of games."""

from typing import Literal, Unpack, overload

from tourney.config.request import request
from tourney.entrants.file_trees import bundled_folder
from tourney.jobs.run.options import RunOptions
from tourney.options import PathLike, takes
from tourney.playing.lifecycle import conduct
from tourney.playing.pilot import Forecast, pilot
from tourney.playing.tournaments import Tournament
from tourney.results.run_results import Results
from tourney.store.job_folder import TournamentFolder
from tourney.workers.dispatch import Workers


class RunJob(Tournament[Results]):
    def forecast(self, folder: TournamentFolder, workers: Workers) -> Forecast:
        samples = pilot([folder.games], workers, self.asked.call.progress)
        games = folder.games.games_left
        closest = samples[0].closest()
        entrants = folder.record.entrants
        return Forecast.from_pilot(entrants, samples, workers, games=games, closest=closest)

    def outcome(self, folder: TournamentFolder) -> Results:
        return Results(folder.path)


@overload
def run(
    config: PathLike | None = None, *, dry_run: Literal[True], **options: Unpack[RunOptions]
) -> Forecast: ...
@overload
def run(config: PathLike | None = None, **options: Unpack[RunOptions]) -> Results: ...
@takes(RunOptions)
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
