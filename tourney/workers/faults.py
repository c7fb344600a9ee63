"""Describing faults, and noticing a strategy that is simply broken."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from tourney.engine.referee import Fault
from tourney.entrants.tracebacks import explain
from tourney.errors import RunError
from tourney.failures import Failure, Kind
from tourney.store.part import Part

# A strategy is judged at the end of each block, from this many moves until it has made EARLY_MOVES.
FEWEST_MOVES, EARLY_MOVES = 50, 200
CRASH = "a crash"  # The kind of a fault that is no exception.


class StrategyFailure(RunError):
    """One entrant's code keeps a run from going on."""

    block = 0
    """For one that is faulty, the block at whose end that was judged."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure)
        self.failure = failure

    @property
    def would_recur(self) -> bool:
        """Whether going on would only meet it again."""
        return self.failure.kind in (Kind.FAULT, Kind.FAULTY, Kind.CHANGED, Kind.UNSEALED)


def fault_row(fault: Fault, block: int, game: int, label: str, plugins: Path) -> dict[str, Any]:
    cause, trace = explain(fault.error, plugins)
    return {
        "block": block,
        "game": game,
        "round": fault.round,
        "turn": fault.number,
        "seat": fault.seat,
        "strategy": label,
        "error": cause if fault.turn else f"in round_over: {cause}",
        "traceback": trace,
        "kind": CRASH if getattr(fault.error, "is_crash", False) else cause.partition(":")[0][:99],
        "position": repr(fault.turn) if fault.turn else "",
    }


def describe(fault: Mapping[str, Any], subject: str = "") -> str:
    where = f"game {fault['game']}, round {fault['round']}, turn {fault['turn']}"
    trace = f"\n{fault['traceback']}" if "\n" in fault["traceback"] else ""
    position = f"\nPosition: {fault['position']}" if fault["position"] else ""
    return f"{subject or fault['strategy']} faulted in {where}: {fault['error']}{position}{trace}"


class BrokenWatch:
    """Reads a run's blocks in order, and stops it if a strategy faults on most early moves."""

    def __init__(self, labels: list[str]) -> None:
        self._labels = labels
        self._moves: Counter[str] = Counter()
        self._faults: Counter[str] = Counter()
        self._first: dict[str, Mapping[str, Any]] = {}

    @property
    def satisfied(self) -> bool:
        """Whether every strategy is past its early moves."""
        return all(self._moves[label] >= EARLY_MOVES for label in self._labels)

    def see(self, part: Part) -> None:
        results: pa.Table = part.data["results"]
        if self.satisfied:
            return
        if not len(part.data["faults"]):
            totals = results.group_by("strategy", use_threads=False).aggregate([("moves", "sum")])
            self._moves.update({row["strategy"]: row["moves_sum"] for row in totals.to_pylist()})
            return
        for fault in part.data["faults"].to_pylist():
            self._first.setdefault(fault["strategy"], fault)
        sums = results.group_by(["block", "strategy"], use_threads=False).aggregate(
            [("moves", "sum"), ("faults", "sum")]
        )
        for row in sums.to_pylist():
            label = row["strategy"]
            if self._moves[label] < EARLY_MOVES:
                moves = self._moves[label] = self._moves[label] + row["moves_sum"]
                faults = self._faults[label] = self._faults[label] + row["faults_sum"]
                if moves >= FEWEST_MOVES and 2 * faults > moves:
                    error = self._broken(label, faults, moves)
                    error.block = row["block"]
                    raise error

    def conclude(self) -> None:
        """Judges those that have made too few moves so far, because there may be no more."""
        for label in self._labels:
            moves, faults = self._moves[label], self._faults[label]
            if moves < FEWEST_MOVES and 2 * faults > moves:
                raise self._broken(label, faults, moves)

    def _broken(self, label: str, faults: int, moves: int) -> StrategyFailure:
        failure = Failure(Kind.FAULTY, f"{faults} of its first {moves}", entrant=label)
        if first := self._first.get(label):
            failure = replace(failure, detail=describe(first, "It first"), error=first["kind"])
        return StrategyFailure(failure)
