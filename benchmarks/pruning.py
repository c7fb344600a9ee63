"""What pruning saves a search, and what it costs: python -m benchmarks.pruning"""

import tempfile

import tourney
from benchmarks.timing import QUIET
from tourney.report.terminal import show_table

SEARCH = {"games": 600, "final_games": 1200, "rounds": 1, "workers": 0, **QUIET}


def row(seed: int) -> list[str]:
    cells = [str(seed)]
    for prune in (True, False):
        with tempfile.TemporaryDirectory() as out:
            found = tourney.tune(
                "hoarder:danger=10",
                ["most-points", "joker-saver"],
                seed=seed,
                prune=prune,
                out=out,
                **SEARCH,
            )
        cells += [f"{found.search_games:,}", f"{found.score.mean:+.1f}"]
    return cells


if __name__ == "__main__":
    header = ["Seed", "Games, pruned", "Winner's score", "Games, whole", "Winner's score"]
    show_table(header, [row(seed) for seed in range(1, 6)])
