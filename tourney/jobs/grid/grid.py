"""One call on a grid: found or widen it, play the cells that are open, and report."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, Unpack, overload

from tourney.config.continuing import continued, refusal
from tourney.config.request import Request, challenger_among, request
from tourney.entrants.file_trees import user_path
from tourney.entrants.files import Bundle
from tourney.errors import InputError, at
from tourney.jobs.grid.axes import Axes, require_few_cells
from tourney.jobs.grid.folder import OWN_NAMES, GridFolder, is_grid
from tourney.jobs.grid.options import GridOptions
from tourney.jobs.grid.planner import GridPlanner
from tourney.jobs.grid.record import GridRecord, spell_cell
from tourney.jobs.grid.results import Grid
from tourney.messages import notify
from tourney.options import PathLike, takes
from tourney.playing.pilot import Forecast, pilot, spread_out
from tourney.playing.play_loop import play
from tourney.playing.worker_settings import workers_for
from tourney.report.numerals import counted
from tourney.store.output_folder import locked, new_folder, require_unused
from tourney.tournament.schedule import Schedule
from tourney.workers.dispatch import Workers
from tourney.workers.job import Job


def _founded(asked: Request) -> tuple[GridRecord, dict[str, Bundle]]:
    roster = asked.roster()
    config = asked.run_settings(roster)
    return GridRecord(
        config=config, rules=asked.rule_settings(), entrants=roster.entrants
    ), roster.bundles


def _spelt(rules: dict[str, Any]) -> dict[str, str]:
    return {"preset": "rummy-cube"} | {key: str(value) for key, value in rules.items()}


def _taken_up(asked: Request, folder: GridFolder) -> tuple[GridRecord, dict[str, Bundle]]:
    """The stored grid with what the call changes. What decides its cells' games cannot change."""
    stored = folder.record
    with at(folder.path):
        stored.require_same_games()
    if _spelt(asked.rule_settings(stored.rules)) != _spelt(stored.rules):
        raise refusal(asked, "rules", spell_cell(_spelt(stored.rules)))
    again = asked.roster(stored.config) if "strategies" in asked.written else None
    if again and not folder.plugins.are_the_same(stored.entrants, again):
        raise refusal(asked, "strategies", "other strategies")
    named = asked.config.challenger
    read = {"challenger": challenger_among(named, stored.entrants)} if named else {}
    config = continued(asked, stored.config, **read)
    if config.games < stored.config.games:
        raise InputError(
            f"games: the grid has {stored.config.games:,} in each cell, and cannot shrink"
        )
    return stored.model_copy(update={"config": config}), folder.plugins.bundles(stored.entrants)


def _unless_given(asked: Request, axes: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """A setting that the call gives outright wins over the values that its config file varies."""
    if "vary" not in asked.from_file:
        return axes
    return {key: values for key, values in axes.items() if key not in asked.overriding}


def _planned(asked: Request, home: Path) -> tuple[GridRecord, dict[str, Bundle]]:
    """Nothing is written. A key that the call does not name keeps its values."""
    record, bundles = _taken_up(asked, GridFolder(home)) if is_grid(home) else _founded(asked)
    with at(asked.place("vary")):
        axes = Axes(record, bundles, asked.limits(record.config), asked.base("vary"))
        vary = record.vary | _unless_given(asked, axes.read(asked.config.vary))
        if not vary:
            raise InputError("a grid needs something to vary, such as --vary players=2,3,4")
        require_few_cells(list(map(len, vary.values())))
        widened = record.model_copy(update={"vary": vary, "inputs": axes.inputs})
        list(widened.cells())
    for key, values in record.vary.items():
        if left_out := [str(value) for value in values if value not in vary[key]]:
            notify(
                f"The cells of {key} = {', '.join(left_out)} are now left out. They stay stored."
            )
    return widened, axes.files if is_grid(home) else bundles | axes.files


def _forecast(
    folder: GridFolder, new: dict[str, Bundle], workers: Workers, progress: bool
) -> Forecast:
    """Its `detectable` is that of the hardest cell that was tried."""
    open_games = {}
    for cell in folder.record.cells():
        schedule = Schedule.of(cell.manifest)
        stored = sum(map(len, folder.cell(cell).parts())) * schedule.games_per_block
        if games := max(0, schedule.whole(cell.manifest.config.games) - stored):
            open_games[cell.name] = (cell, games)
    folder.plugins.hold(new)
    tried = spread_out([cell for cell, _ in open_games.values()])
    jobs = [Job(one.manifest, folder.plugins.bundles(one.manifest.entrants)) for one in tried]
    samples = pilot(jobs, workers, progress)
    found = [
        (closest, cell)
        for one, cell in zip(samples, tried, strict=True)
        if (closest := one.closest())
    ]
    hardest = max(found, key=lambda both: both[0].detectable, default=None)
    note = f"There are games to play in {counted(len(open_games), 'cell')}."
    if hardest:
        note += (
            f" That difference is for {spell_cell(hardest[1].values)}, the hardest of "
            f"{len(tried)} tried."
        )
    return Forecast.from_pilot(
        folder.record.entrants,
        samples,
        workers,
        games=sum(games for _, games in open_games.values()),
        closest=hardest[0] if hardest else None,
        notes=[note],
    )


@overload
def grid(
    path: PathLike,
    *,
    dry_run: Literal[True],
    config: PathLike | None = None,
    progress: bool = True,
    **options: Unpack[GridOptions],
) -> Forecast: ...
@overload
def grid(
    path: PathLike,
    *,
    config: PathLike | None = None,
    report: bool = True,
    progress: bool = True,
    on_results: Callable[[Grid], None] | None = None,
    **options: Unpack[GridOptions],
) -> Grid: ...
@takes(GridOptions)
def grid(
    path: PathLike,
    *,
    config: PathLike | None = None,
    report: bool = True,
    progress: bool = True,
    on_results: Callable[[Grid], None] | None = None,
    dry_run: bool = False,
    **options: Unpack[GridOptions],
) -> Grid | Forecast:
    """Plays a tournament for every combination of the values in `vary`, all on one seed.

    The folder lives on: a later call plays only what is new or unfinished. A `dry_run` writes
    nothing, and gives a Forecast.
    """
    asked = request(config, options, GridOptions)
    home = user_path(Path(path))
    if not is_grid(home):
        require_unused(home, "grid", OWN_NAMES)
    record, bundles = _planned(asked, home)
    workers = workers_for(asked, record.config, home)
    if dry_run:
        return _forecast(GridFolder(home, record), bundles, workers, progress)
    with locked(new_folder(home, "")):
        if is_grid(home) and GridFolder(home).record.id != record.id:
            raise InputError(f"{home} is in use: another process has just begun a grid there")
        folder = GridFolder(home, record)
        folder.save(bundles)
        with workers.closing():
            play(GridPlanner(folder), workers, progress)
            results = Grid(folder)
            if on_results:
                on_results(results)
        if report:
            results.write_report()
    return results
