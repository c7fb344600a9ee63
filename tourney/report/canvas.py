"""What all plots share: colours, labels, layout and saving. It changes no global setting.

Only this file imports matplotlib, and only once something is drawn.
"""

import io
import warnings
from collections.abc import Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tourney.messages import notify

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

INK, FAINT, RULE = "#1f2430", "#5b6472", "#e3e6ea"
BLUE, RED = "#0072B2", "#D55E00"
# Text of this size in a plot of this width is still over 11 px on a phone.
WIDTH, TEXT = 4.8, 11
DPI = 160
AS_WRITTEN: dict[str, Any] = {"color": INK, "parse_math": False}
_LEADER = {"arrowstyle": "-", "linestyle": ":", "relpos": (0, 0.5), "patchA": None}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


class Canvas:
    """Where one plot goes: on a new figure, unless it is to be drawn on a caller's `ax`."""

    figure: "Figure"

    def __init__(self, title: str, ax: "Axes | None") -> None:
        self.title = title
        self.ax = ax

    def panels(self, height: float, rows: int = 1, width: float = WIDTH) -> list["Axes"]:
        panels = self._within(self.ax, rows) if self.ax else self._new(height, rows, width)
        for axes in panels:
            axes.spines[:].set_visible(False)
            axes.tick_params(which="both", length=0, labelsize=TEXT, labelcolor=INK)
            axes.xaxis.label.set_fontsize(TEXT)
            axes.yaxis.label.set_fontsize(TEXT)
            axes.grid(color=RULE, linewidth=0.8)
            axes.set_axisbelow(True)
        return panels

    def _within(self, ax: "Axes", rows: int) -> list["Axes"]:
        """The caller's axes, or as many panels in their place."""
        self.figure = ax.figure.figure
        ax.set_title(self.title, loc="left", fontsize=TEXT, fontweight="bold", **AS_WRITTEN)
        if rows == 1:
            return [ax]
        ax.set_axis_off()
        room = 1 / rows
        return [ax.inset_axes((0, 1 - (row + 0.9) * room, 1, 0.65 * room)) for row in range(rows)]

    def _new(self, height: float, rows: int, width: float) -> list["Axes"]:
        from matplotlib.figure import Figure
        from matplotlib.layout_engine import ConstrainedLayoutEngine

        layout = ConstrainedLayoutEngine(w_pad=0.08, wspace=0.06)
        plot = self.figure = Figure((max(WIDTH, width), height), layout=layout, facecolor="white")
        # So it shows itself in Jupyter, whether or not pyplot is in use.
        vars(plot)["_repr_png_"] = partial(render, plot, "png")
        plot.suptitle(self.title, x=0.012, ha="left", size=TEXT + 1, weight="bold", **AS_WRITTEN)
        return list(plot.subplots(rows, squeeze=False).flat)

    def legend(self, axes: "Axes", *entries: Any) -> None:
        """Below a figure of ours, and inside a caller's axes."""
        owner = axes if self.ax else axes.figure
        place: Any = "best" if self.ax else "outside lower left"
        for text in owner.legend(*entries, loc=place, frameon=False, fontsize=TEXT).get_texts():
            text.set_parse_math(False)


def few_ticks(axis: "Axis", most: int = 4, **how: Any) -> None:
    from matplotlib.ticker import MaxNLocator

    axis.set_major_locator(MaxNLocator(most, **how))


def games_axis(axes: "Axes") -> None:
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    axes.locator_params("x", subs=(1,) if high > 20 * low else (1, 3), numticks=4)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.xaxis.set_minor_formatter("")
    axes.set_xlabel("Games played")


def name_rows(axes: "Axes", names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), names, parse_math=False)
    axes.set_ylim(len(names) - 0.4, -0.6)


def name_line_ends(
    axes: "Axes", ends: Sequence[tuple[float, float]], names: Sequence[str], tints: Sequence[str]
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
            arrowprops=_LEADER | {"color": tints[line]},
            **AS_WRITTEN,
        )


def settle(plot: "Figure") -> None:
    """Lays a figure out for good. Otherwise each save would do that again, and draw it twice."""
    import matplotlib as mpl

    plot.set_dpi(DPI)
    with warnings.catch_warnings(action="ignore"):  # Saving it tells of missing letters.
        if layout := plot.get_layout_engine():
            layout.execute(plot)
    with mpl.rc_context({"figure.autolayout": False, "figure.constrained_layout.use": False}):
        plot.set_layout_engine(None)


def render(plot: "Figure", kind: str) -> bytes:
    """The figure as "png", "svg" or "pdf". It keeps its text as text, and is the same each time."""
    import matplotlib as mpl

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
        "the SVG files show them."
    )
