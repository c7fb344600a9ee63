"""A comparison's report: a run's, with a verdict of its own."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from tourney.analysis.sequential import FEWEST_BLOCKS
from tourney.jobs.compare.summary import SequentialSummary
from tourney.report import verdict
from tourney.report.canvas import BLUE, FAINT, Canvas, games_axis
from tourney.report.content import Picture, Report
from tourney.report.numerals import UNITS, counted, listed
from tourney.tournament.schedule import Schedule


def _findings(summary: SequentialSummary, never_differed: bool) -> Iterator[str]:
    found = summary.standing
    first, second, *field = summary.manifest.labels
    where = f" against {listed(field, 3)}" if field else ""
    unit = UNITS[summary.manifest.config.by]
    end = verdict.but_faults(summary.standings, first, second)
    margin = f"within {unit.scale * summary.margin:g} {unit.name}"
    if never_differed:
        yield f"{first} and {second} never played differently{where}{end}"
        yield f"The verdict is {found.verdict}; if they should differ, check their parameters."
        return
    finding = {
        "better": f"{first} is better than {second}{where}",
        "worse": f"{first} is worse than {second}{where}",
        "equivalent": f"{first} and {second} are equivalent{where}, {margin}",
        "undecided": f"It is undecided after {counted(summary.games, 'game')}{where}",
    }[found.verdict]
    it = "it" if found.verdict in ("better", "worse") else ""
    yield f"{finding}: {verdict.own_figures(summary, first, second, first=it)}{end}"
    fewest = FEWEST_BLOCKS * Schedule.of(summary.manifest).games_per_block
    too_few = f", but a verdict needs {fewest} games" if found.blocks < FEWEST_BLOCKS else ""
    gap = unit.gap(found.difference, found.ci_low, found.ci_high)
    yield from verdict.of_a_gap(summary, f"The difference is {gap}{too_few}.")
    two = summary.standings["strategy"].isin([first, second])
    yield from verdict.points_against_wins(summary.standings[two])


def stopping(summary: SequentialSummary) -> str:
    config = summary.manifest.config
    unit = UNITS[config.by]
    return (
        f"From block {FEWEST_BLOCKS} on, play stopped once the interval of the difference left out "
        f"zero or lay within ±{unit.scale * summary.margin:g} {unit.name}, and at the latest "
        f"after {counted(config.games, 'game')}."
    )


def _narrowing(summary: SequentialSummary, canvas: Canvas) -> None:
    unit = UNITS[summary.manifest.config.by]
    margin = unit.scale * summary.margin
    path = summary.narrowing.set_index("games")[["difference", "ci_low", "ci_high"]] * unit.scale
    known = path[np.isfinite(path["ci_high"])]
    ends = (known["ci_low"], known["ci_high"])
    (axes,) = canvas.panels(4)
    axes.axhspan(-margin, margin, color="#E69F00", alpha=0.3, lw=0, label="Margin of equivalence")
    axes.fill_between(known.index, *ends, color=BLUE, alpha=0.18, label="Sequential 95% interval")
    axes.plot(path["difference"], color=BLUE, label="First less second")
    axes.axhline(0, color=FAINT, linewidth=0.8)
    if len(known):
        low, high = (end.iloc[-1] for end in ends)
        room = 2.5 * (high - low)
        axes.set_ylim(min(low - room, -1.2 * margin), max(high + room, 1.2 * margin))
    games_axis(axes)
    axes.set_ylabel(unit.difference)
    canvas.legend(axes)


def comparison_report(usual: Report, summary: SequentialSummary, never_differed: bool) -> Report:
    first, second = summary.manifest.labels[:2]
    titled = replace(usual, title=verdict.contest([first, second]))
    if not len(summary.narrowing):
        return titled
    caption = f"Above zero {first} is ahead, and below it {second}."
    paint = partial(_narrowing, summary)
    own = Picture("settling", "The difference, as games add up", caption, paint)
    findings = list(_findings(summary, never_differed))
    # Under the same name, it takes the place of a run's.
    return replace(titled, findings=findings, pictures=lambda: [*usual.pictures(), own])
