"""The plots of a run, of which a league shares two: whom they show, and how to read each."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tourney.analysis.intervals import Floats
from tourney.analysis.pairs import seen_from
from tourney.analysis.ranks import Order
from tourney.analysis.standings import RANKED
from tourney.analysis.summary import Summary
from tourney.entrants.spec import Spec
from tourney.report import curves
from tourney.report.canvas import (
    FAINT,
    INK,
    TEXT,
    Canvas,
    few_ticks,
    games_axis,
    name_line_ends,
    name_rows,
)
from tourney.report.content import Picture
from tourney.report.numerals import UNITS, colours, rows, short_names, signed
from tourney.report.tables import TOP
from tourney.tournament.settings import Measure

Tints = Mapping[str, str]  # The colour of each row or line, by its label and in its order.
_DASHES = ("-", "--", "-.")
_ROUND = [1, 2, 5, 10]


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


def _tints(shown: Sequence[str], labels: Sequence[str]) -> Tints:
    return {label: colours(labels).get(label, FAINT) for label in shown}


def _title(what: str, total: int) -> str:
    return what if total <= TOP else f"{what}: the top {TOP} of {total}"


def _rows_height(count: int) -> float:
    return 1.2 + 0.32 * count


def _intervals(tints: Tints, ends: Floats, axis: str, even: float, canvas: Canvas) -> None:
    """A far-off row is an arrow at the edge, with its figure."""
    (axes,) = canvas.panels(_rows_height(len(tints)))
    pack = in_the_pack(ends)
    for row, ((mean, low, high), tint) in enumerate(zip(ends, tints.values(), strict=True)):
        if not pack[row]:
            arrow = f"◀ {signed(mean, 0)}"
            edge = axes.get_yaxis_transform()
            axes.text(0, row, arrow, transform=edge, va="center", size=TEXT, color=INK)
            continue
        if np.isfinite(high - low):
            axes.plot([low, high], [row, row], color=tint, linewidth=2, marker="|", markersize=9)
        axes.plot(mean, row, "o", color=tint, markersize=5.5)
    few_ticks(axes.xaxis, steps=_ROUND)
    if axes.get_xlim()[0] < even < axes.get_xlim()[1]:
        axes.axvline(even, color=FAINT, linewidth=0.8)
    axes.set_xlabel(axis)
    name_rows(axes, short_names(list(tints)))


def ranking(
    name: str, title: str, labels: Sequence[str], ends: Floats, by: Measure, players: int
) -> Picture:
    """`ends` has each one's mean, low and high."""
    unit = UNITS[by]
    ends = unit.scale * ends[:TOP]
    caption = "A dot is the mean, and a bar its 95% interval."
    if not in_the_pack(ends).all():
        caption += " An arrow marks one that is far behind."
    even = unit.scale * unit.even(players)
    paint = partial(_intervals, _tints(labels[:TOP], labels), ends, unit.axis, even)
    return Picture(name, _title(title, len(labels)), caption, paint)


def _matrix(labels: Sequence[str], values: Floats, decided: Order, canvas: Canvas) -> None:
    """Only decided cells are coloured. It grows wider than a phone, rather than lose figures."""
    size = len(labels)
    names = [
        name if name.startswith(f"{rank}. ") else f"{rank}. {name}"
        for rank, name in enumerate(short_names(labels), 1)
    ]
    width = 0.3 + 0.085 * max(map(len, names)) + 0.52 * size
    (axes,) = canvas.panels(1.0 + 0.38 * size, width=width)
    sizes = np.abs(values[decided])
    # The scale is that of the usual cell, so that a far-off entrant does not bleach the rest.
    reach = float(min(sizes.max(), 2.5 * np.median(sizes))) if len(sizes) else 1.0
    depth = 0.25 + 0.55 * np.minimum(np.abs(values) / (reach or 1), 1)
    shade = np.where(decided | np.isnan(values), np.sign(values) * depth, 0)
    mesh = curves.shaded(axes, shade, 1)
    mesh.set_cmap(mesh.cmap.with_extremes(bad="white"))
    for (row, column), value in np.ndenumerate(values):
        if not np.isnan(value):
            text = signed(value, int(abs(value) < 10)).replace(",", "")
            pale = INK if decided[row, column] else FAINT
            ink = "white" if abs(shade[row, column]) > 0.6 else pale
            axes.text(column, row, text, ha="center", va="center", size=TEXT, color=ink)
    name_rows(axes, names)
    axes.set_xticks(range(size), [str(column + 1) for column in range(size)])
    axes.xaxis.tick_top()
    axes.tick_params(length=0)


