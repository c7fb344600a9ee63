"""A grid's results. Nothing here runs code from its folder."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any, Self

import pandas as pd

from tourney.analysis.pairs import FEWEST_DIFFERING
from tourney.entrants.spec import read_value, spell_value
from tourney.errors import InputError
from tourney.jobs.grid.record import GridFolder, spell_cell
from tourney.jobs.grid.report import grid_report
from tourney.messages import quoted
from tourney.report.cautions import mild, of_skill
from tourney.report.commands import replay_command, to_go_on
from tourney.report.content import Caution, Report, Watch
from tourney.report.numerals import counted
from tourney.results.outcome import File, Outcome
from tourney.results.run_results import Results
from tourney.results.watching import watch
from tourney.spelling import spelt_as
from tourney.store.run_folder import RunFolder
from tourney.tournament.settings import Measure


class Grid(Outcome):
    """The results of `grid`: a tournament for each cell."""

    def __init__(self, folder: GridFolder) -> None:
        self.path = folder.path
        self.record = folder.record
        self.by = self.record.config.by
        self.cells = [(cell.values, Results(folder.cell(cell))) for cell in self.record.cells()]

    def seen_by(self, by: Measure) -> Self:
        config = self.record.config.model_copy(update={"by": by})
        return type(self)(GridFolder(self.path, self.record.model_copy(update={"config": config})))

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
    def shortfalls(self) -> list[str]:
        way_on = to_go_on("grid", self.path, self.record.entrants)
        return [] if self.finished else [f"This grid still has games to play. {way_on}"]

    def _each_cell(self) -> Iterator[tuple[str, Report, Watch]]:
        for values, run in (cell for cell in self.cells if cell[1].summary.games):
            recorded = run.manifest.config.record_moves
            way = replay_command(run.path.relative_to(self.path), 0, recorded)
            first = watch("Its first game", run.folder, 0, command=way)
            yield spell_cell(values), run.report, first

    @cached_property
    def report(self) -> Report:
        found = [
            replace(trouble, text=f"With {spell_cell(values)}: {trouble.text}")
            for values, run in self.cells
            if run.finished
            for trouble in run.troubles
        ]
        if len(found) > 5:
            more = f"There are {len(found) - 5} more such notes. standings.csv counts all faults."
            found[5:] = [Caution(more)]
        troubles = [*map(Caution, self.shortfalls), *found]
        if thin := sum(not run.summary.pairs["trusted"].all() for _, run in self.cells):
            troubles += mild(
                f"In {counted(thin, 'cell')}, two entrants differ in fewer than {FEWEST_DIFFERING} "
                "of the blocks that they share, so do not trust their head-to-head figures."
            )
        cut = (
            f"With {spell_cell(values)}: {one}"
            for values, run in self.cells
            for one in run.cut_lists()
        )
        troubles += mild(*islice(cut, 2))
        if self.by == "skill":
            troubles += mild(of_skill(median(run.summary.luck_removed for _, run in self.cells)))
        return grid_report(self.record, self.standings, self.facts, troubles, self._each_cell)

    def as_json(self) -> dict[str, Any]:
        return {"standings": self.standings, "facts": self.facts}

    def files(self) -> Iterator[File]:
        return ((f"{name}.csv", table) for name, table in self.as_json().items())

    def stored_runs(self) -> Iterator[RunFolder]:
        return iter({run.path: run.folder for _, run in self.cells}.values())


def opened(path: Path) -> Grid | None:
    return Grid(GridFolder(path)) if GridFolder.is_at(path) else None
