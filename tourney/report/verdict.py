"""What a run found, in plain sentences. The first is the answer."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from tourney.analysis.pairs import FEWEST_DIFFERING
from tourney.analysis.standings import RANKED
from tourney.analysis.summary import Summary
from tourney.report.numerals import NEGLIGIBLE, UNITS, counted, listed, mishaps
from tourney.tournament.schedule import Schedule


def rows(table: pd.DataFrame) -> list[Any]:
    return list(table.itertuples(index=False))


CLOCKED = "These games had a clock, so they cannot be repeated exactly, and were not spot-checked."


def clock_of(seconds: float | None) -> str:
    return f", a clock of {seconds:g} s" if seconds else ""


def seeds_of(summary: Summary) -> str:
    seeds = list(dict.fromkeys(str(run.config.seed) for run in summary.runs))
    return f"seed{'s' if len(seeds) > 1 else ''} {listed(seeds, len(seeds))}"


def scope(summary: Summary) -> str:
    config = summary.manifest.config
    seeds = "" if config.confidential else f", {seeds_of(summary)}"
    measure = ", ranked by wins" if config.by == "wins" else ""
    return (
        f"{counted(summary.games, 'game')} of {counted(config.rounds, 'round')}, "
        f"{config.players} seats, {summary.manifest.rules} rules{seeds}{clock_of(config.clock)}"
        f"{measure}"
    )


def gap_in_words(summary: Summary, pair: Any) -> str:
    """How far whoever is ahead is ahead."""
    ends = (pair.difference, pair.ci_low, pair.ci_high)
    if pair.difference < 0:
        ends = (-pair.difference, 0 - pair.ci_high, 0 - pair.ci_low)
    return UNITS[summary.manifest.config.by].gap(*ends)


def own_figures(summary: Summary, own: dict[str, float]) -> str:
    """What two strategies score themselves, since a difference is easily taken for that."""
    by = summary.manifest.config.by
    (first, one), (second, other) = ((label, UNITS[by].bare(mean)) for label, mean in own.items())
    if by == "wins":
        return f"{first} wins {one} of its games, and {second} {other}."
    return f"{first} scores {one} a game, and {second} {other}."


def means_of(summary: Summary, *labels: str) -> dict[str, float]:
    means = summary.standings.set_index("strategy")[RANKED[summary.manifest.config.by][0]]
    return {label: float(means[label]) for label in labels}


def but_faults(summary: Summary, *labels: str) -> str:
    """The end of a sentence about these strategies."""
    own = summary.standings[summary.standings["strategy"].isin(labels)]
    counts = [f"{row.strategy} had {mishaps(row)}" for row in rows(own) if mishaps(row)]
    return f", but {listed(counts, 4)}." if counts else "."


def _challenge(summary: Summary, challenger: str) -> Iterator[str]:
    edges = rows(summary.versus(challenger))
    beaten = sum(pair.decided and pair.difference > 0 for pair in edges)
    yield (
        f"The challenger, {challenger}, is shown to be better than {beaten} of its "
        f"{counted(len(edges), 'opponent')}{but_faults(summary, challenger)}"
    )
    for pair in edges[:8]:
        state = "undecided" if not pair.decided else "better" if pair.difference > 0 else "worse"
        ahead = challenger if pair.difference >= 0 else pair.b
        lead = f"{ahead} is ahead by" if abs(pair.difference) > NEGLIGIBLE else "The difference is"
        end = but_faults(summary, pair.b)
        theirs = means_of(summary, pair.b)[pair.b]  # It has played nobody else.
        each = own_figures(summary, {challenger: theirs + pair.difference, pair.b: theirs})
        yield f"Against {pair.b}: {state}. {lead} {gap_in_words(summary, pair)}{end} {each}"
    if len(edges) > 1:
        yield (
            "The others never meet, so their scores only tell how each did against the challenger."
        )


def _why_head_to_head_differs(summary: Summary, gap: Any, met: list[Any]) -> Iterator[str]:
    unit = UNITS[summary.manifest.config.by]
    for pair in (pair for pair in met if pair.b == gap.b):
        overall, direct = (
            unit.cells(one.difference, one.ci_low, one.ci_high)[0] for one in (gap, pair)
        )
        if overall != direct and len(summary.standings) > summary.manifest.config.players:
            yield (
                f"The gap to {gap.b}, {overall}, counts their games against everybody. The "
                "head-to-head "
                f"figure, {direct}, counts only those in which the two met, and took from each "
                "other."
            )


def _field(summary: Summary) -> Iterator[str]:
    by = summary.manifest.config.by
    leader, *others = rows(summary.standings)
    name = leader.strategy
    gaps = rows(summary.versus(leader.strategy, overall=True))
    level = UNITS[by].own(*(getattr(leader, column) for column in RANKED[by]))
    close = [other.strategy for other in others if other.rank_best == 1]
    fewest = FEWEST_DIFFERING * Schedule.of(summary.manifest).games_per_block
    if abs(gaps[-1].difference) < NEGLIGIBLE:
        yield f"Nobody leads: all the means are the same{but_faults(summary, name, *close)}"
        return
    if close:
        cause = "No clear winner: the data cannot separate"
        if min(row.games for row in (leader, *others) if row.rank_best == 1) < fewest:
            cause = "Too few games to name a winner among"
        yield f"{cause} {listed([name, *close], 5)}{but_faults(summary, name, *close)}"
        yield f"{name} has the highest mean, with {level}."
    else:
        yield f"{name} leads, with {level}{but_faults(summary, name)}"
    second = gaps[0]
    lead = f"stands above the second, {second.b}, by"
    if abs(second.difference) < NEGLIGIBLE:
        lead = f"is level with {second.b}, at a difference of"
    each = own_figures(summary, means_of(summary, name, second.b))
    yield f"It {lead} {gap_in_words(summary, second)}{but_faults(summary, second.b)} {each}"
    if not close:
        yield f"{name} is ahead of every other strategy by more than chance explains."
    elif second.b in close and second.ci_low > 0:
        reason = f"among {counted(len(summary.gaps), 'comparison')} such a gap can be chance"
        if second.p_holm < 0.05:
            reason = f"fewer than {FEWEST_DIFFERING} blocks differ"
        yield f"That interval leaves out zero, but {reason}. More games would tell."
    met = rows(summary.versus(name))
    yield from _why_head_to_head_differs(summary, second, met)
    if ahead := [pair.b for pair in met if pair.decided and pair.difference < 0]:
        yield (
            f"{name} does best against this field as a whole, but is behind {listed(ahead)} when "
            "they meet."
        )


def verdict(summary: Summary) -> list[str]:
    """Who leads, by how much, and whom the data cannot separate from the leader."""
    standings = summary.standings
    challenger = summary.manifest.config.challenger
    if not summary.games:
        return ["No game has been finished yet."]
    if len(standings) == 1:
        alone = standings["strategy"][0]
        return [
            f"{alone} played only itself, so it scores 0 and there is nothing to "
            f"compare{but_faults(summary, alone)}"
        ]
    sentences = _challenge(summary, challenger) if challenger else _field(summary)
    return [*sentences, *points_against_wins(standings)]


def points_against_wins(standings: pd.DataFrame) -> Iterator[str]:
    by_points = max(rows(standings), key=lambda row: row.mean_score)
    by_wins = max(rows(standings), key=lambda row: row.win_rate)
    if (
        by_wins.win_rate > by_points.win_rate + 1e-9
        and by_points.mean_score > by_wins.mean_score + 1e-9
    ):
        chance = (
            ", a gap that may be chance" if by_wins.win_rate_low <= by_points.win_rate_high else ""
        )
        yield (
            f"Points and wins disagree: {by_wins.strategy} wins {by_wins.win_rate:.1%} of its "
            f"games, and {by_points.strategy}, which scores more, {by_points.win_rate:.1%}{chance}."
        )


def cautions(summary: Summary) -> list[str]:
    """Where the usual reading of the numbers does not hold, and what to do about it."""
    notes = [CLOCKED] if summary.manifest.config.clock else []
    notes += [
        f"Git ignores {listed(one.source.ignored, 4)}, so {one.label} plays with what is on the "
        "disk today, and a change there does not show."
        for one in summary.manifest.entrants
        if one.source.ignored
    ]
    pairs = summary.pairs
    labels = summary.manifest.labels
    if summary.blocks == 1:
        return [
            *notes,
            "Only one block was played, which gives no interval and no test. Play more games.",
        ]
    played = summary.standings
    if summary.games and (
        absent := [label for label in labels if label not in set(played["strategy"])]
    ):
        notes.append(
            f"No games yet for {listed(absent)}. The other figures leave them out, so play more."
        )
    if single := list(played.loc[played["ci_high"] == math.inf, "strategy"]):
        notes.append(f"Only one block, and so no interval, for {listed(single)}. Play more games.")
    if len(played) > 1 and (
        steady := list(played.loc[played["ci_low"] == played["ci_high"], "strategy"])
    ):
        notes.append(
            f"The score never varied between blocks for {listed(steady)}, so the interval has no "
            "width. Do not read it as certainty."
        )
    if held := [row for row in rows(summary.habits) if row.completed]:
        shares = [f"{row.completed:.1%} of {row.strategy}'s" for row in held]
        notes.append(f"Nobody may hold back, so the engine completed plays: {listed(shares, 6)}.")
    names = pairs["a"].astype(str) + " vs " + pairs["b"].astype(str)
    if alike := list(names[pairs["differing_blocks"] == 0]):
        notes.append(
            f"The scores were the same in every block for {listed(alike, 4)}. If they are meant to "
            "differ, check their parameters, or play more games."
        )
    if thin := list(names[(pairs["differing_blocks"] > 0) & ~pairs["trusted"]]):
        notes.append(
            f"Fewer than {FEWEST_DIFFERING} blocks differ for {listed(thin, 4)}: play more games "
            "before you trust their head-to-head figures."
        )
    unmet = math.comb(len(labels), 2) - len(pairs)
    if summary.games and unmet and not summary.manifest.subject:
        notes.append(
            f"{counted(unmet, 'pair')} never met, and have no head-to-head figure. Play more "
            "games, or rank a large field in a league."
        )
    return notes
