"""What the benchmarks share: timing, quiet runs, and rows of ratios."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any, NamedTuple

import tourney
from tourney.report.terminal import show_table

QUIET = {"report": False, "progress": False}


class Row(NamedTuple):
    name: str
    ours: str
    baseline: str
    ratio: float


def timed(action: Callable[[], object]) -> float:
    began = perf_counter()
    action()
    return perf_counter() - began


def side_by_side(*measures: Callable[[], float]) -> list[float]:
    """The median of three turns for each."""
    turns = [[measure() for measure in measures] for _ in range(3)]
    return list(map(median, zip(*turns, strict=True)))


@contextmanager
def played(*strategies: Any, **options: Any) -> Iterator[tuple[tourney.Results, float]]:
    """A run on one core, and its seconds from config to stored results and moves."""
    with tempfile.TemporaryDirectory() as out:
        began = perf_counter()
        results = tourney.run(strategies=list(strategies), workers=0, out=out, **QUIET, **options)
        yield results, perf_counter() - began


def run_once(folder: Path, config: str | None = None, **options: Any) -> tourney.Results:
    """A quiet run, or the rest of the one that is in the folder already."""
    if (folder / "run.json").exists():
        return tourney.resume(folder, **QUIET)
    return tourney.run(config, out=folder, **QUIET | options)


def about(mean: float, high: float, digits: int = 0) -> str:
    return f"{mean:+.{digits}f} ± {high - mean:.{digits}f}"


def show(title: str, rows: list[Row]) -> None:
    cells = [[*row[:3], f"{row.ratio:,.{2 * (row.ratio < 10)}f}"] for row in rows]
    show_table([title, "Ours", "Baseline", "Ratio"], cells)
    print(flush=True)
