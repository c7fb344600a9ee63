"""What everybody knows of a game beyond the round in progress."""

from dataclasses import dataclass

from tourney.tabletop.rules import Rules
from tourney.tabletop.tiles import Tile, tile_set


class Scoreboard:
    """The game as it stands when a round is dealt. It never changes."""

    __slots__ = ("round", "rounds", "rounds_won", "rules", "scores", "tiles")

    def __init__(
        self, rules: Rules, number: int, rounds: int, scores: tuple[int, ...], won: tuple[int, ...]
    ) -> None:
        self.rules = rules
        self.tiles = tile_set(rules.joker_points)
        self.round = number
        self.rounds = rounds
        self.scores = scores
        self.rounds_won = won


@dataclass(frozen=True)
class RoundResult:
    """How a round ended. Scores and racks are by seat."""

    scores: tuple[int, ...]
    winner: int
    end: str
    """out, blocked or forfeit."""
    racks: tuple[tuple[Tile, ...], ...]
    """As they were shown for scoring."""
