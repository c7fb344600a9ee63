"""What all plots share: colours, labels, layout and saving. It changes no global setting."""

import io
import warnings
from collections.abc import Sequence
from functools import cache
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from tourney.messages import notify

INK, FAINT, RULE = "#1f2430", "#5b6472", "#e3e6ea"
# Text of this size in a plot of this width is still over 11 px on a phone.
WIDTH, TEXT = 4.8, 11
DPI = 160
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


class Plot(Figure):
    """A matplotlib figure that shows itself in Jupyter, whether or not pyplot is in use."""

    def _repr_png_(self) -> bytes:
        return render(self, "png")


def _within(ax: Axes, title: str, rows: int) -> list[Axes]:
    """The caller's axes, or as many panels in their place."""
    panels = [ax]
    if rows > 1:
        ax.set_axis_off()
        room = 1 / rows
        panels = [ax.inset_axes((0, 1 - (row + 0.9) * room, 1, 0.65 * room)) for row in range(rows)]
    ax.set_title(title, loc="left", fontsize=TEXT, fontweight="bold", color=INK, parse_math=False)
    return panels


def figure(
    title: str, height: float, ax: Axes | None = None, rows: int = 1, width: float = WIDTH
) -> tuple[Figure, list[Axes]]:
    """A new figure, unless it is to be drawn on `ax`."""
    if ax is not None:
        plot = ax.figure.figure
        panels = _within(ax, title, rows)
    else:
        layout = ConstrainedLayoutEngine(w_pad=0.08, wspace=0.06)
        plot = Plot(figsize=(max(WIDTH, width), height), layout=layout, facecolor="white")
        plot.suptitle(
            title,
            x=0.012,
            ha="left",
            fontsize=TEXT + 1,
            fontweight="bold",
            color=INK,
            parse_math=False,
        )
        panels = list(plot.subplots(rows, squeeze=False).flat)
    for axes in panels:
        axes.spines[:].set_visible(False)
        axes.tick_params(which="both", length=0, labelsize=TEXT, labelcolor=INK)
        axes.xaxis.label.set_fontsize(TEXT)
        axes.yaxis.label.set_fontsize(TEXT)
        axes.grid(color=RULE, linewidth=0.8)
        axes.set_axisbelow(True)
    return plot, panels


def legend(axes: Axes, outside: bool, *entries: Any) -> None:
    """Below a figure of ours, and inside a caller's axes."""
    owner = axes.figure if outside else axes
    place: Any = "outside lower left" if outside else "best"
    for text in owner.legend(*entries, loc=place, frameon=False, fontsize=TEXT).get_texts():
        text.set_parse_math(False)


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), names, parse_math=False)
    axes.set_ylim(len(names) - 0.4, -0.6)


def name_line_ends(
    axes: Axes, ends: Sequence[tuple[float, float]], names: Sequence[str], tints: Sequence[str]
) -> None:
    """Names lines at the right edge, moved apart where they would overlap."""
    bottom, top = axes.get_ylim()
    heights = (np.array([y for _, y in ends]) - bottom) / (top - bottom)
    gap = min(0.225 * axes.figure.dpi / axes.bbox.height, 1 / len(ends))
    order = np.argsort(heights, kind="stable")
    steps = gap * np.arange(len(ends))
    # Pushing up and pushing down both keep the gaps, so their mean does too.
    base = heights[order] - steps
    middle = (np.maximum.accumulate(base) + np.minimum.accumulate(base[::-1])[::-1]) / 2
    for line, height in zip(order, np.clip(middle, 0, 1 - steps[-1]) + steps, strict=True):
        axes.annotate(
            names[line],
            ends[line],
            (1.06, height),
            textcoords="axes fraction",
            va="center",
            fontsize=TEXT,
            color=INK,
            parse_math=False,
            arrowprops={
                "arrowstyle": "-",
                "color": tints[line],
                "linestyle": ":",
                "relpos": (0, 0.5),
                "patchA": None,
            },
        )


def settle(plot: Figure) -> None:
    """Lays a figure out for good. Otherwise each save would do that again, and draw it twice."""
    plot.set_dpi(DPI)
    with warnings.catch_warnings(action="ignore"):  # Saving it tells of missing letters.
        if layout := plot.get_layout_engine():
            layout.execute(plot)
    with mpl.rc_context({"figure.autolayout": False, "figure.constrained_layout.use": False}):
        plot.set_layout_engine(None)


def render(plot: Figure, kind: str) -> bytes:
    """The figure as "png", "svg" or "pdf". It keeps its text as text, and is the same each time."""
    out = io.BytesIO()
    settings = mpl.rc_context(
        {"svg.fonttype": "none", "svg.hashsalt": "tourney", "pdf.fonttype": 42}
    )
    with settings, warnings.catch_warnings(record=True, action="always") as raised:
        plot.savefig(out, format=kind, dpi=DPI, metadata=_UNDATED.get(kind))
    if kind != "svg" and any("Glyph" in str(warning.message) for warning in raised):
        _tell_of_boxes()
    return out.getvalue()


@cache
def _tell_of_boxes() -> None:
    notify(
        "The plots' font lacks some letters, which are boxes in PNG and PDF files. The page and "
        "the "
        "SVG files show them."
    )
