"""Flights: blocks whose games are played side by side, so that strategies get many turns at once.

A model's arithmetic can depend on its batch. So if a user's strategy has `play_many`, a flight is
always a whole span of blocks, however few of them are wanted. And since a call must never hold two
seats of one deal, it has only the entrant's first seat in each block, or its second, and so on.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field

import numpy as np

from tourney.engine.answers import ManyPlayer
from tourney.engine.games import MOST_ROUNDS, Games
from tourney.engine.referee import Fault, Referee
from tourney.entrants.catalogue import is_ours
from tourney.tournament.manifest import Manifest
from tourney.tournament.schedule import Block, Schedule
from tourney.workers.recording import Played, note_row

FIRST_SPAN = 16  # Blocks. Each later span is as long as all before it, up to the longest.
LONGEST_SPAN = 256


class Flights:
    """Which blocks of an assignment fly, and with which others."""

    def __init__(self, manifest: Manifest) -> None:
        entrants = manifest.entrants
        # An error in a batch would have its turns asked again, which only repeating play allows.
        is_single = manifest.waits or not manifest.repeats
        batched = set() if is_single else {n for n, one in enumerate(entrants) if one.batched}
        self._bundled = {
            number
            for number in batched
            if is_ours(entrants[number]) or entrants[number].batched == "freely"
        }
        self._needy = batched - self._bundled
        self._twofold = {one for one in self._needy if entrants[one].batched == "beside"}
        self._programs = {n for n, one in enumerate(entrants) if one.source.kind == "program"}
        rounds = Schedule.of(manifest).games_per_block * manifest.config.rounds
        self._longest = min(LONGEST_SPAN, 1 << (max(1, MOST_ROUNDS // rounds).bit_length() - 1))
        self.are_whole = bool(self._needy)
        self.are_possible = bool(batched)

    def span(self, block: int) -> range:
        size = min(self._longest, max(FIRST_SPAN, 1 << max(0, block.bit_length() - 1)))
        return range(block - block % size, block - block % size + size)

    def is_needed(self, block: Block) -> bool:
        """For a user's `play_many`. A program plays one game at a time, and so does its table."""
        seated = block.members
        return not seated.isdisjoint(self._needy) and seated.isdisjoint(self._programs)

    def to_play_singly(self, blocks: Mapping[int, Block]) -> set[int]:
        """A block for each user's strategy that has both methods, to see that they agree."""
        firsts: dict[int, int] = {}
        for number, block in blocks.items():
            for entrant in self._twofold & block.members:
                firsts.setdefault(entrant, number)
        return set(firsts.values())

    def is_free(self, block: Block) -> bool:
        """Whether all at the table are batched, and play alike in any flight."""
        return block.members <= self._bundled


@dataclass
class Landed:
    """One game of a flight. Its faults have not been counted yet."""

    played: Played
    faults: list[Fault] = field(default_factory=list)


class Flight:
    """`player` gives an entrant's ManyPlayer, for its nth seat in each block."""

    def __init__(
        self,
        manifest: Manifest,
        blocks: Mapping[int, Block],
        player: Callable[[int, int], ManyPlayer],
    ) -> None:
        self._manifest = manifest
        self._numbers = [number for number, block in blocks.items() for _ in block.seatings]
        self._seatings = [seating for block in blocks.values() for seating in block.seatings]
        self._games_per_block = len(self._numbers) // len(blocks)
        self._faults: list[Fault] = []
        config = manifest.config
        self._referee = Referee(
            manifest.rules, config.players, config.rounds, config.seed, self._faults.append
        )
        self._make = player
        # Bundled strategies can be trusted with all their seats in one call.
        apart = [not is_ours(one) for one in manifest.entrants]
        self._askers: dict[tuple[int, int], int] = {}
        owners = []
        for block in blocks.values():
            seats = Counter[Hashable]()
            for entrant in (entrant for seating in block.seatings for entrant in seating):
                owners.append(self._askers.setdefault((entrant, seats[entrant]), len(self._askers)))
                seats[entrant] += apart[entrant]
        self._owners = np.array(owners).reshape(-1, config.players)

    def _game(self, row: int) -> int:
        return self._numbers[row] * self._games_per_block + row % self._games_per_block

    @property
    def running(self) -> tuple[int, int]:
        """The game and the entrant that were asked last."""
        referee = self._referee
        return self._game(referee.row), self._seatings[referee.row][referee.seat]

    def fly(self) -> dict[int, Landed]:
        """By the number of each game."""
        config = self._manifest.config
        referee = self._referee
        players = []
        for (entrant, nth), owner in self._askers.items():
            referee.row, referee.seat = np.argwhere(self._owners == owner)[0].tolist()
            players.append(self._make(entrant, nth))
        games = Games(len(self._numbers), config.players, config.rounds, self._manifest.rules)
        games.deal(np.arange(len(games)), config.seed, self._numbers)
        thinking = referee.play_games(players, self._owners, games).tolist()
        outcomes = np.ascontiguousarray(games.ended["outcome"])
        logs = games.logs()
        landed = [
            Landed(
                Played(
                    bytearray(outcomes[row].tobytes()),
                    logs[row * config.rounds : (row + 1) * config.rounds],
                    [seconds],
                )
            )
            for row, seconds in enumerate(thinking)
        ]
        for fault in self._faults:
            landed[fault.row].faults.append(fault)
        for (row, round_, turn, seat), note in sorted(referee.notes.items()):
            label = self._manifest.labels[self._seatings[row][seat]]
            where = (self._numbers[row], self._game(row), round_, turn)
            landed[row].played.notes.append(note_row(*where, label, note))
        return {self._game(row): one for row, one in enumerate(landed)}
