"""A run's effects as sentences and a table, for the terminal and the page alike."""

import pandas as pd

from tourney.analysis.summary import Summary
from tourney.effects.steps_file import Sample
from tourney.effects.sums import clear_effects
from tourney.engine import decisions
from tourney.report.numerals import UNITS, counted, styled
from tourney.report.tables import Table
from tourney.report.verdict import rows

MEANINGS = {
    decisions.HOLDING: "One lays less than it could, or nothing",
    decisions.KEEPING: "One keeps a joker that the other lays",
    decisions.OPENING: "One opens, and the other waits",
    decisions.OTHER_TILES: "They choose different tiles to lay",
    decisions.FACE: "They name a joker differently",
    decisions.EMPTY_POOL: "They differ once nothing is left to draw",
    decisions.FAULT: "One of them faults",
    decisions.EARLIER: "Scores, memory or dice carry over",
}


def why(summary: Summary, effects: pd.DataFrame, sample: Sample) -> list[str]:
    if sample.hindrance:
        return [f"There are no effects to say why: {sample.hindrance}"]
    source = f"all {counted(sample.blocks, 'block')}"
    if sample.blocks < summary.blocks:
        source = f"the first {sample.blocks:,} of {counted(summary.blocks, 'block')}"
    if effects.empty:
        return [f"In {source}, the two never decided differently."]
    first, second = summary.manifest.labels[:2]
    unit = UNITS[summary.manifest.config.by]
    clear = rows(clear_effects(effects))
    if not clear:
        return [f"No one kind of decision is shown to matter, in {source}."]
    row = clear[0]
    gain = (row.effect, row.ci_low, row.ci_high)
    if row.effect < 0:
        gain = (-row.effect, -row.ci_high, -row.ci_low)
    whom = first if row.effect > 0 else second
    found = f'The largest clear effect is "{row.kind}", '
    found += f"which gives {whom} {unit.gap(*gain)}, in {source}."
    return [found]


def table(summary: Summary, effects: pd.DataFrame) -> Table:
    unit = UNITS[summary.manifest.config.by]
    cells = [
        [
            row.kind,
            styled(row.decisions),
            *unit.cells(row.effect, row.ci_low, row.ci_high),
            MEANINGS.get(row.kind, ""),
        ]
        for row in rows(effects)
    ]
    return Table(
        ["Kind", "Decisions", unit.title("Effect"), "95% interval", "Meaning"], cells, (0, 4)
    )
