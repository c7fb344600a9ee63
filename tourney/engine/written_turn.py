"""A turn written down, as notation or as plain data, and built again from that."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, Any

from tourney.engine import view
from tourney.engine.history import PastTurn, by_face, write_log
from tourney.engine.kernel.state import AGAIN, LOG_SIZE, VIEW
from tourney.errors import InputError
from tourney.jit import fields
from tourney.tabletop.notation import parse_tiles
from tourney.tabletop.rules import Rules
from tourney.tabletop.tiles import FACES, TILES, Tile, spell

if TYPE_CHECKING:
    from tourney.engine.turn import Turn

NAMES = [str(tile) for tile in TILES]


def seat_players(seat: int, held: int, opponents: Sequence[int], unseen: int) -> list[int]:
    """The rack sizes by seat."""
    if not 1 <= len(opponents) <= 3 or min(opponents) < 1 or sum(opponents) > unseen:
        raise InputError(
            f"opponents: give one to three rack sizes, from 1 up and at most {unseen} in all"
        )

    sizes = [held, *opponents]
    return sizes[len(sizes) - seat :] + sizes[: len(sizes) - seat]


def by_seat(name: str, given: Sequence[Any] | None, usual: Sequence[int]) -> tuple[int, ...]:
    if given is not None and len(given) != len(usual):
        raise InputError(f"{name}: give one for each of the {len(usual)} seats")
    return tuple(map(int, usual if given is None else given))


def build_view(
    rack: Sequence[Tile],
    table: Sequence[Tile],
    rules: Rules,
    seat: int,
    sizes: Sequence[int],
    opened: Sequence[int],
    history: Sequence[PastTurn],
    opened_with: Sequence[Tile],
) -> bytes:
    memory = bytearray(VIEW.itemsize)
    players = len(sizes)
    seen = fields(memory, VIEW)
    view.set_rules(seen, rules, players)
    jokers = [tile.face.code for tile in table if tile.is_joker]
    seen["table_jokers"] = len(jokers)
    seen["joker_faces"][: len(jokers)] = jokers
    for tile in table:
        seen["table"][tile.face.code] += not (tile.is_joker and rules.laid_joker == "free")
    seen["rack_sizes"][:players] = sizes
    seen["opened"][:players] = opened
    seen["pool_size"] = 2 * FACES + rules.jokers - len(table) - sum(sizes)

    log = write_log(history)
    if opened_with:
        log += bytes([*(tile.code for tile in opened_with), AGAIN])
    idle = len(list(takewhile(lambda past: not (past.laid or past.drawn), reversed(history))))
    # The longest that the rest of the round could be must still fit into the log.
    rest = (
        (2 * FACES + rules.jokers - len(table)) * (1 + players) + int(seen["pool_size"]) + players
    )
    if idle >= players or (log and len(log) + rest > LOG_SIZE + players):
        raise InputError("history: no round could have had these turns")
    seen["log_size"] = len(log)
    seen["log"][: len(log)] = list(log)
    seen["seat"] = seat
    seen["starter"] = (seat - len(history)) % players
    seen["turn"] = len(history)
    seen["idle"] = idle
    seen["continuing"] = bool(opened_with)

    return view.for_seat(bytes(memory), seat, [tile.code for tile in rack], rules)


def words(tiles: Sequence[Tile]) -> list[str]:
    return [NAMES[tile.code] for tile in tiles]


def past_as_dict(past: PastTurn) -> dict[str, Any]:
    found = vars(past) | {
        key: words(getattr(past, key)) for key in ("laid", "opened_with", "added")
    }
    return {key: value for key, value in found.items() if key != "added" or value}


def _table_in_reach(turn: "Turn") -> bool:
    """False for what `without_table` gives."""
    return turn.opening or any(turn._view[view.IN_REACH]) or not any(turn._view[view.TABLE])


def as_dict(turn: "Turn") -> dict[str, Any]:
    return {
        "rack": words(turn.rack),
        "table": [words(meld) for meld in turn.melds],
        "opening": turn.opening,
        "opponents": list(turn.opponents),
        "pool_size": turn.pool_size,
        "seat": turn.seat,
        "players": turn.players,
        "starter": turn.starter,
        "number": turn.number,
        "rack_sizes": list(turn.rack_sizes),
        "opened": list(turn.opened),
        "opened_with": words(turn.opened_with),
        "scores": list(turn.scores),
        "rounds_won": list(turn.rounds_won),
        "round": turn.round,
        "rounds_left": turn.rounds_left,
        "table_in_reach": _table_in_reach(turn),
        "rules": turn.rules.model_dump(),
        "history": [past_as_dict(past) for past in turn.history],
    }


def keywords_from(given: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of `Turn` for what `as_dict` gave."""
    taken = ["rack", "table", "opening", "rules", "opponents", "scores", "rounds_left", "seat"]
    taken += ["opened", "round", "rounds_won", "opened_with"]
    try:
        turns = [
            PastTurn(
                past["seat"],
                by_face(parse_tiles(past["laid"])),
                past["drawn"],
                past["penalty"],
                past["fault"],
                by_face(parse_tiles(past.get("opened_with", ()))),
                by_face(parse_tiles(past.get("added", ()))),
            )
            for past in given.get("history", ())
        ]
        found = {key: given[key] for key in taken if key in given or key == "rack"}
        return found | {"history": ", ".join(map(str, turns))}
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"this is not what Turn.to_dict gives: {error!r}") from None


def as_code(turn: "Turn") -> str:
    """Python that builds the turn. What is as usual is left out."""
    rules = turn.rules
    shown: dict[str, Any] = {
        "rack": spell(turn.rack),
        "table": ", ".join(map(str, turn.melds)),
        "opening": turn.opening,
        "rules": {"preset": rules.preset, **rules.changes()} if rules.changes() else rules.preset,
        "opponents": list(turn.opponents),
    }
    others_opened = sum(turn.opened) + turn.opening == turn.players
    unusual = {
        "seat": turn.seat,
        "opened": not others_opened and list(turn.opened),
        "scores": any(turn.scores) and list(turn.scores),
        "rounds_won": any(turn.rounds_won) and list(turn.rounds_won),
        "round": turn.round,
        "rounds_left": turn.rounds_left,
        "history": ", ".join(map(str, turn.history)),
        "opened_with": spell(turn.opened_with),
    }
    shown |= {key: value for key, value in unusual.items() if value}
    code = f"Turn({', '.join(f'{key}={value!r}' for key, value in shown.items())})"
    return code if _table_in_reach(turn) else f"{code}.without_table()"
