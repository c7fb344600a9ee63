from contextlib import suppress

from pydantic import Field

from tourney import IllegalPlay, Play, Strategy, Tile, Turn


class OneAtATime(Strategy):
    """Lays as little as it can, to give little away, until it can go out or an opponent nearly
    can.
    """

    name = "one-at-a-time"
    danger: int = Field(
        3, ge=0, le=14, description="lays everything once an opponent has this many tiles"
    )

    def play(self, turn: Turn) -> Play | None:
        best = turn.best_play(lambda tile: tile.points + 0.01)
        if best is None or not best.rack or min(turn.opponents) <= self.danger:
            return best
        real = list(dict.fromkeys(tile for tile in best.laid if not tile.is_joker))
        for tile in [] if turn.opening else sorted(real, key=lambda tile: -tile.points):
            with suppress(IllegalPlay):
                return turn.lay(tile)

        def fewest_with(first: Tile) -> Play | None:
            return turn.best_play(
                lambda tile: 1000 if tile.code == first.code else -1 - 10 * tile.is_joker
            )

        plays = [fewest_with(tile) for tile in real]
        return min(
            filter(None, plays), key=lambda play: (len(play.laid), -play.points), default=best
        )
