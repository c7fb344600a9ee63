"""Playing a batch of blocks, in this process or in a worker."""

import json
import math
import mmap
import secrets
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
import pyarrow as pa

from tourney.children.terms import Terms
from tourney.engine.answers import ManyPlayer
from tourney.engine.kernel.state import OUTCOME
from tourney.engine.player import Player, Unscorable
from tourney.engine.referee import Fault, Referee
from tourney.entrants.importing import Namespace
from tourney.entrants.tracebacks import line_of
from tourney.errors import RunError
from tourney.players.seating import Maker, Players, is_timed
from tourney.players.supervision import MOST_CHILDREN, Sitting, out_of_memory
from tourney.store.part import EMPTY, SCHEMAS, Part
from tourney.store.steps import STEPS
from tourney.tournament.schedule import Block, Schedule
from tourney.workers.faults import FaultError, StrategyFailure, describe, fault_row
from tourney.workers.flights import Flight, Flights, Landed
from tourney.workers.handover import Handover
from tourney.workers.job import Batch, Job
from tourney.workers.printing import Transcript
from tourney.workers.recording import Played, part_of
from tourney.workers.spot_checks import SpotChecks, first_difference

FAULTS_KEPT = 3  # Tracebacks for each strategy in a batch. All faults are counted.
RESERVE = 64 * 2**20  # Bytes held back, so that running out of memory can still be told.
LEAGUE_CHILDREN = 12  # A league's entrants take turns, so keeping more would seldom save a start.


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
        self._flights = Flights(manifest)
        self._flight: Flight | None = None
        self._landed: dict[int, Landed] = {}
        """By game, those of the last flight."""
        self._game = 0
        self._seating = self._schedule.seating(0)
        self._played = Played()
        self._fault_counts: Counter[int] = Counter()

    @property
    def _culprit(self) -> int:
        """The entrant whose code is running, or ran last."""
        return self._flight.running[1] if self._flight else self._seating[self._referee.seat]

    @property
    def _running_game(self) -> int:
        return self._flight.running[0] if self._flight else self._game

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
        game = self._running_game
        self._deaths.append({"strategy": label, "cause": cause})
        self._transcript.note(self._labels.index(label), f"In game {game}, its process {cause}.")

    def _sitting(self, seating: tuple[int, ...], seat: int) -> Sitting:
        """In the sandbox no process meets a deal twice, so it knows only what its seat may know."""
        copy = seating[:seat].count(seating[seat])
        if not self._is_sandboxed:
            return Sitting(copy)
        block, place = divmod(self._game, self._schedule.games_per_block)
        deals = (self.manifest.config.seed, range(block, block + 1))
        if self.job.handover_seconds:
            return Sitting(("handover", seat), deals)
        earlier = sum(
            one.count(seating[seat]) for one in self._schedule.block(block).seatings[:place]
        )
        return Sitting((self.job.practice, earlier + copy), deals, self._scoring and object())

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
        for (_, round_, turn, seat), note in self._referee.notes.items():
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
            self._flight = None
            reserve.close()
            Namespace.leave()

    def _failure(self, error: Unscorable) -> StrategyFailure:
        deed = f"{error.deed} in game {self._running_game}{error.more}"
        self._transcript.note(self._culprit, f"It {deed}")
        message = f"{self._labels[self._culprit]} {deed}"
        return StrategyFailure(message, self._culprit, str(error), error.limit)

    def _fly(self, blocks: dict[int, Block], scored: bool) -> dict[int, Landed]:
        deals = (self.manifest.config.seed, range(min(blocks), max(blocks) + 1))
        shared = Sitting(flight=secrets.token_bytes(8))
        confined = shared._replace(deals=deals, occasion=scored and object())

        def player(entrant: int, nth: int) -> ManyPlayer:
            own = confined._replace(process=(self.job.practice, nth))
            sitting = own if self._is_sandboxed else shared
            return self._players.many(
                self.manifest.entrants[entrant], self._berths[entrant], sitting
            )

        self._flight = Flight(self.manifest, blocks, player)
        landed = self._flight.fly()
        self._flight = None
        return landed

    def _needed_in(self, span: range) -> dict[int, Block]:
        blocks = ((number, self._schedule.block(number)) for number in span)
        return {number: block for number, block in blocks if self._flights.is_needed(block)}

    def _fly_span(self, span: range, wanted: dict[int, Block]) -> dict[int, Landed]:
        """The games that can be played side by side. Now and then they are flown twice."""
        flights = self._flights
        free = {number: block for number, block in wanted.items() if flights.is_free(block)}
        landed = self._fly(free, True) if free and not any(map(is_timed, self._berths)) else {}
        if flights.are_whole and any(map(flights.is_needed, wanted.values())):
            landed |= self._fly(needed := self._needed_in(span), True)
            if self._spot_checks and self._spot_checks.wants(span):
                self._check_flight(needed, landed)
        return landed

    def _check_flight(self, blocks: dict[int, Block], landed: dict[int, Landed]) -> None:
        counts = self._fault_counts.copy()
        with self._transcript.muted():
            for game, again in self._fly(blocks, False).items():
                self._compare(game, landed[game].played.logs, again.played, landed[game].played)
            for number in self._flights.to_play_singly(blocks):
                games = range(number * (size := len(blocks[number].seatings)), (number + 1) * size)
                logs = [log for game in games for log in landed[game].played.logs]
                self._check(number, logs, landed[games[0]].played)
        self._fault_counts = counts

    def _land(self, game: int, seating: tuple[int, ...], landed: Landed) -> Played:
        self._game = game
        self._seating = seating
        self._played = landed.played
        faults, landed.faults = landed.faults, []
        for fault in faults:
            self._on_fault(fault)
        return landed.played

    def play_one(self, game: int) -> Played:
        number = game // self._schedule.games_per_block
        seating = self._schedule.seating(game)
        with self._playing():
            if not self._flights.is_needed(self._schedule.block(number)):
                return self._play_game(game, seating)
            if game not in self._landed:
                self._landed = self._fly(self._needed_in(self._flights.span(number)), False)
            return self._land(game, seating, self._landed[game])

    def _play_block(self, number: int, block: Block, landed: dict[int, Landed]) -> Played:
        played = Played()
        games = enumerate(block.seatings, start=number * len(block.seatings))
        if number * len(block.seatings) in landed:
            for game, seating in games:
                played.add(self._land(game, seating, landed[game]))
            return played
        self._scoring = True
        for game, seating in games:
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
            before = logs[place * rounds : (place + 1) * rounds]
            self._compare(game, before, self._play_game(game, seating), played)

    def _compare(self, game: int, before: list[bytes], again: Played, played: Played) -> None:
        starters = np.frombuffer(again.outcomes, OUTCOME)["starter"].tolist()
        if found := first_difference(before, again.logs, starters, self.manifest.config.players):
            self._seating = self._schedule.seating(game)
            self._referee.seat, where = found
            self._players.explain_difference(self._berths[self._culprit])
            block = game // self._schedule.games_per_block
            label = self._labels[self._culprit]
            played.repeats.append({"block": block, "game": game, "strategy": label, **where})

    def _in_order(self, blocks: range) -> Iterator[tuple[int, Block, dict[int, Landed], bool]]:
        """Each block, with the games that have been flown, and whether a batch may end after it."""
        flights = self._flights
        flying = flights.are_possible and not self.job.handover_seconds
        while blocks:
            span = flights.span(blocks.start) if flying else blocks[:1]
            own = range(blocks.start, min(blocks.stop, span.stop))
            wanted = {number: self._schedule.block(number) for number in own}
            landed = self._fly_span(span, wanted) if flying else {}
            for number, block in wanted.items():
                yield number, block, landed, number == own[-1] or not (flying and flights.are_whole)
            blocks = blocks[len(own) :]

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
                self._deaths.clear()
                for number, block, landed, may_end in self._in_order(blocks):
                    if self.job.handover_seconds:
                        steps += self._hand_over(number, block)
                    else:
                        played.add(self._play_block(number, block, landed))
                    played.deaths += [death | {"block": number} for death in self._deaths]
                    self._deaths.clear()
                    done.append(block)
                    if may_end and perf_counter() - began > seconds:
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
