"""A league's leaderboard and final, as tables and sentences for the terminal and the page alike."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tourney.jobs.league.ranking.board import Board
from tourney.jobs.league.ranking.final import Final
from tourney.jobs.league.ranking.yardstick import FIRST_LOOK
from tourney.jobs.league.redaction import first_sentence
from tourney.report.commands import command
from tourney.report.numerals import (
    UNITS,
    Cell,
    Link,
    bounded,
    counted,
    duration,
    listed,
    mishaps,
    rank_range,
    styled,
)
from tourney.report.tables import Table
from tourney.report.verdict import CLOCKED, clock_of, rows
from tourney.tabletop.rules import Rules


def unfinished(folder: Path | str) -> str:
    return f"This league still has games to play. To go on: {command('league', folder)}"


def scope(board: Board) -> str:
    record = board.record
    gone = len(record.present) - len(board.ranked)
    of_them = f" ({gone} out)" if gone else ""
    return (
        f"{counted(len(record.present), 'entrant')}{of_them} "
        f"at {board.players} seats, by {record.config.by}, games of "
        f"{counted(record.config.rounds, 'round')}, {record.rules} rules"
        f"{clock_of(record.config.clock)}"
    )


def _ranked(board: Board) -> list[Any]:
    return [row for row in rows(board.standings) if row.status == "ranked"]


def out(board: Board) -> list[tuple[str, str]]:
    return [(row.strategy, row.reason) for row in rows(board.standings) if row.status == "out"]


def leaderboard(board: Board) -> Table:
    unit = UNITS[board.record.config.by]
    ranked = _ranked(board)
    counts = [name for name in ("faults", "deaths") if any(getattr(row, name) for row in ranked)]
    cells = [
        [
            rank_range(row.rank_best, row.rank_worst),
            row.strategy,
            *(unit.level(row.rating, row.ci_low, row.ci_high) if row.games else ["not yet", ""]),
            styled(row.games),
            *(styled(getattr(row, name)) for name in counts),
        ]
        for row in ranked
    ]
    header = ["Rank", "Strategy", "Rating", "95% interval", "Games", *map(str.capitalize, counts)]
    return Table(header, cells, (0, 1), (1,), ranked=True)


def page_leaderboard(
    board: Board, watch: Mapping[str, str], public: bool, feedback: Mapping[str, str]
) -> Table:
    """With a game for each that is ranked, and a row for each that is out: in public, no reason.

    `feedback` has the address of each student's page, by label.
    """
    table = leaderboard(board)
    blank = [""] * (len(table.header) - 2)
    cells = [[*row, watch.get(row[1], "")] for row in table.rows]
    cells += [
        ["out", label, *blank, "" if public else first_sentence(reason)]
        for label, reason in out(board)
    ]
    header = [*table.header, "Notes" if out(board) and not public else "Replay"]
    if feedback:
        header.append("Feedback")
        for row in cells:
            row.append(Link("Open", feedback[row[1]]) if row[1] in feedback else "")
    return replace(
        table, header=header, rows=cells, names=(0, 1, *range(len(table.header), len(header)))
    )


def identical(groups: Sequence[list[str]], bundled: Sequence[list[str]]) -> list[str]:
    """`bundled` has for each group the bundled strategies that play as it does."""
    sentences = []
    for group, alike in zip(groups, bundled, strict=True):
        doubt = "That alone proves no copying, since different code can make the same plays."
        if alike:
            doubt = (
                f"So does the bundled {listed(alike)}. It is an obvious way to play, and proves "
                "no copying."
            )
        sentences.append(
            f"These students play identically on every deal that they share: {', '.join(group)}. "
            f"{doubt}"
        )
    return sentences


def fault_cost(rules: Rules) -> str:
    """For a student."""
    if rules.on_fault == "pass":
        return "A turn with a fault lays nothing, and the round goes on."
    return (
        "A fault ends the round at once. It costs the points of your whole rack and of all the "
        "tiles in the pool, which is often several hundred."
    )


def own_matches(board: Board, label: str) -> Table:
    own = rows(board.rated_matches[board.rated_matches["strategy"] == label])
    cells = [
        [
            row.opponent,
            Cell.beside(*UNITS["points"].level(row.mean_score, row.ci_low, row.ci_high)),
            Cell.beside(*UNITS["wins"].level(row.win_rate, row.win_rate_low, row.win_rate_high)),
        ]
        for row in own
    ]
    return Table(["Against", "Score a game", "Games won"], cells)


def standing(board: Board, label: str) -> list[str]:
    """For a student."""
    (row,) = rows(board.standings[board.standings["strategy"] == label])
    if row.status == "out":
        return ["Not ranked."]
    if not row.games:
        return ["No games have been played yet."]
    level = UNITS[board.record.config.by].own(row.rating, row.ci_low, row.ci_high)
    return [
        f"Rank {rank_range(row.rank_best, row.rank_worst)} of {len(board.ranked)}.",
        f"The rating is {level}, from {counted(row.games, 'game')} with "
        f"{mishaps(row) or 'no faults'}.",
    ]


def _match_cells(board: Board, matches: pd.DataFrame) -> dict[tuple[str, str], Cell]:
    by = board.record.config.by
    columns = (
        ["win_rate", "win_rate_low", "win_rate_high"]
        if by == "wins"
        else ["mean_score", "ci_low", "ci_high"]
    )
    found = matches[["strategy", "opponent", *columns]].to_numpy()
    return {(a, b): Cell.beside(*UNITS[by].level(*ends)) for a, b, *ends in found}


def by_opponent(board: Board) -> Table:
    """A row averages to the rating."""
    cells = _match_cells(board, board.rated_matches)
    for member in board.ranked:
        for opponent in (
            one for one in board.record.panel if one.identity == member.entrant.identity
        ):
            if own := cells.get((member.label, opponent.label)):
                cells[member.label, opponent.label] = own.beside("itself")
    panel = [opponent.label for opponent in board.record.panel]
    lines = [
        [row.strategy, *(cells.get((row.strategy, other), "") for other in panel)]
        for row in _ranked(board)
    ]
    return Table(["Strategy", *panel], lines)


def thinking(board: Board, timings: pd.DataFrame) -> Table:
    own = rows(timings[timings["players"] == board.players])
    title = "CPU time a game" if board.record.config.clock else "Time a game"
    return Table(
        ["Strategy", title], [[row.strategy, duration(row.seconds_per_game)] for row in own]
    )


def final_matrix(board: Board, final: Final) -> Table:
    """Columns go by the rows' numbers, and ? marks what is undecided."""
    cells = _match_cells(board, board.matches)
    lines = []
    for row, label in enumerate(final.labels):
        means = [
            "" if other == label else cells[label, other].figure + ("?" if not sign else "")
            for other, sign in zip(final.labels, final.sign[row], strict=True)
        ]
        lines.append([f"{row + 1}. {label}", *means])
    numbers = [str(place + 1) for place in range(len(final.labels))]
    return Table(["Alone at a table of", *numbers], lines)


