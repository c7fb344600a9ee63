"""Playing a batch of blocks, in this process or in a worker."""

import json
import math
import mmap
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
import pyarrow as pa

from tourney.children.terms import Isolation, Terms
from tourney.engine.kernel.state import OUTCOME
from tourney.engine.referee import Fault, Player, Referee, Unscorable
from tourney.entrants.files import Bundle
from tourney.entrants.importing import Namespace
from tourney.entrants.tracebacks import line_of
from tourney.errors import RunError
from tourney.players.seating import Maker, Players
from tourney.players.supervision import MOST_CHILDREN, Sitting, out_of_memory
from tourney.store.part import EMPTY, SCHEMAS, EncodedPart, Part
from tourney.store.steps import STEPS
from tourney.tournament.manifest import Manifest
from tourney.tournament.schedule import Block, Schedule
from tourney.workers.faults import FaultError, StrategyFailure, describe, fault_row
from tourney.workers.handover import Handover
from tourney.workers.printing import Transcript
from tourney.workers.recording import Played, part_of
from tourney.workers.spot_checks import SpotChecks, first_difference

FAULTS_KEPT = 3  # Tracebacks for each strategy in a batch. All faults are counted.
RESERVE = 64 * 2**20  # Bytes held back, so that running out of memory can still be told.
LEAGUE_CHILDREN = 12  # A league's entrants take turns, so keeping more would seldom save a start.


@dataclass(frozen=True)
class Job:
    """All that a worker needs to play a run's blocks."""

    manifest: Manifest
    bundles: dict[str, Bundle]
    handover_seconds: float = 0
    """If set, the blocks are played for their effects, and one may take this long."""
    again: bool = False
    """Whether the blocks are only played to be compared with stored ones."""
    practice: bool = False
    """Whether students will read its logs, so that its processes must never meet a rated deal."""


@dataclass(frozen=True)
class Batch:
    """The blocks that were finished, and why the next one could not be, if so."""

    content: Part | EncodedPart
    seconds: float
    failure: RunError | None = None
    logs: dict[int, str] = field(default_factory=dict)
    """By entrant, what it printed and its tracebacks."""
    printed: str = ""
    """The start of what Python strategies printed, if the terminal has not seen it."""

    @property
    def blocks(self) -> range:
        return self.content.blocks

    @property
    def part(self) -> Part:
        return self.content if isinstance(self.content, Part) else self.content.decoded

    def until(self, stop: int) -> "Batch":
        return replace(self, content=self.part.until(stop))


def terms_of(manifest: Manifest, isolation: Isolation) -> Terms:
    config = manifest.config
    return Terms(isolation, config.move_seconds, config.memory, config.clock)


