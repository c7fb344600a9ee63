"""A league's plots, and how to read them."""

from functools import partial

import numpy as np

from tourney.jobs.league.ranking.board import Board
from tourney.report import plots
from tourney.report.canvas import colours
from tourney.report.gallery import BARS, CELLS, Drawers, plot_title
from tourney.report.numerals import UNITS
from tourney.report.tables import TOP
from tourney.tournament.settings import Measure


def league_captions(by: Measure) -> dict[str, str]:
    figures = (
        "its own score a game"
        if by == "points"
        else "its games won less an even share, in percentage points"
    )
    return {
        "ratings": (
            f"{BARS} Two entrants are compared on the same deals, which is much sharper than "
            "these bars."
        ),
        "final": (
            f"The row sits down alone at a table of the column. {CELLS} ? is undecided. Figures "
            f"are {figures}."
        ),
    }


def league_drawers(board: Board) -> Drawers:
    rated = board.standings.dropna(subset="rating")
    by = board.record.config.by
    found = Drawers()
    order = list(rated["strategy"][: 2 * TOP])
    unit = UNITS[by]
    if order:
        ends = unit.scale * rated[["rating", "ci_low", "ci_high"]][: len(order)].to_numpy(float)
        title = plot_title("Ratings", len(order), len(rated))
        even = 100 / board.players if by == "wins" else 0
        found["ratings"] = partial(
            plots.standings, title, order, ends, colours(order), unit.axis, even
        )
    if (final := board.final) and not np.isnan(final.gain).all():
        gains = unit.scale * final.gain[:TOP, :TOP]
        marks = np.where(final.sign[:TOP, :TOP], "", "?").tolist()
        name = plot_title("The final", len(gains), len(final.labels))
        found["final"] = partial(plots.matrix, name, final.labels[:TOP], gains, marks)
    return found
