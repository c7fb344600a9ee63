"""Which plots a run has, whom they show, and how to read each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tourney.analysis.intervals import Floats
from tourney.analysis.pairs import seen_from
from tourney.analysis.ranks import Order
from tourney.analysis.standings import RANKED
from tourney.analysis.summary import Summary
from tourney.entrants.spec import Spec, spell_value
from tourney.report import curves, plots
from tourney.report.content import Figures, Picture
from tourney.report.numerals import UNITS, colours, rows
from tourney.report.tables import TOP
from tourney.tournament.settings import Measure

LINES = 8


def _title(what: str, shown: int, total: int) -> str:
    return what if shown == total else f"{what}: the top {shown} of {total}"


def ranking(
    name: str, title: str, labels: Sequence[str], ends: Floats, by: Measure, players: int
) -> Picture:
    """`ends` has each one's mean, low and high."""
    unit = UNITS[by]
    ends = unit.scale * ends[:TOP]
    caption = "A dot is the mean, and a bar its 95% interval."
    if not plots.in_the_pack(ends).all():
        caption += " An arrow marks one that is far behind."
    title = _title(title, len(ends), len(labels))
    scale = (unit.axis, unit.scale * unit.even(players))
    draw = partial(plots.standings, title, labels[:TOP], ends, colours(labels), *scale)
    return Picture(name, title, caption, draw)


def crossing(
    name: str, title: str, labels: Sequence[str], values: Floats, decided: Order, meaning: str
) -> Picture:
    values, decided = values[:TOP, :TOP], decided[:TOP, :TOP]
    title = _title(title, len(values), len(labels))
    caption = f"{meaning} Columns are numbered like the rows."
    if (~decided & ~np.isnan(values)).any():
        caption += " A grey figure is undecided."
    if np.isnan(values).sum() > len(values):
        caption += " Two with a blank have not met."
    return Picture(
        name, title, caption, partial(plots.matrix, title, labels[:TOP], values, decided)
    )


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


def scaled(standings: pd.DataFrame, by: Measure) -> pd.DataFrame:
    """The `mean`, `low` and `high` of what counts, as a plot shows them."""
    ends = UNITS[by].scale * standings[list(RANKED[by])].astype(float)
    return ends.set_axis(["mean", "low", "high"], axis="columns")


def _sweeps(summary: Summary) -> Iterator[Picture]:
    """For each swept parameter, a line for each strategy and choice of its other parameters."""
    by = summary.manifest.config.by
    ends = scaled(summary.standings, by).set_axis(summary.standings["strategy"]).to_dict("index")
    even = UNITS[by].scale * UNITS[by].even(summary.manifest.config.players)
    points = defaultdict[str, list[dict[Any, Any]]](list)
    for one in summary.manifest.entrants:
        for key, value in one.swept.items() if one.label in ends else ():
            line = str(Spec(one.name, None, {k: v for k, v in one.swept.items() if k != key}))
            shown = value if curves.is_number(value) else spell_value(value)
            points[key].append(ends[one.label] | {"value": shown, "line": line, "even": even})

    def draw(key: str, ax: Axes | None = None) -> Figure:
        table = pd.DataFrame(points[key])
        best = table.groupby("line")["mean"].max().nlargest(LINES).index
        panel = {"": table[table["line"].isin(best)]}
        return curves.lines(f"The sweep of {key}", panel, key, UNITS[by].axis, ax)

    names = ("sweep", *(f"sweep_{number}" for number in range(2, 7)))
    for name, key in zip(names, points, strict=False):
        caption = "Each dot is one entrant of the sweep, with its 95% interval."
        yield Picture(name, f"The sweep of {key}", caption, partial(draw, key))


def run_figures(summary: Summary) -> Figures:
    if not summary.games:
        return {}
    config = summary.manifest.config
    unit = UNITS[config.by]
    labels = list(summary.standings["strategy"])
    ends = summary.standings[list(RANKED[config.by])].to_numpy(float)
    near = plots.in_the_pack(ends[:TOP])
    pack = [label for label, is_near in zip(labels, near, strict=False) if is_near][:LINES]
    some = "" if pack == labels else f" It shows the first {len(pack)} of {len(labels)}."
    lines = (pack, colours(labels))

    def settling(ax: Axes | None = None) -> Figure:
        so_far = summary.settling.assign(mean_score=unit.scale * summary.settling["mean_score"])
        return plots.settling(so_far, *lines, unit.axis, ax)

    pictures = [
        ranking("standings", "Standings", labels, ends, config.by, config.players),
        _head_to_head(summary, labels),
        Picture(
            "by_round",
            "Cumulative score by round",
            f"A straight line gains as much in late rounds as in early ones.{some}",
            partial(plots.by_round, summary.totals.by_round, *lines),
        ),
        Picture(
            "distributions",
            "Scores of single games",
            f"The dot is the median, and the line the middle half.{some}",
            partial(plots.distributions, summary.totals.scores, *lines),
        ),
        Picture(
            "settling",
            "The estimate as games add up",
            f"The estimate so far, which should level off towards the right.{some}",
            settling,
        ),
        Picture(
            "seats",
            "Playing order and seat",
            "Seats differ only by chance, since the start is drawn anew each round.",
            partial(plots.seats, summary.seats),
        ),
        *_sweeps(summary),
    ]
    return {picture.name: picture for picture in pictures}
