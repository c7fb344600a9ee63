"""Reading a table that may be given as melds, or as a mere heap of tiles."""

from itertools import combinations_with_replacement

from tourney.errors import InputError
from tourney.solver.search import arrange, can_arrange, heap
from tourney.tabletop.melds import Meld
from tourney.tabletop.notation import MeldsLike, check_supply, is_meld, parse_melds, split_melds
from tourney.tabletop.rules import Rules
from tourney.tabletop.tiles import CODES, JOKER, LAID_JOKER, Tile, spell, tile_set


def heap_in(written: list[list[Tile]], rules: Rules) -> list[Tile] | None:
    """The tiles, if they were not parted into melds at all and yet can form some."""
    tiles = [tile for part in written for tile in part]
    if not tiles or not (
        all(len(part) == 1 for part in written) or (len(written) == 1 and not is_meld(tiles, rules))
    ):
        return None
    check_supply(tiles, rules)
    return tiles if can_arrange(heap(tile.code for tile in tiles)) else None


def namings(tiles: list[Tile], rules: Rules) -> list[list[Tile]]:
    """The heap with each choice of faces for its jokers that lets it form melds."""
    known = [tile for tile in tiles if tile.code != JOKER]
    every = tile_set(rules.joker_points)
    base = heap(tile.code for tile in known)
    choices = combinations_with_replacement(range(LAID_JOKER, CODES), len(tiles) - len(known))
    return [
        [*known, *(every[code] for code in faces)]
        for faces in choices
        if can_arrange(base + heap(faces))
    ]


def parse_table(given: MeldsLike, rules: Rules) -> list[Meld]:
    """Valid melds, with a face for every joker."""
    written = split_melds(given, rules)
    if (tiles := heap_in(written, rules)) is None:
        return parse_melds(written, rules)
    if rules.laid_joker == "fixed" and len(ways := namings(tiles, rules)) > 1:
        choices = " or ".join(
            spell(way[len(way) - sum(tile.code == JOKER for tile in tiles) :]) for way in ways[:4]
        )
        raise InputError(f"say which tile the joker is: {choices}")
    return list(arrange([tile.code for tile in tiles], tile_set(rules.joker_points)) or ())
