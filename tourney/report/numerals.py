"""Numbers and names, as the reports write them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    import pandas as pd

NEGLIGIBLE = 1e-9  # What rounding can leave of a difference.
# Okabe and Ito's colours without their yellow, then some of Paul Tol's muted ones.
_SAFE = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#332288",
    "#999933",
    "#882255",
    "#444444",
)
_LONGEST_NAME = 22


class Cell(str):
    """Text for a table that knows its number, to sort by, and the interval that goes with it."""

    size: float
    figure: str
    aside: str

    def __new__(cls, figure: str, size: float, aside: str = "") -> Self:
        cell = super().__new__(cls, f"{figure} ({aside})" if aside else figure)
        cell.figure = figure
        cell.size = float(size) if math.isfinite(size) else 0.0
        cell.aside = aside
        return cell

    def beside(self, aside: str) -> "Cell":
        return Cell(self.figure, self.size, str(aside))


def styled(value: float, style: str = ",") -> Cell:
    return Cell(f"{value:{style}}", value)


def signed(value: float, digits: int = 1) -> Cell:
    text = f"{value:+,.{digits}f}"
    return Cell(text[1:] if not text.strip("+-0.") else text, value)


def _digits_to_show(value: float) -> int:
    """The decimals without which it would be printed as zero."""
    return math.floor(1 - math.log10(2 * abs(value))) if NEGLIGIBLE < abs(value) < 1 else 0


def digits_for(low: float, high: float) -> int:
    """Decimals enough to show an interval's width, and on which side of zero its ends lie."""
    width = 1 - math.floor(math.log10(high - low)) if NEGLIGIBLE < high - low < 1 else 1
    return max(width, _digits_to_show(min(abs(low), abs(high))))


def span(low: float, high: float) -> Cell:
    if not math.isfinite(high - low):
        return Cell("no interval", 0)
    digits = digits_for(low, high)
    return Cell(f"{signed(low, digits)} to {signed(high, digits)}", low)


def _mean(mean: float, low: float, high: float) -> Cell:
    """One that is not zero gets the decimals to show that."""
    return signed(mean, max(_digits_to_show(mean), digits_for(low, high)))


def with_interval(mean: float, low: float, high: float, unit: str = "points per game") -> str:
    known = math.isfinite(high - low)
    interval = f"95% interval {span(low, high)}" if known else "one block gives no interval"
    return f"{_mean(mean, low, high)} {unit} ({interval})"


@dataclass(frozen=True)
class Unit:
    """How figures in one measure are written. A share of wins is shown in hundredths."""

    scale: int
    name: str
    heading: str
    axis: str
    difference: str
    """For an axis of differences."""

    def cells(self, mean: float, low: float, high: float) -> list[Cell]:
        """A difference and its interval."""
        mean, low, high = (self.scale * value for value in (mean, low, high))
        return [_mean(mean, low, high), span(low, high)]

    def level(self, mean: float, low: float, high: float) -> list[Cell]:
        """A strategy's own figure and its interval."""
        if self.scale == 1:
            return self.cells(mean, low, high)
        style = f".{max(1, digits_for(1, 1 + 100 * (high - low)) - 1)}%"
        return [styled(mean, style), Cell(bounded(mean, low, high, style).aside, low)]

    def even(self, players: int) -> float:
        """A strategy's own figure if all are equal."""
        return 0 if self.scale == 1 else 1 / players

    def title(self, difference: str) -> str:
        """For a column of differences."""
        return difference if self.scale == 1 else f"{difference}, in percentage points"

    def bare(self, mean: float) -> str:
        """A strategy's own figure, without its interval."""
        return signed(mean, max(1, _digits_to_show(mean))) if self.scale == 1 else f"{mean:.1%}"

    def gap(self, mean: float, low: float, high: float) -> str:
        return with_interval(self.scale * mean, self.scale * low, self.scale * high, self.name)

    def own(self, mean: float, low: float, high: float) -> str:
        if self.scale == 1:
            return with_interval(mean, low, high)
        return "{} of games won (95% interval {})".format(*self.level(mean, low, high))


UNITS = {
    "points": Unit(1, "points per game", "Mean score", "Mean score per game", "Points per game"),
    "skill": Unit(1, "points per game", "Skill", "Skill, in points per game", "Points per game"),
    "wins": Unit(
        100,
        "percentage points of games won",
        "Win rate",
        "Games won, %",
        "Percentage points of games won",
    ),
}


def rank_range(best: int, worst: int) -> str:
    return str(best) if best == worst else f"{best}-{worst}"


def bounded(mean: float, low: float, high: float, style: str) -> Cell:
    ends = f"{low:{style}} to {high:{style}}" if math.isfinite(high - low) else "no interval"
    return styled(mean, style).beside(ends)


def p_value(p: float) -> Cell:
    return Cell("< 0.001", p) if p < 0.001 else styled(p, ".3f")


def duration(seconds: float) -> Cell:
    for unit, size in (("days", 86_400), ("h", 3_600), ("min", 60), ("s", 1), ("ms", 1e-3)):
        if seconds >= 2 * size:
            return Cell(f"{seconds / size:,.0f} {unit}", seconds)
    return Cell(f"{seconds * 1e6:,.0f} µs", seconds)


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def mishaps(row: Any) -> str:
    """The `faults` and `deaths` of a row, in words. Empty if it has none."""
    counts = ((row.faults, "fault"), (row.deaths, "process death"))
    return " and ".join(counted(count, noun) for count, noun in counts if count)


def listed(names: list[str], most: int = 8) -> str:
    if len(names) > most:
        names = [*names[: most - 1], counted(len(names) - most + 1, "other")]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def colours(labels: Sequence[str]) -> dict[str, str]:
    """Colours for the first few. Names stand beside them, so colour is never the only cue."""
    return dict(zip(labels, _SAFE, strict=False))


def short_names(labels: Sequence[str]) -> list[str]:
    """Long labels without their middles. Should two then be alike, all get their rank in front."""
    half = _LONGEST_NAME // 2
    names = [
        label if len(label) <= _LONGEST_NAME else f"{label[:half]}…{label[1 - half :]}"
        for label in labels
    ]
    if len(set(names)) == len(names):
        return names
    return [f"{rank}. {name}" for rank, name in enumerate(names, 1)]


def rows(table: "pd.DataFrame") -> list[Any]:
    return list(table.itertuples(index=False))
