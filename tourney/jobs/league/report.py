"""A league's report: for its owner, and for the public board."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from urllib.parse import quote

import numpy as np

from tourney.errors import InputError
from tourney.jobs.league import tables
from tourney.jobs.league.games import Sides, StoredGames
from tourney.jobs.league.ranking.board import Board
from tourney.jobs.league.ranking.yardstick import FIRST_LOOK
from tourney.jobs.league.record import Member
from tourney.jobs.league.redaction import first_sentence
from tourney.jobs.league.verdict import findings
from tourney.report import cautions, methods
from tourney.report.content import (
    Caution,
    Code,
    Figures,
    Link,
    Part,
    Picture,
    Report,
    Section,
    Watch,
)
from tourney.report.numerals import UNITS, counted, listed, rows
from tourney.report.plots import crossing, ranking
from tourney.report.tournament import GAMES
from tourney.report.verdict import contest

WATCHED = 6  # Of the leader's matches at each table size.


def _design(boards: Sequence[Board]) -> str:
    record = boards[0].record
    config = record.config
    panel = [one.label for one in record.panel]
    final = ""
    if size := min(config.final, max(len(board.finalists) for board in boards)):
        final = f"The best {size} then met each other, with Bonferroni's correction."
    if any(board.challenges for board in boards):
        final += (
            f" Every other entrant met the leader, and up to {config.final} that were shown to win "
            "joined them."
        )
    return methods.design(
        [record],
        methods.rules_in_full(record.rules),
        config.by,
        f"There were {tables.scope_of(record)}.",
        f"A rating is an entrant's mean alone at a table of each of {listed(panel, 99)}, on shared "
        f"deals, in up to {counted(config.max_games, 'game')}.",
        f"The design is group-sequential, with looks after {FIRST_LOOK} blocks and each doubling.",
        "Ratings have t intervals that share 5% among the looks, and rank ranges come from paired "
        "step-down max-t tests.",
        final,
    )


def _pictures(boards: Sequence[Board]) -> Iterator[Picture]:
    by = boards[0].record.config.by
    for board in boards:
        size = board.players
        seats = f" at {size} seats" if boards[1:] else ""
        if len(rated := board.shown.dropna(subset="rating").set_index("strategy")):
            ends = rated[["rating", "ci_low", "ci_high"]].to_numpy(float)
            yield ranking(f"ratings-{size}", f"Ratings{seats}", list(rated.index), ends, by, size)
        if (final := board.final) and not np.isnan(final.gain).all():
            meaning = f"What the row gains, alone at a table of the column, in {UNITS[by].name}."
            gains = (UNITS[by].scale * final.gain, final.sign != 0)
            yield crossing(f"final-{size}", f"The final{seats}", final.labels, *gains, meaning)


def _final(board: Board, figures: Figures) -> list[Part]:
    if not (board.final and board.final.complete):
        return []
    details: list[Part] = [tables.final_matches(board, board.final), tables.mixture(board.final)]
    return [
        "Beating the panel is not beating each other, so each of the best also sits down alone at "
        "a table of each other one. A finalist is unbeaten if none is shown to gain at its table.",
        figures.get(f"final-{board.players}", ""),
        Section("Every match, with its interval", details, folded=bool(figures)),
    ]


def league_report(
    boards: Sequence[Board], links: Sequence[Mapping[str, Mapping[str, Link]]]
) -> Report:
    """With nothing that a class should not see. Each board has its own `links`."""
    record = boards[0].record

    def sections(figures: Figures) -> Iterator[Section]:
        for board in boards:
            met = tables.challenges(board)
            parts = [
                Section("The final", _final(board, figures)),
                Section("Against the leader", [met] if met.rows else [], folded=True),
                Section("By opponent", [tables.by_opponent(board)], folded=True),
            ]
            if len(boards) == 1:
                yield from parts
                continue
            plot = "" if board is boards[0] else figures.get(f"ratings-{board.players}", "")
            shown = [one for one in parts if one.parts]
            yield Section(f"More at {board.players} seats", [plot, *shown], folded=True)

    labels = list(boards[0].shown["strategy"])
    title = f"A league of {contest(labels).replace(' against ', ' and ')}" if labels else "A league"
    return Report(
        f"A class of {counted(len(record.students), 'student')}" if record.students else title,
        tables.scope_of(record),
        list(findings(boards)),
        cautions.mild(
            cautions.of_repeating(record.config.clock, record.entrants),
            cautions.of_skill(boards[0].luck_removed) if record.config.by == "skill" else "",
        ),
        list(map(tables.leaderboard, boards, links)),
        partial(_pictures, boards),
        _design(boards),
        sections,
        list(dict.fromkeys([*labels, *(one.label for one in record.panel)])),
    )


def public_report(boards: Sequence[Board], links: Mapping[str, Link]) -> Report:
    report = league_report(boards, [{"Games": links}] * len(boards))
    is_over = all(board.finished for board in boards)
    note = "" if is_over else "The league has games still to play. This page follows them."
    return replace(report, cautions=[*cautions.mild(note), *report.cautions])


def _met(board: Board) -> list[Sides]:
    """The matches, without those of a strategy against itself. The final's are first."""
    identities = {one.label: one.identity for one in board.record.entrants}
    return [
        (row.strategy, row.opponent, board.players)
        for row in sorted(rows(board.matches), key=lambda row: not row.final)
        if identities[row.strategy] != identities[row.opponent]
    ]


