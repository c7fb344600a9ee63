"""Checking a play that a strategy names outright."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, product

from tourney.engine import view
from tourney.engine.kernel.judging import ILLEGAL, judge
from tourney.errors import IllegalPlay, InputError
from tourney.jit import entry_point
from tourney.solver.packing import Packed, pack
from tourney.solver.search import MEMORY, arrange, most
from tourney.solver.typed_table import heap_in, namings
from tourney.tabletop.notation import MeldsLike, check_supply, meld_readings, split_melds
from tourney.tabletop.rules import Rules
from tourney.tabletop.tiles import JOKER, TILES, Tile, rack_code, spell


def with_faces(seen: bytes, codes: list[int]) -> Packed | None:
    """The packed play of these rack tiles, if legal. A bare joker gets the first face that fits."""
    named = [code for code in codes if code != JOKER]
    if len(named) < len(codes):
        named += most(
            [JOKER] * codes.count(JOKER), view.reachable_codes(seen) + named, seen[view.POINTS]
        )
    packed = pack(named)
    legal = len(named) == len(codes) and entry_point(judge)(MEMORY, seen, *packed) != ILLEGAL
    return packed if legal else None


def legal_play(seen: bytes, tiles: Sequence[Tile]) -> Packed:
    """The packed play that lays exactly `tiles`, or an IllegalPlay that says why there is none."""
    if not tiles:
        raise IllegalPlay("a play needs at least one tile: return None to lay nothing")
    codes = [tile.code for tile in tiles]
    wanted = list(map(rack_code, codes))
    for code in wanted:
        if wanted.count(code) > seen[code]:
            held = f"only {seen[code]} of" if seen[code] else "no"
            raise IllegalPlay(f"cannot lay {spell(tiles)}: the rack holds {held} {TILES[code]}")
    if packed := with_faces(seen, codes):
        return packed
    if view.has_opened(seen):
        cause = "with the table's tiles, they cannot all be put into runs and groups"
    elif arrange(codes, TILES) is None:
        cause = "an opening must be runs and groups from the rack alone"
    else:
        cause = f"an opening must be worth {seen[view.POINTS]} points or more"
    raise IllegalPlay(f"cannot lay {spell(tiles)}: {cause}")


def _added(seen: bytes, after: Sequence[Tile]) -> Packed | None:
    before = Counter(view.table_codes(seen))
    codes = [tile.code for tile in after]
    free = bool(seen[view.FREE_JOKERS])
    now = Counter(map(rack_code, codes) if free else codes)
    if missing := before - now:
        tiles = spell(TILES[code] for code in sorted(missing.elements()))
        raise IllegalPlay(f"{tiles} is missing from the new table: what is laid stays laid")
    added = sorted((now - before).elements())
    if free and not before[JOKER]:
        added = sorted((Counter(codes) - before).elements())  # Its faces are the new joker's.
    return legal_play(seen, [TILES[code] for code in added]) if added else None


def play_leaving(seen: bytes, table: MeldsLike, rules: Rules) -> Packed | None:
    """The packed play that leaves this table, or an IllegalPlay that says why none does."""
    written = split_melds(table, rules)
    try:
        check_supply(chain(*written), rules)
        heap = heap_in(written, rules)
        readings = (
            [namings(heap, rules)] if heap else [meld_readings(meld, rules) for meld in written]
        )
    except InputError as error:
        raise IllegalPlay(str(error)) from None
    # A bare joker may be one that already has a face, so each way to read it is tried.
    errors = []
    for melds in product(*readings):
        try:
            return _added(seen, list(chain(*melds)))
        except IllegalPlay as error:
            errors.append(error)
    raise errors[0]
