"""The lines that a program is sent, and reading those that it writes."""

import json
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from tourney.engine import view
from tourney.engine.history import read_log
from tourney.engine.kernel.state import TURN
from tourney.engine.play import Play
from tourney.engine.scoreboard import RoundResult
from tourney.engine.turn import Turn
from tourney.engine.written_turn import NAMES, past_as_dict, position_as_dict, words
from tourney.errors import InputError, TourneyError
from tourney.messages import quoted
from tourney.tabletop.notation import parse_tiles
from tourney.tabletop.tiles import TILES, rack_code

PROTOCOL = 1
_CODES = {name: code for code, name in enumerate(NAMES)}
_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=str)


class BadAnswer(TourneyError):
    """A program wrote a line that is no legal answer."""


@dataclass(frozen=True)
class Question:
    best: Play | None
    """The play that answers it."""


def _line(content: dict[str, Any]) -> bytes:
    return _ENCODER.encode(content).encode() + b"\n"


def game_line(turn: Turn, parameters: dict[str, Any]) -> bytes:
    seats = {
        "seat": turn.seat,
        "players": turn.players,
        "rounds": turn.round + turn.rounds_left + 1,
    }
    rest = {"rules": dict(turn.rules), "seed": turn.rng.getrandbits(53), "params": parameters}
    return _line({"type": "game", "protocol": PROTOCOL, **seats, **rest})


@lru_cache(maxsize=4096)
def _past_turn(log: bytes, seat: int) -> dict[str, Any]:

    return past_as_dict(read_log(log, seat, 4, TILES)[0])


def turn_line(turn: Turn, told: int) -> tuple[bytes, int]:
    """The line, and how much of the round's log the program then knows. It knew `told` bytes."""
    log = view.log(turn._view).rstrip(bytes(range(TURN)))
    fresh, history, start = log[told:], [], 0
    seat = turn.seat - sum(byte >= TURN for byte in fresh)
    for place, byte in enumerate(fresh, 1):
        if byte >= TURN:
            history.append(_past_turn(fresh[start:place], seat % turn.players))
            seat, start = seat + 1, place
    return _line({"type": "turn", **position_as_dict(turn), "history": history}), len(log)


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
        codes = [_CODES[name]] if name in _CODES else [tile.code for tile in parse_tiles(name)]
        for code in codes:
            weights[rack_code(code)] = float(weight)
    return weights


def _read(content: dict[str, Any], turn: Turn, offered: Play | None) -> Play | Question | None:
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
    weights, keep = (
        _weights(content.get("weights") or {}),
        _tile_list(content.get("keep") or [], "keep"),
    )
    return Question(turn.best_play(lambda tile: weights.get(tile.code, 1), keep=keep))


def read_answer(line: bytes, turn: Turn, offered: Play | None = None) -> Play | Question | None:
    """The play or the question in a line. Raises only errors of ours.

    `offered` answered the last question. Most programs lay just that, which needs no second look.
    """
    try:
        content = json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        raise BadAnswer("this is not JSON. Standard error is the place for a log") from None
    if not isinstance(content, dict):
        raise BadAnswer("an answer must be a JSON object")
    try:
        return _read(content, turn, offered)
    except InputError as error:
        raise BadAnswer(str(error)) from None
