"""The games that an environment plays."""

import secrets
import warnings
from copy import copy

from tourney.engine.game import Game
from tourney.tabletop.rules import Rules, RulesLike


class Episodes:
    """After a reset with a seed, episodes are blocks 0, 1, 2 and so on of a run with that seed."""

    def __init__(self, players: int, rounds: int, rules: RulesLike) -> None:
        self.players = players
        self.rounds = rounds
        self.rules = Rules.of(rules)
        self.seed = secrets.randbits(63)
        self.block = -1
        Game(players, rounds, self.rules)  # Bad settings are refused now, not at the first reset.

    def restart(self, seed: int | None) -> None:
        if seed is not None:
            Game(seed=seed)  # A bad one is refused.
            self.seed = int(seed)
            self.block = -1

    def fork(self, seed: int) -> "Episodes":
        twin = copy(self)
        twin.restart(seed)
        return twin

    def next_blocks(self, count: int) -> range:
        self.block += count
        return range(self.block + 1 - count, self.block + 1)

    def deal(self, seed: int | None = None) -> Game:
        self.restart(seed)
        return Game(self.players, self.rounds, self.rules, self.seed, self.next_blocks(1)[0])


def warn_of_fault() -> None:
    warnings.warn(
        "An action that the mask forbids is a fault, which by default forfeits the round. "
        'Choose among those that info["action_mask"] allows, or use vector_env\'s menu, which '
        'forbids none. info["fault"] flags each fault, and this environment will not warn again.',
        stacklevel=3,
    )
