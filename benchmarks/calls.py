"""A model with 200 ms of latency, 4% illegal answers and 1% errors: python -m benchmarks.calls"""

import os
from pathlib import Path

from benchmarks.timing import played
from tests.support.mock_model import ENTRANT, mock_model
from tourney.machine import Scratch
from tourney.report.terminal import show_table


def calls_a_second(model: Path, games: int, **options: int) -> tuple[float, list[str]]:
    with mock_model(0.2, 0.04, 0.01) as mock:
        os.environ["MODEL_URL"] = mock.url
        with played(str(model), "most-points", games=games, seed=1, **options) as (results, took):
            own = results.standings.set_index("strategy").loc["model"]
            counts = [f"{own[name]:,.0f} of {mock.counts[kind]:,}" for name, kind in COUNTS.items()]
    return own["calls"] / took, counts


COUNTS = {"calls": "calls", "faults": "illegal", "retries": "errors"}

if __name__ == "__main__":
    with Scratch() as scratch:
        (model := scratch / "model.py").write_text(ENTRANT)
        single, counts = calls_a_second(model, 8, concurrency=1)
        rows = [["1", *counts, f"{single:.1f}", "1.0"]]
        rate, counts = calls_a_second(model, 200)
        rows.append(["16", *counts, f"{rate:.1f}", f"{rate / single:.1f}"])
    header = ["At once", "Calls", "Faults", "Retries", "Calls a second", "Times as fast"]
    show_table(header, rows)
