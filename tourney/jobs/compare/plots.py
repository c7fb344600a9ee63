"""A comparison's own plot."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tourney.report.canvas import (
    FAINT,
    figure,
    legend,
)
from tourney.report.numerals import Unit
from tourney.report.plots import BLUE, games_axis


def narrowing(path: pd.DataFrame, margin: float, unit: Unit, ax: Axes | None = None) -> Figure:
    margin *= unit.scale
    path = path.assign(
        **{end: unit.scale * path[end] for end in ("difference", "ci_low", "ci_high")}
    )
    plot, (axes,) = figure("The difference, as games add up", 4, ax)
    known = path[np.isfinite(path["ci_high"])]
    axes.axhspan(
        -margin, margin, color="#E69F00", alpha=0.3, linewidth=0, label="Margin of equivalence"
    )
    axes.fill_between(
        known["games"],
        known["ci_low"],
        known["ci_high"],
        color=BLUE,
        alpha=0.18,
        label="Sequential 95% interval",
    )
    axes.plot(path["games"], path["difference"], color=BLUE, label="First less second")
    axes.axhline(0, color=FAINT, linewidth=0.8)
    if len(known):
        low, high = known["ci_low"].iloc[-1], known["ci_high"].iloc[-1]
        axes.set_ylim(
            min(low - 2.5 * (high - low), -1.2 * margin),
            max(high + 2.5 * (high - low), 1.2 * margin),
        )
    games_axis(axes)
    axes.set_ylabel(unit.difference)
    legend(axes, ax is None)
    return plot
