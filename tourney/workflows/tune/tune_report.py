"""A search in words, tables and plots."""

import re
from dataclasses import astuple
from functools import partial

import pandas as pd

from tourney.entrants.spec import spell_value
from tourney.report.numerals import UNITS, Cell, listed, mishaps, styled
from tourney.report.tables import Table
from tourney.store.outputs import Outputs
from tourney.workflows.tune.tune_results import Tuning


def verdict(tuning: Tuning) -> list[str]:
    unit = UNITS[tuning.by]
    opponents = f" with {listed(list(tuning.against))}" if tuning.against else ""
    fresh = f"On {tuning.games:,} fresh games{opponents}, from seed {tuning.seed},"
    score = unit.own(*astuple(tuning.score))
    gain = f"Less your values, on the same deals: {unit.gap(*astuple(tuning.gain))}."
    if tuning.improved:
        sentences = [
            "The best trial is a real gain over your values.",
            f"{fresh} it scores {score}.",
            gain,
        ]
    elif _is_unchanged(tuning):
        sentences = ["Keep your values: no trial did better.", f"{fresh} they score {score}."]
    else:
        finding = "is worse" if tuning.gain.ci_high < 0 else "is not shown to be better"
        sentences = [
            f"Keep your values: the best trial {finding}.",
            f"{fresh} {tuning.spec} scores {score}.",
            gain,
        ]
    if mishaps(tuning):
        sentences.append(f"The final games had {mishaps(tuning)}. `tourney check` shows the cause.")
    return sentences


def _is_unchanged(tuning: Tuning) -> bool:
    return tuning.parameters == tuning.start


def opponents(tuning: Tuning) -> Table:
    unit = UNITS[tuning.by]
    header = ["Against", "Score" if tuning.by == "points" else "Games won", "95% interval"]
    header += [] if _is_unchanged(tuning) else [unit.title("Gain"), "95% interval"]
    rows = [
        [label, *unit.level(*astuple(one.score)), *unit.cells(*astuple(one.gain))][: len(header)]
        for label, one in tuning.against.items()
    ]
    return Table(header, rows)


def write_tune_report(tuning: Tuning) -> None:
    from tourney.report import plots  # Loads matplotlib.
    from tourney.report.pages import Replays, render_page
    from tourney.workflows.report_files import write_plots

    unit = UNITS[tuning.by]
    outputs = Outputs(tuning.path)
    drawers = {}
    for key, chosen in tuning.parameters.items():
        points = pd.DataFrame(
            [
                (one.values[key], unit.scale * one.score, one.stopped)
                for one in tuning.trials
                if key in one.values
            ],
            columns=["value", "score", "stopped"],
        )
        drawers[re.sub(r"[^\w-]", "-", key)] = partial(plots.trials, points, key, chosen, unit.axis)
    rows = [
        [
            ",".join(f"{key}={spell_value(value)}" for key, value in one.values.items()),
            Cell(unit.bare(one.score), one.score),
            styled(one.games) if one.games else "",
            "stopped early" if one.stopped else "",
        ]
        for one in sorted(tuning.trials, key=lambda one: (one.stopped, -one.score))
    ]
    page = render_page(
        "tune.html",
        plots=write_plots(outputs, dict(drawers)),
        replays=Replays(),
        tuning=tuning,
        verdict=verdict(tuning),
        opponents=opponents(tuning),
        trials=Table(["Parameters", "Score", "Games", ""], rows, (0, 3)),
    )
    outputs.write("report.html", page)
