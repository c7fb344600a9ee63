"""The table after a play, with as few melds disturbed as possible, so that the eye can follow."""

from collections.abc import Sequence
from itertools import combinations

from tourney.solver.search import arrange
from tourney.tabletop.melds import Meld
from tourney.tabletop.rules import Rules
from tourney.tabletop.tiles import JOKER, Tile, tile_set


def rearranged(table: Sequence[Meld], laid: Sequence[Tile], rules: Rules) -> list[Meld]:
    """The melds after a legal play. Untouched ones keep their order, and rebuilt ones fill the
    gaps.
    """
    tiles = tile_set(rules.joker_points)

    def rebuild(touched: Sequence[int]) -> tuple[Meld, ...] | None:
        taken = [tile.code for place in touched for tile in table[place]]
        melds = arrange(taken + [tile.code for tile in laid], tiles)
        if melds is None and rules.laid_joker == "free" and max(taken, default=0) > JOKER:
            melds = arrange(
                [min(code, JOKER) for code in taken] + [tile.code for tile in laid], tiles
            )
        return melds

    everything = list(range(len(table)))
    few = (list(touched) for size in range(3) for touched in combinations(everything, size))
    touched = next((touched for touched in few if rebuild(touched) is not None), None)
    if touched is None:
        touched = everything
        for place in everything:
            fewer = [other for other in touched if other != place]
            touched = fewer if rebuild(fewer) is not None else touched
    rebuilt = list(rebuild(touched) or ())
    after: list[Meld] = []
    for place, meld in enumerate(table):
        if place not in touched:
            after.append(meld)
        elif rebuilt:
            shared = [len(set(meld) & set(new)) for new in rebuilt]
            after.append(rebuilt.pop(shared.index(max(shared))))
    return after + rebuilt
