"""Running a tournament, and going on with one."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from tourney.config.request import Config, Request, request
from tourney.errors import InputError, at
from tourney.messages import notify
from tourney.plugins.building import require_restorable
from tourney.plugins.bundle import Bundle
from tourney.plugins.catalogue import bundled_folder
from tourney.plugins.roster import StrategyLike
from tourney.store.folder import SET_ASIDE, RunFolder, locked, new_folder, require_unused
from tourney.tabletop.rules import RulesLike
from tourney.tournament.manifest import Manifest
from tourney.tournament.schedule import Schedule
from tourney.workers.dispatch import Workers
from tourney.workflows.comparison import open_results
from tourney.workflows.results import Results
from tourney.workflows.run_loop import fill

PathLike = str | os.PathLike[str]
Count = int | float | str  # 10_000, 1e4 and "10000" are all fine.


Listener = Callable[[Results], None] | None


def _finish(
    folder: RunFolder,
    stored: list[range],
    workers: Workers,
    report: bool,
    progress: bool,
    on_results: Listener,
) -> Results:
    with workers.closing():
        fill(folder, stored, workers, progress)
        folder.ownership.require()
        results = open_results(folder.path)
        if on_results:
            on_results(results)
    if report:
        # Loads matplotlib, which takes a while.
        from tourney.workflows.reporting import write_report

        write_report(results)
    return results


def start(
    asked: Request[Config],
    manifest: Manifest,
    bundles: Mapping[str, Bundle],
    stem: str,
    report: bool,
    progress: bool,
    on_results: Listener = None,
) -> Results:
    """Makes a run folder and plays the run."""
    if asked.out:
        require_unused(asked.out)
    crew = Workers(asked.config.workers, asked.config.address)
    path = new_folder(asked.out, stem)
    with locked(path):
        folder = RunFolder.create(path, manifest, bundles)
        return _finish(folder, [], crew, report, progress, on_results)


def run(
    config: PathLike | None = None,
    *,
    strategies: Sequence[StrategyLike] | None = None,
    games: Count | None = None,
    rounds: Count | None = None,
    players: Count | None = None,
    seed: Count | None = None,
    by: str | None = None,
    rules: RulesLike | None = None,
    challenger: str | None = None,
    plugins: Sequence[PathLike] | PathLike | None = None,
    workers: Count | None = None,
    address: str | None = None,
    out: PathLike | None = None,
    strict: bool | None = None,
    record_moves: bool | None = None,
    move_seconds: float | str | None = None,
    report: bool = True,
    progress: bool = True,
    on_results: Listener = None,
) -> Results:
    """Plays a tournament into a run folder. The keywords are the config's keys, and override them.

    A strategy is a SPEC, a Strategy object or a Strategy class. With neither a config nor
    strategies, the bundled default is played. A Ray that the caller has started is used, and left
    running. `report=False` skips writing the page, the plots and the CSV files. `on_results` is
    called as soon as play is over, before Ray is stopped and the report is written.
    """
    options = {
        "strategies": strategies,
        "games": games,
        "rounds": rounds,
        "players": players,
        "seed": seed,
        "by": by,
        "rules": rules,
        "challenger": challenger,
        "plugins": plugins,
        "workers": workers,
        "address": address,
        "out": out,
        "strict": strict,
        "record_moves": record_moves,
        "move_seconds": move_seconds,
    }
    if config is None and strategies is None:
        config = bundled_folder("configs") / "default.toml"
    asked = request(config, options)
    roster = asked.roster()
    return start(
        asked,
        asked.manifest(roster),
        roster.bundles,
        asked.file.stem if asked.file else "run",
        report,
        progress,
        on_results,
    )


def resume(
    path: PathLike,
    *,
    games: Count | None = None,
    move_seconds: float | str | None = None,
    workers: Count | None = None,
    address: str | None = None,
    report: bool = True,
    progress: bool = True,
    on_results: Listener = None,
) -> Results:
    """Finishes a run, plays its damaged parts again, or extends it to a total of `games`.

    It plays the strategies that are stored in the folder, so only resume folders that you trust.
    """
    changes = {"games": games, "move_seconds": move_seconds}
    config = request(None, {**changes, "workers": workers, "address": address}).config
    path = RunFolder(Path(path).expanduser()).path
    with locked(path):
        folder = RunFolder(path)
        manifest = folder.manifest.with_settings(
            **{key: getattr(config, key) for key in changes if changes[key] is not None}
        )
        with at(path):
            manifest.require_same_games()
        folder.bundles()
        for entrant in manifest.entrants:
            require_restorable(entrant)
        survey, schedule = folder.survey(), Schedule.of(manifest)
        sound = [blocks for blocks in survey.parts if blocks not in survey.damage]
        if sound and sound[-1].stop > schedule.blocks_for(manifest.config.games):
            played = sound[-1].stop * schedule.games_per_block
            raise InputError(
                f"games: {path} already has {played:,} games. Give the new total, not the number "
                "to add."
            )
        crew = Workers(config.workers, config.address)
        for message in survey.damage.values():
            notify(f"{message}. It goes to {SET_ASIDE}/, and its blocks will be played again.")
        folder.keep_only(sound)
        unmarked = min(manifest.unmarked_blocks, sound[-1].stop if sound else 0)
        folder.update(manifest.model_copy(update={"unmarked_blocks": unmarked}))
        return _finish(folder, sound, crew, report, progress, on_results)
