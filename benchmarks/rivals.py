"""Ideas aimed at the champion. Each plays as it does, but for the one thing that it tries."""

from contextlib import suppress

from tourney import IllegalPlay, Play, Turn, bundled

Champion = bundled("champion")


def shed(turn: Turn, keep: str = "") -> Play | None:
    return turn.best_play(lambda tile: tile.points, keep=keep)


class Watcher(Champion):
    """Opens early as a bait, and lays all when the champion's late opening gives it away."""

    name = "watcher"
    open_table: int = 0

    def play(self, turn: Turn) -> Play | None:
        history = turn.history
        opened_late = bool(history and history[-1].laid) and min(turn.opponents) > 25
        return shed(turn) if opened_late and turn.pool_size else super().play(turn)


class Scarecrow(Champion):
    """Never exits, and feeds the table so that the champion takes fright and lays all."""

    name = "scarecrow"
    nerve: float = 1000

    def play(self, turn: Turn) -> Play | None:
        play = super().play(turn)
        if play is None and 0 < turn.pool_size <= 21 and not turn.opening:
            most = shed(turn, keep="j")
            for tile in most.laid if most else ():
                with suppress(IllegalPlay):
                    return turn.lay(tile)
        return play


class Ambusher(Champion):
    """Lays all but its jokers just before the pool ends, while the champion may be unopened."""

    name = "ambusher"

    def play(self, turn: Turn) -> Play | None:
        if 0 < turn.pool_size <= 4 and not all(
            turn.opened[seat] or seat == turn.seat for seat in range(turn.players)
        ):
            return turn.winning_play() or shed(turn, keep="j")
        return super().play(turn)


class EarlyBird(Champion):
    """Opens earlier than the champion when it holds more tiles than the others."""

    name = "early-bird"
    earlier: int = 14

    def must_lay(self, turn: Turn) -> bool:
        ahead = turn.opening and len(turn.rack) > max(turn.opponents)
        return (ahead and turn.pool_size <= self.open_pool + self.earlier) or super().must_lay(turn)
