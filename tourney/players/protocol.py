"""The lines that a program is sent, and reading those that it writes."""

import json
from codecs import BOM_UTF8
from dataclasses import dataclass
from functools import lru_cache
from operator import mul
from typing import Any

from tourney.engine import view
from tourney.engine.history import LOGGED_TURN, read_log
from tourney.engine.kernel.state import TURN
from tourney.engine.play import Play
from tourney.engine.scoreboard import RoundResult
from tourney.engine.turn import Turn
from tourney.engine.written_turn import NAMES, past_as_dict, words
from tourney.errors import InputError, TourneyError
from tourney.messages import quoted
from tourney.solver.arrange import END
from tourney.tabletop.notation import parse_tiles
from tourney.tabletop.tiles import JOKER, TILES, rack_code

PROTOCOL = 1
_CODES = {name: code for code, name in enumerate(NAMES[: JOKER + 1])}
_LISTED = [f'"{name}",' for name in NAMES]
_FLAGS = ("false", "true")
_UNFINISHED = bytes(range(TURN))
_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=str)


class BadAnswer(TourneyError):
    """A program wrote a line that is no legal answer."""


@dataclass(frozen=True)
class Question:
    best: Play | None
    """The play that answers it."""


def _line(content: dict[str, Any]) -> bytes:
    return _ENCODER.encode(content).encode() + b"\n"


def game_line(turn: Turn, seed: int, parameters: dict[str, Any]) -> bytes:
    seats = {
        "seat": turn.seat,
        "players": turn.players,
        "rounds": turn.round + turn.rounds_left + 1,
    }
    rest = {"rules": dict(turn.rules), "seed": seed, "params": parameters}
    return _line({"type": "game", "protocol": PROTOCOL, **seats, **rest})


# Writing out every turn is most of what a quick program costs, so its parts are kept as text.
@lru_cache(maxsize=4096)
def _past_turn(log: bytes, seat: int) -> str:
    return _ENCODER.encode(past_as_dict(read_log(log, seat, 4, TILES)[0]))


@lru_cache(maxsize=4096)
def _tiles(codes: bytes) -> str:
    return _ENCODER.encode([NAMES[code] for code in codes])


@lru_cache(maxsize=4096, typed=True)
def _values(*values: int) -> str:
    return _ENCODER.encode(values)


def _rack(counts: bytes | bytearray) -> str:
    return f"[{''.join(map(mul, _LISTED, counts))[:-1]}]"


def _position(turn: Turn) -> str:
    """The members of `Turn.to_dict` that a turn's line has, apart from the history."""
    table = ",".join(map(_tiles, view.arranged(turn._view).split(END)[:-1]))
    opening = bytes([tile.code for tile in turn.opened_with])
    return (
        f'"rack":{_rack(turn._view[view.RACK])},"table":[{table}],'
        f'"opening":{_FLAGS[turn.opening]},"opponents":{_values(*turn.opponents)},'
        f'"pool_size":{turn.pool_size},"seat":{turn.seat},"players":{turn.players},'
        f'"starter":{turn.starter},"number":{turn.number},'
        f'"rack_sizes":{_values(*turn.rack_sizes)},"opened":{_values(*turn.opened)},'
        f'"opened_with":{_tiles(opening)},"scores":{_values(*turn.scores)},'
        f'"rounds_won":{_values(*turn.rounds_won)},"round":{turn.round},'
        f'"rounds_left":{turn.rounds_left}'
    )


def turn_line(turn: Turn, told: int) -> tuple[bytes, int]:
    """The line, and how much of the round's log the program then knows. It knew `told` bytes."""
    log = view.log(turn._view).rstrip(_UNFINISHED)
    fresh = LOGGED_TURN.findall(log, told)
    players = turn.players
    history = ",".join(
        [_past_turn(one, seat % players) for seat, one in enumerate(fresh, turn.seat - len(fresh))]
    )
    clock = "" if turn.time_left is None else f',"time_left":{turn.time_left:.6f}'
    line = f'{{"type":"turn",{_position(turn)},"history":[{history}]{clock}}}\n'
    return line.encode(), len(log)


def answer_line(turn: Turn, play: Play | None) -> bytes:
    laid, left = (words(play.laid), words(play.rack)) if play else ([], words(turn.rack))
    penalty = play.penalty if play else turn.rules.lay_all != "off"
    return _line({"type": "answer", "laid": laid, "left": left, "penalty": penalty})


def round_over_line(result: RoundResult) -> bytes:
    racks = [words(rack) for rack in result.racks]
    return _line({"type": "round_over", **vars(result), "racks": racks})


def _tile_list(value: Any, key: str) -> Any:
    if isinstance(value, str) or (
        isinstance(value, list) and all(type(one) is str for one in value)
    ):
        return value
    raise BadAnswer(f'{key} must be a list of tiles, such as ["r4", "j=r5"]')


def _weights(given: Any) -> dict[int, float]:
    if not isinstance(given, dict):
        raise BadAnswer('weights must be an object, such as {"r5": 5, "j": 50}')
    weights = {}
    for name, weight in given.items():
        if type(weight) not in (int, float) or not -1e299 < weight < 1e299:
            raise BadAnswer(f"the weight of {quoted(name)} must be a finite number")
        if name in _CODES:
            weights[_CODES[name]] = weight
        else:
            weights |= {rack_code(tile.code): weight for tile in parse_tiles(name)}
    return weights


def _read(content: dict[str, Any], turn: Turn, offered: Play | None) -> Play | Question | None:
    if isinstance(note := content.get("note"), dict):
        turn.note(**note)
    elif note is not None:
        raise BadAnswer('a note must be an object, such as {"depth": 3}')
    if offered and content.get("lay") == words(offered.laid):
        return offered
    if content.get("lay") is not None:
        tiles = parse_tiles(_tile_list(content["lay"], "lay"))
        return turn.lay(tiles) if tiles else None
    if (table := content.get("table")) is not None:
        melds = [_tile_list(meld, "a meld") for meld in table] if isinstance(table, list) else None
        return turn.lay_table(_tile_list(table, "table") if melds is None else melds)
    if "ask" not in content:
        raise BadAnswer('an answer needs "lay", "table" or "ask"')
    if content["ask"] != "best_play":
        raise BadAnswer('the only question is "best_play"')
    weights = _weights(content.get("weights") or {})
    keep = _tile_list(content.get("keep") or [], "keep")
    return Question(turn.best_play(lambda tile: weights.get(tile.code, 1), keep=keep))


def looks_like_an_answer(line: bytes) -> bool:
    return line.removeprefix(BOM_UTF8).lstrip().startswith(b"{")


def read_answer(line: bytes, turn: Turn, offered: Play | None = None) -> Play | Question | None:
    """The play or the question in a line. Raises only errors of ours.

    `offered` answered the last question. Most programs lay just that, which needs no second look.
    """
    try:
        content = json.loads(line.removeprefix(BOM_UTF8).decode())
    except (ValueError, RecursionError):
        raise BadAnswer("this is not JSON. Standard error is the place for a log") from None
    if not isinstance(content, dict):
        raise BadAnswer("an answer must be a JSON object")
    try:
        return _read(content, turn, offered)
    except InputError as error:
        raise BadAnswer(str(error)) from None
