"""What one player brings to a turn from the rest of the game."""

import hashlib
from collections.abc import Sequence
from random import Random

from tourney.tabletop.rules import Rules
from tourney.tabletop.tiles import tile_set


class Dice:
    """A strategy's randomness for one game. It is hashed, so it tells nothing about the deal."""

    __slots__ = ("_key", "_rng")

    def __init__(self, seed: int, block: int, seat: int) -> None:
        self._key = hashlib.blake2b(b"rng %d %d %d" % (seed, block, seat), digest_size=16).digest()
        self._rng: Random | None = None

    @property
    def rng(self) -> Random:
        # Seeding takes as long as a turn, and most strategies never ask.
        if self._rng is None:
            self._rng = Random(int.from_bytes(self._key))
        return self._rng


class Seat:
    """One seat's knowledge of the game, as it stands during one round."""

    __slots__ = ("dice", "round", "rounds", "rounds_won", "rules", "scores", "tiles")

    def __init__(
        self,
        rules: Rules,
        dice: Dice,
        number: int,
        rounds: int,
        scores: Sequence[int],
        rounds_won: Sequence[int],
    ) -> None:
        self.rules = rules
        self.tiles = tile_set(rules.joker_points)
        self.dice = dice
        self.round = number
        self.rounds = rounds
        self.scores = tuple(scores)
        self.rounds_won = tuple(rounds_won)
