"""The plots. Each makes a figure from tables that are in the order of the standings."""

from collections.abc import Mapping, Sequence

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter
from numpy.typing import NDArray

from tourney.analysis.intervals import Floats
from tourney.analysis.ranks import Order
from tourney.report.canvas import FAINT, INK, TEXT, figure, name_line_ends, name_rows
from tourney.report.numerals import short_names, signed

Colours = Mapping[str, str]
BLUE = "#0072B2"
_DASHES = ("-", "--", "-.")


def in_the_pack(ends: Floats) -> NDArray[np.bool_]:
    """Which rows of mean, low and high are not so far behind that they would squash the others."""
    order = np.argsort(ends[:, 0])
    ends = np.where(np.isfinite(ends), ends, ends[:, :1])
    for dropped in range(len(order) // 4, 0, -1):
        pack = order[dropped:]
        low = ends[pack, 1].min()
        high = ends[pack, 2].max()
        if high > low and low - ends[order[dropped - 1], 0] > 1.5 * (high - low):
            return np.isin(np.arange(len(order)), pack)
    return np.ones(len(order), bool)


def _rows_height(count: int) -> float:
    return 1.2 + 0.32 * count


def _intervals(axes: Axes, ends: Floats, tints: Sequence[str]) -> None:
    """A far-off row is an arrow at the edge, with its figure."""
    pack = in_the_pack(ends)
    for row, ((mean, low, high), tint) in enumerate(zip(ends, tints, strict=True)):
        if not pack[row]:
            edge = axes.get_yaxis_transform()
            axes.text(
                0, row, f"◀ {signed(mean, 0)}", transform=edge, va="center", size=TEXT, color=INK
            )
            continue
        if np.isfinite(high - low):
            axes.plot([low, high], [row, row], color=tint, linewidth=2, marker="|", markersize=9)
        axes.plot(mean, row, "o", color=tint, markersize=5.5)
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))


def standings(
    title: str,
    labels: Sequence[str],
    ends: Floats,
    colours: Colours,
    axis: str,
    even: float,
    ax: Axes | None = None,
) -> Figure:
    plot, (axes,) = figure(title, _rows_height(len(labels)), ax)
    _intervals(axes, ends, [colours.get(label, FAINT) for label in labels])
    if axes.get_xlim()[0] < even < axes.get_xlim()[1]:
        axes.axvline(even, color=FAINT, linewidth=0.8)
    axes.set_xlabel(axis)
    name_rows(axes, short_names(labels))
    return plot


def matrix(
    title: str, labels: Sequence[str], values: Floats, decided: Order, ax: Axes | None = None
) -> Figure:
    """Only decided cells are coloured. It grows wider than a phone, rather than lose figures."""
    size = len(labels)
    names = [
        name if name.startswith(f"{rank}. ") else f"{rank}. {name}"
        for rank, name in enumerate(short_names(labels), 1)
    ]
    width = 0.3 + 0.085 * max(map(len, names)) + 0.52 * size
    plot, (axes,) = figure(title, 1.0 + 0.38 * size, ax, width=width)
    sizes = np.abs(values[decided])
    # The scale is that of the usual cell, so that a far-off entrant does not bleach the rest.
    reach = float(min(sizes.max(), 2.5 * np.median(sizes))) if len(sizes) else 1.0
    depth = 0.25 + 0.55 * np.minimum(np.abs(values) / (reach or 1), 1)
    shade = np.where(decided | np.isnan(values), np.sign(values) * depth, 0)
    edges = np.arange(size + 1) - 0.5
    cells = mpl.colormaps["RdBu"].with_extremes(bad="white")
    axes.pcolormesh(edges, edges, shade, cmap=cells, vmin=-1, vmax=1, edgecolors="white")
    for (row, column), value in np.ndenumerate(values):
        if not np.isnan(value):
            text = signed(value, int(abs(value) < 10)).replace(",", "")
            ink = (
                "white" if abs(shade[row, column]) > 0.6 else INK if decided[row, column] else FAINT
            )
            axes.text(column, row, text, ha="center", va="center", size=TEXT, color=ink)
    axes.grid(False)
    name_rows(axes, names)
    axes.set_xticks(range(size), [str(column + 1) for column in range(size)])
    axes.xaxis.tick_top()
    axes.tick_params(length=0)
    return plot


