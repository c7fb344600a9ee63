"""From rounds to games."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tourney.tabletop.rules import Rules


def ranks_and_shares(
    score: NDArray[Any], won: NDArray[Any], rules: Rules
) -> tuple[NDArray[Any], NDArray[Any]]:
    """By game and seat, the place and the share of the win, from the score and the rounds won."""
    merit = score + (won << 32) if rules.game_winner == "rounds" else score
    rank = 1 + (merit[:, None, :] > merit[:, :, None]).sum(axis=2)
    return rank, (rank == 1) / (rank == 1).sum(axis=1, keepdims=True)


def games_of(
    rounds: pd.DataFrame, rules: Rules, players: int, rounds_per_game: int
) -> pd.DataFrame:
    """A row for each seat in each game. `rounds` holds whole games, in order.

    Rank 1 is best, and players who tie share the better rank and, at the top, the win.
    """
    shape = (-1, rounds_per_game, players)
    last = np.arange(len(rounds)).reshape(shape)[:, -1].ravel()
    score = rounds["score"].to_numpy().reshape(shape).sum(axis=1, dtype=np.int64)
    won = rounds["won"].to_numpy().reshape(shape).sum(axis=1, dtype=np.int64)
    rank, share = ranks_and_shares(score, won, rules)
    luck = {}
    if "luck" in rounds:  # Where it is not known, none is taken out.
        luck["luck"] = np.nansum(rounds["luck"].to_numpy(float).reshape(shape), axis=1).ravel()
    return pd.DataFrame(
        {
            **{name: rounds[name].array[last] for name in ("block", "game", "seat", "strategy")},
            "score": score.ravel(),
            "rank": rank.ravel(),
            "win_share": share.ravel(),
            "rounds_won": won.ravel(),
            "lineup": rounds["lineup"].array[last],
            **luck,
        },
        copy=False,
    )
