"""The report's tables as text, for the terminal and the page alike."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import pandas as pd

from tourney.analysis.pairs import seen_from
from tourney.analysis.standings import RANKED
from tourney.analysis.summary import Summary
from tourney.engine.kernel.state import ENDS
from tourney.report.numerals import (
    UNITS,
    Cell,
    bounded,
    counted,
    duration,
    p_value,
    rank_range,
    signed,
    styled,
)
from tourney.report.verdict import rows
from tourney.tournament.settings import Measure

FACTS = {
    "starter_score": ("The starter's score in a round", "+.2f"),
    "starter_won": ("Rounds won by the starter", ".1%"),
    "turns": ("Turns in a round", ".1f"),
    "blocked": ("Rounds that end blocked", ".2%"),
}


TOP = 12  # In a larger field, plots and the table of pairs show only these.


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[str]]
    names: tuple[int, ...] = (0,)
    """The columns that hold words, and are aligned left."""
    titles: tuple[int, ...] = (0,)
    """Those of them that name the row."""
    ranked: bool = False
    """Whether the first column holds ranks."""

    def __str__(self) -> str:
        frame = pd.DataFrame(self.rows, columns=self.header)
        return frame.to_string(index=False) if self.rows else ""


def standings(summary: Summary, brief: bool = False) -> Table:
    """What the ranks are by comes first."""
    by = summary.manifest.config.by
    other: Measure = "points" if by == "wins" else "wins"

    def cells(row: Any) -> list[str]:
        main, beside = (
            UNITS[one].level(*(getattr(row, name) for name in RANKED[one])) for one in (by, other)
        )
        start = [rank_range(row.rank_best, row.rank_worst), row.strategy, *main]
        if brief:
            return [*start, beside[0], styled(row.games)]
        return [
            *start,
            Cell.beside(*beside),
            bounded(row.rounds_won, row.rounds_won_low, row.rounds_won_high, ".2f"),
            bounded(row.mean_place, row.mean_place_low, row.mean_place_high, ".2f"),
            styled(row.games),
        ]

    titles = {"points": "Mean score", "wins": "Win rate"}
    more = [] if brief else ["Rounds won", "Mean place"]
    header = ["Rank", "Strategy", titles[by], "95% interval", titles[other], *more, "Games"]
    return Table(header, [cells(row) for row in rows(summary.standings)], (0, 1), (1,), ranked=True)


def _finding(pair: Any, equivalent: bool) -> str:
    if equivalent:
        return "equivalent"
    if pair.decided:
        return f"{pair.a if pair.difference > 0 else pair.b} is better"
    if not pair.differing_blocks:
        return "never differed"
    if not pair.trusted:
        return f"not to be trusted: {counted(pair.differing_blocks, 'block')} differed"
    if math.isinf(pair.games_to_decide):
        return "undecided, with no difference in sight"
    return f"undecided: needs about {pair.games_to_decide:,.0f} games"


def pairs(summary: Summary) -> Table:
    config = summary.manifest.config
    labels = list(summary.standings["strategy"][:TOP])
    if subject := summary.manifest.subject:
        shown = rows(summary.versus(subject))
    else:
        among = summary.pairs["a"].isin(labels) & summary.pairs["b"].isin(labels)
        both = {(pair.a, pair.b): pair for pair in rows(seen_from(summary.pairs[among]))}
        shown = [both[pair] for pair in combinations(labels, 2) if pair in both]
    # Whoever is ahead comes first.
    turned = (
        {(pair.b, pair.a): pair for pair in rows(seen_from(pd.DataFrame(shown)))} if shown else {}
    )
    shown = [turned[pair.a, pair.b] if pair.difference < 0 else pair for pair in shown]
    cells = [
        [
            pair.a,
            pair.b,
            *UNITS[config.by].cells(pair.difference, pair.ci_low, pair.ci_high),
            p_value(pair.p_holm),
            _finding(pair, summary.equivalent),
        ]
        for pair in shown
    ]
    p = "Sequential p" if summary.manifest.is_sequential else "Corrected p"
    return Table(
        ["Ahead", "Behind", UNITS[config.by].title("By"), "95% interval", p, "Finding"],
        cells,
        (0, 1, 5),
        (0, 1),
    )


def facts(summary: Summary) -> Table:
    cells = [
        [FACTS[row.measure][0], bounded(row.mean, row.ci_low, row.ci_high, FACTS[row.measure][1])]
        for row in rows(summary.facts)
    ]
    return Table(["Measure", "Mean (95% interval)"], cells)


def habits(summary: Summary) -> Table:
    completes = summary.manifest.rules.holding_back == "forbidden"
    ordered = summary.standings[["strategy"]].merge(summary.habits)
    cells = [
        [
            row.strategy,
            styled(row.turns_until_opening, ".1f"),
            styled(row.never_opened, ".1%"),
            styled(row.completed, ".1%") if completes else styled(row.penalties, ".3f"),
            styled(row.jokers_caught, ".3f"),
            styled(row.variance_removed, ".0%") if summary.blocks > 1 else "not known",
        ]
        for row in rows(ordered)
    ]
    return Table(
        [
            "Strategy",
            "Turns until opening",
            "Never opened",
            "Plays completed" if completes else "Penalties",
            "Jokers caught",
            "Variance removed",
        ],
        cells,
    )


def thinking(times: pd.DataFrame, seats: Mapping[str, int], clocked: bool) -> Table:
    """`seats` is how many each strategy has held, over all games."""
    cells = [
        [
            row.strategy,
            styled(row.moves),
            duration(row.seconds_per_move),
            duration(row.seconds_per_move * row.moves / seats[row.strategy]),
        ]
        for row in rows(times)
    ]
    kind = "CPU time" if clocked else "Time"
    return Table(["Strategy", "Moves", f"{kind} a move", f"{kind} a game"], cells)


def outcomes(summary: Summary) -> Table:
    """How often and how heavily each strategy wins, and its score by how rounds ended."""
    every = summary.totals.outcomes
    per_game = summary.manifest.config.rounds
    ends = [end for end in ENDS if end in set(every["end"])]
    sides = every.groupby(["strategy", "won"])[["rounds", "points"]].sum().to_dict("index")
    by_end = every.groupby(["strategy", "end"])["points"].sum().to_dict()
    cells = []
    for label in summary.standings["strategy"]:
        both = [sides.get((label, won), {"rounds": 0, "points": 0}) for won in (True, False)]
        total = sum(side["rounds"] for side in both)
        row = [label]
        for side in both:
            each = signed(side["points"] / side["rounds"]) if side["rounds"] else "none"
            row += [styled(side["rounds"]).beside(f"{side['rounds'] / total:.1%}"), each]
        cells.append(row + [signed(per_game * by_end.get((label, end), 0) / total) for end in ends])
    titles = {"out": "From going out", "blocked": "From blocked rounds", "forfeit": "From forfeits"}
    header = ["Strategy", "Rounds won", "Points in each won", "Rounds lost", "Points in each lost"]
    return Table(header + [titles[end] for end in ends], cells)
