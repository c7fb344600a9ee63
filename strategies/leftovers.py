from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from tourney import Play, Strategy, Tile, Turn

ONE_TILE = np.eye(53, dtype=np.int8)  # A rack for each tile.code.
_COLOUR, _NUMBER = np.divmod(np.arange(52), 13)
_APART = np.abs(_NUMBER[:, None] - _NUMBER)
# Whether two different tiles can be in one meld of three.
NEAR = np.where(_COLOUR[:, None] == _COLOUR, (_APART == 1) | (_APART == 2), _APART == 0)
FACES: list[Callable[[Tile], float]] = [
    lambda face: face.number,
    lambda face: -face.number,
    lambda face: face.code,
]
# What each of `features` is worth in a duel and at a larger table, by benchmarks/fit_leftovers.py.
WEIGHTS = np.array(
    [
        [0.38, -2.47, 0.01, -6.75, -3.24, 12.01, 0.05, 1.55, -0.11, -1.86, 1.91, -0.63],
        [1.58, -3.45, -3.93, -8.1, -0.93, 2.78, -0.9, -1.14, 0.69, 0.46, -1.6, 2.02],
        [0.72, -2.38, -1.13, -13.5, -3.02, 3.39, -4.75, 1.49, -0.22, -1.45, 10.28, -1.62],
        [2.17, -5.14, -1.86, -5.48, -0.04, 1.01, -4.12, 1.87, -0.59, -4.33, -3.71, 3.19],
    ]
).reshape(2, -1)


def counts(tiles: Sequence[Tile]) -> NDArray[np.int64]:
    return np.bincount(np.array([tile.code for tile in tiles], int), minlength=53)


def features(turn: Turn, play: Play) -> NDArray[np.float64]:
    """The rack and table that a play leaves. Each figure counts again by how near the end is."""
    table = [*(tile for meld in turn.melds for tile in meld), *play.laid]
    rack = counts(play.rack)
    chance = counts(turn.unseen) / len(turn.unseen)
    held = np.flatnonzero(rack[:52])
    own, other = np.nonzero(NEAR[held] & (chance[:52] > 0))
    drawn = ONE_TILE[chance > 0]
    # With more tiles than this, one more hardly ever lets the whole rack go.
    whole = rack + drawn if rack.sum() <= 4 else drawn[:0]
    layable = turn.could_go_out(
        np.vstack([drawn, ONE_TILE[held[own]] + ONE_TILE[other], whole]), table
    )
    fits, frees, wins = np.split(layable, [len(drawn), len(drawn) + len(own)])
    openness = fits @ chance[chance > 0]
    freed = np.bincount(own, frees * chance[other], len(held))
    pairs = NEAR[np.ix_(held, held)]
    partners = NEAR[held].T.astype(int) @ pairs * NEAR[held].T
    size = rack.sum()
    figures = np.array(
        [
            size,
            np.log(size),
            sum(tile.points for tile in play.rack) / 10,
            openness,
            openness / size,
            wins @ chance[chance > 0][: len(wins)],
            freed.sum(),
            freed.min(initial=1),
            (freed == 0).sum(),
            freed @ (_NUMBER[held] + 1) / 10,
            partners.any(axis=1) @ chance[:52],
            size - len(held),
        ]
    )
    return np.concatenate([figures, figures / min(turn.opponents)])


def candidates(turn: Turn) -> list[Play]:
    """The play of most points, the best that lays each tile which that leaves, and other faces."""

    def laying(
        wanted: Sequence[Tile] = (), face: Callable[[Tile], float] | None = None
    ) -> Play | None:
        return turn.best_play(
            lambda tile: tile.points + 0.01 + 1000 * (tile in wanted), joker_face=face
        )

    plays = [usual := laying()]
    if usual and usual.rack:
        if laying(usual.rack) != usual:
            plays += [laying([tile]) for tile in usual.rack]
        if any(tile.is_joker for tile in usual.laid):
            plays += [laying(face=liking) for liking in FACES]
    return [play for play in dict.fromkeys(plays) if play]


class Leftovers(Strategy):
    """For must-lay: of the complete plays, takes the one that leaves the most promising rack."""

    name = "leftovers"

    def play(self, turn: Turn) -> Play | None:
        plays = candidates(turn)
        if len(plays) < 2:
            return next(iter(plays), None)
        weights = WEIGHTS[int(turn.players > 2)]
        # Rounded, so that no processor's last digit decides between equal plays.
        return max(plays, key=lambda play: round(float(features(turn, play) @ weights), 6))
