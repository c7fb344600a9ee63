"""Tiles, and the one-byte codes that the engine and the run folder use for them.

Codes 0 to 51 are the faces r1..r13, b1..b13, k1..k13 and o1..o13. Code 52 is a joker that is not
laid, and 53 + face is a joker laid as that face.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

COLOURS = ("red", "blue", "black", "orange")
LETTERS = "rbko"
NUMBERS = 13
FACES = 52
JOKER = 52
LAID_JOKER = 53
CODES = LAID_JOKER + FACES


@dataclass(frozen=True, order=True, slots=True, repr=False)
class Tile:
    """One tile. A joker that is not laid has number 0 and no colour."""

    code: int
    colour: str | None = field(compare=False)
    number: int = field(compare=False)
    is_joker: bool = field(compare=False)
    points: int = field(compare=False)
    """What the tile costs when it is left in the rack."""

    @property
    def face(self) -> "Tile":
        """The tile that a laid joker stands for. Any other tile is its own face."""
        return TILES[self.code - LAID_JOKER] if self.code >= LAID_JOKER else self

    def __eq__(self, other: object) -> bool:
        return self.code == other.code if type(other) is Tile else NotImplemented

    def __hash__(self) -> int:
        return self.code

    def __repr__(self) -> str:
        if self.code == JOKER:
            return "j"
        face = f"{LETTERS[face_code(self.code) // NUMBERS]}{self.number}"
        return f"j={face}" if self.is_joker else face


@cache
def tile_set(joker_points: int) -> tuple[Tile, ...]:
    """Every tile, by code, for rules under which a joker costs `joker_points`."""
    faces = list(
        enumerate((colour, number) for colour in COLOURS for number in range(1, NUMBERS + 1))
    )
    return (
        *(Tile(code, colour, number, False, number) for code, (colour, number) in faces),
        Tile(JOKER, None, 0, True, joker_points),
        *(
            Tile(LAID_JOKER + code, colour, number, True, joker_points)
            for code, (colour, number) in faces
        ),
    )


TILES = tile_set(50)


def rack_code(code: int) -> int:
    """The code that a tile has while it is in a rack."""
    return min(code, JOKER)


def face_code(code: int) -> int:
    """The code of the face that a laid tile shows."""
    return code % LAID_JOKER


def count(codes: Iterable[int], size: int) -> bytearray:
    """How often each code below `size` occurs."""
    counts = bytearray(size)
    for code in codes:
        counts[code] += 1
    return counts


def spell(tiles: Iterable[Tile]) -> str:
    """Tiles in notation."""
    return " ".join(map(str, tiles))
