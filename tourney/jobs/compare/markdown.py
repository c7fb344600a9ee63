"""A comparison as Markdown, for a pull request or a job's summary."""

import re
from collections.abc import Sequence

from tourney.jobs.compare.results import Comparison
from tourney.messages import printable
from tourney.report import tables
from tourney.report.verdict import cautions, scope


def _line(text: str, labels: Sequence[str]) -> str:
    """Labels go into code spans, where GitHub sees no markup, no link and no @mention."""
    longest_first = sorted(labels, key=len, reverse=True)
    pieces = re.split(rf"(?<!\w)({'|'.join(map(re.escape, longest_first))})(?!\w)", printable(text))
    pieces[::2] = [re.sub(r"[\\`*_\[\]<>&~$#]", r"\\\g<0>", piece) for piece in pieces[::2]]
    pieces[1::2] = [
        f"{(fence := '`' * (1 + label.count('`')))} {label} {fence}" for label in pieces[1::2]
    ]
    return "".join(pieces)


def comparison_markdown(found: Comparison) -> str:
    summary = found.summary
    labels = summary.manifest.labels
    table = tables.standings(summary, brief=True)
    aligned = ["---" if place in table.names else "---:" for place in range(len(table.header))]
    rows = [
        "| " + " | ".join(_line(cell, labels).replace("|", "\\|") for cell in row) + " |"
        for row in (table.header, aligned, *table.rows)
    ]
    sentences = [
        *found.findings,
        *found.why,
        *cautions(summary),
        *(one.text for one in found.troubles),
    ]
    paragraphs = [
        f"### {_line(f'{labels[0]} against {labels[1]}', labels)}",
        *(_line(sentence, labels) for sentence in sentences),
        "\n".join(rows),
        _line(scope(summary), labels),
    ]
    return "\n" + "\n\n".join(paragraphs) + "\n"
