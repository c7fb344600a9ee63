"""What a process for each strategy costs: python -m benchmarks.isolation"""

import tempfile
from functools import partial
from pathlib import Path

from benchmarks.timing import Row, played, show, side_by_side
from tourney.children.sandbox import why_unavailable

SOURCE = """
import time
from tourney import Strategy

class InAFile(Strategy):
    thought: float = 0

    def play(self, turn):
        until = self.thought and time.perf_counter() + self.thought
        while until and time.perf_counter() < until:
            pass
        return turn.best_play(lambda tile: tile.points)
"""


def rows(seed: int) -> list[Row]:
    found = []
    isolations = ["process", *["sandbox"] * (not why_unavailable())]
    with tempfile.TemporaryDirectory() as scratch:
        (file := Path(scratch, "in_a_file.py")).write_text(SOURCE)

        def rate(thought: float, games: int, isolation: str) -> float:
            options = {"games": games, "seed": seed, "isolation": isolation}
            with played(f"{file}:thought={thought}", "most-tiles", **options) as (_, seconds):
                return 4 * games / seconds

        rate(0, 2, "process")  # The server starts.
        for name, thought, games in (("greedy", 0, 1500), ("1 ms", 0.001, 60)):
            measures = (partial(rate, thought, games, one) for one in ("none", *isolations))
            alone, *others = side_by_side(*measures)
            for isolation, own in zip(isolations, others, strict=True):
                figures = (f"{own:,.0f} /s", f"{alone:,.0f} /s", own / alone)
                found.append(Row(f"a {name} file, {isolation} against none", *figures))
    return found


if __name__ == "__main__":
    show("Isolation", rows(1))
