"""Plays the study's grids, prints its tables and draws its plot: python -m benchmarks.study

With `must-lay` as an argument, it plays only that table, which is by skill.
Its folders land in reports/study. What is there already is not played again.
"""

import sys
from pathlib import Path

import pandas as pd

import tourney
from benchmarks.timing import QUIET, about
from tourney.report.canvas import render
from tourney.report.terminal import show_table
from tourney.workers.private_ray import private_ray

OUT = Path("reports/study")
PLOT = Path("docs/images/study.png")
SEATS = [2, 3, 4]
BOTH = ["rummy-cube", "classic"]
# Who sits down alone, at a table of whom, under which rules, and for how many rounds in each cell.
EDGES = [
    ("champion", "most-points", BOTH, 600),
    ("champion", "hoarder", BOTH, 480),
    ("hoarder", "most-points", BOTH, 3600),
    ("joker-saver", "most-points", BOTH, 4800),
    ("joker-saver", "hoarder", BOTH, 1200),
    ("most-tiles", "most-points", BOTH, 6000),
    ("novice", "most-points", BOTH, 1200),
]
MUST_LAY = {"leftovers": 36_000, "joker-saver": 4800, "hoarder": 3600, "most-tiles": 6000}
MUST_LAY |= {"novice": 1200, "champion": 600}
SURE = 2.8  # Standard errors, for an 80% chance that a test at 5% finds the edge.


def edges(strategy: str, table: str, presets: list[str], games: int) -> pd.DataFrame:
    """With the rounds that it takes to show each edge, where every round has its own deal."""
    by = "skill" if presets == ["must-lay"] else "points"
    played = tourney.grid(
        OUT / f"{strategy}-among-{table}-by-{by}",
        by=by,
        strategies=[strategy, table],
        challenger=strategy,
        vary={"rules": presets, "players": SEATS},
        games=games,
        rounds=1,
        seed=2030,
        **QUIET,
    )
    own = played.standings.query("strategy == @strategy")
    if by == "skill":
        own = own.assign(mean_score=own["skill"], ci_high=own["skill_high"])
    cells = (played.cell(rules=row.rules, players=row.players) for row in own.itertuples())
    spread = [cell.rounds.groupby("strategy")["score"].std()[strategy] for cell in cells]
    return own.assign(
        table=table, needed=(SURE * pd.Series(spread, own.index) / own["mean_score"]) ** 2
    )


def show_edges(found: pd.DataFrame) -> None:
    for rules, cells in found.groupby("rules", sort=False):
        rows = [
            [
                *sides,
                *(about(row.mean_score, row.ci_high, 2) for row in own.itertuples()),
                *(f"{rounds:,.0f}" for rounds in own["needed"]),
            ]
            for sides, own in cells.groupby(["strategy", "table"], sort=False)
        ]
        titles = [f"{seats} seats" for seats in SEATS] + [f"Rounds, {seats}" for seats in SEATS]
        show_table([f"Alone, {rules}", "At a table of", *titles], rows, (0, 1))


if __name__ == "__main__":
    with private_ray():
        tables = (
            edges(name, "most-points", ["must-lay"], games) for name, games in MUST_LAY.items()
        )
        show_edges(pd.concat(tables))
        if sys.argv[1:] == ["must-lay"]:
            sys.exit()
        penalties = tourney.grid(OUT / "penalties", config="study-penalty-grid", **QUIET)
        PLOT.write_bytes(render(penalties.plot("heat"), "png"))
        show_edges(pd.concat(edges(*each) for each in EDGES))
