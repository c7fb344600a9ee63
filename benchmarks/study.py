"""Plays the study, prints its figures and draws its plot: python -m benchmarks.study

Its folders land in reports/study. What is there already is not played again.
"""

from pathlib import Path

import pandas as pd

import tourney
from benchmarks.exploits import show_exploits
from benchmarks.timing import QUIET, about, run_once
from tourney.analysis.league.stages import Yardstick
from tourney.report.canvas import FAINT, figure, name_rows, render
from tourney.report.terminal import say, show_table
from tourney.tournament.league import Match
from tourney.workers.private_ray import private_ray

OUT, PLOT = Path("reports/study"), Path("docs/images/study.png")
PRESETS = ("rummy-cube", "classic")
PENALTIES = (1, 2, 4, 7)


def league(config: str, variant: str, **options: object) -> tourney.League:
    return tourney.league(OUT / f"{config}-{variant}", config=f"study-{config}", **QUIET, **options)


def field(rules: str) -> pd.DataFrame:
    """The leaderboards, the finals, and everybody at a table of champions."""
    played = league("field", rules, rules=rules)
    say(repr(played))
    matches = played.matches
    shown = matches[matches["final"] | (matches["opponent"] == "champion")]
    rows = [
        [
            row.strategy,
            row.opponent,
            str(row.players),
            about(row.mean_score, row.ci_high),
            str(row.games),
        ]
        for row in shown.sort_values(["players", "opponent"]).itertuples()
    ]
    show_table([f"Alone, {rules}", "At a table of", "Seats", "Score", "Rounds"], rows)
    return played.standings.assign(rules=rules)


def champion_alone(rules: str) -> None:
    duel = {"strategies": ["champion", "hoarder"], "players": 2, "games": 2400}
    pair = run_once(OUT / f"duel-{rules}", "study-champion", rules=rules, **duel).pairs.iloc[0]
    say(f"{pair['a']} less {pair['b']}, {rules}: {about(pair['difference'], pair['ci_high'])}")
    results = run_once(OUT / f"champion-{rules}", "study-champion", rules=rules)
    # Each of the three others loses a third of what the champion gains.
    rows = results.standings.query("strategy != 'champion'").itertuples()
    gains = [[row.strategy, about(-3 * row.mean_score, -3 * row.ci_low)] for row in rows]
    show_table([f"champion at a table of, {rules}", "Score"], gains)


def penalties() -> None:
    rows = []
    for tiles in PENALTIES:
        standings = league("penalty", str(tiles), rules={"penalty_tiles": tiles}).standings
        rows += [
            [row.strategy, str(row.players), str(tiles), about(row.rating, row.ci_high)]
            for row in standings.itertuples()
        ]
    show_table(["Against most-points", "Seats", "Penalty", "Score"], sorted(rows))


def habits(rules: str, opponent: str) -> None:
    played = league("habits", f"{rules}-{opponent}", rules=rules, panel=[opponent])
    scores = {
        member.label: played.scores(Match(member.entrant, played.record.panel[0], 2))
        for member in played.record.members
    }
    usual = scores.pop("most-points")
    rows = []
    for label, own in scores.items():
        mean, _, high = Yardstick("points").interval((own - usual).dropna().to_numpy())
        rows.append([label, about(mean, high, 1)])
    show_table([f"Against {opponent}, {rules}", "Less most-points"], rows)


def draw(standings: pd.DataFrame) -> bytes:
    standings = standings[standings["strategy"] != "novice"]
    order = standings.groupby("strategy")["rating"].mean().sort_values(ascending=False).index
    plot, panels = figure(
        "Ratings in points per round, with 95% intervals", 4.6, columns=2, width=8
    )
    for axes, rules in zip(panels, PRESETS, strict=True):
        for players, shift, marker, colour in (
            (2, -0.16, "o", "#0072B2"),
            (4, 0.16, "s", "#D55E00"),
        ):
            rows = standings[(standings["rules"] == rules) & (standings["players"] == players)]
            own = rows.set_index("strategy").loc[order]
            heights = [place + shift for place in range(len(own))]
            reach = own["ci_high"] - own["rating"]
            axes.errorbar(
                own["rating"],
                heights,
                xerr=reach,
                fmt=marker,
                color=colour,
                markersize=4,
                label=f"{players} seats",
            )
        axes.axvline(0, color=FAINT, linewidth=0.8)
        axes.set_title(rules, fontsize=11)
    name_rows(panels[0], list(order))
    plot.legend(
        *panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False
    )
    return render(plot, "png")


if __name__ == "__main__":
    with private_ray():
        for preset in PRESETS:
            show_exploits(preset, OUT)
        PLOT.write_bytes(draw(pd.concat(map(field, PRESETS))))
        penalties()
        for preset in PRESETS:
            champion_alone(preset)
            habits(preset, "most-points")
            habits(preset, "hoarder")
