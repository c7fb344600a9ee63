import numpy as np
from pydantic import Field

from tourney import Play, Strategy, Tile, Turn

STEP = 24  # Playouts between two looks at the standings.


def points(tile: Tile) -> float:
    return tile.points + 0.01


class Lookahead(Strategy):
    """Plays the round out at random for a few candidates, and leaves its usual play only for a
    clear gain.
    """

    name = "lookahead"
    playouts: int = Field(
        144, ge=0, le=2400, description="the most for one candidate, in steps of 24"
    )
    caution: float = Field(
        0.8, ge=0, le=3, description="standard errors taken off a candidate's gain"
    )
    hoard: bool = Field(True, description="whether to take the seven until it can go out at once")

    def candidates(self, turn: Turn, best: Play) -> list[Play | None]:
        """The usual play, and then the others that are worth their playouts."""
        if turn.rules.lay_all == "off":
            # Early on, a joker is best kept. The real choice is when to let it go.
            saving = turn.best_play(points, keep="j")
            nearest = min(turn.opponents) if turn.pool_size else 0
            return [best, saving] if nearest <= 2 else [saving, best] if nearest <= 4 else [saving]
        if turn.opening:
            return [best]
        if self.hoard and min(turn.opponents) > 3:
            # Hoarding pays only if it is kept up, which playouts cannot see until the pool is
            # empty.
            return [None] if turn.pool_size else [None, best]
        saving = turn.best_play(points, keep="j")
        others = sorted(turn.plays(limit=20), key=lambda play: (len(play.rack), -play.points))
        # Saving takes the seven.
        return [best, *[play for play in others if play != best][:3], saving]

    def play(self, turn: Turn) -> Play | None:
        best = turn.best_play(points)
        if best is None or not best.rack:
            return best
        usual, *others = dict.fromkeys(self.candidates(turn, best))
        if self.playouts < STEP:
            return usual
        # With one opponent and no pool, nothing is hidden, and one playout tells all.
        step = STEP if turn.pool_size or turn.players > 2 else 1
        gains: dict[Play | None, list[int]] = {play: [] for play in others}

        def bound(play: Play | None, errors: float) -> float:
            return float(
                np.mean(gains[play]) + errors * np.std(gains[play]) / np.sqrt(len(gains[play]))
            )

        for _ in range(self.playouts // STEP):
            if others:
                baseline, *estimates = turn.simulate([usual, *others], step, stuck_opponents=True)
                for play, estimate in zip(others, estimates, strict=True):
                    gains[play] += np.subtract(estimate.scores, baseline.scores).tolist()
                # Playouts go only to those that may yet win, and stop when one plainly has.
                others = [play for play in others if bound(play, 0.4) > 0]
                if len(others) == 1 and bound(others[0], -2.5) > 0:
                    break
        # The apparent best is often only the luckiest, so each is judged by its lower bound.
        return max(
            [usual, *others], key=lambda play: 0 if play == usual else bound(play, -self.caution)
        )
