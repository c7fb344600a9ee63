"""Reading and writing the bytes of a VIEW from Python."""

from collections.abc import Sequence

from tourney.engine.kernel.state import LAY_ALL, VIEW
from tourney.jit import Record, fields, offset
from tourney.solver.records import KINDS, POSITION
from tourney.solver.search import position
from tourney.tabletop.rules import Rules
from tourney.tabletop.tiles import FACES, JOKER, LAID_JOKER, Tile

DISTINCT_COUNT = offset(VIEW, "distinct_count")
DISTINCT = offset(VIEW, "distinct")
TABLE = offset(VIEW, "table")
TABLE_JOKERS = offset(VIEW, "table_jokers")
JOKER_FACES = offset(VIEW, "joker_faces")
SEAT = offset(VIEW, "seat")
STARTER = offset(VIEW, "starter")
POOL_SIZE = offset(VIEW, "pool_size")
RACK_SIZES = offset(VIEW, "rack_sizes")
OPENED = offset(VIEW, "opened")
LOG_SIZE = offset(VIEW, "log_size")
LOG = offset(VIEW, "log")
PLAYERS = offset(VIEW, "rules", "players")
FREE_JOKERS = offset(VIEW, "rules", "free_jokers")
POINTS = offset(VIEW, "position", "points")


def expand(counts: Sequence[int]) -> list[int]:
    """Each code as often as its count says."""
    return [code for code, copies in enumerate(counts) if copies for _ in range(copies)]


def rack_codes(view: bytes) -> list[int]:
    return expand(view[:KINDS])


def table_codes(view: bytes) -> list[int]:
    """The tiles on the table. Jokers have no face where they are free."""
    codes = expand(view[TABLE : TABLE + FACES])
    if view[FREE_JOKERS]:
        return codes + [JOKER] * view[TABLE_JOKERS]
    for face in view[JOKER_FACES : JOKER_FACES + view[TABLE_JOKERS]]:
        codes[codes.index(face)] = LAID_JOKER + face
    return codes


def reachable_codes(view: bytes) -> list[int]:
    """The tiles on the table that the mover may build with."""
    return table_codes(view) if any(view[KINDS:POINTS]) else []


def without_table(view: bytes) -> bytes:
    return view[:KINDS] + bytes(POINTS - KINDS) + view[POINTS:]


def set_rules(view: Record, rules: Rules, players: int) -> None:
    settings = view["rules"]
    for name in ("rack_size", "jokers", "opening_points", "penalty_tiles", "joker_points"):
        settings[name] = getattr(rules, name)
    settings["players"] = players
    settings["free_jokers"] = rules.laid_joker == "free"
    settings["lay_all"] = LAY_ALL.index(rules.lay_all)


def build_view(
    rack: Sequence[Tile], table: Sequence[Tile], opening: bool, rules: Rules, others: Sequence[int]
) -> bytes:
    """What seat 0 sees, when the other seats have opened and hold `others` tiles."""
    memory = bytearray(VIEW.itemsize)
    view = fields(memory, VIEW)
    set_rules(view, rules, 1 + len(others))
    jokers = [tile.face.code for tile in table if tile.is_joker]
    view["table_jokers"], view["joker_faces"][: len(jokers)] = len(jokers), jokers
    for tile in table:
        view["table"][tile.face.code] += not (tile.is_joker and rules.laid_joker == "free")
    view["rack_sizes"][: 1 + len(others)] = [len(rack), *others]
    view["opened"][: 1 + len(others)] = [not opening, *(True for _ in others)]
    view["pool_size"] = 2 * FACES + rules.jokers - len(rack) - len(table) - sum(others)
    distinct = sorted({tile.code for tile in rack})
    view["distinct_count"], view["distinct"][: len(distinct)] = len(distinct), distinct
    reachable = [] if opening else table_codes(bytes(memory))
    memory[: POSITION.itemsize] = position(
        (tile.code for tile in rack), reachable, rules.opening_points * opening
    )
    return bytes(memory)
