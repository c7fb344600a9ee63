"""Printing to the terminal. Users' text is never read as markup."""

import sys
from collections.abc import Sequence

import rich.table
from rich import box
from rich.console import Console
from rich.text import Text

from tourney.messages import printable


def console(stderr: bool = False) -> Console:
    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False, force_jupyter=False)
    if not made.is_terminal:
        made.width = 1000  # A file or a pipe has no edge to wrap at.
    return made


def live_console() -> Console | None:
    """Standard error, if it is a terminal that can be drawn on."""
    screen = console(stderr=True)
    screen.file = screen.file  # The real stream, whose place Rich is about to take.
    return screen if sys.stderr.isatty() and screen.is_interactive else None


def say(text: str = "", style: str = "", stderr: bool = False) -> None:
    """Prints without wrapping, so that paths and commands can be pasted."""
    console(stderr).print(Text(printable(text, keep="\n"), style), soft_wrap=True)


def tell(sentence: str, style: str = "") -> None:
    """Prints prose, which a terminal gets wrapped between words."""
    made = console()
    made.print(Text(printable(sentence), style), soft_wrap=not made.is_terminal)


def show_table(
    header: Sequence[str], rows: Sequence[Sequence[str]], left: Sequence[int] = (0,)
) -> None:
    console().print(terminal_table(header, rows, left))


def terminal_table(
    header: Sequence[str], rows: Sequence[Sequence[str]], left: Sequence[int]
) -> rich.table.Table:
    table = rich.table.Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
    )
    for place, title in enumerate(header):
        table.add_column(
            Text(printable(title)),
            justify="left" if place in left else "right",
            overflow="fold",
            no_wrap=place not in left,
        )
    for row in rows:
        table.add_row(*(Text(printable(cell, keep="\n")) for cell in row))
    return table


def tell_verdict(sentences: Sequence[str]) -> None:
    """The first sentence is the answer."""
    for number, sentence in enumerate(sentences):
        tell(sentence, "" if number else "bold")
