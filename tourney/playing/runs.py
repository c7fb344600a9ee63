"""Playing a run folder to its end, and writing its report."""

from collections.abc import Callable, Mapping

from tourney.config.request import Request
from tourney.entrants.files import Bundle
from tourney.playing.play_loop import play
from tourney.playing.run_planner import RunPlanner
from tourney.playing.worker_settings import workers_for
from tourney.results.run_results import Results
from tourney.store.output_folder import locked, new_folder, require_unused
from tourney.store.run_folder import RunFolder
from tourney.tournament.manifest import Manifest
from tourney.workers.dispatch import Workers

Listener = Callable[[Results], None] | None


def finish(
    planner: RunPlanner, workers: Workers, report: bool, progress: bool, on_results: Listener
) -> Results:
    with workers.closing():
        play(planner, workers, progress)
        planner.folder.ownership.require()
        results = planner.results()
        if on_results:
            on_results(results)
        results = planner.afterwards(results, workers, progress)
    if report:
        results.write_report()
    return results


def start(
    planner: type[RunPlanner],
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
        return finish(planner(folder, []), workers, report, progress, on_results)
