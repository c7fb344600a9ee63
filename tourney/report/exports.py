"""standings.csv, pairs.csv and summary.json: the same numbers for programs."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd
from pandas.api.types import is_numeric_dtype

from tourney.analysis.league.board import Board
from tourney.analysis.summary import Summary
from tourney.report import league_text
from tourney.report.verdict import cautions, verdict

# Where a cell may start, also for a spreadsheet that splits on semicolons or tabs.
_FORMULA = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=[\s"]*[=+\-@])')


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run a cell that starts like a formula. An apostrophe makes it text."""
    return _FORMULA.sub("'", cell) if isinstance(cell, str) else cell


def to_csv(table: pd.DataFrame) -> str:
    words = {
        name: table[name].map(_as_text)
        for name in table.columns
        if not is_numeric_dtype(table[name])
    }
    return table.assign(**words).rename(columns=_as_text).to_csv(index=False, lineterminator="\n")


def _plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return _plain(value.to_dict("records"))
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def to_json(content: dict[str, Any], indent: int | None = 2) -> str:
    """Strict JSON: the infinite end of an interval is null."""
    return json.dumps(_plain(content), indent=indent, allow_nan=False)


def comparison(summary: Summary) -> dict[str, Any] | None:
    if summary.comparison is None or summary.manifest.config.compare is None:
        return None
    a, b = summary.manifest.labels[:2]
    return {
        **asdict(summary.comparison),
        "games": summary.games,
        "margin": summary.manifest.config.compare.margin,
        "by": summary.manifest.config.by,
        "seed": summary.manifest.config.seed,
        "a": a,
        "b": b,
    }


def summary_json(summary: Summary) -> str:
    """Only what the seed decides: nothing here depends on the machine or the workers."""
    content = {
        "verdict": verdict(summary),
        "cautions": cautions(summary),
        "finished": summary.finished,
        "games": summary.games,
        "blocks": summary.blocks,
        "comparison": comparison(summary),
        "standings": summary.standings,
        "pairs": summary.pairs,
        "game": summary.facts,
        "seats": summary.seats,
        "habits": summary.habits,
        "outcomes": summary.outcomes,
    }
    return to_json(content) + "\n"


def league_json(boards: Sequence[Board], identical: list[list[str]]) -> str:
    finals = [board.final for board in boards if board.final]
    content = {
        "verdict": [sentence for board in boards for sentence in league_text.verdict(board)],
        "finished": all(board.finished for board in boards),
        "by": boards[0].record.config.by,
        "standings": [row for board in boards for row in _plain(board.standings)],
        "matches": [row for board in boards for row in _plain(board.matches)],
        "equilibrium": [row for final in finals for row in _plain(final.equilibrium)],
        "identical": identical,
        "finals": [
            {
                "players": one.players,
                "finalists": one.labels,
                "unbeaten": one.unbeaten,
                "cycles": one.cycles,
            }
            for one in finals
            if one.complete
        ],
    }
    return to_json(content) + "\n"
