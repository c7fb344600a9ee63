"""How busy each job keeps twelve workers.

The entrant sleeps through its moves, so two cores can stand in for twelve. The share is the time
that workers spent playing, from the first results to the last, out of all that they had.
"""

import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from time import monotonic
from unittest.mock import patch

import tourney
from tourney.jit import CACHE_VARIABLE, cache_folder
from tourney.workers.backlog import Backlog
from tourney.workers.private_ray import private_ray

WORKERS = 12
SLEEPER = """
import time
from tourney import Strategy

class Sleeper(Strategy):
    joker: float = 20

    def play(self, turn):
        time.sleep(0.04)
        return turn.best_play(lambda tile: self.joker if tile.is_joker else tile.points)
"""
OPTIONS = {"workers": WORKERS, "seed": 1, "report": False, "progress": False}
FIELD = ["a.py", "hoarder"]
JOBS = {
    "run": lambda: tourney.run(strategies=FIELD, games=600, **OPTIONS),
    "grid": lambda: tourney.grid("g", strategies=FIELD, vary="jokers=0,1,2", games=200, **OPTIONS),
    "compare": lambda: tourney.compare("a.py", "most-tiles", games=400, **OPTIONS),
    "league": lambda: tourney.league("l", strategies="a.py", **OPTIONS),
    "tune": lambda: tourney.tune(
        "a.py", "most-points", ranges="joker=-9:50", trials=12, games=60, **OPTIONS
    ),
    "exploit": lambda: tourney.exploit("a.py", games=512, **OPTIONS),
}


def busy_share(job: str) -> tuple[float, float]:
    """With the seconds that it is a share of."""
    spans = []
    finish = Backlog.finish

    def timed(backlog: Backlog, asked: range, batch: object) -> None:
        spans.append((monotonic() - batch.seconds, monotonic()))
        finish(backlog, asked, batch)

    with (
        tempfile.TemporaryDirectory() as folder,
        chdir(folder),
        patch.object(Backlog, "finish", timed),
    ):
        Path("a.py").write_text(SLEEPER)
        JOBS[job]()
    first, last = spans[0][1], spans[-1][1]
    played = sum(end - max(start, first) for start, end in spans)
    return played / WORKERS / (last - first), last - first


if __name__ == "__main__":
    cache = {CACHE_VARIABLE: str(cache_folder().parent)}
    with patch.dict("os.environ", cache), private_ray(WORKERS):
        for name in sys.argv[1:] or JOBS:
            share, seconds = busy_share(name)
            print(f"{name:8} {share:4.0%} busy over {seconds:.0f} s", flush=True)
