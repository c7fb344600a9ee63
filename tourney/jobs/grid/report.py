"""Writing a grid's report from its stored results."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from tourney.jobs.grid import words
from tourney.jobs.grid.plots import grid_drawers
from tourney.jobs.grid.record import spell_cell
from tourney.jobs.grid.results import Grid
from tourney.report import exports, tables
from tourney.report.commands import replay_command, verify_command
from tourney.report.game_record import Replays
from tourney.report.pages import render_page
from tourney.results.report_files import embed, reporting, write_plots
from tourney.store.outputs import Outputs

MOST_ROWS = 4_000  # In the standings of all cells together.


def _cells(grid: Grid, replays: Replays) -> Iterator[dict[str, Any]]:
    """The standings of each cell that has games, and its first game."""
    for values, run in (cell for cell in grid.cells if cell[1].summary.games):
        table = tables.standings(run.summary, brief=True)
        recorded = run.manifest.config.record_moves
        yield {
            "title": spell_cell(values),
            "verdict": run.findings[0],
            "standings": replace(table, rows=table.rows[: MOST_ROWS // len(grid.cells)]),
            "address": embed(replays, run.folder, 0, key=f"c{len(replays.games)}"),
            "command": replay_command(run.path.relative_to(grid.path), 0, recorded),
        }


def write_grid_report(grid: Grid, folder: Path | None) -> None:
    outputs = Outputs(folder or grid.path)
    with reporting(grid.path):
        outputs.write("standings.csv", exports.to_csv(grid.standings))
        outputs.write("facts.csv", exports.to_csv(grid.facts))
        svgs = write_plots(outputs, grid_drawers(grid.record, grid.standings))
        replays = Replays()
        page = render_page(
            "jobs/grid/grid.html",
            text=words,
            record=grid.record,
            standings=grid.standings,
            facts=grid.facts,
            troubles=grid.troubles,
            cells=list(_cells(grid, replays)),
            plots=svgs,
            replays=replays,
            command=verify_command(),
        )
        outputs.write("report.html", page)
