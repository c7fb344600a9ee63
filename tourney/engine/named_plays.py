"""Checking a play that a strategy names outright."""

from collections import Counter
from collections.abc import Sequence

from tourney.engine import view
from tourney.engine.kernel.judging import ILLEGAL, judge
from tourney.errors import IllegalPlay
from tourney.jit import entry_point
from tourney.solver.packing import Packed, pack
from tourney.solver.search import MEMORY, arrange, most
from tourney.tabletop.tiles import JOKER, TILES, Tile, rack_code, spell


def with_faces(seen: bytes, codes: list[int]) -> Packed | None:
    """The packed play of these rack tiles, if it is legal. A joker without a face gets the first
    that fits.
    """
    named = [code for code in codes if code != JOKER]
    if len(named) < len(codes):
        named += most(
            [JOKER] * codes.count(JOKER), view.reachable_codes(seen) + named, seen[view.POINTS]
        )
    legal = len(named) == len(codes) and entry_point(judge)(MEMORY, seen, *pack(named)) != ILLEGAL
    return pack(named) if legal else None


def legal_play(seen: bytes, tiles: Sequence[Tile]) -> Packed:
    """The packed play that lays exactly `tiles`, or an IllegalPlay that says why there is none."""
    if not tiles:
        raise IllegalPlay("a play needs at least one tile: return None to lay nothing")
    codes = [tile.code for tile in tiles]
    for code, copies in Counter(map(rack_code, codes)).items():
        if copies > seen[code]:
            held = f"only {seen[code]} of" if seen[code] else "no"
            raise IllegalPlay(f"cannot lay {spell(tiles)}: the rack holds {held} {TILES[code]}")
    if packed := with_faces(seen, codes):
        return packed
    if seen[view.OPENED + seen[view.SEAT]]:
        cause = "with the table's tiles, they cannot all be put into runs and groups"
    elif arrange(codes, TILES) is None:
        cause = "an opening must be runs and groups from the rack alone"
    else:
        cause = f"an opening must be worth {seen[view.POINTS]} points or more"
    raise IllegalPlay(f"cannot lay {spell(tiles)}: {cause}")
