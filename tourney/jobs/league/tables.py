"""A league's tables, as text."""

import math
from collections.abc import Mapping
from itertools import product

import numpy as np
import pandas as pd

from tourney.jobs.league.ranking.board import Board
from tourney.jobs.league.ranking.final import Final
from tourney.jobs.league.record import LeagueRecord
from tourney.report.content import Link, Table
from tourney.report.numerals import (
    UNITS,
    Cell,
    bounded,
    counted,
    duration,
    listed,
    rank_range,
    rows,
    styled,
)
from tourney.report.tables import INTERVALS, RANKS, TIMES, level_of
from tourney.report.verdict import clock_of


def scope_of(record: LeagueRecord) -> str:
    seats = listed(list(map(str, record.config.players)))
    return (
        f"{counted(len(record.competing), 'entrant')} at {seats} seats, by {record.config.by}, "
        f"games of {counted(record.config.rounds, 'round')}, {record.rules} rules"
        f"{clock_of(record.config.clock)}"
    )


def rating_of(board: Board) -> str:
    record = board.record
    measure = "share of games won" if record.config.by == "wins" else "mean score a game"
    panel = [one.label for one in record.panel]
    return (
        f"A rating is the {measure} against {listed(panel, 99)}, whom everybody meets on the same "
        f"deals. {RANKS} {INTERVALS}"
    )


def leaderboard(board: Board, links: Mapping[str, Mapping[str, Link]]) -> Table:
    """`links` are further columns, by their title and then by label."""
    unit = UNITS[board.record.config.by]
    links = {title: column for title, column in links.items() if column}
    counts = [name for name in ("faults", "deaths") if board.shown[name].any()]
    cells = []
    for row in rows(board.shown):
        rank = "out" if row.reason else "–"
        figures: list[str] = [""] * (3 + len(counts))
        if not pd.isna(row.rank_best):
            rank = rank_range(row.rank_best, row.rank_worst)
        if row.games:
            figures = [*unit.level(row.rating, row.ci_low, row.ci_high), styled(row.games)]
            figures += [styled(getattr(row, name)) for name in counts]
        own_links = [one.get(row.strategy, "") for one in links.values()]
        cells.append([rank, row.strategy, *figures, *own_links])
    header = ["Rank", "Strategy", "Rating", "95% interval", "Games", *map(str.capitalize, counts)]
    note = rating_of(board)
    if len(board.record.contenders) < len(board.record.competing):
        note += " Only students have a rank."
    several = len(board.record.config.players) > 1
    title = f"Leaderboard at {board.players} seats" if several else "Leaderboard"
    minor = range(3 if links else 4, len(header))
    return Table([*header, *links], cells, note, f"ratings-{board.players}", title, 2, minor)


def own_matches(board: Board, label: str) -> Table:
    cells = [
        [row.opponent, *(Cell.beside(*level_of(row, by)) for by in ("points", "wins"))]
        for row in rows(board.rated_matches[board.rated_matches["strategy"] == label])
    ]
    title = f"By opponent, at {board.players} seats"
    return Table(["Against", "Score a game", "Games won"], cells, rating_of(board), "", title)


def _match_cells(board: Board, matches: pd.DataFrame) -> dict[tuple[str, str], Cell]:
    by = "wins" if board.record.config.by == "wins" else "points"  # By skill, a score is skill.
    return {(row.strategy, row.opponent): Cell.beside(*level_of(row, by)) for row in rows(matches)}


def by_opponent(board: Board) -> Table:
    cells = _match_cells(board, board.rated_matches)
    for member, opponent in product(board.ranked, board.record.panel):
        pair = (member.label, opponent.label)
        if pair in cells and opponent.identity == member.entrant.identity:
            cells[pair] = cells[pair].beside("itself")
    panel = [opponent.label for opponent in board.record.panel]
    ranked = board.shown["strategy"][board.shown["status"] == "ranked"]
    lines = [[label, *(cells.get((label, other), "") for other in panel)] for label in ranked]
    note = "With 95% intervals. A row averages to the rating."
    return Table(["Strategy", *panel], lines, note, f"by_opponent-{board.players}")


def thinking(board: Board, timings: pd.DataFrame) -> Table:
    is_shown = timings["strategy"].isin(board.shown["strategy"])
    own = rows(timings[is_shown & (timings["players"] == board.players)])
    title = f"{'CPU time' if board.record.config.clock else 'Time'} a game at {board.players} seats"
    cells = [[row.strategy, duration(row.seconds_per_game)] for row in own]
    return Table(["Strategy", title], cells, TIMES)


def final_matches(board: Board, final: Final) -> Table:
    cells = _match_cells(board, board.matches)
    lines = []
    for (row, column), sign in np.ndenumerate(final.sign):
        pair = (final.labels[row], final.labels[column])
        if not math.isnan(final.gain[row, column]) and (final.players > 2 or row < column):
            lines.append([*pair, cells[pair], {1: "gains", -1: "loses", 0: "undecided"}[int(sign)]])
    note = "A finding allows for asking about all these matches at once, and an interval does not."
    header = ["Strategy", "At a table of", "Result", "Finding"]
    return Table(header, lines, note, f"final-{board.players}")


def challenges(board: Board) -> Table:
    cells = _match_cells(board, board.matches)
    pairs = [(one.member.label, one.leader.label) for one in board.challenges]
    finalists = {one.label for one in board.finalists}
    lines = [
        [*pair, cells[pair], "joined the final" if pair[0] in finalists else ""]
        for pair in pairs
        if pair in cells
    ]
    note = "A match ends early once it cannot be shown to be won."
    return Table(["Strategy", "At a table of", "Result", ""], lines, note, minor=[1])


def mixture(final: Final) -> Table:
    cells = [
        [label, bounded(weight, low, high, ".0%"), styled(used, ".0%")]
        for label, weight, low, high, used in rows(final.equilibrium)
    ]
    note = (
        "Suppose that you drew lots among the finalists before each game. With these chances, none "
        "of them would gain against you. Resampling the games shows how firm that is."
    )
    header = ["Strategy", "Weight", "In the mixture when resampled"]
    return Table(header, cells, note, "equilibrium")
