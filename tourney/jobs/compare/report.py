"""A comparison's report: a run's, with a verdict of its own."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from tourney.analysis.sequential import FEWEST_BLOCKS
from tourney.jobs.compare.summary import SequentialSummary
from tourney.report import verdict
from tourney.report.content import Figures, Picture, Report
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
    yield f"The difference is {unit.gap(found.difference, found.ci_low, found.ci_high)}{too_few}."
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


def comparison_report(usual: Report, summary: SequentialSummary, never_differed: bool) -> Report:
    first, second = summary.manifest.labels[:2]
    titled = replace(usual, title=verdict.contest([first, second]))
    if not len(summary.narrowing):
        return titled

    def figures() -> Figures:
        from tourney.jobs.compare.plots import narrowing  # Loads matplotlib.

        unit = UNITS[summary.manifest.config.by]
        draw = partial(narrowing, summary.narrowing, summary.margin, unit)
        caption = f"Above zero {first} is ahead, and below it {second}."
        own = Picture("settling", "The difference, as games add up", caption, draw)
        return usual.figures() | {own.name: own}

    return replace(titled, findings=list(_findings(summary, never_differed)), figures=figures)
