"""Plays the study's configs, prints its figures and draws its plot: python -m benchmarks.study

Runs land in reports/study. Those that are there already are finished, not played again.
"""

from itertools import product
from pathlib import Path

import pandas as pd

import tourney
from tourney.report.canvas import FAINT, figure, name_rows, render
from tourney.workers.private_ray import private_ray

OUT, PLOT = Path("reports/study"), Path("docs/images/study.png")
CUBE, CLASSIC = "rummy-cube", "classic"
# The config, the rules, the seats, and the games where they are not the config's.
RUNS = [
    ("hoarder", CUBE, 2, None),
    ("hoarder", CLASSIC, 2, None),
    ("rivals", CUBE, 2, None),
    ("rivals", CLASSIC, 2, None),
    *product(
        ("points", "opening", "joker", "seven", "rearranging"), (CUBE, CLASSIC), (2, 4), [None]
    ),
    ("patience", CLASSIC, 2, None),
    ("release", CLASSIC, 2, None),
    ("hoarding", CUBE, 2, None),
    ("hoarding", CUBE, 4, 1200),
    ("lookahead", CUBE, 2, None),
    ("lookahead", CUBE, 4, 4000),
    ("lookahead-classic", CLASSIC, 2, None),
    ("lookahead-classic", CLASSIC, 4, 4000),
    ("tuned", CLASSIC, 2, None),
]
PLOTTED = {
    "points": "Most points, not tiles",
    "opening": "Open late",
    "joker": "Keep the joker",
    "lookahead": "Look ahead",
}


def play(config: str, rules: str, players: int, games: int | None) -> tourney.Results:
    out, quiet = OUT / f"{config}-{rules}-{players}", {"report": False, "progress": False}
    if (out / "run.json").exists():
        return tourney.resume(out, **quiet)
    return tourney.run(
        f"study-{config}", rules=rules, players=players, games=games, out=out, **quiet
    )


def edges() -> pd.DataFrame:
    found = []
    for config, rules, players, games in RUNS:
        results, question = play(config, rules, players, games), config.removesuffix("-classic")
        challenger = results.manifest.labels[0]
        wins = results.standings.set_index("strategy").loc[
            challenger, ["win_rate", "win_rate_low", "win_rate_high"]
        ]
        print(f"{question}, {rules}, {players} seats, {results.summary.games:,} rounds")
        for pair in results.pairs.itertuples():
            print(
                f"  {pair.a} less {pair.b}: {pair.difference:+.2f} ± "
                f"{pair.ci_high - pair.difference:.2f}"
            )
        print("  {} wins {:.1%} ({:.1%} to {:.1%})".format(challenger, *wins), end="")
        print(
            " and took "
            f"{results.rounds.loc[results.rounds['strategy'] == challenger, 'penalties'].sum()} "
            "penalties"
        )
        if question == "points":
            start = results.summary.facts.iloc[0]
            print(
                f"  the starter scores {start['mean']:+.2f} ± "
                f"{start['ci_high'] - start['mean']:.2f}"
            )
        found.append(results.pairs.assign(question=question, rules=rules, players=players))
    return pd.concat(found)


def draw(found: pd.DataFrame) -> bytes:
    plot, panels = figure(
        "What each idea is worth, in points per round, with 95% intervals", 3.6, columns=2, width=9
    )
    for axes, (rules, rows) in zip(
        panels, found[found["question"].isin(PLOTTED)].groupby("rules", sort=False), strict=True
    ):
        for players, shift, style in (
            (2, -0.14, {"fmt": "o", "color": "#0072B2"}),
            (4, 0.14, {"fmt": "s", "color": "#D55E00"}),
        ):
            own = rows[rows["players"] == players].set_index("question").loc[list(PLOTTED)]
            heights, reach = (
                [place + shift for place in range(len(own))],
                own["ci_high"] - own["difference"],
            )
            axes.errorbar(
                own["difference"],
                heights,
                xerr=reach,
                markersize=4,
                capsize=3,
                label=f"{players} seats",
                **style,
            )
        axes.axvline(0, color=FAINT, linewidth=0.8)
        axes.set_title(rules, fontsize=10)
    name_rows(panels[0], list(PLOTTED.values()))
    plot.legend(
        *panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False
    )
    return render(plot, "png")


if __name__ == "__main__":
    with private_ray():
        PLOT.write_bytes(draw(edges()))
