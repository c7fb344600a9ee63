from collections.abc import Sequence

from tourney import Play, Strategy, Turn, Turns


class MostPoints(Strategy):
    """Sheds as many points as it can."""

    name = "most-points"

    def play(self, turn: Turn) -> Play | None:
        # The fallback is for rules under which a joker is worth nothing, and is all that fits.
        return turn.best_play(lambda tile: tile.points) or turn.best_play()

    def play_many(self, turns: Turns) -> Sequence[Play | None]:
        """The same for many games at once. If you change `play`, change this or delete it."""
        if not turns.rules.joker_points:
            return [self.play(turn) for turn in turns]
        return turns.best_plays(turns.points)