def final_matches(board: Board, final: Final) -> Table:
    cells = _match_cells(board, board.matches)
    lines = []
    for (row, column), sign in np.ndenumerate(final.sign):
        pair = (final.labels[row], final.labels[column])
        if not math.isnan(final.gain[row, column]) and (final.players > 2 or row < column):
            lines.append([*pair, cells[pair], {1: "gains", -1: "loses", 0: "undecided"}[int(sign)]])
    return Table(["Strategy", "At a table of", "Result", "Finding"], lines, (0, 1, 3))


def mixture(final: Final) -> Table:
    cells = [
        [
            row.strategy,
            bounded(row.weight, row.weight_low, row.weight_high, ".0%"),
            styled(row.in_mixture, ".0%"),
        ]
        for row in rows(final.equilibrium)
    ]
    return Table(["Strategy", "Weight", "In the mixture when resampled"], cells)


def _final(final: Final, ranks: dict[str, Any]) -> Iterator[str]:
    if not final.complete:
        yield "The final has not been played out."
        return
    unbeaten = final.unbeaten
    first = final.labels[0]
    verb = "is" if len(unbeaten) == 1 else "are"
    if not final.sign.any():
        yield "No match of the final is decided, so every finalist is unbeaten."
    elif unbeaten:
        yield f"In the final, {listed(unbeaten)} {verb} unbeaten."
    else:
        yield "In the final, nobody is unbeaten."
    for cycle in final.cycles[:3]:
        yield f"There is a cycle: {' beats '.join([*cycle, cycle[0]])}."
    upsets = [
        f"{winner} beats {loser}"
        for (a, b) in np.argwhere(final.sign > 0)
        for winner, loser in [(final.labels[a], final.labels[b])]
        if a > b
        and final.beats[a, b]
        and (loser == first or ranks[winner].rank_best > ranks[loser].rank_best)
    ]
    if upsets:
        yield f"The final and the ratings disagree: with a lower rating, {listed(upsets, 4)}."
    used = [row for row in rows(final.equilibrium) if row.weight >= 0.005]
    if len(used) > 1 and final.sign.any():
        parts = [f"{row.strategy} {row.weight:.0%}" for row in used]
        yield (
            "No one finalist is safe against all the others. To give none of them an edge, draw "
            f"lots before each game, with these chances: {listed(parts)}."
        )
    elif len(used) == 1:
        yield f"No finalist has scored more than {used[0].strategy} when they met."


def verdict(board: Board) -> list[str]:
    rated = [row for row in _ranked(board) if row.games]
    if not rated:
        return ["Too few games: nobody has a rating yet." if board.ranked else "Nobody is ranked."]
    leader = rated[0]
    close = [row for row in _ranked(board) if row.rank_best == 1]
    level = UNITS[board.record.config.by].own(leader.rating, leader.ci_low, leader.ci_high)
    faults = [f"{row.strategy} had {mishaps(row)}" for row in close if mishaps(row)]
    end = f", but {listed(faults, 4)}." if faults else "."
    if [row.strategy for row in close] == [leader.strategy]:
        sentences = [
            f"{leader.strategy} {'leads' if len(rated) > 1 else 'is alone'}, with {level} "
            f"against the panel{end}"
        ]
    else:
        names = listed(list(dict.fromkeys([leader.strategy, *(row.strategy for row in close)])), 5)
        least = min(row.games for row in close) / (board.players * len(board.record.panel))
        if least < FIRST_LOOK:
            sentences = [f"Too few games to tell who leads among {names}{end}"]
        else:
            sentences = [f"No clear leader: the data cannot separate {names}{end}"]
        sentences.append(f"{leader.strategy} has the highest rating, with {level}.")
    if lead := board.lead:
        unit = UNITS[board.record.config.by]
        second = rated[1]
        shared = "" if second.games == leader.games else ", on the deals that both have played"
        sentences.append(
            f"Its lead over the second, {second.strategy}, is {unit.gap(*lead)}{shared}. "
            f"{second.strategy} has a rating of {unit.bare(second.rating)}."
        )
    if board.final:
        sentences += _final(board.final, {row.strategy: row for row in rated})
    return sentences + ([CLOCKED] if board.record.config.clock else [])
