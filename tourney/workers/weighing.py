"""Working out the luck of stored blocks. No entrant is asked, and none of their code is needed."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from time import perf_counter

import numpy as np
import pyarrow as pa

from tourney.engine.kernel.skill import DECISION
from tourney.engine.luck import Table, stand_in_for
from tourney.errors import InputError, RunError
from tourney.store.part import EMPTY, SCHEMAS, Part
from tourney.tournament.manifest import Manifest
from tourney.tournament.schedule import Schedule
from tourney.workers.assignment import Assignment, Batch, Runner

FIRST_BLOCKS = 16  # Of each entrant, to which its stand-in is fitted.
# Raise this whenever the same moves would get another luck.
METHOD = 1

Logs = dict[int, list[bytes]]  # By block, those of every round of every game.
Seen = tuple[tuple[int, int, bytes, tuple[int, ...]], ...]  # Block, round, log and seats.


def logs_in(moves: pa.Table) -> Logs:
    found: Logs = {}
    for block, log in zip(moves["block"].to_pylist(), moves["moves"].to_pylist(), strict=True):
        found.setdefault(block, []).append(log)
    return found


def first_blocks(manifest: Manifest, blocks: Iterator[int]) -> list[list[int]]:
    """For each entrant."""
    schedule = Schedule.of(manifest)
    found: list[list[int]] = [[] for _ in manifest.entrants]
    for block in blocks:
        for entrant in schedule.block(block).members:
            found[entrant] += [block] * (len(found[entrant]) < FIRST_BLOCKS)
        if min(map(len, found)) == FIRST_BLOCKS:
            break
    return found


@lru_cache(64)
def _stand_in(table: Table, seen: Seen) -> bytes:
    every = [np.zeros(0, DECISION)]
    for block, number, log, seats in seen:
        decisions = table.decisions(block, number, log)
        every.append(decisions[np.isin(decisions["seat"], seats)])
    return stand_in_for(np.concatenate(every))


@dataclass(frozen=True)
class Weighing(Assignment):
    logs: Logs = field(default_factory=dict)
    firsts: Logs = field(default_factory=dict)
    """Those of all entrants' first blocks."""
    playouts: int = 0

    @cached_property
    def basis(self) -> int:
        """It changes whenever the stand-ins may."""
        made_of = repr((METHOD, sorted(self.firsts.items()))).encode()
        return int.from_bytes(hashlib.blake2b(made_of, digest_size=7).digest())

    @cached_property
    def _table(self) -> Table:
        return Table(self.manifest.rules, self.manifest.config.players, self.manifest.config.seed)

    def _games(self, block: int, logs: Logs) -> Iterator[tuple[tuple[int, ...], list[bytes]]]:
        rounds = self.manifest.config.rounds
        for place, seating in enumerate(Schedule.of(self.manifest).block(block).seatings):
            yield seating, logs[block][place * rounds : (place + 1) * rounds]

    @cached_property
    def stand_ins(self) -> list[bytes]:
        def seen(entrant: int, blocks: list[int]) -> Seen:
            return tuple(
                (block, number, log, seats)
                for block in blocks
                for seating, logs in self._games(block, self.firsts)
                if (seats := tuple(seat for seat, one in enumerate(seating) if one == entrant))
                for number, log in enumerate(logs)
            )

        every = first_blocks(self.manifest, iter(sorted(self.firsts)))
        return [_stand_in(self._table, seen(*each)) for each in enumerate(every)]

    def luck(self, block: int) -> pa.Table:
        """A row for each of the block's results."""
        games = [
            ([self.stand_ins[one] for one in seating], logs)
            for seating, logs in self._games(block, self.logs)
        ]
        luck = self._table.lucks(block, games, self.playouts).ravel()
        same = {"block": block, "basis": self.basis, "playouts": self.playouts}
        columns = {name: np.full(len(luck), value) for name, value in same.items()}
        return pa.table(columns | {"luck": luck}, SCHEMAS["luck"])


class LuckRunner(Runner):
    """Its parts have only the `luck`."""

    assignment: Weighing

    def play(self, blocks: range, seconds: float) -> Batch:
        began = perf_counter()
        tables = [EMPTY["luck"]]
        failure = None
        try:
            for block in blocks:
                tables.append(self.assignment.luck(block))
                if perf_counter() - began > seconds:
                    break
        except InputError as error:
            failure = RunError(str(error))
        luck = pa.concat_tables(tables).combine_chunks()
        part = Part(blocks[: len(tables) - 1], EMPTY | {"luck": luck})
        return Batch(part, perf_counter() - began, failure)
