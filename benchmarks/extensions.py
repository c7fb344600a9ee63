"""How often does extending a run make a false winner? python -m benchmarks.extensions

Blocks of the real engine are drawn with either sign, which makes the two sides exactly equal.
Each run is extended up to ten times, and stops as soon as it names a winner.
"""

import sys

import numpy as np
import pandas as pd

import tourney
from tourney.analysis.pairs import TOTALS, pairs_of
from tourney.analysis.sequential import first_less_second
from tourney.machine import Scratch
from tourney.report.terminal import show_table

DUELS = [
    ("hoarder", "one-at-a-time"),
    ("novice", "most-points"),
    ("most-points", "keep-pairs"),
]
GROWTHS = {"200 games more": 100 * np.arange(1, 12), "half as many more": 50 * 1.5 ** np.arange(11)}


def real_differences(duel: tuple[str, str], by: str, games: int) -> np.ndarray:
    with Scratch() as scratch:
        options = {"workers": 0, "report": False, "progress": False, "out": scratch / "r"}
        found = tourney.run(strategies=duel, games=games, rounds=1, by=by, seed=1, **options)
        return first_less_second(found.rounds, found.manifest)


def names_a_winner(differences: np.ndarray, by: str, sequential: bool) -> bool:
    count = len(differences)
    sides = np.column_stack([differences, -differences]).ravel() + (by == "wins")
    labels = pd.Categorical.from_codes(np.tile([0, 1], count), ["a", "b"])
    blocks = pd.DataFrame(
        {"block": np.arange(2 * count) // 2, "strategy": labels, TOTALS[by]: sides}
    )
    blocks = blocks.assign(lineup=0, seats=2, games=2)
    return bool(pairs_of(blocks, 2 * count, by, sequential)["decided"][0])


def false_winners(pool: np.ndarray, by: str, sizes: np.ndarray, runs: int) -> float:
    rng = np.random.default_rng(0)
    named = 0
    for _ in range(runs):
        drawn = rng.choice([*pool, *-pool], int(sizes[-1]))
        named += any(names_a_winner(drawn[: int(size)], by, size > sizes[0]) for size in sizes)
    return named / runs


def main(runs: int) -> None:
    rows = []
    for duel in DUELS:
        for by in ("points", "wins"):
            pool = real_differences(duel, by, 8_000)
            shares = [f"{false_winners(pool, by, sizes, runs):.1%}" for sizes in GROWTHS.values()]
            rows.append([" and ".join(duel), by, *shares])
    show_table(["Blocks of", "By", *GROWTHS], rows, (0, 1))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
