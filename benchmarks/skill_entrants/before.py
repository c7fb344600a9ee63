"""Entrants that the stand-ins were designed with."""

from tourney import Play, Strategy, Turn


class Scorer(Strategy):
    """Scores every play by the rack that it leaves."""

    def play(self, turn: Turn) -> Play | None:
        return min(
            turn.plays(50),
            key=lambda play: 5 * len(play.rack) + sum(tile.points for tile in play.rack),
            default=None,
        )


class Overlooker(Strategy):
    """Overlooks the table in one turn of four."""

    def play(self, turn: Turn) -> Play | None:
        if turn.rng.random() < 0.25:
            own = turn.without_table().best_play(lambda tile: tile.points)
            return own and turn.lay(own.laid)
        return turn.best_play(lambda tile: tile.points)


class Blunderer(Strategy):
    """Sheds points, but about once in 100 rounds it declines to go out."""

    def play(self, turn: Turn) -> Play | None:
        best = turn.best_play(lambda tile: tile.points)
        return None if best and not best.rack and turn.rng.random() < 0.02 else best


class Faulter(Strategy):
    """Sheds points, but faults about once in 100 rounds."""

    def play(self, turn: Turn) -> Play | None:
        if turn.opening and turn.rng.random() < 0.01:
            raise RuntimeError("a rare fault")
        return turn.best_play(lambda tile: tile.points)
