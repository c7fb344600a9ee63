"""The tiles of a play as two integers: the first copy of each tile, and the second.

Bit `face` is set for a real tile. The bits from 52 up hold 1 + the face of a joker, or 0 for none.
"""

from collections.abc import Iterable

from tourney.jit import Buffer, entry_point
from tourney.tabletop.tiles import FACES, JOKER, LAID_JOKER

Packed = tuple[int, int]
REAL = (1 << FACES) - 1  # The part of a packed play that is not its joker.
UNNAMED = 63 << FACES  # In place of a joker's face.
_DIGITS = bytes.maketrans(b"01", b"\0\1")


class Unnamed(tuple[int, int]):
    """A play that the search has found, and whose jokers it has left UNNAMED."""


def pack(codes: Iterable[int]) -> Packed:
    """Packs at most two copies of each real tile, and at most two laid jokers."""
    first = second = 0
    for code in sorted(codes):
        bits, taken = (
            (1 << code, (first >> code) & 1)
            if code < JOKER
            else ((code - JOKER) << FACES, first >> FACES)
        )
        if taken:
            second |= bits
        else:
            first |= bits
    return first, second


def unpack(packed: Packed) -> list[int]:
    """The tiles' codes, in order."""
    codes = []
    for copy in packed:
        if copy >> FACES:
            codes.append(LAID_JOKER + (copy >> FACES) - 1)
        real = copy & REAL
        while real:
            codes.append(face := real.bit_length() - 1)
            real ^= 1 << face
    return sorted(codes)


def _counts(bits: int) -> int:
    """A byte for each bit."""
    return int.from_bytes(f"{bits:b}".encode().translate(_DIGITS), "big")


def faces_laid(packed: Packed) -> int:
    """A byte for each face, with its count. A joker counts as its face."""
    counts = 0
    for copy in packed:
        if copy:
            counts += _counts(copy & REAL) + ((1 << 8 * (copy >> FACES)) >> 8)
    return counts


def write_left(rack: Buffer, first: int, second: int, out: Buffer) -> int:
    size = 0
    for code in range(JOKER + 1):
        laid = ((first >> code) & 1) + ((second >> code) & 1)
        if code == JOKER:
            laid = int(first > REAL) + int(second > REAL)
        out[size] = out[size + 1] = code
        size += max(0, min(2, rack[code] - laid))
    return size


def left_of(rack: bytes, packed: Packed) -> bytearray:
    """The codes that a play leaves, of a rack that has a count for each kind."""
    codes = bytearray(2 * (JOKER + 1))
    return codes[: entry_point(write_left)(rack, *packed, codes)]
