"""What a run found, in plain sentences."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from tourney.analysis.pairs import FEWEST_DIFFERING
from tourney.analysis.summary import Summary
from tourney.report.numerals import counted, listed, with_interval


def rows(table: pd.DataFrame) -> list[Any]:
    return list(table.itertuples(index=False))


def scope(summary: Summary) -> str:
    config = summary.manifest.config
    return (
        f"{counted(summary.games, 'game')} of {counted(config.rounds, 'round')}, "
        f"{config.players} seats, "
        f"{summary.manifest.rules} rules, seed {config.seed}"
    )


def _edge(pair: Any) -> str:
    return with_interval(pair.difference, pair.ci_low, pair.ci_high)


def _comparison(summary: Summary) -> Iterator[str]:
    config, found = summary.manifest.config, summary.comparison
    assert config.compare is not None
    assert found is not None
    first, second, *field = summary.manifest.labels
    where = f" against {listed(field)}" if field else ""
    yield {
        "better": f"{first} is better than {second}{where}.",
        "worse": f"{first} is worse than {second}{where}.",
        "equivalent": (
            f"{first} and {second} are equivalent{where}, within {config.compare.margin:g} per "
            "game."
        ),
        "undecided": (
            f"{first} and {second}{where}: undecided after {counted(summary.games, 'game')}."
        ),
    }[found.verdict]
    yield (
        f"The difference is {_edge(found)}. This interval is sequential: it allows for stopping "
        "early."
    )


def _challenge(summary: Summary, challenger: str) -> Iterator[str]:
    edges = rows(summary.versus(challenger))
    beaten = sum(pair.decided and pair.difference > 0 for pair in edges)
    yield (
        f"The challenger, {challenger}, is shown to be better than {beaten} of its "
        f"{counted(len(edges), 'opponent')}."
    )
    for pair in edges[:8]:
        state = "undecided" if not pair.decided else "better" if pair.difference > 0 else "worse"
        yield f"Against {pair.b}: {state}, {_edge(pair)}."
    if len(edges) > 1:
        yield (
            "The others never meet, so their scores only tell how each did against the challenger."
        )


def _league(summary: Summary) -> Iterator[str]:
    leader, *others = rows(summary.standings)
    edges = {pair.b: pair for pair in rows(summary.versus(leader.strategy))}
    close = [
        other.strategy
        for other in others
        if other.strategy not in edges or not edges[other.strategy].decided
    ]
    ahead = [name for name, pair in edges.items() if pair.decided and pair.difference < 0]
    if leader.mean_score == others[-1].mean_score:
        yield "Nobody leads: all the mean scores are the same."
        return
    verb = "has the highest mean" if close or ahead else "leads"
    yield (
        f"{leader.strategy} {verb}, with "
        f"{with_interval(leader.mean_score, leader.ci_low, leader.ci_high)}."
    )
    if (second := others[0].strategy) in edges:
        yield (
            f"In the games that both played, its edge over the second, {second}, is "
            f"{_edge(edges[second])}."
        )
    if close:
        yield f"The data cannot separate it from {listed(close)}."
    if ahead:
        yield (
            f"It does best against this field as a whole, but is behind {listed(ahead)} when "
            "they meet."
        )
    if not close and not ahead:
        yield "It is ahead of every other strategy by more than chance explains."


def verdict(summary: Summary) -> list[str]:
    """Who leads, by how much, and whom the data cannot separate from the leader."""
    standings, challenger = summary.standings, summary.manifest.config.challenger
    if not summary.games:
        return ["No game has been finished yet."]
    if len(standings) == 1:
        return [
            f"{standings['strategy'][0]} played only itself, so it scores 0 and there is nothing "
            "to compare."
        ]
    if summary.comparison:
        sentences = list(_comparison(summary))
        standings = standings[standings["strategy"].isin(summary.manifest.labels[:2])]
    else:
        sentences = list(_challenge(summary, challenger) if challenger else _league(summary))
    by_points, by_wins = rows(standings)[0], max(rows(standings), key=lambda row: row.win_rate)
    if by_wins.win_rate > by_points.win_rate and by_points.mean_score > by_wins.mean_score:
        chance = (
            ", a gap that may be chance" if by_wins.win_rate_low <= by_points.win_rate_high else ""
        )
        sentences.append(
            f"Points and wins disagree: {by_wins.strategy} wins {by_wins.win_rate:.1%} of its "
            "games and "
            f"{by_points.strategy} {by_points.win_rate:.1%}{chance}."
        )
    return sentences


def cautions(summary: Summary) -> list[str]:
    """Where the usual reading of the numbers does not hold."""
    notes, pairs, labels = [], summary.pairs, summary.manifest.labels
    if summary.blocks == 1:
        return ["Only one block was played, which gives no interval and no test. Play more games."]
    played = summary.standings
    if summary.games and (
        absent := [label for label in labels if label not in set(played["strategy"])]
    ):
        notes.append(f"No games yet for {listed(absent)}.")
    if single := list(played.loc[played["ci_high"] == math.inf, "strategy"]):
        notes.append(f"Only one block, and so no interval, for {listed(single)}.")
    if len(played) > 1 and (
        steady := list(played.loc[played["ci_low"] == played["ci_high"], "strategy"])
    ):
        notes.append(
            f"The score never varied between blocks for {listed(steady)}, so the interval has no "
            "width."
        )
    if alike := [f"{pair.a} vs {pair.b}" for pair in rows(pairs) if not pair.differing_blocks]:
        notes.append(f"The scores were the same in every block for {listed(alike, 4)}.")
    if thin := [
        f"{pair.a} vs {pair.b}"
        for pair in rows(pairs)
        if pair.differing_blocks and not pair.trusted
    ]:
        notes.append(
            f"Fewer than {FEWEST_DIFFERING} blocks differ for {listed(thin, 4)}: do not trust "
            "those intervals."
        )
    config = summary.manifest.config
    if (
        summary.games
        and not (config.compare or config.challenger)
        and (unmet := math.comb(len(labels), 2) - len(pairs))
    ):
        notes.append(f"{counted(unmet, 'pair')} never met, and cannot be compared.")
    return notes
