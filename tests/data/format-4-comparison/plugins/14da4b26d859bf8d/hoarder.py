from collections.abc import Sequence

import numpy as np
from pydantic import Field

from tourney import MENU, Play, Strategy, Tile, Turn, Turns


def points(tile: Tile) -> float:
    return tile.points + 0.01


class Hoarder(Strategy):
    """Opens without jokers, then lays nothing until it can go out or the end is near."""

    name = "hoarder"
    danger: int = Field(
        3, ge=0, le=14, description="lays all but jokers once an opponent has this many"
    )
    panic: int = Field(1, ge=0, le=14, description="and the jokers too at this many")
    pool: int = Field(0, ge=0, le=60, description="or once the pool is down to this many")

    def play(self, turn: Turn) -> Play | None:
        if out := turn.winning_play():
            return out
        nearest = min(turn.opponents)
        if nearest <= self.panic or turn.pool_size <= self.pool:
            return turn.best_play(points)
        return turn.best_play(points, keep="j") if turn.opening or nearest <= self.danger else None

    def play_many(self, turns: Turns) -> Sequence[Play | None]:
        """The same for many games at once. If you change `play`, change this or delete it."""
        nearest = turns.opponents.min(axis=1)
        ending = turns.can_go_out | (nearest <= self.panic) | (turns.pool_size <= self.pool)
        sheds = turns.opening | (nearest <= self.danger)
        entries = [MENU.index("all"), MENU.index("all-but-jokers")]
        return turns.from_menu(np.select([ending, sheds], entries, MENU.index("nothing")))
