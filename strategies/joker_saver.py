from collections.abc import Sequence

import numpy as np
from pydantic import Field

from tourney import MENU, Play, Strategy, Turn, Turns


class JokerSaver(Strategy):
    """Sheds points, but keeps its jokers until it can go out or an opponent nearly can."""

    name = "joker-saver"
    release_at: int = Field(
        3, ge=0, le=14, description="lays them once an opponent has this many tiles"
    )
    open_with: bool = Field(False, description="whether an opening may spend them")

    def play(self, turn: Turn) -> Play | None:
        best = turn.best_play(lambda tile: tile.points + 0.01)
        if best is None or not any(tile.is_joker for tile in best.laid) or not best.rack:
            return best
        if (
            (turn.opening and self.open_with)
            or turn.pool_size == 0
            or min(turn.opponents) <= self.release_at
        ):
            return best
        return turn.best_play(lambda tile: tile.points, keep="j")

    def play_many(self, turns: Turns) -> Sequence[Play | None]:
        """The same for many games at once. If you change `play`, change this or delete it."""
        ending = (turns.pool_size == 0) | (turns.opponents.min(axis=1) <= self.release_at)
        spends = turns.can_go_out | ending | (turns.opening & self.open_with)
        return turns.from_menu(np.where(spends, MENU.index("all"), MENU.index("all-but-jokers")))
