"""Trains `master` again, and measures it: python -m benchmarks.master

That takes about three quarters of an hour of one core, and goes on after a stop.
With `measure`, the bundled files are left as they are.
"""

import shutil
import sys
from pathlib import Path

import tourney
from benchmarks.timing import about, run_once
from tourney.jobs.exploit.folder import LEARNER
from tourney.jobs.exploit.learner import Learner
from tourney.jobs.league.record import USUAL_PANEL
from tourney.report.terminal import show_table

OUT = Path("reports/study")
HOME = Path("strategies/master")
GAMES = 41_984
DUELS = {"rounds": 1, "players": 2}
FRESH_SEED = 2032


def train() -> None:
    options = {"seed": 2031, "beliefs": True, "final_games": 8, "effects": False, **DUELS}
    # Left to itself, it might borrow from `master`, which would then call itself.
    out = OUT / "master"
    found = tourney.exploit("champion", borrow="champion", games=GAMES, out=out, **options)
    shutil.copy(found.strategy / "exploiter.py", HOME)
    # The learner's own network, since the exploit may have handed out the present `master`.
    learner = Learner(found.record)
    learner.restore(found.path / LEARNER)
    (HOME / "network.npz").write_bytes(learner.network(settled=True))


def score(strategy: str, against: list[str], games: int) -> str:
    field = {"strategies": [strategy, *against], "challenger": strategy, "games": games}
    results = run_once(
        OUT / f"{strategy}-among-{len(against)}", seed=FRESH_SEED, workers=0, **field, **DUELS
    )
    own = results.standings.set_index("strategy").loc[strategy]
    return about(own["mean_score"], own["ci_high"], 1)


if __name__ == "__main__":
    if sys.argv[1:] != ["measure"]:
        train()
    rows = [
        ["master", score("master", ["champion"], 4_000), score("master", [*USUAL_PANEL], 3_200)],
        ["champion", "0", score("champion", [*USUAL_PANEL], 3_200)],
    ]
    show_table(["Strategy", "Against champion", "Against the panel"], rows)
