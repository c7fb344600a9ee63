"""Holds dry runs against the real ones: python -m benchmarks.forecast

The chance is from 200 resamples of the real run's blocks, with the closest pair's difference moved
to what the dry run had called detectable.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np

import tourney
from tourney.analysis.pairs import pairs_of
from tourney.report.terminal import show_table

PLAIN_HOARDER = str(Path(__file__).with_name("plain_hoarder.py"))
FIELDS = [
    (["most-points", "most-tiles"], "--games 40000 --rounds 1"),
    (["hoarder", "novice", "joker-saver", "keep-pairs", "random"], "--games 3000"),
    ([PLAIN_HOARDER, "one-at-a-time", "novice"], "--games 4000 --rounds 1 --players 2 --workers 2"),
]


def chance(results: tourney.Results, pair: list[str], detectable: float) -> float:
    blocks = results._totals.blocks
    both = blocks[blocks["strategy"].isin(pair)].groupby("block").size() == 2
    moved = blocks["block"].isin(both.index[both]) & (blocks["strategy"] == pair[0])
    found = results.pairs.set_index(["a", "b"])["difference"][tuple(pair)]
    blocks = blocks.assign(score=blocks["score"] + moved * blocks["seats"] * (detectable - found))
    lineups = blocks.drop_duplicates("block").groupby("lineup")
    decided = []
    for seed in range(200):
        drawn = lineups.sample(frac=1, replace=True, random_state=seed)[["block"]]
        again = drawn.assign(place=np.arange(len(drawn))).merge(blocks)
        pairs = pairs_of(again.assign(block=again["place"]), results.summary.games)
        decided.append(pairs.set_index(["a", "b"])["decided"][tuple(pair)])
    return float(np.mean(decided))


def row(field: list[str], flags: str) -> list[str]:
    command = [sys.executable, "-m", "tourney", "run", *flags.split(), "--json"]
    command += [word for one in field for word in ("-s", one)]
    forecast = json.loads(
        subprocess.check_output([*command, "--dry-run"], stderr=subprocess.DEVNULL)
    )
    with tempfile.TemporaryDirectory() as out:
        began = perf_counter()
        subprocess.run([*command, "--out", out], check=True, capture_output=True)
        seconds = perf_counter() - began
        found = chance(tourney.load(out), forecast["pair"], forecast["detectable"])
    times = [f"{forecast['seconds']:.0f} s", f"{seconds:.0f} s"]
    return [
        ", ".join(forecast["entrants"]),
        *times,
        f"{forecast['detectable']:.2f}",
        f"{found:.0%}",
    ]


if __name__ == "__main__":
    show_table(["Field", "Forecast", "Took", "Detectable", "Found"], [row(*one) for one in FIELDS])
