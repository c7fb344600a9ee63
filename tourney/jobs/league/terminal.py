"""A league in the terminal, while it plays."""

from collections.abc import Sequence
from time import monotonic

from rich.console import Group
from rich.live import Live
from rich.text import Text

from tourney.jobs.league.ranking.board import Board
from tourney.jobs.league.tables import leaderboard
from tourney.report.progress import Progress
from tourney.report.terminal import live_console, terminal_table

_SECONDS = 1.0  # Between two drawings of the leaderboard.


class LiveBoard(Progress):
    """The top of the leaderboard on a terminal, and otherwise a plain line now and then."""

    def __init__(self, shown: bool) -> None:
        screen = live_console() if shown else None
        super().__init__(0, open_ended=True, shown=shown and not screen)
        self._live = screen and self.enter_context(
            Live(console=screen, transient=True, auto_refresh=False, redirect_stdout=False)
        )
        self._boards: Sequence[Board] = ()
        self._due = 0.0

    def show(self, boards: Sequence[Board]) -> None:
        self._boards = boards
        if self._live and monotonic() > self._due:
            room = max(3, (self._live.console.height - 2) // len(boards) - 4)
            tables = (leaderboard(board, {}) for board in boards)
            drawn = (terminal_table(one.header, one.rows[:room], one.words) for one in tables)
            self._live.update(Group(*drawn, Text(f"{self.done:,} games played")), refresh=True)
            self._due = monotonic() + _SECONDS

    def relay(self, printed: str) -> None:
        """What entrants print goes only to their logs."""

    def advance(self, games: int, note: str = "") -> None:
        super().advance(games, note)
        self.show(self._boards)
