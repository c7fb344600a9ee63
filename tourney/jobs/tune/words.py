"""A tuning's verdict and table, for the terminal and the page alike."""

from dataclasses import astuple
from typing import TYPE_CHECKING

from tourney.report.numerals import UNITS, listed
from tourney.report.tables import Table

if TYPE_CHECKING:
    from tourney.jobs.tune.results import Tuning


def verdict(tuning: "Tuning") -> list[str]:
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
    return sentences


def _is_unchanged(tuning: "Tuning") -> bool:
    return tuning.parameters == tuning.start


def opponents(tuning: "Tuning") -> Table:
    unit = UNITS[tuning.by]
    header = ["Against", "Score" if tuning.by == "points" else "Games won", "95% interval"]
    header += [] if _is_unchanged(tuning) else [unit.title("Gain"), "95% interval"]
    rows = [
        [label, *unit.level(*astuple(one.score)), *unit.cells(*astuple(one.gain))][: len(header)]
        for label, one in tuning.against.items()
    ]
    return Table(header, rows)
