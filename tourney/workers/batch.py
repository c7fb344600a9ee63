"""Playing a tournament's blocks: game by game or in flights, with their faults and spot checks."""

import errno
import secrets
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from tourney.children.limits import Limits
from tourney.engine.answers import Distracted, ManyPlayer
from tourney.engine.kernel.state import OUTCOME
from tourney.engine.referee import Fault, Referee
from tourney.entrants.catalogue import is_ours
from tourney.entrants.tracebacks import explain
from tourney.failures import Failure, Kind, Place
from tourney.machine import MachineTrouble, lack_in, trouble
from tourney.masking import masked
from tourney.players.calls import Called
from tourney.players.seating import Players, is_timed
from tourney.players.supervision import Sitting, out_of_memory
from tourney.store.part import Part
from tourney.tournament.schedule import Block
from tourney.workers.assignment import Assignment
from tourney.workers.blocks import BlockRunner
from tourney.workers.faults import StrategyFailure, describe, fault_row
from tourney.workers.flights import Flight, Flights, Landed
from tourney.workers.overlap import Overlap, Sitdown
from tourney.workers.recording import Played, note_row, part_of
from tourney.workers.spot_checks import SpotChecks, first_difference

FAULTS_KEPT = 3  # Tracebacks for each strategy in a batch. All faults are counted.


