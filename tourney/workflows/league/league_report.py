"""Writing a league's report from its stored results."""

from tourney.analysis.league.board import Board
from tourney.report import exports, league_text
from tourney.report.alerts import Trouble, death_trouble, fault_trouble
from tourney.report.gallery import league_drawers
from tourney.report.numerals import Link
from tourney.report.pages import Replays, league_page
from tourney.report.verdict import rows
from tourney.workflows.league.league_games import first_fault, typical_game, watch
from tourney.workflows.league.league_results import League
from tourney.workflows.league.marks import write_feedback, write_marks
from tourney.workflows.report_files import has_room, reporting, write_plots

WATCHED = 6  # Of the leader's matches at each table size.


def _leaders_games(league: League, board: Board, replays: Replays) -> None:
    matches = board.matches
    own = matches[matches["strategy"].isin(matches["strategy"][:1])]
    for row in rows(own.sort_values("final", ascending=False, kind="stable"))[:WATCHED]:
        match = (row.strategy, row.opponent, board.players)
        caption = f"A typical game of {row.strategy} against {row.opponent}, at {row.players} seats"
        replays.links.append(
            (caption, *watch(league, replays, match, typical_game(league, *match)))
        )


def _everybodys_games(league: League, board: Board, replays: Replays) -> dict[str, str]:
    """By label, a link to a typical game, or the command for one once the page is full."""
    cells: dict[str, str] = {}
    for row in rows(board.matches.drop_duplicates("strategy")):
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
            links = watch(league, replays, sides, fault["game"], fault["round"], fault["turn"])
            count = counts[member.label]
            troubles.append(fault_trouble(member.label, count, league.record.rules, fault, *links))
    died = rows(board.standings[board.standings["deaths"] > 0])
    return troubles + [death_trouble(row.strategy, row.deaths) for row in died]


def write_league_report(league: League) -> None:
    outputs = league.folder.outputs
    boards = league.boards
    replays = Replays()
    with reporting(league.path):
        for name in ("standings", "matches", "equilibrium"):
            outputs.write(f"{name}.csv", exports.to_csv(getattr(league, name)))
        outputs.write("summary.json", exports.league_json(boards, league.identical))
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
            notes=[league_text.unfinished("DIR")] * (not league.finished)
            + league_text.identical(league.identical),
            timings=league.timings,
        )
        outputs.write("report.html", page)
        if league.record.students:
            write_marks(league)
            write_feedback(league)
