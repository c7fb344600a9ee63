"""Numbers, as the reports write them."""

import math
from dataclasses import dataclass


def signed(value: float, digits: int = 1) -> str:
    text = f"{value:+,.{digits}f}"
    return text[1:] if not text.strip("+-0.") else text


def digits_for(low: float, high: float) -> int:
    """Decimals enough to show an interval's width, and on which side of zero its ends lie."""
    return 2 if 0 < high - low < 1 or 0 < min(abs(low), abs(high)) < 0.05 else 1


def span(low: float, high: float) -> str:
    if not math.isfinite(high - low):
        return "no interval"
    return f"{signed(low, digits_for(low, high))} to {signed(high, digits_for(low, high))}"


def with_interval(mean: float, low: float, high: float, unit: str = "points per game") -> str:
    known = math.isfinite(high - low)
    interval = f"95% interval {span(low, high)}" if known else "one block gives no interval"
    return f"{signed(mean, digits_for(low, high))} {unit} ({interval})"


@dataclass(frozen=True)
class Unit:
    """How figures in one measure are written. A share of wins is shown in hundredths."""

    scale: int
    name: str
    axis: str

    def cells(self, mean: float, low: float, high: float) -> list[str]:
        """A difference and its interval."""
        mean, low, high = (self.scale * value for value in (mean, low, high))
        return [signed(mean, digits_for(low, high)), span(low, high)]

    def level(self, mean: float, low: float, high: float) -> list[str]:
        """A strategy's own figure and its interval."""
        if self.scale == 1:
            return self.cells(mean, low, high)
        return [
            f"{mean:.1%}",
            f"{low:.1%} to {high:.1%}" if math.isfinite(high - low) else "no interval",
        ]

    def gap(self, mean: float, low: float, high: float) -> str:
        return with_interval(self.scale * mean, self.scale * low, self.scale * high, self.name)

    def own(self, mean: float, low: float, high: float) -> str:
        if self.scale == 1:
            return with_interval(mean, low, high)
        return "{} of games won (95% interval {})".format(*self.level(mean, low, high))


UNITS = {
    "points": Unit(1, "points per game", "Mean score per game"),
    "wins": Unit(100, "percentage points of games won", "Games won, %"),
}


def rank_range(best: int, worst: int) -> str:
    return str(best) if best == worst else f"{best}-{worst}"


def bounded(mean: float, low: float, high: float, style: str) -> str:
    ends = f"{low:{style}} to {high:{style}}" if math.isfinite(high - low) else "no interval"
    return f"{mean:{style}} ({ends})"


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def duration(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("h", 3_600), ("min", 60), ("s", 1), ("ms", 1e-3)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds * 1e6:,.0f} µs"


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def listed(names: list[str], most: int = 8) -> str:
    shown = (
        names
        if len(names) <= most
        else [*names[: most - 1], counted(len(names) - most + 1, "other")]
    )
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
