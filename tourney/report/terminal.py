"""Printing to the terminal. Users' text is never read as markup."""

import io
import sys
from collections.abc import Iterator, Sequence

import rich.table
from rich import box
from rich.console import Console, JustifyMethod
from rich.text import Text

from tourney.messages import printable
from tourney.report.content import Caution, Report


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
    made.print(Text(printable(sentence, keep="\n"), style), soft_wrap=not made.is_terminal)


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
        side: JustifyMethod = "left" if place in left else "right"
        heading = Text(printable(title))
        table.add_column(heading, justify=side, overflow="fold", no_wrap=side == "right")
    for row in rows:
        table.add_row(*(Text(printable(cell, keep="\n")) for cell in row))
    return table


def _parts(report: Report) -> Iterator[rich.table.Table | tuple[str, str]]:
    """Tables, and sentences with their style."""
    yield f"{report.scope}\n", "bold"
    for table in (one.unlinked() for one in report.tables if one.rows):
        if len(report.tables) > 1:
            yield table.title, "bold"
        yield terminal_table(table.header, table.rows, table.words)
        yield "", ""
    for number, sentence in enumerate(report.findings):
        yield sentence, "" if number else "bold"
    yield from ((one.text, "yellow") for one in report.cautions if not one.grave)


def show_grave(cautions: Sequence[Caution], stderr: bool = False) -> None:
    for caution in (one for one in cautions if one.grave):
        say(caution.text, "bold red", stderr)
        say(f"{caution.detail}\n" if caution.detail else "", stderr=stderr)


def show_report(report: Report) -> None:
    """All but `why`, which is known only later."""
    show_grave(report.cautions)
    for part in _parts(report):
        tell(*part) if isinstance(part, tuple) else console().print(part)
    say(f"\nSPEC:   {report.spec}\n" if report.spec else "")


def as_text(report: Report) -> str:
    """Without colours and tracebacks."""
    text = io.StringIO()
    plain = Console(file=text, width=1000, force_jupyter=False, color_system=None)
    grave = [(one.text,) for one in report.cautions if one.grave]
    last = [(one,) for one in [*report.why, report.spec and f"SPEC: {report.spec}"] if one]
    for part in [*grave, *_parts(report), *last]:
        plain.print(Text(printable(part[0], keep="\n")) if isinstance(part, tuple) else part)
    return text.getvalue().rstrip()