class BatchRunner(BlockRunner):
    def __init__(
        self, assignment: Assignment, players: Players, limits: Limits, echo: bool = False
    ) -> None:
        super().__init__(assignment, players, limits, echo)
        config = assignment.manifest.config
        self._scoring = False
        self._spot_checks = (
            None if config.clock or assignment.again else SpotChecks(config.one_of_many)
        )
        self._flights = Flights(assignment.manifest)
        self._flight: Flight | None = None
        if (manifest := self.manifest).waits or manifest.unrepeatable:
            self.overlap = Overlap(manifest, players.calls, self._moves, self._secrets)
        if manifest.waits:  # A program has a process for each game.
            players.children.most += config.players * players.calls.concurrency
        self._slot: int | None = None
        self._landed: dict[int, Landed] = {}
        """By game, those of the last flight."""
        self._played = Played()
        """The game that is being played."""
        self._batch = Played()
        self._blocks: list[Block] = []
        self._fault_counts: Counter[int] = Counter()

    @property
    def _culprit(self) -> int:
        return self._flight.running[1] if self._flight else super()._culprit

    @property
    def _running_game(self) -> int:
        return self._flight.running[0] if self._flight else self._game

    def _sitting(self, seating: tuple[int, ...], seat: int) -> Sitting:
        """In the sandbox no process meets a deal twice, so it knows only what its seat may know."""
        sitting = Sitting(seating[:seat].count(seating[seat]))
        if self._slot is not None:  # Chair 0 is left for a spot check.
            sitting = sitting._replace(chair=1 + self._slot * len(seating) + seat, waits=True)
        if not self._is_sandboxed:
            return sitting
        block, place = divmod(self._game, self._schedule.games_per_block)
        earlier = sum(
            one.count(seating[seat]) for one in self._schedule.block(block).seatings[:place]
        )
        return sitting._replace(
            process=(self.assignment.practice, earlier + seating[:seat].count(seating[seat])),
            deals=self._deals,
            occasion=self._scoring and (object() if self._slot is None else self.overlap),
        )

    def _require_no_lack(self, entrant: int, error: BaseException) -> None:
        told = explain(error, self._players.plugins)[1]
        if self.manifest.config.memory and lack_in(told, True) == errno.ENOMEM:
            raise self._failure(out_of_memory(Place()), entrant)
        if lack := lack_in(told, not self._is_sandboxed):
            cause = trouble(OSError(lack, ""))
            raise MachineTrouble(f"{self._labels[entrant]} found that {cause}")

    def _on_fault(self, fault: Fault) -> None:
        entrant = self._seating[fault.seat]
        self._require_no_lack(entrant, fault.error)
        self._fault_counts[entrant] += 1
        if self._fault_counts[entrant] <= FAULTS_KEPT:
            block = self._game // self._schedule.games_per_block
            row = fault_row(fault, block, self._game, self._labels[entrant], self._players.plugins)
            row |= {key: masked(row[key], self._secrets) for key in ("error", "traceback")}
            self._played.faults.append(row)
            # Copies of a strategy share their log, so it names nobody.
            self._transcript.note(entrant, describe(row, "It"))
            if self.manifest.config.strict:
                where, _, detail = describe(row, "It").partition(" in ")[2].partition("\n")
                label = self._labels[entrant]
                raise StrategyFailure(Failure(Kind.FAULT, where, detail=detail, entrant=label))

    def _on_error(self, entrant: int, error: BaseException) -> str:
        """Of a service."""
        self._require_no_lack(entrant, error)
        cause, trace = (masked(one, self._secrets) for one in explain(error, self._players.plugins))
        self._transcript.note(entrant, f"A call failed: {cause}")
        return trace

    def _moves(self, sitdown: Sitdown, scored: bool = True) -> Iterator[None]:
        """Other games may be played in its pauses."""
        config = self.manifest.config
        game, played = sitdown.game, sitdown.played
        block = game // self._schedule.games_per_block
        seating = sitdown.seating
        referee = Referee(
            self.manifest.rules, config.players, config.rounds, config.seed, self._on_fault
        )
        referee.outcomes, referee.logs = played.outcomes, played.logs
        self._game, self._played, self._referee = game, played, referee
        self._slot, self._scoring = sitdown.slot, scored
        seated: list[Any] = self.seat(seating)
        for seat, number in enumerate(seating):
            if not (entrant := self.manifest.entrants[number]).repeatable:
                waits, tell = sitdown.slot is not None, partial(self._on_error, number)
                seated[seat] = Called(seated[seat], entrant, self._players.calls, waits, tell)
                sitdown.called.append(seated[seat])
        thinking = [0.0] * config.players
        for _ in referee.moves(seated, referee.deal(block), thinking):
            yield
            self._game, self._played, self._referee, self._seating = game, played, referee, seating
        for (_, round_, turn, seat), note in referee.notes.items():
            played.notes.append(
                note_row(block, game, round_, turn, self._labels[seating[seat]], note)
            )
        for player in sitdown.called:
            played.retries.append((block, self._labels.index(player.entrant.label), player.retries))
        played.thinking.append([one.seconds for one in seated] if config.clock else thinking)

    def _play_game(self, game: int, seating: tuple[int, ...], scored: bool = False) -> Played:
        sitdown = Sitdown(game, None, seating)
        for _ in self._moves(sitdown, scored):
            pass
        return sitdown.played

    def _fly(
        self, blocks: dict[int, Block], scored: bool, distracted: bool = False
    ) -> dict[int, Landed]:
        deals = (self.manifest.config.seed, range(min(blocks), max(blocks) + 1))
        shared = Sitting(flight=secrets.token_bytes(8))
        confined = shared._replace(deals=deals, occasion=scored and object())

        def player(entrant: int, nth: int) -> ManyPlayer:
            own = confined._replace(process=(self.assignment.practice, nth))
            sitting = own if self._is_sandboxed else shared
            given = self.manifest.entrants[entrant]
            many = self._players.many(given, self._processes[entrant], sitting)
            shares_one_object = given.batched and not is_ours(given)
            return Distracted(many) if distracted and shares_one_object else many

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
        landed = self._fly(free, True) if free and not any(map(is_timed, self._processes)) else {}
        if flights.are_whole and any(map(flights.is_needed, wanted.values())):
            landed |= self._fly(needed := self._needed_in(span), True)
            if self._spot_checks and self._spot_checks.wants(span):
                self._check_flight(needed, landed)
        return landed

    def _check_flight(self, blocks: dict[int, Block], landed: dict[int, Landed]) -> None:
        counts = self._fault_counts.copy()
        with self._transcript.muted():
            for game, again in self._fly(blocks, False, distracted=True).items():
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
        self._fault_counts.clear()
        self._flight = None
        with self._playing():
            if not self._flights.is_needed(self._schedule.block(number)):
                return self._play_game(game, seating)
            if game not in self._landed:
                self._landed = self._fly(self._needed_in(self._flights.span(number)), False)
            return self._land(game, seating, self._landed[game])

    def _play_block(
        self, number: int, block: Block, landed: dict[int, Landed], stop: int
    ) -> Played:
        played = Played()
        games = enumerate(block.seatings, start=number * len(block.seatings))
        if number * len(block.seatings) in landed:
            for game, seating in games:
                played.add(self._land(game, seating, landed[game]))
            return played
        singly = (self._play_game(game, seating, True) for game, seating in games)
        for one in self.overlap.block(number, stop) if self.overlap else singly:
            played.add(one)
        if not all(self.manifest.entrants[one].repeatable for one in block.members):
            return played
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
            self._players.explain_difference(self._processes[self._culprit])
            block = game // self._schedule.games_per_block
            label = self._labels[self._culprit]
            played.repeats.append({"block": block, "game": game, "strategy": label, **where})

    def _in_turn(self, blocks: range) -> Iterator[bool]:
        flights = self._flights
        self._fault_counts.clear()
        self._flight = None
        self._batch = Played()
        self._blocks = []
        while blocks:
            span = flights.span(blocks.start) if flights.are_possible else blocks[:1]
            own = range(blocks.start, min(blocks.stop, span.stop))
            wanted = {number: self._schedule.block(number) for number in own}
            landed = self._fly_span(span, wanted) if flights.are_possible else {}
            for number, block in wanted.items():
                played = self._play_block(number, block, landed, blocks.stop)
                self._require_no_refusal()
                self._batch.add(played)
                self._blocks.append(block)
                yield number == own[-1] or not flights.are_whole
            blocks = blocks[len(own) :]

    def _part(self, blocks: range, deaths: list[dict[str, Any]]) -> Part:
        return part_of(
            self.manifest, blocks.start, self._blocks, replace(self._batch, deaths=deaths)
        )
