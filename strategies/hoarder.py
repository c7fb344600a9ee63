from pydantic import Field

from tourney import Play, Strategy, Tile, Turn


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
