"""What `--by skill` gains, costs and covers: python -m benchmarks.skill [gains|coverage]"""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from time import process_time

import numpy as np
import pandas as pd

import tourney
from benchmarks.timing import played
from tourney.analysis.pairs import differences, pairs_of
from tourney.analysis.sequential import ConfidenceSequence, skill_looks
from tourney.analysis.skill import with_skill
from tourney.playing.luck_planner import LuckPlanner
from tourney.playing.play_loop import play
from tourney.report.terminal import show_table
from tourney.workers.dispatch import Workers

ENTRANTS = Path(__file__).with_name("skill_entrants")
GAINS = [
    ("must-lay", 2, "scorer", "most-points"),
    ("must-lay", 4, "scorer", "most-points"),
    ("must-lay", 2, "overlooker", "most-points"),
    ("classic", 2, "overlooker", "most-points"),
    ("rummy-cube", 2, "overlooker", "most-points"),
    ("classic", 3, "lookahead", "most-points"),
    ("rummy-cube", 2, "champion", "hoarder"),
    ("must-lay", 3, "edges", "novice"),
    ("must-lay", 2, "sampler", "most-points"),
    ("rummy-cube", 4, "sampler", "most-tiles"),
    ("classic", 2, "thrifty", "most-points"),
    ("rummy-cube", 3, "searcher", "most-points"),
    ("classic", 2, "gatherer", "hoarder"),
    ("classic", 4, "sleepy", "joker-saver"),
]
COVERAGE = [
    ("rummy-cube", 2, "blunderer", "most-points"),
    ("rummy-cube", 2, "faulter", "most-points"),
    ("must-lay", 2, "overlooker", "most-points"),
    ("rummy-cube", 2, "hoarder", "most-points"),
    ("rummy-cube", 2, "sleepy", "sleepy:salt=7"),
]
SHORT_RUNS = 400  # For each pairing.
Pairing = tuple[str, int, str, str]


def weighed(pairing: Pairing, blocks: int, rounds: int, seed: int) -> tuple[tourney.Results, float]:
    """Its results by skill, and the CPU seconds that the luck of a round took."""
    rules, players, *sides = pairing
    options = {"rules": rules, "players": players, "rounds": rounds, "plugins": ENTRANTS}
    with played(*sides, challenger=sides[0], games=blocks * players, seed=seed, **options) as run:
        began = process_time()
        with (workers := Workers(0, None)).closing():
            play(LuckPlanner([run[0].folder]), workers, progress=False)
        seconds = (process_time() - began) / (blocks * players * rounds)
        results = tourney.load(run[0].path, by="skill")
        _ = results.summary
        return results, seconds


def gains() -> None:
    weighed(("must-lay", 2, "most-tiles", "most-points"), 2, 1, 0)  # Compiles.
    rows = []
    for pairing in GAINS:
        results, seconds = weighed(pairing, 300, 2, 1)
        (own,) = results.standings.query("strategy == @pairing[2]").itertuples()
        gain = ((own.ci_high - own.ci_low) / (own.skill_high - own.skill_low)) ** 2
        unguarded = 1 / (1 - results.summary.luck_removed)
        rows.append([*pairing, gain, unguarded, 1000 * seconds])
        print(*rows[-1], file=sys.stderr)
    rows.append(["Median", "", "", "", *(median(row[at] for row in rows) for at in (4, 5, 6))])
    cells = [[*map(str, row[:4]), *(f"{one:.1f}" for one in row[4:])] for row in rows]
    header = ["Rules", "Seats", "Entrant", "Against", "Times fewer", "Without the guard", "ms"]
    show_table(header, cells, (0, 2, 3))


def pooled(pairing: Pairing) -> pd.DataFrame:
    """The blocks of ten runs, each with stand-ins of its own. Two rows make a block."""
    runs = (weighed(pairing, 150, 4, seed)[0] for seed in range(10))
    return pd.concat([run.summary.totals.blocks for run in runs], ignore_index=True)


def short_runs(pool: pd.DataFrame, rng: np.random.Generator) -> Iterator[pd.DataFrame]:
    for size in np.geomspace(20, 200, SHORT_RUNS).round().astype(int):
        rows = 2 * rng.integers(len(pool) // 2, size=size)[:, None] + [0, 1]
        yield pool.iloc[rows.ravel()].assign(block=np.arange(2 * size) // 2)


def twins_differ(pool: pd.DataFrame, rng: np.random.Generator, most: int = 20_000) -> float:
    gaps = np.array([differences(pool, by)["difference"] for by in ("points", "luck")])
    verdicts = []
    for _ in range(1000):
        sequence = ConfidenceSequence(1.0, "skill", looks=skill_looks(most))
        drawn = gaps[:, rng.integers(gaps.shape[1], size=most)] * rng.choice([-1, 1], most)
        sequence.read(*drawn)
        verdicts.append(sequence.standing.verdict in ("better", "worse"))
    return float(np.mean(verdicts))


def coverage() -> None:
    """The pool's luck is centred, since its own error would count against every short run."""
    rng = np.random.default_rng(0)
    rows = []
    for pairing in COVERAGE:
        pool = pooled(pairing)
        pool["block"] = np.arange(len(pool)) // 2
        luck = differences(pool, "luck")["difference"] / 2
        pool["luck"] -= pool.groupby("strategy", observed=True)["luck"].transform("mean")
        truth = differences(pool)["difference"].mean()
        held = []
        for blocks in short_runs(pool, rng):
            (pair,) = pairs_of(with_skill(blocks)[0], 1, "skill").itertuples()
            held.append(pair.ci_low <= truth <= pair.ci_high)
        mean_luck = f"{luck.mean():+.1f} ± {1.96 * luck.sem():.1f}"
        rows.append([*map(str, pairing), f"{np.mean(held):.1%}", mean_luck])
        print(*rows[-1], file=sys.stderr)
    show_table(["Rules", "Seats", "Entrant", "Against", "Held", "Mean luck"], rows, (0, 2, 3))
    print(f"The last two are twins, and are called different in {twins_differ(pool, rng):.1%}.")


if __name__ == "__main__":
    for name in sys.argv[1:] or ("gains", "coverage"):
        {"gains": gains, "coverage": coverage}[name]()
