"""What a league gets from its games, and how it scales.

python -m benchmarks.league order|scale [DIR]. The leagues are kept in DIR, if one is given.
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd

import tourney
from benchmarks.timing import QUIET, timed
from tourney.report.terminal import say, show_table
from tourney.workers.private_ray import private_ray

MIXED = [
    *(
        "novice",
        "random",
        "most-tiles",
        "most-points",
        "keep-pairs",
        "score-aware",
        "one-at-a-time",
    ),
    "hoarder:danger=[0,3,6,9,12]",
    "hoarder:pool=[20,40,60]",
    "joker-saver:release_at=[0,2,4,7,10]",
    "late-opener:tiles=[6,9,12,16]",
]
DOZEN = [*MIXED[:7], "hoarder", "joker-saver:release_at=[1,3]", "late-opener:tiles=[6,9]"]
SCALE_GAMES = 512  # The most for one entrant.


def ordered(standings: pd.DataFrame) -> int:
    """Each pair that is in order lowers the best rank of one entrant by one."""
    return int((standings["rank_best"] - 1).sum())


def order(scratch: Path) -> None:
    rows = []
    same = {"strategies": MIXED, "rounds": 1, "seed": 1, "players": 2, **QUIET}
    with private_ray():
        for most in (256, 1024):
            league = tourney.league(scratch / "league", max_games=most, final=0, **same).standings
            games = int(league["games"].sum())
            runs = [
                tourney.run(games=times * games, out=scratch / f"{most}-{times}", **same)
                for times in (1, 5)
            ]
            counts = [most, games, ordered(league), *(ordered(run.standings) for run in runs)]
            rows.append([f"{count:,}" for count in counts])
    say(
        f"Pairs put in order, of {len(league) * (len(league) - 1) // 2} among {len(league)} "
        "entrants:"
    )
    show_table(["--max-games", "Games", "League", "Run", "Run of five times the games"], rows, ())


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
