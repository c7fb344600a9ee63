from pydantic import Field

from tourney import Play, Strategy, Turn


class ScoreAware(Strategy):
    """Races to go out, but sheds points when an opponent is about to, or when it has a lead to
    guard.
    """

    name = "score-aware"
    danger: int = Field(
        3, ge=0, le=14, description="an opponent with this many tiles is about to go out"
    )
    lead: int = Field(40, ge=0, le=300, description="a lead of this many points is worth guarding")

    def play(self, turn: Turn) -> Play | None:
        others = [score for seat, score in enumerate(turn.scores) if seat != turn.seat]
        ahead = turn.scores[turn.seat] - max(others) >= self.lead
        if ahead or min(turn.opponents) <= self.danger:
            return turn.best_play(lambda tile: tile.points + 0.01)
        return turn.best_play(lambda tile: 1000 + tile.points)
