"""What a run found, in single sentences. Each is made from the row that its table shows."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tourney.analysis.intervals import ALPHA
from tourney.analysis.pairs import FEWEST_DIFFERING
from tourney.analysis.standings import RANKED
from tourney.analysis.summary import Summary
from tourney.report.numerals import NEGLIGIBLE, UNITS, counted, listed, mishaps, rows, short_names
from tourney.tournament.manifest import Manifest
from tourney.tournament.schedule import Schedule


def clock_of(seconds: float | None) -> str:
    return f", a clock of {seconds:g} s" if seconds else ""


def seeds_of(manifests: Sequence[Manifest]) -> str:
    seeds = list(dict.fromkeys(str(run.config.seed) for run in manifests))
    return f"seed{'s' if len(seeds) > 1 else ''} {listed(seeds, len(seeds))}"


def scope(games: int, manifests: Sequence[Manifest], kind: str = "game") -> str:
    config = manifests[0].config
    seeds = "" if config.confidential else f", {seeds_of(manifests)}"
    measure = "" if config.by == "points" else f", by {config.by}"
    return (
        f"{counted(games, kind)} of {counted(config.rounds, 'round')}, {config.players} seats, "
        f"{manifests[0].rules} rules{seeds}{clock_of(config.clock)}{measure}"
    )


def contest(labels: Sequence[str]) -> str:
    names = short_names(labels)
    return " against ".join(names) if len(names) == 2 else listed(names, 4)


def but_faults(standings: pd.DataFrame, *labels: str) -> str:
    """The end of a sentence about these strategies."""
    own = standings[standings["strategy"].isin(labels)]
    counts = [f"{row.strategy} had {mishaps(row)}" for row in rows(own) if mishaps(row)]
    return f", but {listed(counts, 4)}." if counts else "."


def own_figures(summary: Summary, *labels: str, first: str = "") -> str:
    """What two strategies score themselves, since a difference is easily taken for that."""
    by = summary.manifest.config.by
    ends = summary.standings.set_index("strategy")[list(RANKED[by])]
    one, other = (UNITS[by].level(*ends.loc[label])[0] for label in labels)
    if by == "wins":
        return f"{first or labels[0]} wins {one} of its games, and {labels[1]} {other}"
    return f"{first or labels[0]} scores {one} a game, and {labels[1]} {other}"


def of_a_gap(summary: Summary, sentence: str) -> Iterator[str]:
    """With uneven seats, a gap is not one figure of the standings less the other."""
    if not Schedule.of(summary.manifest).is_uneven:
        yield sentence
        return
    yield f"Table by table, {sentence[0].lower()}{sentence[1:]}"
    yield (
        "The gap in the standings can differ, since they count a table twice for a strategy "
        "that has two of its seats."
    )


def _why_undecided(pair: Any, among: int) -> str:
    """For an interval that leaves out zero."""
    if pair.decided or pair.ci_low <= 0 <= pair.ci_high:
        return ""
    if pair.p_holm < ALPHA or among == 1:
        return ", but too few blocks differ to trust that"
    return f", but among {among:,} pairs such a gap can be chance"


def _duel(summary: Summary) -> Iterator[str]:
    first, second = summary.standings["strategy"]
    (pair,) = rows(summary.versus(first))
    end = but_faults(summary.standings, first, second)
    if not pair.differing_blocks:
        yield f"{first} and {second} were level in every block{end}"
        yield "If they are meant to differ, check their parameters."
        return
    if leaders(summary.standings) == [first]:
        yield f"{first} is better: {own_figures(summary, first, second, first='it')}{end}"
    else:
        is_short = summary.blocks < FEWEST_DIFFERING
        cause = "Too few games to name a winner" if is_short else "No clear winner"
        yield f"{cause}: {own_figures(summary, first, second)}{end}"
    gap = UNITS[summary.manifest.config.by].gap(pair.difference, pair.ci_low, pair.ci_high)
    yield from of_a_gap(summary, f"The difference is {gap}{_why_undecided(pair, 1)}.")
    if not pair.decided:
        yield "`tourney compare` plays two strategies until there is a verdict."


def leaders(standings: pd.DataFrame) -> list[str]:
    """Those who may be first."""
    return list(standings.loc[standings["rank_best"].eq(1).fillna(False), "strategy"])


def _challenge(summary: Summary, challenger: str) -> Iterator[str]:
    edges = rows(summary.versus(challenger))
    beaten = sum(pair.decided and pair.difference > 0 for pair in edges)
    yield (
        f"The challenger, {challenger}, is shown to be better than {beaten} of its "
        f"{counted(len(edges), 'opponent')}{but_faults(summary.standings, challenger)}"
    )
    above = [pair.b for pair in edges if pair.decided and pair.difference < 0]
    level = [pair.b for pair in edges if not pair.decided]
    rest = [f"worse than {listed(above, 4)}"] if above else []
    rest += [f"undecided against {listed(level, 4)}"] if level else []
    if rest:
        yield f"It is {', and '.join(rest)}."
    yield "The others never meet, so their scores only tell how each did against the challenger."


def _field(summary: Summary) -> Iterator[str]:
    by = summary.manifest.config.by
    unit = UNITS[by]
    standings = summary.standings
    top = rows(standings)[0]
    name = top.strategy
    level = unit.own(*(getattr(top, column) for column in RANKED[by]))
    close = leaders(standings)
    if np.ptp(standings[RANKED[by][0]].to_numpy()) < NEGLIGIBLE:
        yield f"Nobody leads: all the means are the same{but_faults(standings, *close)}"
        return
    second = rows(summary.versus(name, overall=True))[0]
    gap = unit.gap(second.difference, second.ci_low, second.ci_high)
    if top.rank_worst == 1:
        yield f"{name} leads, with {level}{but_faults(standings, name)}"
    else:
        fewest = FEWEST_DIFFERING * Schedule.of(summary.manifest).games_per_block
        cause = "No clear winner: the data cannot separate"
        if len(close) == 1 or standings["games"][standings["rank_best"] == 1].min() < fewest:
            cause = "Too few games to name a winner among"
        absent = [one for one in summary.manifest.labels if one not in set(standings["strategy"])]
        yield f"{cause} {listed(close + absent, 5)}{but_faults(standings, *close)}"
        yield f"{name} has the highest mean, with {level}."
    if second.decided and second.ci_low > 0:
        end = but_faults(standings, second.b)
        yield from of_a_gap(summary, f"It is ahead of {second.b} by {gap}{end}")
    elif second.b in close:
        why = _why_undecided(second, len(summary.gaps))
        yield from of_a_gap(summary, f"Its gap to {second.b} is {gap}{why}.")
    if ahead := [one.b for one in rows(summary.versus(name)) if one.decided and one.difference < 0]:
        yield f"{name} is first in this field, but is behind {listed(ahead)} when they meet."


def findings(summary: Summary) -> list[str]:
    """Who leads, by how much, and whom the data cannot separate from the leader."""
    standings = summary.standings
    challenger = summary.manifest.config.challenger
    if not summary.games:
        return ["No game has been finished yet."]
    if len(standings) == 1:
        alone = standings["strategy"][0]
        end = but_faults(standings, alone)
        return [f"{alone} played only itself, so there is nothing to compare{end}"]
    if len(summary.manifest.entrants) == 2:
        sentences = _duel(summary)
    else:
        sentences = _challenge(summary, challenger) if challenger else _field(summary)
    return [*sentences, *points_against_wins(standings)]


def points_against_wins(standings: pd.DataFrame) -> Iterator[str]:
    by_points = max(rows(standings), key=lambda row: row.mean_score)
    by_wins = max(rows(standings), key=lambda row: row.win_rate)
    gaps = (by_wins.win_rate - by_points.win_rate, by_points.mean_score - by_wins.mean_score)
    if min(gaps) > NEGLIGIBLE:
        overlap = by_wins.win_rate_low <= by_points.win_rate_high
        chance = ", a gap that may be chance" if overlap else ""
        yield (
            f"Points and wins disagree: {by_wins.strategy} wins {by_wins.win_rate:.1%} of its "
            f"games, and {by_points.strategy}, which scores more, {by_points.win_rate:.1%}{chance}."
        )
