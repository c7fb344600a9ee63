"""Running a tournament, and going on with one."""

from collections.abc import Callable, Mapping
from pathlib import Path
from time import monotonic
from typing import Literal, Unpack, overload

from tourney.config.options import PathLike, ResumeOptions, RunOptions, takes
from tourney.config.request import Request, request
from tourney.entrants.files import Bundle
from tourney.entrants.places import bundled_folder
from tourney.errors import InputError, at
from tourney.report.commands import command
from tourney.store.output_folder import locked, new_folder, require_unused
from tourney.store.run_folder import RunFolder
from tourney.tournament.manifest import Manifest
from tourney.tournament.schedule import Schedule
from tourney.workers.dispatch import Workers
from tourney.workers.job import Job
from tourney.workflows.compare.compare_planner import ComparePlanner
from tourney.workflows.compare.compare_results import Comparison, open_results
from tourney.workflows.compare.effects_planner import EffectsPlanner
from tourney.workflows.crew import workers_for
from tourney.workflows.pilot import Forecast, pilot
from tourney.workflows.play_loop import play
from tourney.workflows.run.run_planner import RunPlanner
from tourney.workflows.run.run_results import Results

Listener = Callable[[Results], None] | None


def _lacks_effects(found: Comparison) -> bool:
    return found.manifest.config.effects and not (found.hindrance or found.sample.blocks)


def _finish(
    folder: RunFolder,
    stored: list[range],
    workers: Workers,
    report: bool,
    progress: bool,
    on_results: Listener,
) -> Results:
    planner = ComparePlanner if folder.manifest.config.compare else RunPlanner
    with workers.closing():
        began = monotonic()
        play(planner(folder, stored), workers, progress)
        seconds = monotonic() - began
        folder.ownership.require()
        results = open_results(folder.path)
        if on_results:
            on_results(results)
        if isinstance(results, Comparison) and _lacks_effects(results):
            way_on = f"The verdict is saved. For its effects: {command('resume', folder.path)}"
            play(EffectsPlanner(results, seconds, stored, way_on), workers, progress)
            results = open_results(folder.path)
    if report:
        from tourney.workflows.run.run_report import write_report  # Loads matplotlib.

        write_report(results)
    return results


def start(
    asked: Request,
    manifest: Manifest,
    bundles: Mapping[str, Bundle],
    stem: str,
    report: bool,
    progress: bool,
    on_results: Listener,
) -> Results:
    """Makes a run folder and plays the run."""
    if out := asked.path("out"):
        require_unused(out)
    workers = workers_for(asked, manifest.config, out)
    path = new_folder(out, stem)
    with locked(path):
        folder = RunFolder.create(path, manifest, bundles)
        return _finish(folder, [], workers, report, progress, on_results)


def _forecast(
    asked: Request, manifest: Manifest, bundles: dict[str, Bundle], progress: bool
) -> Forecast:
    workers = workers_for(asked, manifest.config, None)
    samples = pilot([Job(manifest, bundles)], workers, progress)
    games = Schedule.of(manifest).whole(manifest.config.games)
    return Forecast.of(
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
    asked = request(config, options)
    roster = asked.roster()
    if dry_run:
        return _forecast(asked, asked.manifest(roster), roster.bundles, progress)
    stem = asked.file.stem if asked.file else "run"
    return start(asked, asked.manifest(roster), roster.bundles, stem, report, progress, on_results)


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
        if asked.config.clock not in (None, folder.manifest.config.clock):
            raise InputError("clock: it decides scores, so it cannot change in the middle of a run")
        manifest = folder.manifest.with_settings(**asked.settings(given_only=True))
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
        return _finish(folder, survey.sound, workers, report, progress, on_results)
