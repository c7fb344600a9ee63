"""What a report says of a run's effects."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import pandas as pd

from tourney.analysis.summary import Summary
from tourney.effects.steps_file import Sample
from tourney.engine import decisions
from tourney.report.content import Choice, Figures, Part, Report, Section, Table
from tourney.report.numerals import UNITS, counted, rows, styled
from tourney.report.privacy import without_paths

EXAMPLES = 2  # Kinds of decision that are drawn.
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


def _why(summary: Summary, effects: pd.DataFrame, sample: Sample) -> str:
    if sample.hindrance:
        return f"There are no effects to say why: {sample.hindrance}"
    source = f"all {counted(sample.blocks, 'block')}"
    if sample.blocks < summary.blocks:
        source = f"the first {sample.blocks:,} of {counted(summary.blocks, 'block')}"
    if effects.empty:
        return f"In {source}, the two never decided differently."
    if len(effects) == 1:
        return f'In {source}, the two differ in only one kind of decision: "{effects.kind[0]}".'
    clear = effects[(effects["ci_low"] > 0) | (effects["ci_high"] < 0)]
    row = rows(clear if len(clear) else effects)[0]
    gain = UNITS[summary.manifest.config.by].gap(row.effect, row.ci_low, row.ci_high)
    which, doubt = ("largest clear", "") if len(clear) else ("largest", " That may be chance.")
    first = summary.manifest.labels[0]
    return f'In {source}, the {which} effect is "{row.kind}", which gives {first} {gain}.{doubt}'


def _table(summary: Summary, effects: pd.DataFrame, whole: str) -> Table:
    unit = UNITS[summary.manifest.config.by]
    first, second = summary.manifest.labels[:2]
    cells = [
        [
            row.kind,
            *unit.cells(row.effect, row.ci_low, row.ci_high),
            styled(row.decisions),
            MEANINGS.get(row.kind, ""),
        ]
        for row in rows(effects)
    ]
    note = (
        f"Wherever {second} would have decided otherwise, the round was finished by it twice: "
        f"from just before the decision of {first}, and from just after. The effects add up to "
        f"{whole} in those blocks."
    )
    header = ["Kind", unit.title("Effect"), "95% interval", "Decisions", "Meaning"]
    return Table(header, cells, note, "effects", lead=1, minor=(3, 4))


def with_effects(
    report: Report,
    summary: Summary,
    effects: pd.DataFrame,
    sample: Sample,
    whole: str,
    choices: Callable[[Iterable[str]], Iterable[Choice]],
) -> Report:
    """The effects add up to the `whole`. A single one is that, and so gets no second interval."""
    why = _why(summary, effects, sample)
    died = Counter(label for label, _ in sample.deaths)
    later = [
        f"While the effects were played, {label} had {counted(count, 'process death')}."
        for label, count in died.items()
    ]

    def sections(figures: Figures) -> Iterator[Section]:
        parts: list[Part] = [without_paths(why)]
        if len(effects) > 1:
            parts.append(_table(summary, effects, whole))
        if len(effects):
            parts += choices(effects["kind"][:EXAMPLES])
        yield Section("Why", parts)
        yield from report.sections(figures)

    sampled = (
        f" Effects are from handing the seat over in the first {counted(sample.blocks, 'block')}."
    )
    design = report.design + (sampled if sample.blocks else "")
    return replace(report, why=[why, *later], sections=sections, design=design)
