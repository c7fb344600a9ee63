"""A comparison's verdict and method, in words."""

from collections.abc import Iterator

import pandas as pd

from tourney.analysis.sequential import FEWEST_BLOCKS
from tourney.jobs.compare.summary import SequentialSummary
from tourney.report.numerals import (
    NEGLIGIBLE,
    UNITS,
    counted,
    listed,
    styled,
)
from tourney.report.tables import Table
from tourney.report.verdict import (
    but_faults,
    gap_in_words,
    means_of,
    own_figures,
    points_against_wins,
    rows,
)
from tourney.tournament.schedule import Schedule


def verdict(summary: SequentialSummary) -> Iterator[str]:
    config = summary.manifest.config
    found = summary.standing
    first, second, *field = summary.manifest.labels
    where = f" against {listed(field, 3)}" if field else ""
    unit = UNITS[config.by]
    fewest = FEWEST_BLOCKS * Schedule.of(summary.manifest).games_per_block
    too_few = f". That is too few games: a verdict needs {fewest}" if summary.games < fewest else ""
    margin = f"{unit.scale * summary.margin:g} {unit.name}"
    yield {
        "better": f"{first} is better than {second}{where}",
        "worse": f"{first} is worse than {second}{where}",
        "equivalent": f"{first} and {second} are equivalent{where}, within {margin}",
        "undecided": (
            f"{first} and {second}{where}: undecided after {counted(summary.games, 'game')}"
            f"{too_few}"
        ),
    }[found.verdict] + but_faults(summary, first, second)
    ahead = (
        f"{first if found.difference > 0 else second} is ahead by"
        if abs(found.difference) > NEGLIGIBLE
        else "The difference is"
    )
    each = own_figures(summary, means_of(summary, first, second))
    yield (
        f"{ahead} {gap_in_words(summary, found)}. This interval is sequential: it allows for "
        f"stopping early. {each}"
    )

    two = summary.standings["strategy"].isin([first, second])
    yield from points_against_wins(summary.standings[two])


def inference(summary: SequentialSummary) -> str:
    """For the paragraph on methods."""
    config = summary.manifest.config
    unit = UNITS[config.by]
    return (
        "The interval of the difference is a 95% asymptotic confidence sequence (Waudby-Smith et "
        f"al.). From block {FEWEST_BLOCKS} on, play stopped once it left out zero or lay within "
        f"±{unit.scale * summary.margin:g} {unit.name}, and at the latest after "
        f"{counted(config.games, 'game')}."
    )


def kinds(found: pd.DataFrame) -> Table:
    cells = [[row.kind, styled(row.rounds), styled(row.frequency, ".1%")] for row in rows(found)]
    return Table(["First disagreement", "Rounds", "Share of all rounds"], cells)
