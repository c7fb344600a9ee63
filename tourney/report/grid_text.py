"""A grid as tables and sentences, for the terminal and the page alike."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import pandas as pd

from tourney.analysis.standings import RANKED
from tourney.entrants.spec import spell_value
from tourney.report.commands import command
from tourney.report.numerals import UNITS, Cell, bounded, counted, listed
from tourney.report.tables import FACTS, Table
from tourney.report.verdict import clock_of
from tourney.tournament.grid import GridRecord, spell_cell

MOST_CHANGES = 8
MOST_COLUMNS = 4  # Strategies in the table of cells.
Place = tuple[str, ...]  # A cell's values, as they are spelt.


def unfinished(folder: Path) -> str:
    return f"This grid still has games to play. To go on: {command('grid', folder)}"


def scope(record: GridRecord) -> str:
    config = record.config
    fixed = {
        "rounds": f"of {counted(config.rounds, 'round')}",
        "players": f"at {config.players} seats",
        "rules": f"under {record.rules.get('preset', 'rummy-cube')}",
    }
    words = [text for key, text in fixed.items() if key not in record.vary]
    settings = {
        key: value for key, value in record.rules.items() if key not in ("preset", *record.vary)
    }
    cells = counted(math.prod(map(len, record.vary.values())), "cell")
    head = " ".join([f"{cells}, each {counted(config.games, 'game')}", *words])
    return ", ".join(filter(None, [head, spell_cell(settings), f"seed {config.seed}"])) + clock_of(
        config.clock
    )


def _by_cell(record: GridRecord, table: pd.DataFrame) -> dict[Place, list[dict[Any, Any]]]:
    found: dict[Place, list[dict[Any, Any]]] = {}
    for row in table.to_dict("records"):
        found.setdefault(tuple(spell_value(row[key]) for key in record.vary), []).append(row)
    return found


def _leader(rows: list[dict[Any, Any]]) -> str:
    return str(rows[0]["strategy"]) if rows[0]["rank_worst"] == 1 else ""


def cells(record: GridRecord, standings: pd.DataFrame) -> Table:
    by = record.config.by
    best = (
        standings.groupby("strategy")[RANKED[by][0]]
        .mean()
        .astype(float)
        .nlargest(MOST_COLUMNS)
        .index
    )
    shown = [one.label for one in record.entrants if one.label in best]
    lines = []
    for place, rows in _by_cell(record, standings).items():
        figures = {
            row["strategy"]: Cell.beside(*UNITS[by].level(*(row[name] for name in RANKED[by])))
            for row in rows
        }
        lines.append(
            [*place, _leader(rows) or "not clear", *(figures.get(label, "") for label in shown)]
        )
    keys = len(record.vary)
    return Table([*record.vary, "Leader", *shown], lines, tuple(range(keys + 1)), ())


def facts(record: GridRecord, found: pd.DataFrame) -> Table:
    lines = [
        [
            *place,
            *(
                bounded(row[name], row[f"{name}_low"], row[f"{name}_high"], style)
                for name, (_, style) in FACTS.items()
            ),
        ]
        for place, (row, *_) in _by_cell(record, found).items()
        if row["games"]
    ]
    titles = [title for title, _ in FACTS.values()]
    return Table([*record.vary, *titles], lines, tuple(range(len(record.vary))), ())


def _changes(record: GridRecord, leaders: dict[Place, str]) -> Iterator[str]:
    """Along each key, with the others held, between cells that have a clear leader."""
    axes = [list(map(spell_value, values)) for values in record.vary.values()]
    for number, key in enumerate(record.vary):
        for held in product(*axes[:number], *axes[number + 1 :]):
            line = [
                (value, leaders.get((*held[:number], value, *held[number:])))
                for value in axes[number]
            ]
            others = spell_cell(
                dict(zip([one for one in record.vary if one != key], held, strict=True))
            )
            for (before, one), (after, other) in pairwise(step for step in line if step[1]):
                if one != other:
                    start = f"With {others}, the" if others else "The"
                    where = f"between {key}={before} and {after}"
                    yield f"{start} lead passes from {one} to {other} {where}."


def verdict(record: GridRecord, standings: pd.DataFrame) -> list[str]:
    leaders = {place: _leader(rows) for place, rows in _by_cell(record, standings).items()}
    if not leaders:
        return ["No game has been finished yet."]
    if len(record.entrants) == 1:
        return ["There is one entrant, so only the game itself differs from cell to cell."]
    counts = Counter(filter(None, leaders.values()))
    if not counts:
        return ["No cell has a clear leader. More games may show one."]
    shares = [f"{label} leads in {count}" for label, count in counts.most_common()]
    if len(counts) == 1:
        sentences = [f"The leader never changes: {shares[0]} of {counted(len(leaders), 'cell')}."]
    else:
        changes = list(_changes(record, leaders))
        sentences = [
            f"The leader changes: of {len(leaders)} cells, {listed(shares)}.",
            *changes[:MOST_CHANGES],
        ]
        sentences += [f"There are {len(changes) - MOST_CHANGES} more changes."] * (
            len(changes) > MOST_CHANGES
        )
    unclear = [
        f"({spell_cell(dict(zip(record.vary, place, strict=True)))})"
        for place, leader in leaders.items()
        if not leader
    ]
    return sentences + ([f"Nobody clearly leads with {listed(unclear, 4)}."] if unclear else [])
