"""A quick health check of a strategy, without Ray. It plays in a child process, which may hang or
die.

Run as a module, this plays given games again in a fresh process.
"""

import os
import pickle
import random
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from time import perf_counter
from typing import Any, Unpack

import numpy as np

from tourney.config.options import CheckOptions
from tourney.config.request import request
from tourney.engine.clock import Clock, new_clock, read_clock
from tourney.engine.history import read_log
from tourney.engine.warmup import ready_engine
from tourney.errors import BrokenStrategy, RunError
from tourney.plugins.bundle import working_copies
from tourney.plugins.isolation import in_child
from tourney.plugins.programs.process import Process
from tourney.plugins.roster import Roster, StrategyLike
from tourney.plugins.source import Entrant, absent_entrant
from tourney.tabletop.rules import PRESETS, Rules
from tourney.tabletop.tiles import TILES, spell
from tourney.tournament.manifest import Manifest, Settings
from tourney.workers.batch import BatchPlayer, Job
from tourney.workers.watchdog import pause_for_numba

ROUNDS = 2
MOST_BLOCKS = 8  # For each of the six tables,
SECONDS = 0.25  # or as many as fit into this time.
LINES_SHOWN = 40

Logs = dict[tuple[int, int], list[bytes]]  # By table and game.


@dataclass
class TableCheck:
    """The strategy's play at one kind of table."""

    preset: str
    players: int
    games: int
    moves: int
    faults: int
    penalties: int
    seconds: float
    first_fault: dict[str, Any] | None
    opened: int = 0


@dataclass
class Check:
    entrant: Entrant
    tables: list[TableCheck] = field(default_factory=list)
    difference: str | None = None
    """Where play differed between two runs of one seed, if it did."""
    uses_global_random: bool = False
    laid_any: bool = True
    stopped: str = ""
    """Why it could not play all its games, if so."""
    lines: list[str] = field(default_factory=list)
    """The first lines exchanged with a program."""
    plugins: list[Path] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not (self.difference or self.stopped or any(table.faults for table in self.tables))


def _jobs(roster: Roster, entrant: Entrant, opponent: Entrant) -> list[Job]:
    return [
        Job(
            Manifest(
                config=Settings(
                    games=1,
                    rounds=ROUNDS,
                    players=players,
                    seed=seed,
                    challenger=entrant.label,
                    move_seconds=roster.catalogue.move_seconds,
                ),
                rules=Rules.of(preset),
                entrants=[entrant, opponent],
            ),
            roster.bundles,
        )
        for seed, (preset, players) in enumerate(product(PRESETS, (2, 3, 4)))
    ]


def _first_pass(
    job: Job, plugins: Path, label: str, clock: Clock
) -> tuple[TableCheck, list[list[bytes]]]:
    batch = BatchPlayer(job, plugins, clock).play(range(MOST_BLOCKS), SECONDS)
    if batch.failure:
        raise batch.failure
    tables = batch.part.data

    def total(kind: str, column: str) -> Any:
        return sum(row[column] for row in tables[kind].to_pylist() if row["strategy"] == label)

    logs = tables["moves"]["moves"].to_pylist()
    games = [logs[start : start + ROUNDS] for start in range(0, len(logs), ROUNDS)]
    counts = {
        column: total("results", column) for column in ("moves", "faults", "penalties", "opened")
    }
    first = next(iter(tables["faults"].to_pylist()), None)
    setting = (job.manifest.rules.preset, job.manifest.config.players)
    return TableCheck(
        *setting, len(games), seconds=total("timings", "seconds"), first_fault=first, **counts
    ), games


def _play_again(
    jobs: Sequence[Job], plugins: Path, games: Sequence[tuple[int, int]], clock: Clock | None = None
) -> Logs:
    players = [BatchPlayer(job, plugins, clock) for job in jobs]
    return {(table, game): players[table].play_one(game).logs for table, game in games}


