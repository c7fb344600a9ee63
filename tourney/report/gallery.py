"""Which plots a run has, whom they show, and how to read each."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tourney.analysis.pairs import seen_from
from tourney.analysis.standings import RANKED
from tourney.analysis.summary import Summary
from tourney.entrants.spec import Spec, spell_value
from tourney.report import curves, plots
from tourney.report.canvas import colours
from tourney.report.numerals import UNITS
from tourney.report.tables import TOP
from tourney.report.verdict import rows
from tourney.tournament.settings import Measure

LINES = 8
Drawers = dict[str, Callable[..., Figure]]  # Each takes `ax`, to draw on a caller's axes.
BARS = "A dot is the mean and a bar its 95% interval. An arrow marks one that is far behind."
CELLS = (
    "Blue or + means that the row does better, and red or − worse. Columns are numbered like "
    "the rows."
)
CAPTIONS = {
    "standings": f"{BARS} Bars may overlap although the ranks are certain: trust the ranks.",
    "head_to_head": f"{CELLS} ? is undecided, = is equivalent, and a blank has no comparison.",
    "sweep": "Each dot is one entrant of the sweep, with its 95% interval.",
    "by_round": "A straight line gains as much in late rounds as in early ones.",
    "distributions": "The dot is the median and the line the middle half.",
    "settling": "The estimate so far, which should level off towards the right.",
    "seats": (
        "What each place in playing order is worth. Seats differ only by chance, since the start "
        "is drawn anew each round."
    ),
}


def _pack(summary: Summary) -> list[str]:
    """The strategies that get a line of their own."""
    top = summary.standings[:TOP]
    near = plots.in_the_pack(top[list(RANKED[summary.manifest.config.by])].to_numpy(float))
    return list(top["strategy"][near][:LINES])


def run_captions(summary: Summary) -> dict[str, str]:
    captions = dict(CAPTIONS)
    if summary.games and len(_pack(summary)) < len(summary.standings):
        for name in ("by_round", "distributions", "settling"):
            captions[name] += f" It shows up to {LINES}, without any that is far behind the rest."
    captions["head_to_head"] += (
        f" Figures are differences in {UNITS[summary.manifest.config.by].name}."
    )
    if summary.manifest.is_sequential:
        first, second = summary.manifest.labels[:2]
        captions["settling"] = f"Above zero {first} is ahead, and below it {second}."
    return captions


def plot_title(what: str, shown: int, total: int) -> str:
    return what if shown == total else f"{what}: the top {shown} of {total}"


def _head_to_head(summary: Summary, order: list[str], scale: int, ax: Axes | None = None) -> Figure:
    pairs = summary.pairs
    place = {label: number for number, label in enumerate(order)}
    values = np.full((len(order),) * 2, np.nan)
    marks = [["?"] * len(order) for _ in order]
    for pair in rows(seen_from(pairs[pairs["a"].isin(order) & pairs["b"].isin(order)])):
        values[place[pair.a], place[pair.b]] = scale * pair.difference
        marks[place[pair.a]][place[pair.b]] = (
            "=" if summary.equivalent else "" if pair.decided else "?"
        )
    return plots.matrix(
        plot_title("Head to head", len(order), len(summary.standings)), order, values, marks, ax
    )


def scaled(standings: pd.DataFrame, by: Measure) -> pd.DataFrame:
    """The `mean`, `low` and `high` of what counts, as a plot shows them."""
    ends = UNITS[by].scale * standings[list(RANKED[by])].astype(float)
    return ends.set_axis(["mean", "low", "high"], axis="columns")


def _sweeps(summary: Summary, even: float) -> Drawers:
    """For each swept parameter, a line for each strategy and choice of its other parameters."""
    by = summary.manifest.config.by
    ends = scaled(summary.standings, by).set_axis(summary.standings["strategy"]).to_dict("index")
    points = defaultdict[str, list[dict[Any, Any]]](list)
    for one in summary.manifest.entrants:
        for key, value in one.swept.items() if one.label in ends else ():
            line = str(Spec(one.name, None, {k: v for k, v in one.swept.items() if k != key}))
            shown = value if curves.is_number(value) else spell_value(value)
            points[key].append(ends[one.label] | {"value": shown, "line": line})

    def draw(key: str, ax: Axes | None = None) -> Figure:
        table = pd.DataFrame(points[key])
        best = table.groupby("line")["mean"].max().nlargest(LINES).index
        panel = {"": table[table["line"].isin(best)]}
        return curves.lines(f"The sweep of {key}", panel, key, UNITS[by].axis, even, ax)

    names = ("sweep", *(f"sweep_{number}" for number in range(2, 7)))
    return {name: partial(draw, key) for name, key in zip(names, points, strict=False)}


def drawers(summary: Summary) -> Drawers:
    """By name, a function that draws each plot."""
    if not summary.games:
        return {}
    config = summary.manifest.config
    top = summary.standings[:TOP]
    order = list(top["strategy"])
    unit = UNITS[config.by]
    tints = colours(order)
    ends = unit.scale * top[list(RANKED[config.by])].to_numpy(float)
    pack = _pack(summary)
    title = plot_title("Standings", len(top), len(summary.standings))
    even = 100 / config.players if config.by == "wins" else 0

    def settling(ax: Axes | None = None) -> Figure:
        so_far = summary.settling.assign(mean_score=unit.scale * summary.settling["mean_score"])
        return plots.settling(so_far, pack, tints, unit.axis, ax)

    usual: Drawers = {
        "standings": partial(plots.standings, title, order, ends, tints, unit.axis, even),
        "head_to_head": partial(_head_to_head, summary, order, unit.scale),
        "by_round": partial(plots.by_round, summary.totals.by_round, pack, tints),
        "distributions": partial(plots.distributions, summary.totals.scores, pack, tints),
        "settling": settling,
        "seats": partial(plots.seats, summary.seats),
    }
    return usual | _sweeps(summary, even)


def worth_drawing(summary: Summary, every: Drawers) -> Drawers:
    """Without those that would have nothing to show."""
    idle = {
        "by_round": summary.manifest.config.rounds == 1 or len(summary.standings) == 1,
        "head_to_head": len(summary.pairs) < 2,
        "settling": summary.blocks < 2 or len(summary.standings) == 1,
    }
    return {name: draw for name, draw in every.items() if not idle.get(name)}
