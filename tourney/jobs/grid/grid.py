"""One call on a grid: found or widen it, play the cells that are open, and report."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from tourney.config.continuing import continued, refusal
from tourney.config.request import Request, challenger_among, request
from tourney.entrants.file_trees import user_path
from tourney.entrants.files import Bundle
from tourney.errors import InputError, at
from tourney.jobs.grid.axes import Axes, require_few_cells
from tourney.jobs.grid.options import GridOptions
from tourney.jobs.grid.planner import GridPlanner
from tourney.jobs.grid.record import GridFolder, GridRecord, spell_cell
from tourney.jobs.grid.results import Grid
from tourney.messages import notify
from tourney.options import PathLike
from tourney.playing.lifecycle import Bundles, Job, conduct, job_function
from tourney.playing.pilot import Forecast, Pilot, spread_out
from tourney.playing.play_loop import Planner
from tourney.report.numerals import counted
from tourney.store.run_folder import RunFolder


def _founded(asked: Request) -> tuple[GridRecord, dict[str, Bundle]]:
    roster = asked.roster()
    config = asked.run_settings(roster)
    record = GridRecord(config=config, rules=asked.rule_settings(), entrants=roster.entrants)
    return record, roster.bundles


def _spelt(rules: dict[str, Any]) -> dict[str, str]:
    return {"preset": "rummy-cube"} | {key: str(value) for key, value in rules.items()}


def _taken_up(asked: Request, folder: GridFolder) -> tuple[GridRecord, dict[str, Bundle]]:
    """The stored grid with what the call changes. What decides its cells' games cannot change."""
    stored = folder.record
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


class GridJob(Job[GridFolder, Grid]):
    kind = GridFolder

    def planned(self, stored: GridFolder | None) -> tuple[GridRecord, Bundles]:
        """A key that the call does not name keeps its values."""
        asked = self.asked
        record, bundles = _taken_up(asked, stored) if stored else _founded(asked)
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
                    f"The cells of {key} = {', '.join(left_out)} are now left out. They stay "
                    "stored."
                )
        return widened, axes.files if stored else bundles | axes.files

    def forecast(self, folder: GridFolder, pilot: Pilot) -> Forecast:
        """Its `detectable` is that of the hardest cell that was tried."""
        left = {cell.name: folder.cell(cell).games_left for cell in folder.distinct_cells}
        cells = [cell for cell in folder.distinct_cells if left[cell.name]]
        tried = spread_out(cells)
        closest = [one.closest() for one in pilot.play(list(map(folder.cell, tried)))]
        note = f"There are games to play in {counted(len(cells), 'cell')}."
        # One that is not known wins.
        sizes = [one.detectable if one else -math.inf for one in closest]
        hardest = closest[place := int(np.argmax(sizes))] if closest else None
        if hardest and math.isfinite(hardest.detectable):
            cell = spell_cell(tried[place].values)
            note += f" That difference is for {cell}, the hardest of {len(tried)} tried."
        return pilot.forecast(sum(left.values()), note, closest=hardest)

    def earlier_runs(self, folder: GridFolder) -> Iterable[RunFolder]:
        return map(folder.cell, folder.distinct_cells)

    def planners(self, folder: GridFolder) -> Iterable[Planner]:
        return [GridPlanner(folder)]

    def outcome(self, folder: GridFolder) -> Grid:
        return Grid(folder)


@job_function(GridOptions)
def grid(
    path: PathLike,
    *,
    config: PathLike | None = None,
    dry_run: bool = False,
    **options: Unpack[GridOptions],
) -> Grid | Forecast:
    """Plays a tournament for every combination of the values in `vary`, all on one seed.

    The folder lives on: a later call plays only what is new or unfinished.
    """
    job = GridJob(request(config, options, GridOptions))
    job.home = user_path(Path(path))
    return conduct(job, dry_run)
