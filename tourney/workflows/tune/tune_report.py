"""A search in words, tables and plots."""

import re
from collections.abc import Sequence
from dataclasses import astuple
from functools import partial

import pandas as pd

from tourney.entrants.spec import spell_value
from tourney.report.numerals import UNITS, listed, mishaps, styled
from tourney.report.tables import Table
from tourney.store.outputs import Outputs
from tourney.workflows.tune.tune_planner import Trial
from tourney.workflows.tune.tune_results import Tuning


def verdict(tuning: Tuning) -> list[str]:
    unit = UNITS[tuning.by]
    faults = f"The final games had {mishaps(tuning)}."
    return [
        "The winner is a real gain over the starting parameters."
        if tuning.improved
        else "No gain is shown over the starting parameters.",
        f"On {tuning.games:,} fresh games with {listed(list(tuning.against))}, from seed "
        f"{tuning.seed}, the winner scores {unit.own(*astuple(tuning.score))}.",
        f"Less the starting parameters, on the same deals: {unit.gap(*astuple(tuning.gain))}.",
        *[f"{faults} `tourney check` shows the cause."] * bool(mishaps(tuning)),
    ]


def opponents(tuning: Tuning) -> Table:
    unit = UNITS[tuning.by]
    rows = [
        [label, *unit.level(*astuple(one.score)), *unit.cells(*astuple(one.gain))]
        for label, one in tuning.against.items()
    ]
    return Table(["Against", "Score", "95% interval", "Gain", "95% interval"], rows)


def write_tune_report(tuning: Tuning, tried: Sequence[Trial]) -> None:
    from tourney.report import plots  # Loads matplotlib.
    from tourney.report.pages import tune_page
    from tourney.workflows.report_files import write_plots

    unit = UNITS[tuning.by]
    outputs = Outputs(tuning.path)
    drawers = {}
    for key, chosen in tuning.parameters.items():
        points = pd.DataFrame(
            [
                (one.values[key], unit.scale * one.score, one.stopped)
                for one in tried
                if key in one.values
            ],
            columns=["value", "score", "stopped"],
        )
        drawers[re.sub(r"[^\w-]", "-", key)] = partial(plots.trials, points, key, chosen, unit.axis)
    rows = [
        [
            ",".join(f"{key}={spell_value(value)}" for key, value in one.values.items()),
            styled(unit.scale * one.score, "+,.1f"),
            styled(one.games),
            "stopped early" if one.stopped else "",
        ]
        for one in sorted(tried, key=lambda one: (one.stopped, -one.score))
    ]
    page = tune_page(
        write_plots(outputs, dict(drawers)),
        spec=tuning.spec,
        verdict=verdict(tuning),
        opponents=opponents(tuning),
        trials=Table(["Parameters", "Score", "Games", ""], rows, (0, 3)),
    )
    outputs.write("report.html", page)
