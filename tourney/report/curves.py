"""Plots of a score against a setting, for grids and sweeps."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tourney.analysis.intervals import Floats
from tourney.analysis.standings import RANKED
from tourney.entrants.spec import spell_value
from tourney.report.canvas import AS_WRITTEN, FAINT, INK, TEXT, Canvas, few_ticks
from tourney.report.numerals import UNITS, colours, short_names, signed
from tourney.tournament.settings import Measure

LINES = 8
Panels = Mapping[str, pd.DataFrame]  # By title. Each has the columns of `scaled`.


def is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.number) and not isinstance(value, bool)


def on_axis(value: Any) -> Any:
    return value if is_number(value) else spell_value(value)


def scaled(standings: pd.DataFrame, by: Measure, players: Any) -> pd.DataFrame:
    """The `mean`, `low` and `high` of what counts, and what is `even`, as a plot shows them."""
    ends = standings[list(RANKED[by])].astype(float).set_axis(["mean", "low", "high"], axis=1)
    return UNITS[by].scale * ends.assign(even=UNITS[by].even(players))


def _stacked(panels: Panels, height: float, extra: float, canvas: Canvas) -> list[Any]:
    stack = canvas.panels(extra + height * len(panels), len(panels))
    for axes, name in zip(stack, panels, strict=True):
        if name:
            axes.set_title(name, loc="left", fontsize=TEXT, wrap=True, **AS_WRITTEN)
    return stack


def shaded(axes: Any, shades: Floats, most: float) -> Any:
    """Cells around whole numbers, which are blue above zero and red below."""
    axes.grid(False)
    edges = (np.arange(size + 1) - 0.5 for size in shades.shape[::-1])
    return axes.pcolormesh(*edges, shades, cmap="RdBu", vmin=-most, vmax=most, edgecolors="white")


def lines(panels: Panels, key: str, axis: str, canvas: Canvas) -> None:
    """Each table also has a `value` of the key, and the `line` that the row belongs to."""
    every = pd.concat(panels.values())
    names = list(dict.fromkeys(every["line"]))
    values = list(dict.fromkeys(every["value"]))
    numeric = all(map(is_number, values))
    tints = colours(names)
    stack = _stacked(panels, 2.3, 0.9 + 0.27 * len(names), canvas)
    drawn: dict[str, Any] = {}
    for axes, table in zip(stack, panels.values(), strict=True):
        for number, name in enumerate(names):
            own = table[table["line"] == name]
            own = own.sort_values("value") if numeric else own
            places = [one if numeric else values.index(one) + 0.04 * number for one in own["value"]]
            reach = np.nan_to_num([own["mean"] - own["low"], own["high"] - own["mean"]], posinf=0)
            style = "osD^v"[number % 5] + ("-" if numeric else "")
            look = {"fmt": style, "color": tints.get(name, FAINT), "markersize": 4, "capsize": 3}
            drawn[name] = axes.errorbar(places, own["mean"], reach.clip(0), **look)
        even = table["even"].iloc[0]
        if table["even"].nunique() > 1:  # By wins, with the seats across.
            evens = table.groupby("value")["even"].first()
            axes.plot(evens.index, evens, color=FAINT, linewidth=0.8)
        elif axes.get_ylim()[0] < even < axes.get_ylim()[1]:
            axes.axhline(even, color=FAINT, linewidth=0.8)
        few_ticks(axes.yaxis)
        if not numeric:
            axes.set_xticks(*_ticks(values, len(values)), parse_math=False)
            axes.set_xlim(-0.5, len(values) - 0.5)
        else:
            few_ticks(axes.xaxis, 6, integer=all(value == int(value) for value in values))
    stack[-1].set_xlabel(key, parse_math=False)
    name_the_side = stack[len(stack) // 2].set_ylabel if canvas.ax else canvas.figure.supylabel
    name_the_side(axis, fontsize=TEXT)
    canvas.legend(stack[0], drawn.values(), short_names(names))


def heat(panels: Panels, across: str, down: str, by: Measure, canvas: Canvas) -> None:
    """Each table also has a cell's `value` across and its `row`. Only a `clear` one is coloured."""
    every = pd.concat(panels.values())
    columns, rows = (list(dict.fromkeys(every[name])) for name in ("value", "row"))
    reach = float((every["mean"] - every["even"]).abs().max()) or 1.0
    written = len(columns) <= 7 and len(rows) <= 12
    stack = _stacked(panels, 0.7 + min(6.0, 0.4 * len(rows)), 0.7, canvas)
    for axes, table in zip(stack, panels.values(), strict=True):
        shades = np.full((len(rows), len(columns)), np.nan)
        for cell in table.to_dict("records"):
            row, column = rows.index(cell["row"]), columns.index(cell["value"])
            clear, even = cell["clear"], cell["even"]
            shades[row, column] = (cell["mean"] - even) * clear
            if written:
                mean, digits = cell["mean"], int(reach < 20)
                text = f"{mean:.{digits}f}%" if by == "wins" else signed(mean, digits)
                ink = "white" if abs(shades[row, column]) > 0.75 * reach else INK
                axes.text(column, row, text, ha="center", va="center", size=TEXT, color=ink)
        mesh = shaded(axes, shades, 1.25 * reach)
        if not written:
            bar = canvas.figure.colorbar(mesh, ax=axes)
            bar.set_label("Above an even share", size=TEXT)
            bar.ax.tick_params(labelsize=TEXT)
        axes.set_xticks(*_ticks(columns, 7), parse_math=False)
        axes.set_yticks(*_ticks(rows, 12), parse_math=False)
        axes.set_ylim(len(rows) - 0.5, -0.5)
        axes.set_ylabel(down, parse_math=False)
    stack[-1].set_xlabel(across, parse_math=False)


def _ticks(values: Sequence[Any], most: int) -> tuple[range, list[str]]:
    places = range(0, len(values), -(-len(values) // most))
    return places, short_names([spell_value(values[place]) for place in places])
