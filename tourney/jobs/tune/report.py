"""A tuning's page."""

import re
from functools import partial

import pandas as pd

from tourney.entrants.spec import spell_value
from tourney.jobs.tune.results import Tuning
from tourney.jobs.tune.words import opponents, verdict
from tourney.report.numerals import UNITS, Cell, styled
from tourney.report.tables import Table
from tourney.store.outputs import Outputs


def write_tune_report(tuning: Tuning, outputs: Outputs) -> None:
    from tourney.jobs.tune import plots  # Loads matplotlib.
    from tourney.report.game_record import Replays
    from tourney.report.pages import render_page
    from tourney.results.report_files import write_plots

    unit = UNITS[tuning.by]
    if (tuning.path / "trials").exists():
        tuning.write_result(outputs)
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
        "jobs/tune/tune.html",
        plots=write_plots(outputs, dict(drawers)),
        replays=Replays(),
        tuning=tuning,
        verdict=verdict(tuning) + [one.text for one in tuning.troubles],
        opponents=opponents(tuning),
        trials=Table(["Parameters", "Score", "Games", ""], rows, (0, 3)),
    )
    outputs.write("report.html", page)
