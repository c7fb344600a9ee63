"""A grid's results. Nothing here runs code from its folder."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from tourney.entrants.spec import read_value, spell_value
from tourney.errors import InputError
from tourney.jobs.grid import words
from tourney.jobs.grid.record import GridFolder, spell_cell
from tourney.messages import quoted
from tourney.report.alerts import Trouble, show_troubles
from tourney.report.terminal import say, show_table, tell_verdict
from tourney.results.outcome import Outcome
from tourney.results.run_results import Results
from tourney.spelling import spelt_as
from tourney.store.run_folder import RunFolder

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Grid(Outcome):
    """The results of `grid`: a tournament for each cell."""

    def __init__(self, folder: GridFolder) -> None:
        self.path = folder.path
        self.record = folder.record
        self.cells = [(cell.values, Results(folder.cell(cell))) for cell in self.record.cells()]

    def cell(self, **values: Any) -> Results:
        """One cell as a run. A key with a dot is given as `**{"hoarder.danger": 3}`."""
        vary = self.record.vary
        wanted = {
            spelt_as(key, vary, "varied key"): read_value(value) for key, value in values.items()
        }
        for key, known in vary.items():
            if (key in wanted or len(known) > 1) and wanted.get(key, ...) not in known:
                lack = f"no value {quoted(wanted[key])}" if key in wanted else "to be given"
                raise InputError(
                    f"{key} has {lack}. Its values are {', '.join(map(spell_value, known))}."
                )
        return next(
            run for own, run in self.cells if all(own[key] == wanted[key] for key in wanted)
        )

    @cached_property
    def standings(self) -> pd.DataFrame:
        """A column for each varied key, and then each cell's standings."""
        rows = [
            values | row for values, run in self.cells for row in run.standings.to_dict("records")
        ]
        return pd.DataFrame(rows, columns=[*self.record.vary, *self.cells[0][1].standings.columns])

    @cached_property
    def facts(self) -> pd.DataFrame:
        """A row for each cell, with means per round and their intervals."""
        rows = []
        for values, run in self.cells:
            row = values | {"games": run.summary.games}
            for name, mean, low, high in run.summary.facts.itertuples(index=False):
                row |= {name: mean, f"{name}_low": low, f"{name}_high": high}
            rows.append(row)
        return pd.DataFrame(rows)

    @property
    def finished(self) -> bool:
        """Whether every cell has all its games."""
        return all(run.finished for _, run in self.cells)

    @property
    def troubles(self) -> list[Trouble]:
        """Those of the first few cells that have any."""
        found = [
            Trouble(f"With {spell_cell(values)}: {trouble.text}", trouble.detail)
            for values, run in self.cells
            if run.finished
            for trouble in run.troubles
        ]
        if len(found) > 5:
            found[5:] = [
                Trouble(
                    f"There are {len(found) - 5} more such notes. standings.csv counts all faults."
                )
            ]
        return [*map(Trouble, self.shortfalls), *found]

    def plot(self, name: str = "heat", ax: "Axes | None" = None) -> "Figure":
        """heat or lines."""
        from tourney.jobs.grid.plots import grid_drawers

        available = grid_drawers(self.record, self.standings)
        return available[spelt_as(name, available, "plot")](ax=ax)

    @property
    def shortfalls(self) -> list[str]:
        return [] if self.finished else [words.unfinished(self.path)]

    def as_json(self) -> dict[str, Any]:
        return {"standings": self.standings, "facts": self.facts}

    def show(self) -> None:
        show_troubles(self.troubles)
        say(f"{words.scope(self.record)}\n", "bold")
        table = words.cells(self.record, self.standings)
        show_table(table.header, table.rows, table.names)
        say()
        tell_verdict(words.verdict(self.record, self.standings))
        say()

    def write_report(self, folder: Path | None = None) -> None:
        from tourney.jobs.grid.report import write_grid_report  # Loads matplotlib.

        write_grid_report(self, folder)

    def stored_runs(self) -> Iterator[RunFolder]:
        return iter({run.path: run.folder for _, run in self.cells}.values())

    def __repr__(self) -> str:
        table = words.cells(self.record, self.standings)
        return "\n".join(
            [words.scope(self.record), str(table), *words.verdict(self.record, self.standings)]
        )

    def _repr_html_(self) -> str:
        from tourney.report.pages import notebook_view

        both = (self.record, self.standings)
        return notebook_view(words.scope(self.record), words.cells(*both), words.verdict(*both))


def opened(path: Path) -> Grid | None:
    return Grid(GridFolder(path)) if GridFolder.is_at(path) else None
