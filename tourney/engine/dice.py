"""A strategy's randomness."""

import hashlib
from random import Random


class Dice:
    """One seat's randomness for one game. It is hashed, so it tells nothing about the deal."""

    __slots__ = ("_key", "_rng")

    def __init__(self, seed: int, block: int, seat: int) -> None:
        self._key = hashlib.blake2b(b"rng %d %d %d" % (seed, block, seat), digest_size=16).digest()
        self._rng: Random | None = None

    @property
    def rng(self) -> Random:
        # Seeding takes as long as a turn, and most strategies never ask.
        if self._rng is None:
            self._rng = Random(int.from_bytes(self._key))
        return self._rng

    def copy(self) -> "Dice":
        twin = object.__new__(Dice)
        twin._key = self._key
        twin._rng = None
        if self._rng is not None:
            twin._rng = Random.__new__(Random)
            twin._rng.setstate(self._rng.getstate())
        return twin
