"""A report as Markdown, and its parts as files for a paper."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from tourney.messages import printable
from tourney.report import canvas
from tourney.report.content import Picture, Report, Table, walk
from tourney.report.numerals import Cell

# LaTeX's first font prints these as other signs, and pandas leaves them alone.
_SIGNS = {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\`{}", "-": "-{}"}
_WITHOUT_BOOKTABS = "".join(
    f"\\providecommand{{\\{place}rule}}{{\\hline}}%\n" for place in ("top", "mid", "bottom")
)


def _line(text: str, labels: Sequence[str]) -> str:
    """Labels go into code spans, where GitHub sees no markup, no link and no @mention."""
    if isinstance(text, Cell):
        return text
    longest_first = sorted(map(printable, labels), key=len, reverse=True)
    pieces = re.split(rf"(?<!\w)({'|'.join(map(re.escape, longest_first))})(?!\w)", printable(text))
    pieces[::2] = [re.sub(r"[\\`*_\[\]<>&~$#]", r"\\\g<0>", piece) for piece in pieces[::2]]
    pieces[1::2] = [
        f"{(fence := '`' * (1 + label.count('`')))} {label} {fence}"
        if "`" in label
        else f"`{label}`"
        for label in pieces[1::2]
    ]
    return "".join(pieces)


def markdown_table(table: Table, labels: Sequence[str]) -> str:
    table = table.unlinked()
    header, *rows = (
        [_line(cell, labels).replace("|", "\\|") for cell in row]
        for row in (table.header, *table.rows)
    )
    sides = ["left" if at in table.words else "right" for at in range(len(header))]
    frame = pd.DataFrame(rows, columns=header)
    return frame.to_markdown(index=False, disable_numparse=True, colalign=sides)


def markdown(report: Report) -> str:
    """For a pull request or a job's summary."""
    sentences = [*report.findings, *report.why, *(caution.text for caution in report.cautions)]
    paragraphs = [
        f"### {_line(report.title, report.labels)}",
        *(_line(sentence, report.labels) for sentence in sentences),
        *(markdown_table(table, report.labels) for table in report.tables if table.rows),
        _line(report.scope, report.labels),
    ]
    return "\n" + "\n\n".join(paragraphs) + "\n"


def _latex_text(escaped: Any) -> str:
    """In braces, since a row that starts with [ or * would be read as part of the line break."""
    return "{" + re.sub(r"[<>|`]|-(?=-)", lambda sign: _SIGNS[sign[0]], escaped) + "}"


def _latex_figure(escaped: Any) -> str:
    return _latex_text(escaped).replace("-", "$-$")


def latex_table(table: Table) -> str:
    table = table.unlinked()
    header, *rows = (list(map(printable, row)) for row in (table.header, *table.rows))
    sides = "".join("l" if at in table.words else "r" for at in range(len(header)))
    frame = pd.DataFrame(rows, columns=pd.MultiIndex.from_arrays([header, range(len(header))]))
    style = frame.style.hide(axis="index").hide(axis="columns", level=1)
    style.format_index(_latex_text, axis="columns", level=0, escape="latex")
    for column, side in zip(frame.columns, sides, strict=True):
        style.format(_latex_text if side == "l" else _latex_figure, [column], escape="latex")
    return _WITHOUT_BOOKTABS + style.to_latex(
        column_format=sides, hrules=True, sparse_columns=False
    )


def paper_files(report: Report) -> Iterator[tuple[str, str | bytes]]:
    figures = report.figures()
    for part in walk([*report.tables, *list(figures.values())[:1], *report.sections(figures)]):
        if isinstance(part, Table) and part.name and part.rows:
            yield f"{part.name}.md", markdown_table(part, report.labels) + "\n"
            yield f"{part.name}.tex", latex_table(part)
        elif isinstance(part, Picture):
            yield f"{part.name}.pdf", canvas.render(part.draw(), "pdf")
    yield "methods.md", _line(report.methods, report.labels) + "\n"
