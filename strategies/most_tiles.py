from collections.abc import Sequence

import numpy as np

from tourney import Play, Strategy, Turn, Turns


class MostTiles(Strategy):
    """Lays as many tiles as it can."""

    name = "most-tiles"

    def play(self, turn: Turn) -> Play | None:
        return turn.best_play()

    def play_many(self, turns: Turns) -> Sequence[Play | None]:
        """The same for many games at once. If you change `play`, change this or delete it."""
        return turns.best_plays(np.ones((len(turns), 53)))
