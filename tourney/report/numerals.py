"""Numbers, as the reports write them."""

import math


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
    interval = (
        f"95% interval {span(low, high)}"
        if math.isfinite(high - low)
        else "one block gives no interval"
    )
    return f"{signed(mean, digits_for(low, high))} {unit} ({interval})"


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
    shown = names if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
