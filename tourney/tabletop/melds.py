"""Runs and groups."""

from collections.abc import Sequence
from itertools import pairwise

from tourney.tabletop.tiles import Tile, spell


class Meld(tuple[Tile, ...]):
    """A run or a group: a tuple of tiles that prints in notation."""

    __slots__ = ()

    @property
    def is_run(self) -> bool:
        """Whether it is a run. Otherwise it is a group."""
        return self[0].number != self[1].number

    def __repr__(self) -> str:
        return spell(self)


def in_order(tiles: Sequence[Tile]) -> Meld:
    """The tiles as they would lie on the table."""
    return Meld(sorted(tiles, key=lambda tile: tile.face.code))


def flaw(tiles: Sequence[Tile]) -> str | None:
    """Why the tiles, in any order, are no meld. None if they are one. Jokers must have faces."""
    if len(tiles) < 3:
        return "a meld needs three tiles or more"
    numbers = sorted(tile.number for tile in tiles)
    colours = {tile.colour for tile in tiles}
    if numbers[0] == numbers[-1]:
        return None if len(colours) == len(tiles) else "a group has each colour at most once"
    if len(colours) > 1:
        return "a run has one colour, and a group has one number"
    if any(after != before + 1 for before, after in pairwise(numbers)):
        return "a run's numbers follow one another, and 13 does not lead on to 1"
    return None
