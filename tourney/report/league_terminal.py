"""A league in the terminal, while it plays and afterwards."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from time import monotonic

from rich.console import Group
from rich.live import Live
from rich.text import Text

from tourney.analysis.league.board import Board
from tourney.report import league_text
from tourney.report.progress import Progress
from tourney.report.terminal import console, say, show_table, tell, terminal_table

_SECONDS = 1.0  # Between two drawings of the leaderboard.


class LiveBoard(ExitStack):
    """The top of the leaderboard on a terminal's standard error, and otherwise a plain line now
    and then.
    """

    def __init__(self, shown: bool) -> None:
        super().__init__()
        screen, self._live = console(stderr=True), None
        if shown and sys.stderr.isatty() and screen.is_interactive:
            screen.file = screen.file  # The real stream, whose place Rich is about to take.
            live = Live(console=screen, transient=True, auto_refresh=False, redirect_stdout=False)
            self._live = self.enter_context(live)
        self._progress = Progress(0, open_ended=True, shown=shown and not self._live)
        self._boards: Sequence[Board] = ()
        self._due = 0.0

    def show(self, boards: Sequence[Board]) -> None:
        self._boards = boards
        if self._live and monotonic() > self._due:
            room = max(3, (self._live.console.height - 2) // len(boards) - 4)
            tables = (league_text.leaderboard(board) for board in boards)
            drawn = (
                terminal_table(table.header, table.rows[:room], table.names) for table in tables
            )
            self._live.update(
                Group(*drawn, Text(f"{self._progress.done:,} games played")), refresh=True
            )
            self._due = monotonic() + _SECONDS

    def advance(self, games: int, printed: str) -> None:
        self._progress.relay(printed)
        self._progress.advance(games)
        self.show(self._boards)


def show_board(board: Board) -> None:
    say(f"{league_text.scope(board)}\n", "bold")
    table = league_text.leaderboard(board)
    show_table(table.header, table.rows, table.names)
    for label, reason in league_text.out(board):
        say(f"\n{label} is out:", "bold red")
        say(reason)
    if board.final and board.final.complete:
        say()
        table = league_text.final_matrix(board, board.final)
        show_table(table.header, table.rows, table.names)
    say()
    for number, sentence in enumerate(league_text.verdict(board)):
        tell(sentence, "" if number else "bold")
    say()
