"""Solving one position."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from tourney.engine.turn import Turn
from tourney.engine.warmup import ready_engine
from tourney.errors import at
from tourney.solver.rearrangement import rearrange
from tourney.solver.typed_table import parse_table
from tourney.spelling import spelt_as
from tourney.tabletop.melds import Meld
from tourney.tabletop.notation import MeldsLike, TilesLike, require_four_colours
from tourney.tabletop.rules import Rules, RulesLike
from tourney.tabletop.tiles import Tile, rack_code


@dataclass(frozen=True)
class Solution:
    """The best play for a position. `laid` is empty when nothing fits."""

    laid: tuple[Tile, ...]
    table: tuple[Meld, ...]
    """The melds afterwards, with as few of them changed as possible."""
    rack: tuple[Tile, ...]
    """The tiles that are left."""
    table_before: tuple[Meld, ...]
    rack_before: tuple[Tile, ...]

    @property
    def points(self) -> int:
        """By how much the rack's worth falls."""
        return sum(tile.points for tile in self.laid)

    def as_json(self) -> dict[str, Any]:
        """As `tourney solve --json` prints it."""
        laid, left, *melds = (
            list(map(str, tiles)) for tiles in (self.laid, self.rack, *self.table)
        )
        return {"laid": laid, "table": melds, "rack": left, "points": self.points}


def solution_of(turn: Turn, before: tuple[Meld, ...], laid: Sequence[Tile]) -> Solution:
    """`before` has the turn's melds as they were typed."""
    if not laid:
        return Solution((), before, turn.rack, before, turn.rack)
    after = rearrange(before, laid, turn.rules)
    left = list(turn.rack)
    for tile in laid:
        left.remove(next(held for held in left if held.code == rack_code(tile.code)))
    return Solution(after.laid, tuple(after.table), tuple(left), before, turn.rack)


def solve(
    table: MeldsLike = "",
    rack: TilesLike = "",
    rules: RulesLike = "rummy-cube",
    opening: bool = False,
    maximize: str = "tiles",
) -> Solution:
    """The play that lays the most "tiles" or "points". `opening` is for a first play."""
    rules = Rules.of(rules)
    with at("maximize"):
        weight = (
            attrgetter("points")
            if spelt_as(maximize, ("tiles", "points"), "choice") == "points"
            else None
        )
    require_four_colours(rack, table)
    ready_engine()
    with at("table"):
        before = tuple(parse_table(table, rules))
    turn = Turn(rack, before, opening=opening, rules=rules)
    play = turn.best_play(weight)
    return solution_of(turn, before, play.laid if play else ())
