"""The table after a play, with as few melds disturbed as possible, so that the eye can follow."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, combinations, product
from typing import NamedTuple

from tourney.solver.search import arrange, can_arrange, heap
from tourney.tabletop.melds import Meld
from tourney.tabletop.rules import Rules
from tourney.tabletop.tiles import Tile, rack_code, tile_set


class Rearrangement(NamedTuple):
    table: list[Meld]
    """Untouched melds keep their order, and rebuilt ones fill the gaps."""
    laid: tuple[Tile, ...]
    """With each joker as this table shows it. A free one may have another face in the play."""
    renamed: list[tuple[Tile, Tile]]
    """The jokers that were already there and have changed their faces: before, and now."""


def _codes(tiles: Iterable[Tile], faceless: bool) -> list[int]:
    return [rack_code(tile.code) if faceless else tile.code for tile in tiles]


@lru_cache(maxsize=4096)
def _heaps(meld: Meld) -> tuple[int, int]:
    """With the jokers' faces, and without."""
    return heap(_codes(meld, False)), heap(_codes(meld, True))


def _touched(heaps: Sequence[int], laid: int) -> list[int]:
    """Few melds that can be rebuilt with the laid tiles."""

    def suffice(places: Iterable[int]) -> bool:
        return can_arrange(laid + sum(map(heaps.__getitem__, places)))

    touched = list(range(len(heaps)))
    for few in chain.from_iterable(combinations(touched, size) for size in range(3)):
        if suffice(few):
            return list(few)
    for place in range(len(heaps)):
        fewer = [other for other in touched if other != place]
        touched = fewer if suffice(fewer) else touched
    return touched


def _jokers_after(
    taken: Sequence[Tile], laid: Sequence[Tile], rebuilt: Sequence[Meld]
) -> tuple[tuple[Tile, ...], list[tuple[Tile, Tile]]]:
    now, old, new = (
        Counter(tile for tile in tiles if tile.is_joker) for tiles in (chain(*rebuilt), taken, laid)
    )
    old, now = old - now, now - old
    new, now = new - now, now - new
    faces = list(now.elements())
    shown = list(laid)
    for joker in new.elements():
        shown[shown.index(joker)] = faces.pop()
    return tuple(sorted(shown, key=lambda tile: tile.face.code)), list(
        zip(old.elements(), faces, strict=True)
    )


def rearrange(table: Sequence[Meld], laid: Sequence[Tile], rules: Rules) -> Rearrangement:
    """What a legal play leaves. A free joker keeps its face if it can."""
    free = rules.laid_joker == "free"
    tiles = tile_set(rules.joker_points)
    # With nothing on the table yet, the faces are what make the opening worth enough.
    touched = _touched(
        [_heaps(meld)[free] for meld in table], heap(_codes(laid, free and bool(table)))
    )
    taken = [tile for place in touched for tile in table[place]]
    # Were an old joker to change its face for a new one, it is plainer that the new one takes that
    # face.
    for old, new in product((False, True), repeat=2):
        if rebuilt := list(arrange(_codes(taken, old) + _codes(laid, new), tiles) or ()):
            break
    shown, renamed = _jokers_after(taken, laid, rebuilt) if old or new else (tuple(laid), [])
    after: list[Meld] = []
    for place, meld in enumerate(table):
        if place not in touched:
            after.append(meld)
        elif rebuilt:
            shared = [len(set(meld) & set(other)) for other in rebuilt]
            after.append(rebuilt.pop(shared.index(max(shared))))
    return Rearrangement(after + rebuilt, shown, renamed)