def _lines(
    title: str,
    table: pd.DataFrame,
    x: str,
    y: str,
    order: Sequence[str],
    colours: Colours,
    ax: Axes | None,
) -> tuple[Figure, Axes]:
    plot, (axes,) = figure(title, 3.6, ax)
    ends = []
    tints = [colours.get(label, FAINT) for label in order]
    for place, (label, tint) in enumerate(zip(order, tints, strict=True)):
        own = table[table["strategy"] == label]
        marker = "osD"[place % 3] if len(own) <= 12 else ""
        axes.plot(
            own[x],
            own[y],
            _DASHES[place % 3],
            color=tint,
            linewidth=1.8,
            marker=marker,
            markersize=3.5,
        )
        ends.append((own[x].iloc[-1], own[y].iloc[-1]))
    name_line_ends(axes, ends, short_names(order), tints)
    return plot, axes


def by_round(
    table: pd.DataFrame, order: Sequence[str], colours: Colours, ax: Axes | None = None
) -> Figure:
    start = pd.DataFrame({"strategy": order, "round": 0, "cumulative": 0.0})
    played = pd.concat(
        [start, table.assign(round=table["round"] + 1, strategy=table["strategy"].astype(str))]
    )
    plot, axes = _lines(
        "Mean cumulative score by round", played, "round", "cumulative", order, colours, ax
    )
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.set_xlabel("Rounds played")
    return plot


def games_axis(axes: Axes) -> None:
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    axes.xaxis.set_major_locator(LogLocator(subs=(1,) if high > 20 * low else (1, 3), numticks=4))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_xlabel("Games played")


def settling(
    table: pd.DataFrame, order: Sequence[str], colours: Colours, axis: str, ax: Axes | None = None
) -> Figure:
    plot, axes = _lines(
        f"{axis}, as games add up", table, "games", "mean_score", order, colours, ax
    )
    games_axis(axes)
    return plot


def distributions(
    scores: pd.DataFrame, order: Sequence[str], colours: Colours, ax: Axes | None = None
) -> Figure:
    plot, (axes,) = figure(
        "Scores of single games", _rows_height(len(order)) + 0.1 * len(order), ax
    )

    def quantiles(own: pd.DataFrame, shares: list[float]) -> list[float]:
        return list(np.quantile(own["score"], shares, weights=own["count"], method="inverted_cdf"))

    owns = [scores[scores["strategy"] == label] for label in order]
    tails = np.array([quantiles(own, [0.003, 0.997]) for own in owns])
    step = max(1, np.ceil((tails.max() - tails.min()) / 50))
    edges = np.arange(tails.min() - 0.5, tails.max() + step, step)
    for row, (label, own) in enumerate(zip(order, owns, strict=True)):
        counts = np.histogram(own["score"], edges, weights=own["count"])[0]
        foot = row + 0.25
        tint = colours.get(label, FAINT)
        axes.stairs(
            foot - 0.72 * counts / counts.max(),
            edges,
            baseline=foot,
            fill=True,
            color=tint,
            alpha=0.8,
        )
        first, median, third = quantiles(own, [0.25, 0.5, 0.75])
        axes.plot([first, third], [foot, foot], color=INK, linewidth=1.5)
        axes.plot(median, foot, "o", color=INK, markersize=3.5)
    axes.grid(False, axis="y")
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.set_xlabel("Score at the end of a game")
    name_rows(axes, short_names(order))
    return plot


def seats(table: pd.DataFrame, ax: Axes | None = None) -> Figure:
    players = len(table) // 2
    names = [
        *["Starter", "Second", "Third", "Fourth"][:players],
        *(f"Seat {seat}" for seat in range(players)),
    ]
    ends = table[["mean", "ci_low", "ci_high"]].to_numpy(float)
    return standings(
        "Playing order and seat",
        names,
        ends,
        dict.fromkeys(names, INK),
        "Mean score per round",
        0,
        ax,
    )
