"""What a league gets from its games, and how it scales.

python -m benchmarks.league order|scale [DIR]. The leagues are kept in DIR, if one is given.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from time import process_time

import pandas as pd

import tourney
from benchmarks.timing import QUIET, timed
from tourney.report.terminal import say

MIXED = [
    *"novice random most-tiles most-points keep-pairs score-aware one-at-a-time".split(),  # noqa: SIM905
    "hoarder:danger=[0,3,6,9,12]",
    "hoarder:pool=[20,40,60]",
    "joker-saver:release_at=[0,2,4,7,10]",
    "late-opener:tiles=[6,9,12,16]",
]
DOZEN = [*MIXED[:7], "hoarder", "joker-saver:release_at=[1,3]", "late-opener:tiles=[6,9]"]
SAME = {"strategies": MIXED, "rounds": 1, "players": 2, "workers": 0, **QUIET}
SEEDS = range(1, 6)
CAPS = (256, 512, 1024)
RUN_GAMES = (6_144, 12_288, 24_576, 36_864, 73_728)
SCALE_GAMES = 512  # The most for one entrant.


def ordered(standings: pd.DataFrame) -> int:
    """Each pair that is in order lowers the best rank of one entrant by one."""
    return int((standings["rank_best"] - 1).sum())


def leagues(scratch: Path, seed: int) -> Iterator[dict[str, object]]:
    for most in CAPS:
        began = process_time()
        played = tourney.league(
            scratch / f"{seed}-{most}", max_games=most, final=0, seed=seed, **SAME
        )
        standings = played.standings
        yield {
            "kind": "league",
            "size": most,
            "games": standings["games"].sum(),
            "pairs": ordered(standings),
            "CPU seconds": process_time() - began,
        }


def runs(scratch: Path, seed: int) -> Iterator[dict[str, object]]:
    """One run, which is extended again and again."""
    began = process_time()
    path = tourney.run(games=2, out=scratch / f"{seed}-run", seed=seed, **SAME).path
    for games in RUN_GAMES:
        standings = tourney.resume(path, games=games, workers=0, **QUIET).standings
        found = {"games": games, "pairs": ordered(standings), "CPU seconds": process_time() - began}
        yield {"kind": "run", "size": games} | found


def order(scratch: Path) -> None:
    rows = [row for seed in SEEDS for kind in (leagues, runs) for row in kind(scratch, seed)]
    say("Pairs put in order, of 276 among 24 entrants, as means over the seeds:")
    say(pd.DataFrame(rows).groupby(["kind", "size"]).mean().round(1).to_string())


def field(size: int) -> list[str]:
    """Hoarders and prompt players in turn, after a novice. No two are the same entrant."""
    styles = [
        "hoarder:danger={},pool={}",
        "late-opener:danger={},tiles={}",
        "score-aware:danger={},lead={}",
    ]
    specs = [
        styles[number % 3].format(number // 3 % 15, 3 + 4 * (number // 45))
        for number in range(size - 1)
    ]
    return ["novice", *specs]


def scale(scratch: Path) -> None:
    def seconds(name: str, strategies: list[str], **options: object) -> float:
        return timed(
            lambda: tourney.league(
                scratch / name, strategies=strategies, seed=1, progress=False, **options
            )
        )

    say(f"A dozen, with the defaults: {seconds('dozen', DOZEN):.0f} s")
    few, many = (seconds(str(size), field(size), max_games=SCALE_GAMES) for size in (20, 200))
    say(
        f"With --max-games {SCALE_GAMES}, 20 entrants: {few:.0f} s, and 200: {many:.0f} s "
        f"({many / few:.1f} times)"
    )
    more = seconds("200", ["joker-saver:release_at=5"])
    say(f"A 201st: {more:.0f} s (1/{many / more:.0f} of that)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        {"order": order, "scale": scale}[sys.argv[1]](Path(sys.argv[2] if sys.argv[2:] else folder))
