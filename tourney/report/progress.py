"""Progress on standard error: a bar in a terminal, and otherwise a plain line now and then."""

import sys
from contextlib import ExitStack
from time import monotonic

from rich import progress

from tourney.messages import printable
from tourney.report.numerals import duration
from tourney.report.terminal import live_console, say

PRINTED_LINES = 40


class Progress(ExitStack):
    """Counts games towards `total`, which is only an upper limit if `open_ended`."""

    def __init__(
        self,
        total: int,
        done: int = 0,
        *,
        open_ended: bool = False,
        shown: bool = True,
        quiet_seconds: float = 0,
    ) -> None:
        super().__init__()
        self._total = total
        self.done = done
        self._open_ended = open_ended
        self._first: tuple[float, int] | None = None
        self._printed = 0
        self._line_at = monotonic() + quiet_seconds if shown else float("inf")
        self._pause = 2.0
        self._bar = None
        if shown and (screen := live_console()):
            columns = (
                progress.SpinnerColumn(),
                progress.BarColumn(12 if open_ended else 24),
                progress.TextColumn("{task.description}", markup=False),
            )
            self._bar = self.enter_context(
                progress.Progress(*columns, console=screen, transient=True, redirect_stdout=False)
            )
            self._task = self._bar.add_task("Starting", total=total, completed=done)

    def skip(self, games: int) -> None:
        """Takes games that need not be played off the total."""
        self._total -= games

    def advance(self, games: int, note: str = "") -> None:
        self.done += games
        now = monotonic()
        # The rate counts from the first results, so that starting up does not drag it down.
        began, then = self._first = self._first or (now, self.done)
        parts = [
            f"{self.done:,} games"
            if self._open_ended
            else f"{self.done:,} of {self._total:,} games"
        ]
        if self.done > then and now - began > 0.5:
            rate = (self.done - then) / (now - began)
            parts.append(f"{rate:,.{0 if rate >= 10 else 1}f} games/s")
            if not self._open_ended and self.done < self._total:
                parts.append(f"{duration(max(2, (self._total - self.done) / rate))} left")
        text = ", ".join([*parts, note] if note else parts)
        if self._bar:
            self._bar.update(self._task, total=self._total, completed=self.done, description=text)
        elif now >= self._line_at:
            say(text, stderr=True)
            self._line_at = now + self._pause
            self._pause = min(60, 1.5 * self._pause)

    def relay(self, printed: str) -> None:
        """Shows the first lines that strategies printed in other processes."""
        for line in printed.splitlines():
            self._printed += 1
            if self._printed <= PRINTED_LINES:
                print(printable(line), file=sys.stderr)
            elif self._printed == PRINTED_LINES + 1:
                print(
                    "(Strategies go on printing. A run keeps more in its logs/.)", file=sys.stderr
                )
