"""Plots of a score against a setting, for grids and sweeps."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tourney.entrants.spec import spell_value
from tourney.report.canvas import FAINT, INK, TEXT, figure, legend
from tourney.report.numerals import colours, short_names, signed
from tourney.tournament.settings import Measure

Panels = Mapping[str, pd.DataFrame]  # By title. Each has `mean`, `low`, `high` and `even`.


def is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.number) and not isinstance(value, bool)


def _stacked(
    title: str, panels: Panels, height: float, extra: float, ax: Axes | None
) -> tuple[Figure, list[Axes]]:
    plot, stack = figure(title, extra + height * len(panels), ax, len(panels))
    for axes, name in zip(stack, panels, strict=True):
        if name:
            axes.set_title(name, loc="left", fontsize=TEXT, color=INK, parse_math=False, wrap=True)
    return plot, stack


def lines(title: str, panels: Panels, key: str, axis: str, ax: Axes | None = None) -> Figure:
    """Each table also has a `value` of the key, and the `line` that the row belongs to."""
    every = pd.concat(panels.values())
    names = list(dict.fromkeys(every["line"]))
    values = list(dict.fromkeys(every["value"]))
    numeric = all(map(is_number, values))
    tints = colours(names)
    plot, stack = _stacked(title, panels, 2.3, 0.9 + 0.27 * len(names), ax)
    drawn: dict[str, Any] = {}
    for axes, table in zip(stack, panels.values(), strict=True):
        for number, name in enumerate(names):
            own = table[table["line"] == name]
            own = own.sort_values("value") if numeric else own
            places = (
                own["value"]
                if numeric
                else [values.index(one) + 0.04 * number for one in own["value"]]
            )
            reach = np.nan_to_num([own["mean"] - own["low"], own["high"] - own["mean"]], posinf=0)
            style = "osD^v"[number % 5] + ("-" if numeric else "")
            drawn[name] = axes.errorbar(
                places,
                own["mean"],
                reach.clip(0),
                fmt=style,
                color=tints.get(name, FAINT),
                markersize=4,
                capsize=3,
            )
        even = table["even"].iloc[0]
        if table["even"].nunique() > 1:  # By wins, with the seats across.
            evens = table.groupby("value")["even"].first()
            axes.plot(evens.index, evens, color=FAINT, linewidth=0.8)
        elif axes.get_ylim()[0] < even < axes.get_ylim()[1]:
            axes.axhline(even, color=FAINT, linewidth=0.8)
        axes.yaxis.set_major_locator(MaxNLocator(4))
        if not numeric:
            axes.set_xticks(
                range(len(values)), short_names(list(map(spell_value, values))), parse_math=False
            )
            axes.set_xlim(-0.5, len(values) - 0.5)
        else:
            whole = all(value == int(value) for value in values)
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=whole))
    stack[-1].set_xlabel(key, parse_math=False)
    (plot.supylabel if ax is None else stack[len(stack) // 2].set_ylabel)(axis, fontsize=TEXT)
    legend(stack[0], ax is None, drawn.values(), short_names(names))
    return plot


def heat(
    title: str, panels: Panels, across: str, down: str, by: Measure, ax: Axes | None = None
) -> Figure:
    """Each table also has the `column` and `row` of each cell. Only a `clear` one is coloured."""
    every = pd.concat(panels.values())
    columns, rows = (list(dict.fromkeys(every[name])) for name in ("column", "row"))
    reach = float((every["mean"] - every["even"]).abs().max()) or 1.0
    written = len(columns) <= 7 and len(rows) <= 12
    plot, stack = _stacked(title, panels, 0.7 + min(6.0, 0.4 * len(rows)), 0.7, ax)
    for axes, table in zip(stack, panels.values(), strict=True):
        shades = np.full((len(rows), len(columns)), np.nan)
        for cell in table.to_dict("records"):
            row, column = rows.index(cell["row"]), columns.index(cell["column"])
            clear, even = cell["clear"], cell["even"]
            shades[row, column] = (cell["mean"] - even) * clear
            if written:
                digits = int(reach < 20)
                text = (
                    f"{cell['mean']:.{digits}f}%" if by == "wins" else signed(cell["mean"], digits)
                )
                ink = "white" if abs(shades[row, column]) > 0.75 * reach else INK
                axes.text(column, row, text, ha="center", va="center", size=TEXT, color=ink)
        mesh = axes.pcolormesh(
            np.arange(len(columns) + 1) - 0.5,
            np.arange(len(rows) + 1) - 0.5,
            shades,
            cmap="RdBu",
            vmin=-1.25 * reach,
            vmax=1.25 * reach,
            edgecolors="white",
        )
        if not written:
            bar = plot.colorbar(mesh, ax=axes)
            bar.set_label("Above an even share", size=TEXT)
            bar.ax.tick_params(labelsize=TEXT)
        axes.grid(False)
        axes.set_xticks(*_ticks(columns, 7), parse_math=False)
        axes.set_yticks(*_ticks(rows, 12), parse_math=False)
        axes.set_ylim(len(rows) - 0.5, -0.5)
        axes.set_ylabel(down, parse_math=False)
    stack[-1].set_xlabel(across, parse_math=False)
    return plot


def _ticks(values: Sequence[Any], most: int) -> tuple[range, list[str]]:
    places = range(0, len(values), -(-len(values) // most))
    return places, short_names([spell_value(values[place]) for place in places])
