"""A run's tables, as text."""

import math
from itertools import combinations
from typing import Any

import pandas as pd

from tourney.analysis.pairs import seen_from
from tourney.analysis.standings import RANKED
from tourney.analysis.summary import Summary
from tourney.engine.kernel.state import ENDS
from tourney.report.content import Table
from tourney.report.numerals import (
    UNITS,
    Cell,
    bounded,
    counted,
    duration,
    p_value,
    rank_range,
    rows,
    signed,
    styled,
)

FACTS = {
    "starter_score": ("The starter's score in a round", "+.2f"),
    "starter_won": ("Rounds won by the starter", ".1%"),
    "turns": ("Turns in a round", ".1f"),
    "blocked": ("Rounds that end blocked", ".2%"),
}
TOP = 12  # In a larger field, plots and the table of pairs show only these.
RANKS = "A rank such as 1-3 means anywhere from first to third."
TIMES = "Thinking time depends on the machine."
INTERVALS = "A 95% interval is a range that holds the true figure 19 times out of 20."


def level_of(row: Any, by: str) -> list[Cell]:
    """A strategy's own figure, and its interval."""
    return UNITS[by].level(*(getattr(row, name) for name in RANKED[by]))


def standings(summary: Summary) -> Table:
    by = summary.manifest.config.by
    other = "wins" if by == "points" else "points"
    cells = [
        [
            rank_range(row.rank_best, row.rank_worst),
            row.strategy,
            *level_of(row, by),
            level_of(row, other)[0],
            styled(row.games),
        ]
        for row in rows(summary.standings)
    ]
    header = ["Rank", "Strategy", UNITS[by].heading, "95% interval", UNITS[other].heading, "Games"]
    note = f"Means per game against this field. {RANKS} {INTERVALS}"
    return Table(header, cells, note, "standings", "Standings", lead=2, minor=(4, 5))


def other_measures(summary: Summary) -> Table:
    others = [one for one in ("points", "wins") if one != summary.manifest.config.by]
    cells = [
        [
            row.strategy,
            *(Cell.beside(*level_of(row, one)) for one in others),
            bounded(row.rounds_won, row.rounds_won_low, row.rounds_won_high, ".2f"),
            bounded(row.mean_place, row.mean_place_low, row.mean_place_high, ".2f"),
        ]
        for row in rows(summary.standings)
    ]
    header = ["Strategy", *(UNITS[one].heading for one in others), "Rounds won", "Mean place"]
    return Table(header, cells, "Means per game, with 95% intervals.")


def _finding(pair: Any) -> str:
    if pair.decided:
        return "better" if pair.difference > 0 else "worse"
    if not pair.differing_blocks:
        return "always level"
    if not pair.trusted:
        return f"only {counted(pair.differing_blocks, 'block')} differed"
    if math.isinf(pair.games_to_decide):
        return "undecided"
    return f"undecided: a new run needs about {pair.games_to_decide:,.0f} games"


def _pair_cells(pair: Any, by: str) -> list[str]:
    gap = UNITS[by].cells(pair.difference, pair.ci_low, pair.ci_high)
    return [Cell.beside(*gap), p_value(pair.p_holm), _finding(pair)]


def _pairs_note(count: int) -> str:
    return (
        "A p is how often chance alone would give such a gap, and a finding needs one below 0.05. "
        f"It allows for asking about {counted(count, 'pair')} at once, which the 95% interval in "
        "brackets does not."
    )


def pairs(summary: Summary) -> Table:
    by = summary.manifest.config.by
    labels = list(summary.standings["strategy"][:TOP])
    among = summary.pairs["a"].isin(labels) & summary.pairs["b"].isin(labels)
    both = {(pair.a, pair.b): pair for pair in rows(seen_from(summary.pairs[among]))}
    met = [pair for pair in combinations(labels, 2) if pair in both]
    ahead = [both[pair[::-1] if both[pair].difference < 0 else pair] for pair in met]
    note = f"Only the games that both played. {_pairs_note(len(summary.pairs))}"
    if len(met) < len(summary.pairs):
        note += " These are the pairs at the top, and pairs.csv has them all."
    header = ["Ahead", "Behind", UNITS[by].title("By"), "p", "Finding"]
    cells = [[pair.a, pair.b, *_pair_cells(pair, by)] for pair in ahead]
    return Table(header, cells, note, "pairs", minor=(3,))


def challenges(summary: Summary, challenger: str) -> Table:
    by = summary.manifest.config.by
    theirs = summary.standings.set_index("strategy")[RANKED[by][0]]
    cells = [
        [pair.b, Cell(UNITS[by].bare(own), own), *_pair_cells(pair, by)]
        for pair in rows(summary.versus(challenger))
        for own in [theirs[pair.b] + pair.difference]  # The other has played nobody else.
    ]
    header = ["Against", UNITS[by].heading, UNITS[by].title("Its edge"), "p", "Finding"]
    note = f"Its edge is its own figure less the opponent's. {_pairs_note(len(cells))}"
    return Table(header, cells, note, "pairs", "The challenger against each", lead=2, minor=(3,))


def facts(summary: Summary) -> Table:
    cells = [
        [FACTS[row.measure][0], bounded(row.mean, row.ci_low, row.ci_high, FACTS[row.measure][1])]
        for row in rows(summary.facts)
    ]
    note = (
        "If starting were worth nothing, the starter would score 0 and win 1 round in "
        f"{summary.manifest.config.players}."
    )
    return Table(["Measure", "Mean (95% interval)"], cells, note, "game")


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
    held_back = "Plays completed" if completes else "Penalties"
    header = ["Strategy", "Turns until opening", "Never opened", held_back, "Jokers caught"]
    note = (
        "Means per round. They describe play, and need not be why a strategy wins. Variance "
        "removed is what playing each deal from every seat saved: at 75%, fresh deals would need "
        "four times the games."
    )
    return Table([*header, "Variance removed"], cells, note)


def thinking(summary: Summary, timings: pd.DataFrame) -> Table:
    seats = summary.totals.blocks.groupby("strategy", observed=True)["seats"].sum()
    cells = []
    for row in rows(timings):
        each = (row.seconds_per_move, row.seconds_per_move * row.moves / seats[row.strategy])
        cells.append([row.strategy, styled(row.moves), *map(duration, each)])
    kind = "CPU time" if summary.manifest.config.clock else "Time"
    return Table(["Strategy", "Moves", f"{kind} a move", f"{kind} a game"], cells, TIMES)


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
    note = "The last columns split its points per game by how the rounds ended."
    return Table(header + [titles[end] for end in ends], cells, note)
