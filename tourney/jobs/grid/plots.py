"""Which of a grid's keys and strategies its plots show."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd

from tourney.entrants.spec import spell_value
from tourney.jobs.grid.record import GridRecord
from tourney.report import curves
from tourney.report.content import Picture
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


def grid_pictures(record: GridRecord, standings: pd.DataFrame) -> Iterator[Picture]:
    """The key with the most values goes across."""
    if standings.empty:
        return
    config = record.config
    across, *others = sorted(record.vary, key=lambda key: -len(record.vary[key]))
    axis = UNITS[config.by].axis
    table = curves.scaled(standings, config.by, standings.get("players", config.players))
    table["line"] = standings["strategy"]
    table["value"] = standings[across].map(curves.on_axis)
    table["row"] = standings[others[0]].map(curves.on_axis) if others else table["line"]
    table["clear"] = (table["low"] > table["even"]) | (table["high"] < table["even"])
    if len(record.entrants) == 2:  # Then it is the same question as who leads.
        table["clear"] &= standings["rank_best"] == standings["rank_worst"]
    means = table.groupby("line")["mean"].mean()
    best = table[table["line"].isin(means.nlargest(curves.LINES).index)]
    # Of two strategies, one loses what the other gains, and a challenger's opponents never meet.
    subject = config.challenger or (record.entrants[0].label if len(record.entrants) <= 2 else None)
    cells = table[table["line"] == subject] if subject and others else best
    down, split = (others[0], ["strategy", *others[1:]]) if others else ("", [])
    lines = _panels(best, standings, others)
    heat = _panels(cells, standings, split)
    shades = "Blue is above an even share, and red below."
    if not all(panel["clear"].all() for panel in heat.values()):
        shades += " A cell without colour is not shown to be either."
    bars = "Each bar is a 95% interval."
    if sum(map(len, lines.values())) < len(table):
        bars += " It shows some of the cells and strategies, and standings.csv has them all."
    paint = partial(curves.heat, heat, across, down, config.by)
    yield Picture("heat", "A heat map of the cells", shades, paint, axis)
    paint = partial(curves.lines, lines, across, axis)
    yield Picture("lines", "Lines with intervals", bars, paint, f"Against {across}")
