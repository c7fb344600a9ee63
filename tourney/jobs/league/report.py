"""Writing a league's report from its stored results."""

from contextlib import suppress
from typing import Any
from urllib.parse import quote

from tourney.errors import InputError
from tourney.jobs.league import words
from tourney.jobs.league.courses.marks import feedback_files, write_feedback, write_marks
from tourney.jobs.league.games import first_fault, replay_words, typical_game, watch
from tourney.jobs.league.pages import league_page
from tourney.jobs.league.plots import league_drawers
from tourney.jobs.league.ranking.board import Board
from tourney.jobs.league.results import League
from tourney.report import exports
from tourney.report.alerts import Trouble, death_trouble, fault_trouble
from tourney.report.commands import command, debug_words
from tourney.report.game_record import Replays
from tourney.report.numerals import Link
from tourney.report.verdict import rows
from tourney.results.report_files import has_room, reporting, write_plots
from tourney.store.outputs import Outputs

WATCHED = 6  # Of the leader's matches at each table size.


def _against_others(board: Board) -> list[Any]:
    """The matches, without those of a strategy against itself."""
    identities = {one.label: one.identity for one in board.record.entrants}
    return [
        row for row in rows(board.matches) if identities[row.strategy] != identities[row.opponent]
    ]


def _leaders_games(league: League, board: Board, replays: Replays) -> None:
    """Opponents that play alike have the same typical game, which is shown once."""
    own = [row for row in _against_others(board) if row.strategy == board.by_rating[0].label]
    shown: list[Any] = []
    for row in sorted(own, key=lambda row: not row.final):
        match = (row.strategy, row.opponent, board.players)
        game = typical_game(league, *match)
        with suppress(InputError):
            if (
                rounds := league.replay(row.strategy, row.opponent, game, board.players)["rounds"]
            ) not in shown:
                shown.append(rounds)
                caption = (
                    f"A typical game of {row.strategy} against {row.opponent}, at {row.players} "
                    "seats"
                )
                replays.links.append((caption, *watch(league, replays, match, game)))
        if len(shown) == WATCHED:
            break


def _everybodys_games(league: League, board: Board, replays: Replays) -> dict[str, str]:
    """By label, a link to a typical game, or the command for one once the page is full."""
    cells: dict[str, str] = {}
    for row in (row for row in _against_others(board) if row.strategy not in cells):
        match = (row.strategy, row.opponent, board.players)
        game = typical_game(league, *match) if has_room(replays, league.record.config.rounds) else 0
        address, command = watch(league, replays, match, game)
        cells[row.strategy] = Link("Watch", address) if address else command
    return cells


def _faults(league: League, board: Board, replays: Replays) -> list[Trouble]:
    counts = dict(zip(board.standings["strategy"], board.standings["faults"], strict=True))
    troubles = []
    for member in board.by_rating:
        matches = league.record.panel_matches(member, board.players)
        if counts[member.label] and (found := first_fault(league, matches)):
            match, fault = found
            sides = (member.label, match.opponent.label, board.players)
            address, way = watch(
                league, replays, sides, fault["game"], fault["round"], fault["turn"]
            )
            if member.entrant.source.kind != "program":
                way = command(*replay_words(league, sides), *debug_words(fault))
            count = counts[member.label]
            troubles.append(
                fault_trouble(member.label, count, league.record.rules, fault, address, way)
            )
    died = rows(board.standings[board.standings["deaths"] > 0])
    return troubles + [death_trouble(row.strategy, row.deaths) for row in died]


def write_league_report(league: League, outputs: Outputs) -> None:
    boards = league.boards
    replays = Replays()
    with reporting(league.path):
        for name in ("standings", "matches", "equilibrium"):
            outputs.write(f"{name}.csv", exports.to_csv(getattr(league, name)))
        outputs.write("summary.json", exports.to_json(league.as_json()) + "\n")
        drawers = {
            f"{name}-{board.players}": draw
            for board in boards
            for name, draw in league_drawers(board).items()
        }
        faults = {board.players: _faults(league, board, replays) for board in boards}
        for board in boards:
            _leaders_games(league, board, replays)
        page = league_page(
            boards,
            write_plots(outputs, drawers),
            replays,
            watch={board.players: _everybodys_games(league, board, replays) for board in boards},
            faults=faults,
            notes=([words.unfinished("DIR")] if not league.finished else [])
            + league.identical_notes,
            feedback={member.label: quote(name) for name, member in feedback_files(league).items()},
            timings=league.timings,
        )
        outputs.write("report.html", page)
        if league.record.students:
            write_marks(league, outputs)
            write_feedback(league, outputs)
