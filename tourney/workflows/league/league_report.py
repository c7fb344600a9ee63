"""Writing a league's report from its stored results."""

from tourney.analysis.league.board import Board
from tourney.report import exports, league_text
from tourney.report.gallery import league_drawers
from tourney.report.pages import Replays, league_page
from tourney.store.files import write_atomically
from tourney.tournament.league import Match
from tourney.workflows.league.league_results import League
from tourney.workflows.report_files import embed, reporting, write_plots

WATCHED = 6  # Matches at each table size.


def _add_games(league: League, board: Board, replays: Replays) -> None:
    """For the leader's matches, a game of the block that went most like the mean."""
    matches = board.matches
    entrants = {one.label: one for one in league.record.panel}
    entrants |= {member.label: member.entrant for member in board.ranked}
    if matches.empty:
        return
    own = matches[matches["strategy"] == matches["strategy"][0]].sort_values(
        "final", ascending=False, kind="stable"
    )
    for a, b in own[["strategy", "opponent"]][:WATCHED].to_numpy():
        match = Match(entrants[a], entrants[b], board.players)
        scores = max(league.scores(match), league.scores(league.record.as_played(match)), key=len)
        game = board.players * int((scores - scores.mean()).abs().argmin())
        folder, number = league.game(a, b, game, board.players)
        if address := embed(replays, folder, number, key=f"m{len(replays.games)}"):
            replays.links.append(
                (f"A typical game of {a} against {b}, at {board.players} seats", address)
            )


def write_league_report(league: League) -> None:
    folder = league.path
    replays = Replays()
    with reporting(folder):
        for name in ("standings", "matches", "equilibrium"):
            write_atomically(folder / f"{name}.csv", exports.to_csv(getattr(league, name)))
        write_atomically(folder / "summary.json", exports.league_json(league.boards))
        drawers = {
            f"{name}-{board.players}": draw
            for board in league.boards
            for name, draw in league_drawers(board).items()
        }
        for board in league.boards:
            _add_games(league, board, replays)
        notes = [] if league.finished else [league_text.unfinished(folder)]
        write_atomically(
            folder / "report.html",
            league_page(
                league.boards, write_plots(folder, drawers), replays, notes, league.timings
            ),
        )
