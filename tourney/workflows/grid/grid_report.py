"""Writing a grid's report from its stored results."""

from tourney.report import exports
from tourney.report.grid_plots import grid_drawers
from tourney.report.pages import grid_page
from tourney.store.outputs import Outputs
from tourney.workflows.grid.grid_results import Grid
from tourney.workflows.report_files import reporting, write_plots


def write_grid_report(grid: Grid) -> None:
    outputs = Outputs(grid.path)
    with reporting(grid.path):
        outputs.write("standings.csv", exports.to_csv(grid.standings))
        outputs.write("facts.csv", exports.to_csv(grid.facts))
        svgs = write_plots(outputs, grid_drawers(grid.record, grid.standings))
        page = grid_page(grid.record, grid.standings, grid.facts, svgs, grid.troubles)
        outputs.write("report.html", page)
