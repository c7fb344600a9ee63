"""The plots. Each takes tables, with strategies in the order of the standings, and gives a
figure.
"""

from collections.abc import Mapping, Sequence

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

from tourney.analysis.pairs import seen_from
from tourney.report.canvas import FAINT, INK, Plot, figure, name_line_ends, name_rows, short_names
from tourney.report.numerals import signed
from tourney.report.verdict import rows

Colours = Mapping[str, str]
_BLUE = "#0072B2"


def _rows_height(count: int) -> float:
    return 1.3 + count * (0.38 if count <= 10 else 0.26)


def _intervals(
    axes: Axes, table: pd.DataFrame, columns: Sequence[str], tints: Sequence[str]
) -> None:
    for row, ((mean, low, high), tint) in enumerate(
        zip(table[list(columns)].to_numpy(float), tints, strict=True)
    ):
        if np.isfinite(high - low):
            axes.plot([low, high], [row, row], color=tint, linewidth=2, marker="|", markersize=9)
        axes.plot(mean, row, "o", color=tint, markersize=5.5)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))


def standings(table: pd.DataFrame, colours: Colours, players: int) -> Plot:
    plot, (score, wins) = figure(
        "Standings, with 95% intervals", _rows_height(len(table)), columns=2
    )
    tints = [colours[label] for label in table["strategy"]]
    _intervals(score, table, ("mean_score", "ci_low", "ci_high"), tints)
    _intervals(wins, table, ("win_rate", "win_rate_low", "win_rate_high"), tints)
    score.axvline(0, color=FAINT, linewidth=0.8)
    wins.axvline(1 / players, color=FAINT, linewidth=0.8)
    score.set_xlabel("Mean score per game")
    wins.set_xlabel("Win rate")
    wins.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    name_rows(score, short_names(list(table["strategy"])))
    return plot


def head_to_head(pairs: pd.DataFrame, order: Sequence[str]) -> Plot:
    size, place = len(order), {label: number for number, label in enumerate(order)}
    title = "Head to head: the row's score less the column's, per game"
    plot, (axes,) = figure(
        title,
        min(8.0, 1.6 + 0.55 * size) if size <= 30 else 0.26 * size,
        width=max(8 + 2 * (size > 12), 0.3 * size),
    )
    both = seen_from(pairs)
    reach = max(1.0, float(both["difference"].abs().max())) if len(both) else 1.0
    grid = np.full((size, size), np.nan)
    for pair in rows(both):
        x, y = place[pair.b], place[pair.a]
        grid[y, x] = pair.difference
        ink = "white" if abs(pair.difference) > 0.6 * reach else INK
        text = signed(pair.difference, int(reach < 100 or size <= 8)) if size <= 12 else ""
        if size <= 40 and (text := text + ("" if pair.decided else " ?")):
            axes.text(
                x,
                y,
                text.strip(),
                ha="center",
                va="center",
                fontsize=9 if size <= 8 else 7.5,
                color=ink,
            )
    if size > 40:
        unsure = both[~both["decided"]]
        axes.scatter(
            unsure["b"].map(place),
            unsure["a"].map(place),
            marker="$?$",
            s=25,
            color=INK,
            linewidths=0,
        )
    edges = np.arange(size + 1) - 0.5
    cells = mpl.colormaps["RdBu"].with_extremes(bad="#c9cdd3")
    shade = axes.pcolormesh(
        edges, edges, grid, cmap=cells, vmin=-reach, vmax=reach, edgecolors="white", linewidth=0.6
    )
    axes.grid(False)
    names = short_names(order)
    name_rows(
        axes,
        [
            name if name.startswith(f"{rank}. ") else f"{rank}. {name}"
            for rank, name in enumerate(names, 1)
        ],
    )
    axes.set_xticks(
        range(size), [str(rank) for rank in range(1, size + 1)], fontsize=9 if size <= 12 else 7.5
    )
    axes.xaxis.tick_top()
    axes.tick_params(length=0)
    axes.set_xlabel("? is undecided. Grey cells have no comparison.", color=FAINT, fontsize=9)
    plot.colorbar(shade, ax=axes, shrink=0.8, aspect=30, pad=0.02).ax.tick_params(labelsize=8)
    return plot


def _lines(
    title: str, table: pd.DataFrame, x: str, y: str, order: Sequence[str], colours: Colours
) -> tuple[Plot, Axes]:
    plot, (axes,) = figure(title, max(4.0, 1.3 + 0.2 * len(order)))
    ends = []
    for label in order:
        own = table[table["strategy"] == label]
        marker = "o" if len(own) <= 12 else ""
        axes.plot(
            own[x],
            own[y],
            color=colours[label],
            linewidth=1.8 if len(order) <= 10 else 1.1,
            marker=marker,
            markersize=3.5,
        )
        ends.append((own[x].iloc[-1], own[y].iloc[-1]))
    axes.axhline(0, color=FAINT, linewidth=0.8)
    name_line_ends(axes, ends, short_names(order), [colours[label] for label in order])
    return plot, axes


