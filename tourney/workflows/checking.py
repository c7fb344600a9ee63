"""A quick health check of a strategy, without Ray.

Run as a module, this plays given games again in a fresh process.
"""

import os
import pickle
import random
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from tourney.engine.history import read_log
from tourney.engine.warmup import ready_engine
from tourney.errors import RunError
from tourney.plugins.bundle import write_bundles
from tourney.plugins.catalogue import Catalogue, bundled_folder, user_path
from tourney.plugins.roster import Roster, StrategyLike
from tourney.plugins.source import Entrant
from tourney.plugins.spec import Spec
from tourney.tabletop.rules import PRESETS, Rules
from tourney.tabletop.tiles import TILES, spell
from tourney.tournament.manifest import Manifest, Settings
from tourney.workers.batch import BatchPlayer, Job
from tourney.workers.dispatch import prints_to_stderr

ROUNDS = 2
MOST_BLOCKS = 8  # For each of the six tables,
SECONDS = 0.25  # or as many as fit into this time.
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


@dataclass
class Check:
    entrant: Entrant
    tables: list[TableCheck] = field(default_factory=list)
    difference: str | None = None
    """Where play differed between two runs of one seed, if it did."""
    uses_global_random: bool = False

    @property
    def passed(self) -> bool:
        return self.difference is None and not any(table.faults for table in self.tables)


def _jobs(roster: Roster, entrant: Entrant, opponent: Entrant) -> list[Job]:
    return [
        Job(
            Manifest(
                config=Settings(
                    games=1, rounds=ROUNDS, players=players, seed=seed, challenger=entrant.label
                ),
                rules=Rules.of(preset),
                entrants=[entrant, opponent],
            ),
            roster.bundles,
        )
        for seed, (preset, players) in enumerate(product(PRESETS, (2, 3, 4)))
    ]


def _first_pass(job: Job, plugins: Path, label: str) -> tuple[TableCheck, list[list[bytes]]]:
    batch = BatchPlayer(job, plugins).play(range(MOST_BLOCKS), SECONDS)
    if batch.failure:
        raise batch.failure
    tables = batch.part.data

    def total(kind: str, column: str) -> Any:
        return sum(row[column] for row in tables[kind].to_pylist() if row["strategy"] == label)

    logs = tables["moves"]["moves"].to_pylist()
    games = [logs[start : start + ROUNDS] for start in range(0, len(logs), ROUNDS)]
    counts = {column: total("results", column) for column in ("moves", "faults", "penalties")}
    first = next(iter(tables["faults"].to_pylist()), None)
    setting = (job.manifest.rules.preset, job.manifest.config.players)
    return TableCheck(
        *setting, len(games), seconds=total("timings", "seconds"), first_fault=first, **counts
    ), games


def _play_again(jobs: Sequence[Job], plugins: Path, games: Sequence[tuple[int, int]]) -> Logs:
    players = [BatchPlayer(job, plugins) for job in jobs]
    return {(table, game): players[table].play_one(game)[0] for table, game in games}


def _in_fresh_process(jobs: Sequence[Job], plugins: Path, games: Sequence[tuple[int, int]]) -> Logs:
    """Another process has no state from earlier games, and another order for sets of strings."""
    exchange = plugins / "again.pickle"
    exchange.write_bytes(pickle.dumps((jobs, plugins, games)))
    hash_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    environment = os.environ | {
        "PYTHONHASHSEED": hash_seed,
        "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
    }
    command = [sys.executable, "-P", "-m", __name__, str(exchange)]
    done = subprocess.run(
        command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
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


def _check(roster: Roster, entrant: Entrant, opponent: Entrant, plugins: Path) -> Check:
    jobs, check, logs = _jobs(roster, entrant, opponent), Check(entrant), Logs()
    randomness, began = _global_randomness(), perf_counter()
    for table, job in enumerate(jobs):
        found, games = _first_pass(job, plugins, entrant.label)
        check.tables.append(found)
        logs |= {(table, game): rounds for game, rounds in enumerate(games)}
    check.uses_global_random = randomness != _global_randomness()
    # Backwards, so that each game follows other games than it did. A slow strategy repeats only
    # some.
    step = 1 if perf_counter() - began < 12 * SECONDS else 3
    again = list(logs)[::-step]
    check.difference = _first_difference(check, logs, _in_fresh_process(jobs, plugins, again))
    if step == 1:
        check.difference = check.difference or _first_difference(
            check, logs, _play_again(jobs, plugins, list(logs))
        )
    return check


def check(strategy: StrategyLike, plugins: Sequence[str] = ()) -> list[Check]:
    """Plays each strategy that a SPEC stands for against most-tiles, at every table size under both
    presets.
    """
    roster = Roster(Catalogue([user_path(plugin) for plugin in plugins]))
    entrants = roster.enter(strategy)
    opponent = roster.enter_one(
        Spec(
            file=str(bundled_folder("strategies") / "most_tiles.py"),
            parameters={"label": "most-tiles"},
        )
    )
    roster.try_out()
    roster.catalogue.report_oddities()
    ready_engine()
    with tempfile.TemporaryDirectory(prefix="tourney-") as scratch, prints_to_stderr():
        write_bundles(roster.bundles, Path(scratch))
        return [_check(roster, entrant, opponent, Path(scratch)) for entrant in entrants]


if __name__ == "__main__":
    file = Path(sys.argv[1])
    file.write_bytes(pickle.dumps(_play_again(*pickle.loads(file.read_bytes()))))
