from tourney import Play, Strategy, Turn


class MostPoints(Strategy):
    """Sheds as many points as it can."""

    name = "most-points"

    def play(self, turn: Turn) -> Play | None:
        # The fallback is for rules under which a joker is worth nothing, and is all that fits.
        return turn.best_play(lambda tile: tile.points) or turn.best_play()
