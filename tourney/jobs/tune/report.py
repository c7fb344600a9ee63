"""A tuning's report."""

import re
from collections.abc import Iterator
from dataclasses import astuple
from functools import partial
from typing import Any

from tourney.analysis.pairs import FEWEST_DIFFERING
from tourney.entrants.spec import spell_value
from tourney.jobs.tune.figures import Tuned
from tourney.jobs.tune.folder import Values
from tourney.report import cautions, methods, verdict
from tourney.report.canvas import BLUE, RED, Canvas
from tourney.report.content import Caution, Code, Figures, Picture, Report, Section, Table
from tourney.report.curves import is_number
from tourney.report.numerals import UNITS, Cell, counted, listed, mishaps, styled
from tourney.report.privacy import without_paths


def _findings(tuned: Tuned) -> Iterator[str]:
    unit = UNITS[tuned.by]
    score = unit.own(*astuple(tuned.score))
    gain = unit.gap(*astuple(tuned.gain))
    if tuned.parameters == tuned.start:
        yield "Keep your values: no trial did better."
        yield f"On fresh deals they score {score}."
        return
    if tuned.improved:
        yield "The best trial is a real gain over your values."
    else:
        finding = "is worse" if tuned.gain.ci_high < 0 else "is not shown to be better"
        yield f"Keep your values: the best trial {finding}."
    is_thin = tuned.gain.ci_low > 0 and not tuned.improved
    doubt = f", but fewer than {FEWEST_DIFFERING} blocks differ" if is_thin else ""
    yield f"On fresh deals its gain is {gain}{doubt}."
    yield f"It is {tuned.spec}, and scores {score}."


def _opponents(tuned: Tuned) -> Table:
    """With one opponent, the findings have these figures."""
    unit = UNITS[tuned.by]
    header = ["Against", unit.heading]
    header += [] if tuned.parameters == tuned.start else [unit.title("Gain")]
    cells = [
        [
            label,
            Cell.beside(*unit.level(*astuple(one.score))),
            Cell.beside(*unit.cells(*astuple(one.gain))),
        ][: len(header)]
        for label, one in tuned.against.items()
    ]
    note = "The best trial on deals that the trials never saw, with 95% intervals."
    return Table(header, cells, note, "opponents", "Against each opponent", len(header) - 1)


def _trials(tuned: Tuned) -> Table:
    cells = [
        [
            ",".join(f"{key}={spell_value(value)}" for key, value in one.values.items()),
            Cell(UNITS[tuned.by].bare(one.score), one.score),
            styled(one.games) if one.games else "",
            "stopped early" if one.stopped else "",
        ]
        for one in sorted(tuned.trials, key=lambda one: (one.stopped, -one.score))
    ]
    note = (
        "All trials play the same deals. The best is flattered by luck, so its figure here is too "
        "high. That of one which stopped early is an estimate."
    )
    header = ["Parameters", UNITS[tuned.by].heading, "Games", ""]
    return Table(header, cells, note, "trials", minor=[2])


def _paint_trials(tuned: Tuned, key: str, canvas: Canvas) -> None:
    unit = UNITS[tuned.by]
    tried = [one for one in tuned.trials if key in one.values]
    numeric = all(is_number(one.values[key]) for one in tried)
    names = list(dict.fromkeys(str(one.values[key]) for one in tried))

    def place(values: Values) -> Any:
        return values[key] if numeric else names.index(str(values[key]))

    (axes,) = canvas.panels(3.8)
    for stopped, face, label in ((False, BLUE, "Trial"), (True, "none", "Stopped early")):
        if own := [one for one in tried if one.stopped == stopped]:
            points = ([place(one.values) for one in own], [unit.scale * one.score for one in own])
            axes.scatter(*points, 24, edgecolor=BLUE, facecolor=face, label=label)
    axes.axvline(place(tuned.parameters), color=RED, linestyle="--", label="Best trial")
    if not numeric:
        axes.set_xticks(range(len(names)), names, parse_math=False)
    axes.set_xlabel(key, parse_math=False)
    axes.set_ylabel(unit.axis)
    canvas.legend(axes)


def _pictures(tuned: Tuned) -> Iterator[Picture]:
    caption = "Each dot is a trial."
    caption += " The other parameters vary too." if len(tuned.parameters) > 1 else ""
    for key in tuned.parameters:
        name = re.sub(r"[^\w-]", "-", key)
        paint = partial(_paint_trials, tuned, key)
        yield Picture(name, f"The score against {key}", caption, paint, f"Trials of {key}")


def tuning_report(tuned: Tuned) -> Report:
    """Up to format 3, a tuning has no record that could be told of."""
    record = tuned.record
    labels = record.labels if record else [tuned.spec, *tuned.against]
    scope = f"{counted(tuned.games, 'fresh game')}, seed {tuned.seed}"
    design = (
        f"The values of {listed(list(tuned.parameters), 99)} were searched in "
        f"{counted(len(tuned.trials), 'trial')} on shared deals, by Optuna's TPE sampler. The "
        "games that count are on other deals, where the best trial was paired with the first "
        "values."
    )
    troubles = []
    if had := mishaps(tuned):
        troubles.append(Caution(f"The fresh games had {had}. `tourney check` shows the cause."))
    if record:
        scope = verdict.scope(tuned.games, [record], "fresh game")
        inference = methods.inference(record.is_open_ended)
        design = methods.of_tournament([record], tuned.games, design, inference)
        clock = cautions.of_repeating(record.config.clock, record.entrants)
        troubles += cautions.mild(cautions.of_extensions(record.config.earlier_games), clock)

    def sections(figures: Figures) -> Iterator[Section]:
        whose = "The best trial" if tuned.improved else "Your values"
        yield Section(f"{whose}, as a SPEC", [Code(without_paths(tuned.advised))])
        yield Section("The trials", [*list(figures.values())[1:], _trials(tuned)])
        yield methods.methods_section(design, record.entrants if record else [])

    return Report(
        f"A tuning of {labels[0]}" + (f" against {listed(labels[1:], 3)}" if labels[1:] else ""),
        scope,
        list(_findings(tuned)),
        troubles,
        [_opponents(tuned)] if len(tuned.against) > 1 else [],
        partial(_pictures, tuned),
        design,
        sections,
        labels,
        spec=tuned.advised,
    )
