"""Playing a batch of blocks, in this process or in a worker."""

import math
from collections import Counter
from collections.abc import MutableSequence
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import pyarrow as pa

from tourney.engine.game import BEGAN, MOVER, Fault, Referee, SlowMove
from tourney.engine.kernel.state import OUTCOME
from tourney.engine.strategy import Strategy
from tourney.errors import RunError
from tourney.plugins.building import factory
from tourney.plugins.bundle import Bundle
from tourney.store.part import SCHEMAS, Part
from tourney.tournament.manifest import Manifest
from tourney.tournament.schedule import Block, Schedule
from tourney.workers.faults import FaultError, describe, explain, fault_row

GAME = 2  # The place in a clock, after the referee's two, for the game in progress.
FAULTS_KEPT = 3  # Tracebacks for each strategy in a batch. All faults are counted.


@dataclass(frozen=True)
class Job:
    """All that a worker needs to play a run's blocks."""

    manifest: Manifest
    bundles: dict[str, Bundle]


@dataclass(frozen=True)
class Batch:
    """The blocks that were finished, and why the next one could not be, if so."""

    part: Part
    seconds: float
    failure: RunError | None = None
    printed: str = ""


def too_slow(manifest: Manifest, game: int, seat: int) -> RunError:
    label = manifest.labels[Schedule.of(manifest).seating(game)[seat]]
    return RunError(
        f"{label} took more than {manifest.config.move_seconds:g} s over one move in game {game}. "
        "If it needs that long, resume with a higher --move-seconds."
    )


class BatchPlayer:
    """Plays a job whose bundles lie in `plugins`. Moves are timed out only if it is given a
    clock.
    """

    def __init__(
        self, job: Job, plugins: Path, clock: MutableSequence[float] | None = None
    ) -> None:
        self.manifest, self._plugins = job.manifest, plugins
        self._schedule = Schedule.of(job.manifest)
        self._factories = [
            factory(entrant, job.bundles, plugins) for entrant in job.manifest.entrants
        ]
        self._clock = [0.0] * 3 if clock is None else clock
        config = job.manifest.config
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
        self._faults: list[dict[str, Any]] = []
        self._fault_counts: Counter[str] = Counter()

    def _on_fault(self, fault: Fault) -> None:
        game = int(self._clock[GAME])
        label = self.manifest.labels[self._schedule.seating(game)[fault.turn.seat]]
        self._fault_counts[label] += 1
        if self._fault_counts[label] <= FAULTS_KEPT:
            self._faults.append(
                fault_row(fault, game // self._schedule.games_per_block, game, label, self._plugins)
            )
        if self.manifest.config.strict:
            raise FaultError(describe(self._faults[-1]))

    def _build(self, seat: int, entrant: int) -> Strategy:
        self._clock[MOVER], self._clock[BEGAN] = seat, perf_counter()
        try:
            return self._factories[entrant]()
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            where = (
                f"{self.manifest.labels[entrant]} could not be built for game "
                f"{int(self._clock[GAME])}"
            )
            raise RunError(f"{where}:\n{explain(error, self._plugins)[1]}") from None

    def _play_game(self, game: int, seating: tuple[int, ...]) -> list[float]:
        self._clock[GAME] = game
        strategies = [self._build(seat, entrant) for seat, entrant in enumerate(seating)]
        try:
            return self._referee.play_game(strategies, game // self._schedule.games_per_block)
        except SlowMove as slow:
            raise too_slow(self.manifest, game, slow.seat) from None
        finally:
            self._clock[BEGAN] = 0.0

    def _clear(self) -> None:
        self._referee.outcomes.clear()
        self._referee.logs.clear()
        self._faults.clear()
        self._fault_counts.clear()

    def play_one(self, game: int) -> tuple[list[bytes], list[dict[str, Any]]]:
        """Plays a single game. Returns the log of each round, and the first faults."""
        self._clear()
        self._play_game(game, self._schedule.seating(game))
        return list(self._referee.logs), list(self._faults)

    def play(self, blocks: range, seconds: float = math.inf) -> Batch:
        """Plays blocks until they are done, or `seconds` have passed at the end of one."""
        self._clear()
        began, failure = perf_counter(), None
        played: list[Block] = []
        thinking: list[list[float]] = []
        try:
            for number in blocks:
                block = self._schedule.block(number)
                games = enumerate(block.seatings, start=number * len(block.seatings))
                thinking += [self._play_game(game, seating) for game, seating in games]
                played.append(block)
                if perf_counter() - began > seconds:
                    break
        except RunError as error:
            failure = error.with_traceback(None)
        return Batch(self._part(blocks.start, played, thinking), perf_counter() - began, failure)

    def _part(self, start: int, played: list[Block], thinking: list[list[float]]) -> Part:
        config, per_block = self.manifest.config, self._schedule.games_per_block
        games, rounds, seats = shape = (len(played) * per_block, config.rounds, config.players)
        outcomes = np.frombuffer(bytes(self._referee.outcomes), OUTCOME)[: games * rounds].reshape(
            games, rounds, 1
        )
        game, round_, seat = np.indices(shape)
        seated = np.array([block.seatings for block in played], dtype=np.int64).reshape(
            games, 1, seats
        )
        by_seat = (
            "score",
            "penalties",
            "faults",
            "moves",
            "opened",
            "unopened_turns",
            "jokers_left",
        )
        columns = {name: outcomes[name][:, :, 0, :seats] for name in by_seat} | {
            "block": start + game // per_block,
            "game": start * per_block + game,
            "round": round_,
            "seat": seat,
            "strategy": seated,
            "won": outcomes["winner"] == seat,
            "started": outcomes["starter"] == seat,
            "end": outcomes["blocked"],
            "turns": outcomes["turns"],
            "lineup": np.array([block.lineup for block in played], dtype=np.int64)[
                game // per_block
            ],
        }
        columns["cumulative"] = columns["score"].cumsum(axis=1, dtype=np.int32)
        flat = {name: np.broadcast_to(column, shape).ravel() for name, column in columns.items()}
        moves = {name: flat[name][::seats] for name in ("block", "game", "round")}
        timed, where = np.unique(
            columns["block"][:, 0] * len(self._factories) + seated[:, 0], return_inverse=True
        )
        blocks, entrants = np.divmod(timed, len(self._factories))
        timings = {
            "block": blocks,
            "strategy": entrants,
            "seconds": np.bincount(where.ravel(), np.ravel(thinking)),
        }
        faults = [fault for fault in self._faults if fault["block"] < start + len(played)]
        tables = {
            "results": self._table("results", flat),
            "timings": self._table("timings", timings),
            "moves": self._table("moves", moves | {"moves": self._referee.logs[: games * rounds]}),
            "faults": pa.Table.from_pylist(faults, SCHEMAS["faults"]),
        }
        if not config.record_moves:
            tables["moves"] = SCHEMAS["moves"].empty_table()
        return Part(range(start, start + len(played)), tables)

    def _table(self, kind: str, columns: dict[str, Any]) -> pa.Table:
        words = {"strategy": pa.array(self.manifest.labels), "end": pa.array(["out", "blocked"])}
        arrays = [
            words[name].take(columns[name]) if name in words else pa.array(columns[name])
            for name in SCHEMAS[kind].names
        ]
        return pa.table(arrays, names=SCHEMAS[kind].names).cast(SCHEMAS[kind], safe=False)
