"""Writing a grid's report from its stored results."""

from tourney.report import exports
from tourney.report.grid_plots import grid_drawers
from tourney.report.pages import grid_page
from tourney.store.files import write_atomically
from tourney.workflows.grid.grid_results import Grid
from tourney.workflows.report_files import reporting, write_plots


def write_grid_report(grid: Grid) -> None:
    with reporting(grid.path):
        write_atomically(grid.path / "standings.csv", exports.to_csv(grid.standings))
        write_atomically(grid.path / "facts.csv", exports.to_csv(grid.facts))
        svgs = write_plots(grid.path, grid_drawers(grid.record, grid.standings))
        page = grid_page(grid.record, grid.standings, grid.facts, svgs, grid.troubles)
        write_atomically(grid.path / "report.html", page)
