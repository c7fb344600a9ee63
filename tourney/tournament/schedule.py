"""Who sits where in each block. It follows from the seed, the entrants and the block's number."""

import hashlib
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from math import comb

from tourney.tournament.manifest import Manifest


def _hash(*keys: object) -> int:
    return int.from_bytes(
        hashlib.blake2b(" ".join(map(str, keys)).encode(), digest_size=16).digest()
    )


def _permuted(place: int, size: int, key: int) -> int:
    """Where a shuffle of range(size) puts `place`. A Feistel network finds that without a list."""
    half = max(2, ((size - 1).bit_length() + 1) // 2)
    mask = (1 << half) - 1
    while size > 1:
        left, right = place >> half, place & mask
        for step in range(4):
            left, right = right, left ^ (_hash(key, step, right) & mask)
        place = (left << half) | right
        if place < size:
            break
    return place


def _ways(chosen: int, size: int) -> int:
    return comb(size, chosen)


def _combination(rank: int, size: int, chosen: int) -> list[int]:
    """The `rank`-th way to choose some of range(size)."""
    members = []
    for left in range(chosen, 0, -1):
        members.append(bisect_right(range(size), rank, key=partial(_ways, left)) - 1)
        rank -= comb(members[-1], left)
    return members


@dataclass(frozen=True)
class Block:
    lineup: int
    seatings: list[tuple[int, ...]]
    """For each game, the entrant in each seat."""

    @property
    def members(self) -> set[int]:
        """The entrants that play in it."""
        return {*self.seatings[0], *self.seatings[-1]}


@dataclass(frozen=True)
class Schedule:
    entrants: int
    players: int
    seed: int
    challenger: int | None = None
    against_field: bool = False
    """Entrants 0 and 1 take the same seat in turn, against the others."""
    seat_by_seat: bool = False
    """Entrant 0 takes seat 0, then seat 1 and so on, against copies of entrant 1."""

    @classmethod
    def of(cls, manifest: Manifest) -> "Schedule":
        config = manifest.config
        labels = manifest.labels
        challenger = None if config.challenger is None else labels.index(config.challenger)
        against_field = manifest.is_sequential and len(labels) > 2
        return cls(
            len(labels), config.players, config.seed, challenger, against_field, config.seat_by_seat
        )

    @property
    def games_per_block(self) -> int:
        return self.players * (2 if self.against_field else 1)

    def blocks_for(self, games: int) -> int:
        return -(-games // self.games_per_block)

    def whole(self, games: int) -> int:
        """`games`, rounded up to whole blocks."""
        return self.blocks_for(games) * self.games_per_block

    @cached_property
    def _sharing(self) -> tuple[range, int]:
        """The entrants that share seats out evenly, and how many seats."""
        return (
            (range(2, self.entrants), self.players - 1)
            if self.against_field
            else (range(self.entrants), self.players)
        )

    @property
    def is_uneven(self) -> bool:
        """Whether all sit at every table, and take turns at having one seat more."""
        is_special = self.challenger is not None or self.against_field or self.seat_by_seat
        return not is_special and self.players > self.entrants and self.players % self.entrants > 0

    @cached_property
    def lineups(self) -> int:
        sharers, seats = self._sharing
        return (
            comb(len(sharers), seats % len(sharers))
            if self.challenger is None
            else self.entrants - 1
        )

    def members(self, lineup: int) -> list[int]:
        if self.challenger is not None:
            return [self.challenger] + [lineup + (lineup >= self.challenger)] * (self.players - 1)
        sharers, seats = self._sharing
        each, spare = divmod(seats, len(sharers))
        members = [*sharers] * each + [
            sharers[place] for place in _combination(lineup, len(sharers), spare)
        ]
        return [0, *members] if self.against_field else members

    def lineup_of(self, members: Sequence[int]) -> int:
        """The number of the line-up that has these entrants. Not for a comparison."""
        if self.challenger is not None:
            other = next(one for one in members if one != self.challenger)
            return other - (other > self.challenger)
        each = self.players // self.entrants
        spare = sorted(one for one in set(members) if members.count(one) > each)
        return sum(comb(one, place) for place, one in enumerate(spare, 1))

    def block(self, number: int) -> Block:
        if self.seat_by_seat:
            seats = range(self.players)
            return Block(0, [tuple(int(seat != own) for seat in seats) for own in seats])
        cycle, place = divmod(number, self.lineups)
        lineup = 0
        if self.lineups > 1:
            lineup = _permuted(place, self.lineups, _hash("line-ups", self.seed, cycle))
        members = self.members(lineup)
        order = []
        draw = _hash("seating", self.seed, number)
        while members:
            draw, pick = divmod(draw, len(members))
            order.append(members.pop(pick))
        seatings = [tuple(order[shift:] + order[:shift]) for shift in range(self.players)]
        if self.against_field:
            seatings += [tuple(entrant or 1 for entrant in seating) for seating in seatings]
        return Block(lineup, seatings)

    def seating(self, game: int) -> tuple[int, ...]:
        block, place = divmod(game, self.games_per_block)
        return self.block(block).seatings[place]
