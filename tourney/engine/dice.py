"""What is a seat's own during one game: its randomness, the time that it has left, its notes."""

import hashlib
from random import Random

from tourney.engine.notes import Note


class Dice:
    """The key is hashed, so it tells nothing about the deal."""

    time_left: float | None = None
    notes: Note | None = None
    """What has been noted since the referee last looked."""
    _rng: Random | None = None

    def __init__(self, seed: int, block: int, seat: int) -> None:
        self._key = hashlib.blake2b(b"rng %d %d %d" % (seed, block, seat), digest_size=16).digest()

    @classmethod
    def from_key(cls, key: bytes) -> "Dice":
        dice = object.__new__(cls)
        dice._key = key
        return dice

    @property
    def rng(self) -> Random:
        # Seeding takes as long as a turn, and most strategies never ask.
        if self._rng is None:
            self._rng = Random(int.from_bytes(self._key))
        return self._rng

    def copy(self) -> "Dice":
        twin = Dice.from_key(self._key)
        if self._rng is not None:
            twin._rng = Random.__new__(Random)
            twin._rng.setstate(self._rng.getstate())
        return twin
