"""A hoarder as a user would first write one: it asks for the best play in every turn."""

from tourney import Play, Strategy, Turn


class PlainHoarder(Strategy):
    def play(self, turn: Turn) -> Play | None:
        def shed(keep: str = "") -> Play | None:
            return turn.best_play(lambda tile: tile.points + 0.01, keep=keep)

        best = shed()
        shortest = min(turn.opponents)
        if not (best and best.rack and turn.pool_size and shortest > 1):
            return best
        return shed(keep="j") if turn.opening or shortest <= 3 else None
