"""Describing faults, and noticing a strategy that is simply broken."""

import traceback
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from tourney.engine.game import Fault
from tourney.errors import RunError
from tourney.jit import PACKAGE
from tourney.messages import printable
from tourney.store.part import Part

# A strategy is judged at the end of each block, from this many moves until it has made EARLY_MOVES.
FEWEST_MOVES, EARLY_MOVES = 50, 200


class FaultError(RunError):
    """Faults stopped the run. Resuming would only meet them again."""


def explain(error: BaseException, plugins: Path) -> tuple[str, str]:
    """The cause in one line, and the traceback through the strategy's own code, if it has one."""
    report = traceback.TracebackException.from_exception(error)
    ours = (str(PACKAGE / "engine"), str(PACKAGE / "tabletop"), str(PACKAGE / "workers"))
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)][-20:]
    cause = f"{type(error).__name__}: {report}".removesuffix(": ")
    text = "".join(report.format()).replace(str(plugins), "plugins").replace("tourney.errors.", "")
    return printable(cause[:500]), printable(text[-10_000:], keep="\n").rstrip()


def fault_row(fault: Fault, block: int, game: int, label: str, plugins: Path) -> dict[str, Any]:
    turn = fault.turn
    cause, trace = explain(fault.error, plugins)
    where = {
        "block": block,
        "game": game,
        "round": turn.round,
        "turn": turn.number,
        "seat": turn.seat,
    }
    return {**where, "strategy": label, "error": cause, "traceback": trace, "position": repr(turn)}


def describe(fault: Mapping[str, Any]) -> str:
    where = f"game {fault['game']}, round {fault['round']}, turn {fault['turn']}"
    trace = f"\n{fault['traceback']}" if "\n" in fault["traceback"] else ""
    return (
        f"{fault['strategy']} faulted in {where}: {fault['error']}\nPosition: "
        f"{fault['position']}{trace}"
    )


class BrokenWatch:
    """Reads a run's blocks in order, and stops it when a strategy faults on most of its early
    moves.
    """

    def __init__(self) -> None:
        self._moves: Counter[str] = Counter()
        self._faults: Counter[str] = Counter()
        self._first: dict[str, Mapping[str, Any]] = {}

    def see(self, part: Part) -> None:
        results: pa.Table = part.data["results"]
        if all(
            self._moves[label] >= EARLY_MOVES for label in results["strategy"].unique().to_pylist()
        ):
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
                    first = f"\n{describe(self._first[label])}" if label in self._first else ""
                    raise FaultError(
                        f"{label} is broken: it faulted on {faults} of its first {moves} "
                        f"moves.{first}"
                    )
