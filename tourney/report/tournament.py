"""The report of a run, on which those of a comparison and of a grid's cells are built."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import pandas as pd

from tourney.analysis.summary import Summary
from tourney.report import cautions, methods, tables, verdict
from tourney.report.content import Caution, Figures, Part, Report, Section, Watch
from tourney.report.numerals import counted
from tourney.report.plots import run_pictures

GAMES = "Games to watch"


def _details(summary: Summary, figures: Figures, timings: pd.DataFrame) -> Iterator[Section]:
    manifest = summary.manifest
    yield Section("Sweeps", [one for name, one in figures.items() if name.startswith("sweep")])
    if len(summary.pairs) > 1 and not manifest.subject:
        pairs = Section("Every pair, with its interval", [tables.pairs(summary)], folded=True)
        yield Section("Head to head", [figures.get("head_to_head", ""), pairs])
    has_rivals = len(summary.standings) > 1
    shown = {
        "by_round": has_rivals and manifest.config.rounds > 1,
        "distributions": True,
        "settling": has_rivals and summary.blocks > 1,
    }
    parts: list[Part] = [tables.other_measures(summary), tables.outcomes(summary)]
    parts += [figures.get(name, "") for name, is_shown in shown.items() if is_shown]
    yield Section("How the scores came about", parts, folded=True)
    parts = [tables.habits(summary), tables.thinking(summary, timings)]
    yield Section("Habits and time", parts, folded=not manifest.config.clock)
    yield Section("The game itself", [tables.facts(summary), figures.get("seats", "")], folded=True)


def tournament_report(
    summary: Summary,
    troubles: Sequence[Caution] = (),
    *,
    games: Callable[[], list[Watch]] = list,
    timings: Callable[[], pd.DataFrame] = pd.DataFrame,
    folders: Sequence[str] = ".",
    stopping: str = "",
) -> Report:
    """The keywords give what only the folder can tell, and how a comparison stops."""
    manifest = summary.manifest
    config = manifest.config
    runs = [run.with_settings(by=config.by) for run in summary.runs]
    main = [tables.standings(summary)]
    title = verdict.contest(manifest.labels)
    if config.challenger and len(manifest.labels) > 2:
        main.insert(0, tables.challenges(summary, config.challenger))
        title = f"{config.challenger} against {counted(len(manifest.labels) - 1, 'opponent')}"
    holm = "Pairwise tests and rank ranges have Holm's correction."
    design = methods.of_tournament(
        runs, summary.games, methods.inference(manifest.is_open_ended), stopping or holm
    )

    def sections(figures: Figures) -> Iterator[Section]:
        yield Section(GAMES, games())
        if summary.games:
            yield from _details(summary, figures, timings())
        yield methods.methods_section(design, manifest.entrants, folders)

    return Report(
        title,
        verdict.scope(summary.games, runs),
        verdict.findings(summary),
        [*troubles, *cautions.mild(*cautions.of_figures(summary))],
        main,
        partial(run_pictures, summary),
        design,
        sections,
        list(dict.fromkeys([*summary.standings["strategy"], *manifest.labels])),
    )
