"""A grid's report."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any

import pandas as pd

from tourney.analysis.standings import RANKED
from tourney.entrants.spec import spell_value
from tourney.jobs.grid.record import GridRecord, spell_cell
from tourney.report import cautions, curves, methods, verdict
from tourney.report.content import Caution, Figures, Link, Picture, Report, Section, Table, Watch
from tourney.report.numerals import UNITS, Cell, bounded, counted, listed
from tourney.report.tables import FACTS
from tourney.report.verdict import clock_of

MOST_NAMED = 3  # Cells or leaders, in the verdict.
MOST_COLUMNS = 4  # Strategies in the table of cells.
MOST_ROWS = 4_000  # In the standings of all cells together.
MOST_PANELS = 8
Place = tuple[str, ...]  # A cell's values, as they are spelt.


def _scope(record: GridRecord) -> str:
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
    measure = "" if config.by == "points" else f"by {config.by}"
    parts = [head, spell_cell(settings), f"seed {config.seed}", measure]
    return ", ".join(filter(None, parts)) + clock_of(config.clock)


def _by_cell(record: GridRecord, table: pd.DataFrame) -> dict[Place, list[dict[Any, Any]]]:
    found: dict[Place, list[dict[Any, Any]]] = {}
    for row in table.to_dict("records"):
        found.setdefault(tuple(spell_value(row[key]) for key in record.vary), []).append(row)
    return found


def _leader(rows: list[dict[Any, Any]]) -> str:
    return str(rows[0]["strategy"]) if rows[0]["rank_worst"] == 1 else ""


def _cells(record: GridRecord, standings: pd.DataFrame) -> Table:
    by = record.config.by
    means = standings.groupby("strategy")[RANKED[by][0]].mean().astype(float)
    best = means.nlargest(MOST_COLUMNS).index
    shown = [one.label for one in record.entrants if one.label in best]
    lines = []
    for number, (place, rows) in enumerate(_by_cell(record, standings).items()):
        figures = {
            row["strategy"]: Cell.beside(*UNITS[by].level(*(row[name] for name in RANKED[by])))
            for row in rows
        }
        own = [figures.get(label, "") for label in shown]
        lines.append([*place, _leader(rows) or "not clear", *own, Link("Open", f"#cell-{number}")])
    header = [*record.vary, "Leader", *shown, "Details"]
    note = (
        f"{UNITS[by].heading}s, with 95% intervals. Each holds for its own cell, so among many "
        "cells a few will miss. A leader is named only if it is surely above all the others."
    )
    minor = range(max(len(record.vary) + 1, 3), len(header) - 1)
    return Table(header, lines, note, "cells", "The cells", len(record.vary), minor)


def _facts(record: GridRecord, found: pd.DataFrame) -> Table:
    def cell(row: dict[Any, Any], name: str) -> Cell:
        return bounded(row[name], row[f"{name}_low"], row[f"{name}_high"], FACTS[name][1])

    played = _by_cell(record, found[found["games"] > 0]).items()
    lines = [[*place, *(cell(row, name) for name in FACTS)] for place, (row, *_) in played]
    titles = [title for title, _ in FACTS.values()]
    return Table([*record.vary, *titles], lines, name="game")


def _where(record: GridRecord, places: Sequence[Place]) -> str:
    """Some cells, as briefly as they can be named."""
    keys = list(record.vary)
    values = [list(dict.fromkeys(column)) for column in zip(*places, strict=True)]
    if math.prod(map(len, values)) == len(places):
        some = [
            f"{key} is {' or '.join(own)}"
            for key, own in zip(keys, values, strict=True)
            if len(own) < len(record.vary[key])
        ]
        return f"where {' and '.join(some)}" if some else "in every cell"
    varied = [number for number, key in enumerate(keys) if len(record.vary[key]) > 1]
    cells = [f"({spell_cell({keys[at]: place[at] for at in varied})})" for place in places]
    return f"with {listed(cells, MOST_NAMED)}"


def _idle_keys(record: GridRecord, cells: dict[Place, list[dict[Any, Any]]]) -> Iterator[str]:
    """Those that changed no score in any game, whatever the other keys were."""
    figures = itemgetter("strategy", *RANKED["points"], "win_rate")
    for number, key in enumerate(record.vary):
        outcomes = defaultdict(list)
        for place, rows in cells.items():
            outcomes[place[:number] + place[number + 1 :]].append(list(map(figures, rows)))
        compared = [lines for lines in outcomes.values() if len(lines) > 1]
        if compared and all(one == lines[0] for lines in compared for one in lines):
            yield key


def _findings(record: GridRecord, standings: pd.DataFrame) -> list[str]:
    cells = _by_cell(record, standings)
    if not cells:
        return ["No game has been finished yet."]
    if len(record.entrants) == 1:
        return ["There is one entrant, so only the game itself differs from cell to cell."]
    led = defaultdict(list)
    for place, rows in cells.items():
        led[_leader(rows)].append(place)
    unclear = led.pop("", [])
    leaders = sorted(led, key=lambda label: -len(led[label]))
    shares = [f"{label} leads in {len(led[label])}" for label in leaders]
    if not leaders:
        sentences = ["No cell has a clear leader."]
    elif len(leaders) == 1 and not unclear:
        sentences = [f"{leaders[0]} leads in every cell."]
    else:
        shares += [f"nobody clearly leads in {len(unclear)}"] if unclear else []
        sentences = [f"Of {len(cells)} cells, {listed(shares)}."]
        sentences += [f"{one} leads {_where(record, led[one])}." for one in leaders[:MOST_NAMED]]
        sentences += [f"Nobody clearly leads {_where(record, unclear)}."] if unclear else []
    return sentences + [
        f"{key} has no effect here: the scores are the same for all its values."
        for key in _idle_keys(record, cells)
    ]


def _design(record: GridRecord) -> str:
    config = record.config
    varied = [f"{key} = {', '.join(map(spell_value, own))}" for key, own in record.vary.items()]
    labels = [one.label for one in record.entrants]
    return methods.design(
        [record],
        "the rules that are named below",
        config.by,
        f"The entrants were {listed(labels, len(labels))}.",
        f"One tournament was played for each combination of {'; '.join(varied)}.",
        f"There were {_scope(record)}.",
        methods.inference(bool(config.earlier_games)),
        "Ranks have Holm's correction within each cell, and none across cells.",
    )


def _panels(table: pd.DataFrame, standings: pd.DataFrame, keys: Sequence[str]) -> curves.Panels:
    titles = [
        ", ".join(row[key] if key == "strategy" else spell_cell({key: row[key]}) for key in keys)
        for row in standings.loc[table.index].to_dict("records")
    ]
    groups = table.groupby(pd.Series(titles, table.index), sort=False)
    return {str(title): own for title, own in list(groups)[:MOST_PANELS]}


def _pictures(record: GridRecord, standings: pd.DataFrame) -> Iterator[Picture]:
    """The key with the most values goes across."""
    if standings.empty:
        return
    config = record.config
    across, *others = sorted(record.vary, key=lambda key: -len(record.vary[key]))
    axis = UNITS[config.by].axis
    table = curves.scaled(standings, config.by, standings.get("players", config.players))
    table["line"] = standings["strategy"]
    table["value"] = standings[across].map(curves.on_axis)
    table["row"] = standings[others[0]].map(curves.on_axis) if others else table["line"]
    table["clear"] = (table["low"] > table["even"]) | (table["high"] < table["even"])
    if len(record.entrants) == 2:  # Then it is the same question as who leads.
        table["clear"] &= standings["rank_best"] == standings["rank_worst"]
    means = table.groupby("line")["mean"].mean()
    best = table[table["line"].isin(means.nlargest(curves.LINES).index)]
    # Of two strategies, one loses what the other gains, and a challenger's opponents never meet.
    subject = config.challenger or (record.entrants[0].label if len(record.entrants) <= 2 else None)
    cells = table[table["line"] == subject] if subject and others else best
    down, split = (others[0], ["strategy", *others[1:]]) if others else ("", [])
    lines = _panels(best, standings, others)
    heat = _panels(cells, standings, split)
    shades = "Blue is above an even share, and red below."
    if not all(panel["clear"].all() for panel in heat.values()):
        shades += " A cell without colour is not shown to be either."
    bars = "Each bar is a 95% interval."
    if sum(map(len, lines.values())) < len(table):
        bars += " It shows some of the cells and strategies, and standings.csv has them all."
    paint = partial(curves.heat, heat, across, down, config.by)
    yield Picture("heat", "A heat map of the cells", shades, paint, axis)
    paint = partial(curves.lines, lines, across, axis)
    yield Picture("lines", "Lines with intervals", bars, paint, f"Against {across}")


def grid_report(
    record: GridRecord,
    standings: pd.DataFrame,
    facts: pd.DataFrame,
    troubles: Sequence[Caution] = (),
    cells: Callable[[], Iterable[tuple[str, Report, Watch]]] = list,
) -> Report:
    """`cells` gives the name, the report and the first game of each that has games."""
    config = record.config
    design = _design(record)

    def each_cell() -> Iterator[Section]:
        most = MOST_ROWS // math.prod(map(len, record.vary.values()))
        for number, (name, own, game) in enumerate(cells()):
            table = replace(own.tables[-1], rows=own.tables[-1].rows[:most], note="", name="")
            yield Section(name, [own.findings[0], game, table], True, f"cell-{number}")

    def sections(figures: Figures) -> Iterator[Section]:
        yield Section("Lines", list(figures.values())[1:])
        yield Section("Each cell, and its game to watch", list(each_cell()), folded=True)
        yield Section("The game itself", [_facts(record, facts)], folded=True)
        yield methods.methods_section(design, record.entrants)

    labels = [one.label for one in record.entrants]
    repeating = cautions.of_repeating(config.clock, record.entrants)
    notes = [cautions.of_extensions(config.earlier_games), repeating]
    return Report(
        f"{verdict.contest(labels)}, by {listed(list(record.vary), 4)}",
        _scope(record),
        _findings(record, standings),
        [*troubles, *cautions.mild(*notes)],
        [_cells(record, standings)],
        partial(_pictures, record, standings),
        design,
        sections,
        labels,
    )