def by_round(table: pd.DataFrame, order: Sequence[str], colours: Colours) -> Plot:
    start = pd.DataFrame({"strategy": order, "round": 0, "cumulative": 0.0})
    played = pd.concat(
        [start, table.assign(round=table["round"] + 1, strategy=table["strategy"].astype(str))]
    )
    plot, axes = _lines("Cumulative score by round", played, "round", "cumulative", order, colours)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Rounds played", ylabel="Mean cumulative score")
    return plot


def _games_axis(axes: Axes) -> None:
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if high > 12 * low else (1, 2, 4, 6)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_xlabel("Games played")


def settling(table: pd.DataFrame, order: Sequence[str], colours: Colours) -> Plot:
    plot, axes = _lines(
        "The estimate settling as games add up", table, "games", "mean_score", order, colours
    )
    _games_axis(axes)
    axes.set_ylabel("Mean score per game so far")
    return plot


def narrowing(path: pd.DataFrame, margin: float) -> Plot:
    plot, (axes,) = figure("The difference settling as games add up", 4)
    known = path[np.isfinite(path["ci_high"])]
    axes.axhspan(
        -margin, margin, color="#E69F00", alpha=0.3, linewidth=0, label="Margin of equivalence"
    )
    axes.fill_between(
        known["games"],
        known["ci_low"],
        known["ci_high"],
        color=_BLUE,
        alpha=0.18,
        label="Sequential 95% interval",
    )
    axes.plot(path["games"], path["difference"], color=_BLUE, label="First less second")
    axes.axhline(0, color=FAINT, linewidth=0.8)
    if len(known):
        low, high = known["ci_low"].iloc[-1], known["ci_high"].iloc[-1]
        axes.set_ylim(
            min(low - 2.5 * (high - low), -1.2 * margin),
            max(high + 2.5 * (high - low), 1.2 * margin),
        )
    _games_axis(axes)
    axes.set_ylabel("Points per game")
    plot.legend(loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    return plot


def distributions(scores: pd.DataFrame, order: Sequence[str], colours: Colours) -> Plot:
    plot, (axes,) = figure(
        "Scores of single games", _rows_height(len(order)) + 0.12 * min(10, len(order))
    )

    def quantiles(table: pd.DataFrame, shares: list[float]) -> list[float]:
        return list(
            np.quantile(table["score"], shares, weights=table["count"], method="inverted_cdf")
        )

    owns = [scores[scores["strategy"] == label] for label in order]
    tails = np.array([quantiles(own, [0.003, 0.997]) for own in owns])
    low, high = tails.min(), tails.max()
    step = max(1, np.ceil((high - low) / 60))
    edges = np.arange(low - 0.5, high + step, step)
    for row, (label, own) in enumerate(zip(order, owns, strict=True)):
        counts = np.histogram(own["score"], edges, weights=own["count"])[0]
        foot = row + 0.25
        axes.stairs(
            foot - 0.72 * counts / counts.max(),
            edges,
            baseline=foot,
            fill=True,
            color=colours[label],
            alpha=0.8,
        )
        first, median, third = quantiles(own, [0.25, 0.5, 0.75])
        axes.plot([first, third], [foot, foot], color=INK, linewidth=1.5)
        axes.plot(median, foot, "o", color=INK, markersize=3.5)
    axes.grid(False, axis="y")
    axes.set_xlabel("Cumulative score at the end of a game")
    name_rows(axes, short_names(order))
    return plot


def seats(table: pd.DataFrame) -> Plot:
    players = len(table) // 2
    plot, panels = figure(
        "Starter and seat, with 95% intervals",
        _rows_height(players) + 0.3,
        columns=2,
        share_y=False,
    )
    names = (
        ["Starter", "Second", "Third", "Fourth"][:players],
        [f"Seat {seat}" for seat in range(players)],
    )
    for axes, part, labels in zip(panels, (table[:players], table[players:]), names, strict=True):
        _intervals(axes, part, ("mean", "ci_low", "ci_high"), [INK] * players)
        axes.axvline(0, color=FAINT, linewidth=0.8)
        axes.set_xlabel("Mean score per round")
        name_rows(axes, labels)
    reach = max(abs(end) for axes in panels for end in axes.get_xlim())
    for axes in panels:
        axes.set_xlim(-reach, reach)
    return plot


def trials(table: pd.DataFrame, parameter: str, chosen: object, axis: str) -> Plot:
    """`table` has a `value` of the parameter and a `score` for each trial."""
    plot, (axes,) = figure(f"Score against {parameter}", 3.6)
    numeric = all(
        isinstance(value, int | float) and not isinstance(value, bool) for value in table["value"]
    )
    names = list(dict.fromkeys(map(str, table["value"])))
    places = table["value"] if numeric else [names.index(str(value)) for value in table["value"]]
    axes.scatter(places, table["score"], color=_BLUE, s=24, label="Trial, on the search's deals")
    place = chosen if numeric else names.index(str(chosen))
    axes.axvline(place, color="#D55E00", linestyle="--", label="Chosen")  # type: ignore[arg-type]
    if not numeric:
        axes.set_xticks(range(len(names)), names, parse_math=False)
    axes.set_xlabel(parameter, parse_math=False)
    axes.set_ylabel(axis)
    plot.legend(loc="outside lower center", ncols=2, frameon=False, fontsize=9)
    return plot