def crossing(
    name: str, title: str, labels: Sequence[str], values: Floats, decided: Order, meaning: str
) -> Picture:
    values, decided = values[:TOP, :TOP], decided[:TOP, :TOP]
    caption = f"{meaning} Columns are numbered like the rows."
    if (~decided & ~np.isnan(values)).any():
        caption += " A grey figure is undecided."
    if np.isnan(values).sum() > len(values):
        caption += " Two with a blank have not met."
    paint = partial(_matrix, labels[:TOP], values, decided)
    return Picture(name, _title(title, len(labels)), caption, paint)


def _head_to_head(summary: Summary, labels: list[str]) -> Picture:
    unit = UNITS[summary.manifest.config.by]
    top = labels[:TOP]
    values = np.full((len(top),) * 2, np.nan)
    decided = np.zeros(values.shape, bool)
    pairs = summary.pairs
    for pair in rows(seen_from(pairs[pairs["a"].isin(top) & pairs["b"].isin(top)])):
        cell = (top.index(pair.a), top.index(pair.b))
        values[cell] = unit.scale * pair.difference
        decided[cell] = pair.decided
    meaning = f"The row less the column when they meet, in {unit.name}."
    return crossing("head_to_head", "Head to head", labels, values, decided, meaning)


def _lines(table: pd.DataFrame, x: str, y: str, tints: Tints, canvas: Canvas) -> Any:
    (axes,) = canvas.panels(3.6)
    ends = []
    for place, (label, tint) in enumerate(tints.items()):
        own = table[table["strategy"] == label]
        style = _DASHES[place % 3] + ("osD"[place % 3] if len(own) <= 12 else "")
        axes.plot(own[x], own[y], style, color=tint, linewidth=1.8, markersize=3.5)
        ends.append((own[x].iloc[-1], own[y].iloc[-1]))
    name_line_ends(axes, ends, short_names(list(tints)), list(tints.values()))
    return axes


def _by_round(table: pd.DataFrame, tints: Tints, canvas: Canvas) -> None:
    start = pd.DataFrame({"strategy": list(tints), "round": 0, "cumulative": 0.0})
    played = table.assign(round=table["round"] + 1, strategy=table["strategy"].astype(str))
    axes = _lines(pd.concat([start, played]), "round", "cumulative", tints, canvas)
    few_ticks(axes.xaxis, integer=True)
    axes.set_xlabel("Rounds played")


def _settling(summary: Summary, tints: Tints, canvas: Canvas) -> None:
    scale = UNITS[summary.manifest.config.by].scale
    so_far = summary.settling.assign(mean_score=scale * summary.settling["mean_score"])
    games_axis(_lines(so_far, "games", "mean_score", tints, canvas))


