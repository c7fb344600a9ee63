from pydantic import Field

from tourney import Play, Strategy, Turn


class LateOpener(Strategy):
    """Sheds points, but puts off its opening until that is a large one or an opponent is nearly
    out.
    """

    name = "late-opener"
    tiles: int = Field(9, ge=3, le=20, description="opens once it can lay this many tiles")
    danger: int = Field(5, ge=0, le=14, description="or once an opponent has this many")

    def play(self, turn: Turn) -> Play | None:
        best = turn.best_play(lambda tile: tile.points + 0.01)
        safe = turn.opening and turn.pool_size > 0 and min(turn.opponents) > self.danger
        return None if safe and best and best.rack and len(best.laid) < self.tiles else best
