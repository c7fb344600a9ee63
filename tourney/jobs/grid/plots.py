"""Which of a grid's keys and strategies its plots show."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd

from tourney.entrants.spec import spell_value
from tourney.jobs.grid.record import GridRecord
from tourney.report import curves
from tourney.report.content import Figures, Picture
from tourney.report.gallery import LINES, scaled
from tourney.report.numerals import UNITS

MOST_PANELS = 8


def _panels(table: pd.DataFrame, standings: pd.DataFrame, keys: Sequence[str]) -> curves.Panels:
    titles = [
        ", ".join(
            row[key] if key == "strategy" else f"{key}={spell_value(row[key])}" for key in keys
        )
        for row in standings.loc[table.index].to_dict("records")
    ]
    groups = table.groupby(pd.Series(titles, table.index), sort=False)
    return {str(title): own for title, own in list(groups)[:MOST_PANELS]}


def grid_figures(record: GridRecord, standings: pd.DataFrame) -> Figures:
    """The key with the most values goes across."""
    if standings.empty:
        return {}
    config = record.config
    across, *others = sorted(record.vary, key=lambda key: -len(record.vary[key]))
    unit = UNITS[config.by]
    seats = standings.get("players", [config.players] * len(standings))
    evens = [unit.scale * unit.even(players) for players in seats]

    def column(key: str) -> "pd.Series[Any]":
        return standings[key].map(lambda one: one if curves.is_number(one) else spell_value(one))

    table = scaled(standings, config.by).assign(line=standings["strategy"], value=column(across))
    table["even"] = evens
    table["clear"] = (table["low"] > evens) | (table["high"] < evens)
    if len(record.entrants) == 2:  # Then it is the same question as who leads.
        table["clear"] &= standings["rank_best"] == standings["rank_worst"]
    best = table.groupby("line")["mean"].mean().nlargest(LINES).index
    # Of two strategies, one loses what the other gains, and a challenger's opponents never meet.
    subject = config.challenger or (record.entrants[0].label if len(record.entrants) <= 2 else None)
    cells = table.assign(column=table["value"], row=column(others[0]) if others else table["line"])
    cells = (
        cells[cells["line"] == subject] if subject and others else cells[cells["line"].isin(best)]
    )
    down, split = (others[0], ["strategy", *others[1:]]) if others else ("", [])
    lines = _panels(table[table["line"].isin(best)], standings, others)
    heat = _panels(cells, standings, split)
    shades = "Blue is above an even share, and red below."
    if not all(panel["clear"].all() for panel in heat.values()):
        shades += " A cell without colour is not shown to be either."
    bars = "Each bar is a 95% interval."
    if sum(map(len, lines.values())) < len(table):
        bars += " It shows some of the cells and strategies, and standings.csv has them all."
    draw_heat = partial(curves.heat, unit.axis, heat, across, down, config.by)
    draw_lines = partial(curves.lines, f"Against {across}", lines, across, unit.axis)
    return {
        "heat": Picture("heat", "A heat map of the cells", shades, draw_heat),
        "lines": Picture("lines", "Lines with intervals", bars, draw_lines),
    }
