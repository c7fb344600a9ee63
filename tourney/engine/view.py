"""Reading the bytes of a VIEW from Python."""

from collections.abc import Sequence
from operator import itemgetter
from typing import TypeVar

from tourney.engine.kernel.state import ADDED, AGAIN, LAY_ALL, TURN, VIEW
from tourney.jit import Record, offset, reader, span
from tourney.solver.packing import Packed, left_of
from tourney.solver.records import KINDS
from tourney.solver.search import position, written_melds
from tourney.tabletop.rules import Rules
from tourney.tabletop.tiles import CODES, FACES, JOKER, LAID_JOKER, Tile

Item = TypeVar("Item")

SIZE = VIEW.itemsize
RACK = span(VIEW, "position", "rack")
IN_REACH = slice(offset(VIEW, "position", "table"), offset(VIEW, "position", "points"))
POINTS = offset(VIEW, "position", "points")
DISTINCT_COUNT = offset(VIEW, "distinct_count")
DISTINCT = offset(VIEW, "distinct")
TABLE = span(VIEW, "table")
TABLE_JOKERS = offset(VIEW, "table_jokers")
JOKER_FACES = span(VIEW, "joker_faces")
SEAT = offset(VIEW, "seat")
STARTER = offset(VIEW, "starter")
POOL_SIZE = offset(VIEW, "pool_size")
CONTINUING = offset(VIEW, "continuing")
RACK_SIZES = offset(VIEW, "rack_sizes")
OPENED = offset(VIEW, "opened")
PLAYERS = offset(VIEW, "rules", "players")
FREE_JOKERS = offset(VIEW, "rules", "free_jokers")
_LOG = offset(VIEW, "log")
_read_log_size, read_turn = reader(VIEW, "log_size"), reader(VIEW, "turn")
_CODES = range(CODES)
_TWO_OF_EACH = int.from_bytes(b"\2" * FACES, "little")


def expand(counts: Sequence[int], items: Sequence[Item]) -> list[Item]:
    """Each item as often as its count says."""
    found: list[Item] = []
    for item, copies in zip(items, counts, strict=False):
        if copies == 1:
            found.append(item)
        elif copies:
            found += [item] * copies
    return found


def tiles_of(counts: bytes, tiles: Sequence[Tile], laid: Packed = (0, 0)) -> tuple[Tile, ...]:
    """The tiles of a rack that has a count for each kind, less those of a play."""
    codes = left_of(counts, laid)
    # Given one key, itemgetter makes no tuple.
    return itemgetter(*codes)(tiles) if len(codes) > 1 else tuple([tiles[one] for one in codes])


def fixed_faces(view: bytes) -> bytes:
    """The faces of the jokers on the table, unless they are free."""
    return b"" if view[FREE_JOKERS] else view[JOKER_FACES][: view[TABLE_JOKERS]]


def table_codes(view: bytes) -> list[int]:
    """The tiles on the table. Jokers have no face where they are free."""
    codes = expand(view[TABLE], _CODES)
    if view[FREE_JOKERS]:
        return codes + [JOKER] * view[TABLE_JOKERS]
    for face in fixed_faces(view):
        codes[codes.index(face)] = LAID_JOKER + face
    return codes


def arranged(view: bytes, laid: Packed = (0, 0)) -> bytes:
    """The table's melds, with a play laid."""
    if view[FREE_JOKERS]:
        return written_melds(view[TABLE], b"", view[TABLE_JOKERS], laid)
    return written_melds(view[TABLE], view[JOKER_FACES][: view[TABLE_JOKERS]], 0, laid)


def reachable_codes(view: bytes) -> list[int]:
    """The tiles on the table that the mover may build with."""
    return table_codes(view) if any(view[IN_REACH]) else []


def unseen_counts(view: bytes, jokers: int) -> bytes:
    # With a byte for each kind of tile, one sum does them all.
    box = _TWO_OF_EACH + ((jokers - view[TABLE_JOKERS]) << (8 * JOKER))
    for face in fixed_faces(view):
        box += 1 << (8 * face)
    seen = int.from_bytes(view[TABLE], "little") + int.from_bytes(view[RACK], "little")
    return (box - seen).to_bytes(KINDS, "little")


def without_table(view: bytes) -> bytes:
    return view[RACK] + bytes(IN_REACH.stop - IN_REACH.start) + view[IN_REACH.stop :]


def for_seat(view: bytes, seat: int, rack: Sequence[int], rules: Rules) -> bytes:
    """The view with this seat as its mover, and these codes as its rack."""
    memory = bytearray(view)
    distinct = sorted(set(rack))
    opened = view[OPENED + seat]
    memory[CONTINUING] &= seat == view[SEAT]
    memory[SEAT] = seat
    memory[DISTINCT_COUNT] = len(distinct)
    memory[DISTINCT : DISTINCT + KINDS] = bytes(distinct).ljust(KINDS, b"\0")
    posed = position(
        rack, table_codes(view) if opened else [], 0 if opened else rules.opening_points
    )
    memory[: len(posed)] = posed
    return bytes(memory)


def has_opened(view: bytes) -> bool:
    return bool(view[OPENED + view[SEAT]])


def log(view: bytes) -> bytes:
    return view[_LOG : _LOG + _read_log_size(view)[0]]


def opening_codes(view: bytes) -> bytes:
    """What the mover has laid earlier in this same turn."""
    if not view[CONTINUING]:
        return b""
    so_far = log(view).removesuffix(bytes([AGAIN]))
    return so_far[len(so_far.rstrip(bytes(range(TURN)))) :].replace(bytes([ADDED]), b"")


def set_rules(view: Record, rules: Rules, players: int) -> None:
    settings = view["rules"]
    for name in ("rack_size", "jokers", "opening_points", "penalty_tiles", "joker_points"):
        settings[name] = getattr(rules, name)
    settings["players"] = players
    settings["free_jokers"] = rules.laid_joker == "free"
    settings["lay_all"] = LAY_ALL.index(rules.lay_all)
    settings["forfeits"] = rules.on_fault == "forfeit"
    settings["continues"] = rules.opening_turn == "continues"
    settings["completes"] = rules.holding_back == "forbidden"
