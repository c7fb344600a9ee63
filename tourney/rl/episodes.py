"""The games that an environment plays."""

import secrets

from tourney.engine.game import Game
from tourney.tabletop.rules import Rules, RulesLike


class Episodes:
    """After a reset with a seed, episodes are blocks 0, 1, 2 and so on of a run with that seed."""

    def __init__(self, players: int, rounds: int, rules: RulesLike) -> None:
        self.players = players
        self._rounds = rounds
        self._rules = Rules.of(rules)
        self._seed = secrets.randbits(63)
        self.block = -1
        Game(players, rounds, self._rules)  # Bad settings are refused now, not at the first reset.

    def deal(self, seed: int | None = None) -> Game:
        self.block += 1
        if seed is not None:
            self._seed = seed
            self.block = 0
        return Game(self.players, self._rounds, self._rules, self._seed, self.block)
