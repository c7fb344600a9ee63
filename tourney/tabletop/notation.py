"""Reading tiles and melds as people type them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import combinations_with_replacement
from operator import attrgetter
from typing import Any

from tourney.errors import InputError
from tourney.messages import quoted
from tourney.tabletop.melds import Meld, flaw, in_order
from tourney.tabletop.rules import Rules
from tourney.tabletop.tiles import (
    FACES,
    JOKER,
    LAID_JOKER,
    NUMBERS,
    TILES,
    Tile,
    rack_code,
    spell,
    tile_set,
)

TilesLike = str | Tile | Iterable[str | Tile]
MeldsLike = str | Iterable[TilesLike]

_COLOURS = {
    "red": 0,
    "blue": 1,
    "black": 2,
    "orange": 3,
    "yellow": 3,
    "r": 0,
    "b": 1,
    "k": 2,
    "o": 3,
    "y": 3,
}
_COLOURS |= {"green": 3, "g": 3}
# Several letters before one number, as in rbk6, are a tile of each colour.
_COLOUR = rf"(?:{'|'.join(_COLOURS)}|[rbkoyg]{{2,4}})(?![a-z])"
_FOURTH = re.compile(r"(?<![a-z])(?:orange|yellow|green|[rbkoyg]{1,4})(?![a-z])")
_JOKER = r"(?:j(?:oker)?|w(?:ild)?)"
_SPAN = r"[0-9]{1,9}(?![0-9])"
_TILE = re.compile(
    rf"""(?P<joker>{_JOKER}\s*=\s*)?
    (?: (?P<colour>{_COLOUR})\s*(?P<low>{_SPAN})(?:\s*-\s*(?:(?P=colour)\s*)?(?P<high>{_SPAN}))?
      | (?P<low2>{_SPAN})(?:\s*-\s*(?P<high2>{_SPAN}))?\s*(?P<colour2>{_COLOUR}) )
    | {_JOKER}(?![a-z0-9]|\s*=)""",
    re.VERBOSE,
)
_GAP = re.compile(r"""[\s,;|\[\](){}'"\u2018\u2019\u201c\u201d]*""")
_BRACKETED = re.compile(r"[\[({]([^\[\](){}]*)[\])}]")
_BETWEEN_MELDS = re.compile(r"[,;|\r\n]")


_CODES = {str(tile): tile.code for tile in TILES}


def _codes(found: re.Match[str]) -> Iterable[int]:
    colour = found["colour"] or found["colour2"]
    if not colour:
        return [JOKER]
    low = int(found["low"] or found["low2"])
    high = int(found["high"] or found["high2"] or low)
    if not (1 <= low <= NUMBERS and 1 <= high <= NUMBERS):
        raise InputError(f"{quoted(found[0])}: numbers go from 1 to 13")
    if high < low:
        raise InputError(f"{quoted(found[0])}: a range goes upwards, and 13 does not lead on to 1")
    letters = [colour] if colour in _COLOURS else colour
    if found["joker"] and (high > low or len(letters) > 1):
        raise InputError(f"{quoted(found[0])}: a joker stands for one tile")
    if len(letters) > 1 and high > low:
        raise InputError(
            f"{quoted(found[0])}: give several colours of one number, or a range of one colour"
        )
    ones = (
        _COLOURS[letter] * NUMBERS + (LAID_JOKER if found["joker"] else 0) for letter in letters
    )
    return [one + number - 1 for one in ones for number in range(low, high + 1)]


def _all_text(given: object) -> str:
    if isinstance(given, str):
        return unicodedata.normalize("NFKC", given).lower()
    return " ".join(map(_all_text, given)) if isinstance(given, list | tuple) else ""


def require_four_colours(*given: object) -> None:
    """Green is read as the fourth colour, which it cannot be if orange or yellow is named too."""
    words = _FOURTH.findall(_all_text(given))
    letters = {letter for word in words for letter in (word[0] if word in _COLOURS else word)}
    if "g" in letters and letters & {"o", "y"}:
        raise InputError(
            "green is named beside orange or yellow, but the game has four colours, not five. "
            "Use red, blue, black and one other."
        )


def parse_tiles(given: TilesLike, tiles: Sequence[Tile] = TILES) -> list[Tile]:
    """The tiles that a text such as `r5 6b red 7-9 j j=k1` names, in its order."""
    if isinstance(given, Tile):
        return [tiles[given.code]]
    if isinstance(given, str) and given in _CODES:
        return [tiles[_CODES[given]]]
    if not isinstance(given, str):
        if not isinstance(given, Iterable):
            raise InputError(f"{quoted(given)} is not a tile")
        parts: list[Any] = list(given)
        if all(type(part) is Tile for part in parts):
            return [tiles[part.code] for part in parts]
        return [tile for part in parts for tile in parse_tiles(part, tiles)]
    text = _all_text(given).replace("–", "-").replace("\ufeff", "")
    if "g" in text:
        require_four_colours(text)
    parsed: list[Tile] = []
    place = 0
    while (gap := _GAP.match(text, place)) and gap.end() < len(text):
        found = _TILE.match(text, gap.end())
        if not found:
            word = re.split(r"[\s,;|]", text[gap.end() :])[0]
            raise InputError(
                f"{quoted(word)} is not a tile. Write r5, b13, k1 or o7 (red, blue, black, "
                "orange), r3-7 for a run, j for a joker and j=r5 for a laid one."
            )
        parsed += (tiles[code] for code in _codes(found))
        place = found.end()
    return parsed


def parse_rack(given: TilesLike, rules: Rules) -> list[Tile]:
    rack = parse_tiles(given, tile_set(rules.joker_points))
    for tile in rack:
        if tile.code >= LAID_JOKER:
            raise InputError(f"{tile}: a joker has no face until it is laid. Write j.")
    return sorted(rack)


def split_melds(given: MeldsLike, rules: Rules) -> list[list[Tile]]:
    """The tiles of each meld, as they are written."""
    if not isinstance(given, Iterable):
        raise InputError(f"{quoted(given)} is not a list of melds")
    tiles = tile_set(rules.joker_points)
    if not isinstance(given, str):
        given = list(given)
        with suppress(AttributeError, TypeError):  # Lists of Tiles need no reading.
            if all(isinstance(part, list | tuple) for part in given):
                return [[tiles[tile.code] for tile in part] for part in given if part]  # type: ignore[union-attr]
        require_four_colours(given)
        return [meld for part in given if (meld := parse_tiles(part, tiles))]
    require_four_colours(given)
    # Commas part melds if they can. Failing that, they may be between the tiles of one.
    splits = [_BETWEEN_MELDS.split(given), _BRACKETED.split(given), re.split(r"[;|\r\n]", given)]
    readings = [[meld for part in parts if (meld := parse_tiles(part, tiles))] for parts in splits]
    flaws = [sum(len(meld) for meld in melds if not is_meld(meld, rules)) for melds in readings]
    return readings[flaws.index(min(flaws))]


_CODE = attrgetter("code")
_IN_A_RACK = bytes(map(rack_code, range(256)))


def is_meld(written: list[Tile], rules: Rules) -> bool:
    try:
        return bool(meld_readings(written, rules))
    except InputError:
        return False


def parse_melds(given: MeldsLike, rules: Rules) -> list[Meld]:
    """Valid melds, with a face for every joker."""
    return [_meld(written, rules) for written in split_melds(given, rules)]


def meld_readings(written: list[Tile], rules: Rules) -> list[Meld]:
    """The melds that the tiles can be, first those whose jokers lie where they were written."""
    found = _readings(bytes(map(_CODE, written)), rules.jokers, rules.joker_points)
    if isinstance(found, str):
        raise InputError(found)
    return list(found)


@lru_cache(1 << 13)
def _readings(codes: bytes, jokers: int, joker_points: int) -> list[Meld] | str:
    """Or why there are none. A strategy that edits a table gives the same melds again and again."""
    if lack := _lack(codes, jokers):
        return lack
    tiles = tile_set(joker_points)
    written = [tiles[code] for code in codes]
    known = [tile for tile in written if tile.code != JOKER]
    laid_jokers = tiles[LAID_JOKER : LAID_JOKER + FACES]
    namings = combinations_with_replacement(laid_jokers, len(written) - len(known))
    readings = [in_order([*known, *named]) for named in namings if not flaw([*known, *named])]
    if not readings:
        plain = known == written or len(written) < 3
        cause = flaw(written) if plain else "no face for the joker makes it one"
        return f"{quoted(spell(written))} is not a meld: {cause}"
    shape = [tile.is_joker for tile in written]
    return sorted(readings, key=lambda reading: [tile.is_joker for tile in reading] != shape)


def _meld(written: list[Tile], rules: Rules) -> Meld:
    readings = meld_readings(written, rules)
    if len(readings) > 1 and rules.laid_joker == "fixed":
        ordered = sorted(readings, key=lambda reading: [t.code for t in reading if t.is_joker])
        choices = " or ".join(quoted(str(reading)) for reading in ordered)
        raise InputError(f"{quoted(spell(written))}: say which tile the joker is: {choices}")
    return readings[0]


def check_supply(tiles: Iterable[Tile], rules: Rules) -> None:
    """Refuses more copies of a tile than the box holds."""
    if lack := _lack(bytes(map(_CODE, tiles)), rules.jokers):
        raise InputError(lack)


def _lack(codes: bytes, jokers: int) -> str:
    for code, copies in Counter(codes.translate(_IN_A_RACK)).items():
        if code == JOKER and copies > jokers:
            return f"too many jokers (j): {copies}, where the game has {jokers}"
        if copies > 2:
            return f"there are {copies} copies of {TILES[code]}, and the game has only two"
    return ""
