"""The games that an environment plays, and against whom."""

import secrets
from collections.abc import Sequence

from tourney.engine.game import Game
from tourney.entrants.catalogue import Catalogue
from tourney.entrants.file_trees import user_path
from tourney.entrants.roster import Roster, StrategyLike
from tourney.errors import InputError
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

    def next_blocks(self, count: int) -> range:
        self.block += count
        return range(self.block + 1 - count, self.block + 1)

    def deal(self, seed: int | None = None) -> Game:
        self.restart(seed)
        return Game(self.players, self.rounds, self.rules, self.seed, self.next_blocks(1)[0])


def opponents_from(
    opponents: Sequence[StrategyLike], players: int | None, plugins: Sequence[str]
) -> Roster:
    roster = Roster(Catalogue([user_path(plugin) for plugin in plugins]))
    for given in [opponents] if isinstance(opponents, str) else opponents:
        roster.enter(given)
    if not 1 <= len(roster.entrants) < (players or 4):
        raise InputError(
            f"opponents: give from 1 to {(players or 4) - 1}, not {len(roster.entrants)}"
        )
    return roster
