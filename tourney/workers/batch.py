"""Playing a batch of blocks, in this process or in a worker."""

import math
import mmap
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from time import perf_counter

from tourney.engine.clock import (
    BEGAN,
    BUILDING,
    DOING,
    GAME,
    IMPORTING,
    MOVER,
    MOVING,
    Clock,
    new_clock,
    read_clock,
)
from tourney.engine.referee import NO_FAULTS, Fault, Hang, Referee, SlowMove
from tourney.engine.strategy import Strategy
from tourney.errors import BrokenStrategy, RunError
from tourney.plugins.building import Factory, factory
from tourney.plugins.bundle import Bundle
from tourney.plugins.programs.process import ProgramEnded
from tourney.store.part import EncodedPart, Part
from tourney.tournament.manifest import Manifest
from tourney.tournament.schedule import Block, Schedule
from tourney.workers.faults import (
    FaultError,
    describe,
    explain,
    failure_at,
    fault_row,
    line_of,
    out_of_memory,
    too_slow,
)
from tourney.workers.recording import Played, part_of
from tourney.workers.spot_checks import SpotChecks, first_difference

FAULTS_KEPT = 3  # Tracebacks for each strategy in a batch. All faults are counted.
ATTEMPTS = 3  # Deaths of a worker or a program in one block before the run ends.
RESERVE = 64 * 2**20  # Bytes held back, so that running out of memory can still be told.


@dataclass(frozen=True)
class Job:
    """All that a worker needs to play a run's blocks."""

    manifest: Manifest
    bundles: dict[str, Bundle]


@dataclass(frozen=True)
class Batch:
    """The blocks that were finished, and why the next one could not be, if so."""

    content: Part | EncodedPart
    seconds: float
    failure: RunError | None = None
    printed: str = ""

    @property
    def blocks(self) -> range:
        return self.content.blocks

    @property
    def part(self) -> Part:
        return self.content if isinstance(self.content, Part) else self.content.decoded

    def until(self, stop: int) -> "Batch":
        return replace(self, content=self.part.until(stop))


