"""A league's plots."""

from collections.abc import Iterator, Sequence

import numpy as np

from tourney.jobs.league.ranking.board import Board
from tourney.report.content import Figures, Picture
from tourney.report.gallery import crossing, ranking
from tourney.report.numerals import UNITS


def _of_board(board: Board, seats: str) -> Iterator[Picture]:
    rated = board.shown.dropna(subset="rating")
    by = board.record.config.by
    unit = UNITS[by]
    if len(rated):
        ends = rated[["rating", "ci_low", "ci_high"]].to_numpy(float)
        name = f"ratings-{board.players}"
        yield ranking(name, f"Ratings{seats}", list(rated["strategy"]), ends, by, board.players)
    if (final := board.final) and not np.isnan(final.gain).all():
        meaning = f"What the row gains, alone at a table of the column, in {unit.name}."
        gains = (unit.scale * final.gain, final.sign != 0)
        yield crossing(f"final-{board.players}", f"The final{seats}", final.labels, *gains, meaning)


def league_figures(boards: Sequence[Board]) -> Figures:
    return {
        picture.name: picture
        for board in boards
        for picture in _of_board(board, f" at {board.players} seats" if boards[1:] else "")
    }