def _leaders_games(board: Board, games: StoredGames) -> Iterator[Watch]:
    """Opponents that play alike have the same typical game, which is shown once."""
    seen = []
    leader = [one.label for one in board.contenders[:1]]
    for sides in (one for one in _met(board) if one[0] in leader):
        game = games.typical("A typical game of {} against {}, at {} seats".format(*sides), sides)
        with suppress(InputError):
            if game.record and (rounds := game.record().for_page()["rounds"]) not in seen:
                seen.append(rounds)
                yield game


def _troubles(board: Board, games: StoredGames) -> Iterator[Caution]:
    members = {one.label: one for one in board.record.present}
    seats = f" at {board.players} seats" if len(board.record.config.players) > 1 else ""
    for row in rows(board.shown):
        who = f"{row.strategy}{seats}"
        if row.reason:
            brief = first_sentence(row.reason)
            yield Caution(f"{who} is out: {brief}", row.reason if row.reason[len(brief) :] else "")
        if row.faults:
            first = games.fault_to_watch(members[row.strategy], board.players)
            yield cautions.of_faults(who, row.faults, board.record.rules, *first)
        if row.deaths:
            yield cautions.of_deaths(who, row.deaths)


def teachers_report(
    boards: Sequence[Board],
    games: StoredGames,
    notes: Sequence[Caution],
    feedback: Mapping[str, Member],
) -> Report:
    """With the causes of faults, games to watch, and links to the pages of `feedback`."""
    pages = {member.label: Link("Open", quote(name)) for name, member in feedback.items()}
    watchable = (
        {one[0]: Link("Watch", games.typical("Watch", one)) for one in _met(board)[::-1]}
        for board in boards
    )
    report = league_report(boards, [{"Game": own, "Feedback": pages} for own in watchable])
    record = boards[0].record

    def sections(figures: Figures) -> Iterator[Section]:
        typical = [one for board in boards for one in islice(_leaders_games(board, games), WATCHED)]
        other = "tourney replay DIR --strategy LABEL --opponent LABEL --game N --html game.html"
        yield Section(GAMES, [*typical, "For any other game:", Code(other)])
        yield from report.sections(figures)
        timings = games.timings(boards)
        times = [tables.thinking(board, timings) for board in boards]
        yield Section("Thinking time", times, folded=not record.config.clock)
        entrants = [one.entrant for one in record.competing if not one.broken]
        yield methods.methods_section(report.design, entrants)

    troubles = [one for board in boards for one in _troubles(board, games)]
    return replace(report, cautions=[*notes, *troubles, *report.cautions], sections=sections)
