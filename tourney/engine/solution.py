"""Solving one position."""

from dataclasses import dataclass
from operator import attrgetter

from tourney.engine.turn import Turn
from tourney.engine.warmup import ready_engine
from tourney.errors import at
from tourney.solver.rearrangement import rearrange
from tourney.solver.typed_table import parse_table
from tourney.spelling import spelt_as
from tourney.tabletop.melds import Meld
from tourney.tabletop.notation import MeldsLike, TilesLike, require_four_colours
from tourney.tabletop.rules import Rules, RulesLike
from tourney.tabletop.tiles import Tile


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
    if play is None:
        return Solution((), before, turn.rack, before, turn.rack)
    after = rearrange(before, play.laid, rules)
    return Solution(after.laid, tuple(after.table), play.rack, before, turn.rack)