class BatchPlayer:
    """Plays a run whose bundles lie in `plugins`. Python's moves are timed out only if it has a
    clock.

    A debugger finds the plugins' lines in `shown`.
    """

    def __init__(
        self, job: Job, plugins: Path, clock: Clock | None = None, shown: Path | None = None
    ) -> None:
        self.manifest = job.manifest
        config = job.manifest.config
        self._job = job
        self._plugins = plugins
        self._shown = shown
        self._schedule = Schedule.of(job.manifest)
        self._labels = job.manifest.labels
        self._factories: dict[int, Factory] = {}
        self._clock = new_clock() if clock is None else clock
        limit = math.inf if clock is None else config.move_seconds
        self._referee = Referee(
            job.manifest.rules,
            config.players,
            config.rounds,
            config.seed,
            self._on_fault,
            limit,
            self._clock,
        )
        self._spot_checks = SpotChecks(config.match)
        self._game = Played()
        self._fault_counts: Counter[str] = Counter()
        self._reserve = mmap.mmap(-1, RESERVE)

    def _on_fault(self, fault: Fault) -> None:
        game = int(self._clock[GAME])
        entrant = self._schedule.seating(game)[fault.seat]
        label = self._labels[entrant]
        self._fault_counts[label] += 1
        if self._fault_counts[label] <= FAULTS_KEPT:
            block = game // self._schedule.games_per_block
            self._game.faults.append(row := fault_row(fault, block, game, label, self._plugins))
            if self.manifest.config.strict:
                raise FaultError(describe(row), entrant, row["error"])

    def _import(self, entrant: int) -> None:
        clock = self._clock
        given = self.manifest.entrants[entrant]
        clock[DOING] = IMPORTING
        clock[MOVER] = entrant
        # A program's build has a limit of its own.
        clock[BEGAN] = 0.0 if given.source.kind == "program" else perf_counter()
        seconds = self.manifest.config.move_seconds
        try:
            self._factories[entrant] = factory(
                given, self._job.bundles, self._plugins, seconds, self._shown
            )
        except BrokenStrategy as error:
            cause = str(error).replace(str(self._plugins), "plugins")
            raise failure_at(
                self.manifest, read_clock(clock), "cannot be loaded", f": {cause}"
            ) from None

    def _build(self, seat: int, entrant: int) -> Strategy:
        if entrant not in self._factories:
            self._import(entrant)
        clock = self._clock
        clock[DOING] = BUILDING
        clock[MOVER] = seat
        clock[BEGAN] = perf_counter()
        try:
            return self._factories[entrant]()
        except NO_FAULTS:
            raise
        except BaseException as error:
            trace = explain(error, self._plugins)[1]
            raise failure_at(
                self.manifest, read_clock(clock), "could not be built", f":\n{trace}"
            ) from None

    def _attempt(self, game: int, seating: tuple[int, ...]) -> Played:
        self._clock[GAME] = game
        self._game = played = Played()
        self._referee.outcomes = played.outcomes
        self._referee.logs = played.logs
        strategies = [self._build(seat, entrant) for seat, entrant in enumerate(seating)]
        self._clock[DOING] = MOVING
        played.thinking.append(
            self._referee.play_game(strategies, game // self._schedule.games_per_block)
        )
        return played

    def _play_game(self, game: int, seating: tuple[int, ...]) -> Played:
        """A move that was slow once, or a program that died, may be the machine's doing, and
        gets another try.
        """
        manifest = self.manifest
        slow = False
        deaths = 0
        while True:
            try:
                return self._attempt(game, seating)
            except SlowMove:
                if slow:
                    raise too_slow(manifest, read_clock(self._clock)) from None
                slow = True
            except Hang as hang:
                raise too_slow(
                    manifest, read_clock(self._clock), str(hang) or line_of(hang)
                ) from None
            except ProgramEnded as error:
                if (deaths := deaths + 1) == ATTEMPTS:
                    more = f", {ATTEMPTS} times out of {ATTEMPTS}: {error}"
                    raise failure_at(
                        manifest, read_clock(self._clock), "stopped playing", more
                    ) from None
            except MemoryError as error:
                self._reserve.close()
                raise out_of_memory(manifest, read_clock(self._clock), line_of(error)) from None
            finally:
                self._clock[BEGAN] = 0.0

    def play_one(self, game: int) -> Played:
        self._fault_counts.clear()
        return self._play_game(game, self._schedule.seating(game))

    def _play_block(self, number: int, block: Block) -> Played:
        played = Played()
        for game, seating in enumerate(block.seatings, start=number * len(block.seatings)):
            played.add(self._play_game(game, seating))
        if again := self._spot_checks.after(number, block, played.logs):
            counts = self._fault_counts.copy()
            self._check(*again, played)
            self._fault_counts = counts
        return played

    def _check(self, number: int, logs: list[bytes], played: Played) -> None:
        """Plays a block's games again, last first, and notes in `played` where they differ."""
        rounds = self.manifest.config.rounds
        seatings = self._schedule.block(number).seatings
        for place, seating in reversed(list(enumerate(seatings))):
            game = number * len(seatings) + place
            again = self._play_game(game, seating)
            before = logs[place * rounds : (place + 1) * rounds]
            if found := first_difference(before, again.logs, bytes(again.outcomes), len(seating)):
                seat, where = found
                played.repeats.append(
                    {
                        "block": number,
                        "game": game,
                        "strategy": self._labels[seating[seat]],
                        **where,
                    }
                )

    def play(self, blocks: range, seconds: float = math.inf) -> Batch:
        """Plays blocks until they are done, or `seconds` have passed at the end of one."""
        self._fault_counts.clear()
        began = perf_counter()
        failure = None
        played = Played()
        done: list[Block] = []
        try:
            for number in blocks:
                played.add(self._play_block(number, block := self._schedule.block(number)))
                done.append(block)
                if perf_counter() - began > seconds:
                    break
        except RunError as error:
            failure = error.with_traceback(None)
        return Batch(
            part_of(self.manifest, blocks.start, done, played), perf_counter() - began, failure
        )
