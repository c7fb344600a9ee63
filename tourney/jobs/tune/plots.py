"""A tuning's plot of each parameter."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tourney.report.canvas import (
    figure,
    legend,
)
from tourney.report.plots import BLUE


def trials(
    table: pd.DataFrame, parameter: str, chosen: object, axis: str, ax: Axes | None = None
) -> Figure:
    """`table` has for each trial a `value` of the parameter, a `score` and whether it `stopped`."""
    plot, (axes,) = figure(f"Trials of {parameter}", 3.8, ax)
    numeric = all(
        isinstance(value, int | float) and not isinstance(value, bool) for value in table["value"]
    )
    names = list(dict.fromkeys(map(str, table["value"])))
    places = table["value"] if numeric else table["value"].map(str).map(names.index)
    for stopped, own in table.groupby("stopped"):
        look = ("none", "Stopped early") if stopped else (BLUE, "Trial")
        axes.scatter(
            places[own.index], own["score"], 24, edgecolor=BLUE, facecolor=look[0], label=look[1]
        )
    place = chosen if numeric else names.index(str(chosen))
    axes.axvline(place, color="#D55E00", linestyle="--", label="Best trial")  # type: ignore[arg-type]
    if not numeric:
        axes.set_xticks(range(len(names)), names, parse_math=False)
    axes.set_xlabel(parameter, parse_math=False)
    axes.set_ylabel(axis)
    legend(axes, ax is None)
    return plot