def _distributions(scores: pd.DataFrame, tints: Tints, canvas: Canvas) -> None:
    (axes,) = canvas.panels(_rows_height(len(tints)) + 0.1 * len(tints))

    def quantiles(own: pd.DataFrame, shares: list[float]) -> list[float]:
        return list(np.quantile(own["score"], shares, weights=own["count"], method="inverted_cdf"))

    owns = [scores[scores["strategy"] == label] for label in tints]
    tails = np.array([quantiles(own, [0.003, 0.997]) for own in owns])
    step = max(1, np.ceil((tails.max() - tails.min()) / 50))
    edges = np.arange(tails.min() - 0.5, tails.max() + step, step)
    for row, (tint, own) in enumerate(zip(tints.values(), owns, strict=True)):
        counts = np.histogram(own["score"], edges, weights=own["count"])[0]
        foot = row + 0.25
        tops = foot - 0.72 * counts / counts.max()
        axes.stairs(tops, edges, baseline=foot, fill=True, color=tint, alpha=0.8)
        first, median, third = quantiles(own, [0.25, 0.5, 0.75])
        axes.plot([first, third], [foot, foot], color=INK, linewidth=1.5)
        axes.plot(median, foot, "o", color=INK, markersize=3.5)
    axes.grid(False, axis="y")
    few_ticks(axes.xaxis, steps=_ROUND)
    axes.set_xlabel("Score at the end of a game")
    name_rows(axes, short_names(list(tints)))


def _seats(summary: Summary, canvas: Canvas) -> None:
    players = summary.manifest.config.players
    names = ["Starter", "Second", "Third", "Fourth"][:players]
    names += [f"Seat {seat}" for seat in range(players)]
    ends = summary.seats[["mean", "ci_low", "ci_high"]].to_numpy(float)
    _intervals(dict.fromkeys(names, INK), ends, "Mean score per round", 0, canvas)


def _sweeps(summary: Summary) -> Iterator[Picture]:
    """For each swept parameter, a line for each strategy and choice of its other parameters."""
    config = summary.manifest.config
    scaled = curves.scaled(summary.standings, config.by, config.players)
    ends = scaled.set_axis(summary.standings["strategy"]).to_dict("index")
    points = defaultdict[str, list[dict[Any, Any]]](list)
    for one in summary.manifest.entrants:
        for key, value in one.swept.items() if one.label in ends else ():
            line = str(Spec(one.name, None, {k: v for k, v in one.swept.items() if k != key}))
            points[key].append(ends[one.label] | {"value": curves.on_axis(value), "line": line})
    names = ("sweep", *(f"sweep_{number}" for number in range(2, 7)))
    for name, key in zip(names, points, strict=False):
        table = pd.DataFrame(points[key])
        best = table.groupby("line")["mean"].max().nlargest(curves.LINES).index
        panel = {"": table[table["line"].isin(best)]}
        paint = partial(curves.lines, panel, key, UNITS[config.by].axis)
        caption = "Each dot is one entrant of the sweep, with its 95% interval."
        yield Picture(name, f"The sweep of {key}", caption, paint)


def run_pictures(summary: Summary) -> Iterator[Picture]:
    if not summary.games:
        return
    config = summary.manifest.config
    labels = list(summary.standings["strategy"])
    ends = summary.standings[list(RANKED[config.by])].to_numpy(float)
    pack = _tints(list(compress(labels, in_the_pack(ends[:TOP])))[: curves.LINES], labels)
    some = "" if len(pack) == len(labels) else f" It shows the first {len(pack)} of {len(labels)}."
    yield ranking("standings", "Standings", labels, ends, config.by, config.players)
    yield _head_to_head(summary, labels)
    yield Picture(
        "by_round",
        "Cumulative score by round",
        f"A straight line gains as much in late rounds as in early ones.{some}",
        partial(_by_round, summary.totals.by_round, pack),
        "Mean cumulative score by round",
    )
    caption = f"The dot is the median, and the line the middle half.{some}"
    paint = partial(_distributions, summary.totals.scores, pack)
    yield Picture("distributions", "Scores of single games", caption, paint)
    yield Picture(
        "settling",
        "The estimate as games add up",
        f"The estimate so far, which should level off towards the right.{some}",
        partial(_settling, summary, pack),
        f"{UNITS[config.by].axis}, as games add up",
    )
    caption = "Seats differ only by chance, since the start is drawn anew each round."
    yield Picture("seats", "Playing order and seat", caption, partial(_seats, summary))
    yield from _sweeps(summary)