def _in_fresh_process(
    jobs: Sequence[Job], plugins: Path, games: Sequence[tuple[int, int]], seconds: float
) -> Logs:
    """Another process has no state from earlier games, and another order for sets of strings."""
    exchange = plugins / "again.pickle"
    exchange.write_bytes(pickle.dumps((jobs, plugins, games)))
    hash_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    environment = os.environ | {
        "PYTHONHASHSEED": hash_seed,
        "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
    }
    command = [sys.executable, "-P", "-m", __name__, str(exchange)]
    try:
        done = subprocess.run(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        raise RunError("playing the same games again in a fresh process did not end") from None
    if done.returncode:
        last = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise RunError(
            f"playing the same games again ended the process with status {done.returncode}. {last}"
        )
    logs: Logs = pickle.loads(exchange.read_bytes())
    return logs


def _first_difference(check: Check, before: Logs, again: Logs) -> str | None:
    for (table, game), logs in sorted(again.items()):
        for number, pair in enumerate(zip(before[table, game], logs, strict=True)):
            turns = zip(*(read_log(log, 0, 1, TILES) for log in pair), strict=False)
            for count, (one, other) in enumerate(turns):
                if one != other:
                    where = (
                        f"{check.tables[table].preset}, {check.tables[table].players} seats, "
                        f"game {game}"
                    )
                    plays = [spell(turn.laid) or "nothing" for turn in (one, other)]
                    return (
                        f"{where}, round {number}, turn {count}: it laid {plays[0]}, and the "
                        f"next time {plays[1]}"
                    )
    return None


def _global_randomness() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state()))


def _play_all(check: Check, jobs: list[Job], plugins: Path, clock: Clock) -> None:
    logs = Logs()
    randomness = _global_randomness()
    began = perf_counter()
    for table, job in enumerate(jobs):
        found, games = _first_pass(job, plugins, check.entrant.label, clock)
        check.tables.append(found)
        logs |= {(table, game): rounds for game, rounds in enumerate(games)}
    check.uses_global_random = randomness != _global_randomness()
    check.laid_any = any(table.opened for table in check.tables)
    # Backwards, so that each game follows other games than it did. A slow strategy repeats only
    # some.
    seconds = perf_counter() - began
    step = 1 if seconds < 12 * SECONDS else 3
    limit = 60 + 5 * seconds + 2 * jobs[0].manifest.config.move_seconds
    again = _in_fresh_process(jobs, plugins, list(logs)[::-step], limit)
    check.difference = _first_difference(check, logs, again)
    if step == 1 and not check.difference:
        check.difference = _first_difference(
            check, logs, _play_again(jobs, plugins, list(logs), clock)
        )


def _check(roster: Roster, entrant: Entrant, opponent: Entrant) -> Check:
    jobs = _jobs(roster, entrant, opponent)
    clock = new_clock()
    check = Check(entrant, plugins=list(roster.catalogue.plugins))

    def listen(sign: str, line: bytes) -> None:
        if len(check.lines) < LINES_SHOWN:
            check.lines.append(f"{sign} {line.decode(errors='replace').strip()}")

    def work() -> Check:
        pause_for_numba(clock)
        Process.listener = listen
        try:
            _play_all(check, jobs, plugins, clock)
        except RunError as error:
            check.stopped = str(error)
        return check

    # A program's own deadline comes first, and knows more.
    grace = 2 * (entrant.source.kind == "program")
    seconds = roster.catalogue.move_seconds

    def spent() -> float:
        reading = read_clock(clock)
        return reading.seconds - grace - (reading.limit(seconds) - seconds)

    with working_copies(roster.bundles) as plugins:
        try:
            return in_child(work, f"{entrant.label} stopped playing", seconds, spent=spent)
        except BrokenStrategy as error:
            check.stopped = str(error)
    return check


def check(strategy: StrategyLike, **options: Unpack[CheckOptions]) -> list[Check]:
    """Plays each strategy that a SPEC stands for against most-tiles, at every table size under both
    presets.

    Of a pattern's files, those that cannot be entered are failed checks too.
    """
    roster = request(None, options, CheckOptions).roster()
    entrants = roster.enter(strategy, lenient=True)
    opponent = roster.enter_bundled("most-tiles")
    roster.catalogue.report_oddities()
    ready_engine()
    broken = [
        Check(absent_entrant(label), stopped=str(error)) for label, error in roster.broken.items()
    ]
    return [_check(roster, entrant, opponent) for entrant in entrants] + broken


if __name__ == "__main__":
    file = Path(sys.argv[1])
    file.write_bytes(pickle.dumps(_play_again(*pickle.loads(file.read_bytes()))))
    os._exit(0)  # A strategy may have left a thread running.