class BatchPlayer:
    """With `echo`, what strategies print in this process also goes straight to standard error."""

    def __init__(self, job: Job, players: Players, terms: Terms, echo: bool = False) -> None:
        self.job = job
        self.manifest = manifest = job.manifest
        config = manifest.config
        players.provide(job.bundles)
        # In the sandbox, each seat of each game of a block has its own process.
        least = config.players**2 + 2 if terms.isolation == "sandbox" else 0
        players.children.most = max(least, LEAGUE_CHILDREN) if config.match else MOST_CHILDREN
        self._players = players
        self._schedule = Schedule.of(manifest)
        self._labels = manifest.labels
        self._transcript = Transcript(lambda: self._culprit, echo)
        self._berths = [
            players.berth(one, terms, partial(self._transcript.hear, number, one.source.kind))
            for number, one in enumerate(manifest.entrants)
        ]
        self._deaths: list[dict[str, Any]] = []
        for berth in self._berths:
            berth.died = partial(self._on_death, berth.label)
        self._has_guests = terms.isolation == "none"
        self._is_sandboxed = terms.isolation == "sandbox"
        self._scoring = False
        self._makers: dict[int, Maker] = {}
        on_fault = (lambda _: None) if job.handover_seconds else self._on_fault
        self._referee = Referee(
            manifest.rules, config.players, config.rounds, config.seed, on_fault
        )
        self._spot_checks = None if config.clock or job.again else SpotChecks(config.match)
        self._game = 0
        self._seating = self._schedule.seating(0)
        self._played = Played()
        self._fault_counts: Counter[int] = Counter()

    @property
    def _culprit(self) -> int:
        """The entrant whose code is running, or ran last."""
        return self._seating[self._referee.seat]

    def _on_fault(self, fault: Fault) -> None:
        entrant = self._seating[fault.seat]
        self._fault_counts[entrant] += 1
        if self._fault_counts[entrant] <= FAULTS_KEPT:
            block = self._game // self._schedule.games_per_block
            row = fault_row(fault, block, self._game, self._labels[entrant], self._players.plugins)
            self._played.faults.append(row)
            # Copies of a strategy share their log, so it names nobody.
            self._transcript.note(entrant, describe(row, "It"))
            if self.manifest.config.strict:
                raise FaultError(describe(row), entrant, row["error"])

    def _on_death(self, label: str, cause: str) -> None:
        self._deaths.append({"strategy": label, "cause": cause})
        self._transcript.note(
            self._labels.index(label), f"In game {self._game}, its process {cause}."
        )

    def _sitting(self, seating: tuple[int, ...], seat: int) -> Sitting:
        """In the sandbox no process meets a deal twice, so it knows only what its seat may know."""
        copy = seating[:seat].count(seating[seat])
        if not self._is_sandboxed:
            return Sitting(copy)
        block, place = divmod(self._game, self._schedule.games_per_block)
        deal = (self.manifest.config.seed, block)
        if self.job.handover_seconds:
            return Sitting(("handover", seat), deal)
        earlier = sum(
            one.count(seating[seat]) for one in self._schedule.block(block).seatings[:place]
        )
        return Sitting((self.job.practice, earlier + copy), deal, self._scoring)

    def seat(self, seating: tuple[int, ...]) -> list[Player]:
        """Fresh players for one game."""
        self._seating = seating
        seated: list[Player] = []
        for self._referee.seat, entrant in enumerate(seating):
            if entrant not in self._makers:
                given = self.manifest.entrants[entrant]
                self._makers[entrant] = self._players.maker(given, self._berths[entrant])
            seated.append(self._makers[entrant](self._sitting(seating, len(seated))))
        return seated

    def _play_game(self, game: int, seating: tuple[int, ...]) -> Played:
        self._game = game
        self._played = played = Played()
        self._referee.outcomes = played.outcomes
        self._referee.logs = played.logs
        seated = self.seat(seating)
        block = game // self._schedule.games_per_block
        self._referee.notes = {}
        thinking = self._referee.play_game(seated, self._referee.deal(block))
        for (round_, turn, seat), note in self._referee.notes.items():
            where = {"block": block, "game": game, "round": round_, "turn": turn}
            label = self._labels[seating[seat]]
            played.notes.append(where | {"strategy": label, "note": json.dumps(note)})
        if self.manifest.config.clock:
            thinking = [player.seconds for player in seated]  # type: ignore[attr-defined]
        played.thinking.append(thinking)
        return played

    @contextmanager
    def _playing(self) -> Iterator[None]:
        """Puts whatever keeps a game from being scored down to the strategy that was running."""
        self._fault_counts.clear()
        reserve = mmap.mmap(-1, RESERVE if self._has_guests else 1)
        try:
            with self._transcript.capturing() if self._has_guests else nullcontext():
                yield
        except MemoryError as error:
            reserve.close()
            raise self._failure(
                out_of_memory(line_of(error, self._berths[self._culprit].code.root))
            ) from None
        except Unscorable as error:
            raise self._failure(error) from None
        finally:
            reserve.close()
            Namespace.leave()

    def _failure(self, error: Unscorable) -> StrategyFailure:
        deed = f"{error.deed} in game {self._game}{error.more}"
        self._transcript.note(self._culprit, f"It {deed}")
        message = f"{self._labels[self._culprit]} {deed}"
        return StrategyFailure(message, self._culprit, str(error), error.limit)

    def play_one(self, game: int) -> Played:
        with self._playing():
            return self._play_game(game, self._schedule.seating(game))

    def _play_block(self, number: int, block: Block) -> Played:
        played = Played()
        self._scoring = True
        for game, seating in enumerate(block.seatings, start=number * len(block.seatings)):
            played.add(self._play_game(game, seating))
        self._scoring = False
        if self._spot_checks and (again := self._spot_checks.after(number, block, played.logs)):
            counts = self._fault_counts.copy()
            with self._transcript.muted():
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
            starters = np.frombuffer(again.outcomes, OUTCOME)["starter"].tolist()
            if found := first_difference(before, again.logs, starters, len(seating)):
                self._referee.seat, where = found
                self._players.explain_difference(self._berths[self._culprit])
                label = self._labels[self._culprit]
                played.repeats.append({"block": number, "game": game, "strategy": label, **where})

    def _hand_over(self, number: int, block: Block) -> list[dict[str, Any]]:
        self._game = number * len(block.seatings)
        handover = Handover(self.manifest, self._referee, self.seat)
        with self._transcript.muted():
            return handover.steps(number, block.seatings, self.job.handover_seconds)

    def play(self, blocks: range, seconds: float = math.inf) -> Batch:
        """Plays blocks until they are done, or `seconds` have passed at the end of one."""
        began = perf_counter()
        failure = None
        played = Played()
        done: list[Block] = []
        steps: list[dict[str, Any]] = []
        try:
            with self._playing():
                for number in blocks:
                    block = self._schedule.block(number)
                    self._deaths.clear()
                    if self.job.handover_seconds:
                        steps += self._hand_over(number, block)
                    else:
                        played.add(self._play_block(number, block))
                    played.deaths += [death | {"block": number} for death in self._deaths]
                    done.append(block)
                    if perf_counter() - began > seconds:
                        break
        except RunError as error:
            failure = error.with_traceback(None)
        if self.job.handover_seconds:
            tables = EMPTY | {"steps": pa.Table.from_pylist(steps, STEPS)}
            tables["deaths"] = pa.Table.from_pylist(played.deaths, SCHEMAS["deaths"])
            part = Part(blocks[: len(done)], tables)
        else:
            part = part_of(self.manifest, blocks.start, done, played)
        return Batch(part, perf_counter() - began, failure, *self._transcript.take())
