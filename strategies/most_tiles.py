from tourney import Play, Strategy, Turn


class MostTiles(Strategy):
    """Lays as many tiles as it can."""

    name = "most-tiles"

    def play(self, turn: Turn) -> Play | None:
        return turn.best_play()
