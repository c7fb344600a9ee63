"""A quick health check of strategies, without Ray."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from multiprocessing.pool import ThreadPool
from time import perf_counter
from typing import Any, Unpack

from tourney.children.child import Stopped
from tourney.children.limits import Limits
from tourney.config.request import request
from tourney.engine.warmup import ready_engine
from tourney.entrants.entrant import Entrant, absent_entrant
from tourney.entrants.roster import Roster, StrategyLike
from tourney.machine import usable_cpus
from tourney.players.calls import ServiceDown
from tourney.players.seating import Players
from tourney.results.turns import cut_turns
from tourney.tabletop.rules import PRESETS, Rules
from tourney.tools.options import CheckOptions
from tourney.tools.profiling import Share, profile_of
from tourney.tournament.manifest import Manifest
from tourney.tournament.settings import Settings
from tourney.workers.assignment import Assignment
from tourney.workers.batch import BatchRunner
from tourney.workers.faults import StrategyFailure
from tourney.workers.spot_checks import first_difference

ROUNDS = 2
MOST_BLOCKS = 8  # For each preset and table size,
SECONDS = 0.2  # or as many as fit into this time.
LINES_SHOWN = 40
AT_ONCE = 8  # Strategies.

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
    completed: int = 0
    deaths: int = 0
    first_death: str = ""
    cut_lists: int = 0


@dataclass
class Check:
    entrant: Entrant
    tables: list[TableCheck] = field(default_factory=list)
    difference: str | None = None
    """Where play differed between two runs of one seed, if it did."""
    laid_any: bool = True
    stopped: str = ""
    """Why it could not play all its games, if so."""
    lines: list[str] = field(default_factory=list)
    """The first lines exchanged with a program."""
    profile: list[Share] = field(default_factory=list)

    def _has(self, count: str) -> bool:
        return any(getattr(table, count) for table in self.tables)

    @property
    def passed(self) -> bool:
        return not (self.difference or self.stopped or self._has("faults") or self._has("deaths"))

    @property
    def finding(self) -> str:
        if self.stopped:
            return "cannot play"
        if self._has("faults"):
            return "has faults"
        if self._has("deaths"):
            return "dies"
        if self.difference:
            return "does not repeat"
        return "passes" if self.laid_any else "passes, but never lays"


def _assignments(roster: Roster, entrant: Entrant, opponent: Entrant) -> list[Assignment]:
    assignments = []
    entrants = [entrant, opponent]
    bundles = {one.folder: roster.bundles[one.folder] for one in entrants}
    tables = list(product(PRESETS, (2, 3, 4)))
    # Each call of one that does not repeat may cost money, so it plays only one table a preset.
    for seed, (preset, players) in enumerate(tables if entrant.repeatable else tables[::3]):
        config = Settings(
            games=1,
            rounds=ROUNDS,
            players=players,
            seed=seed,
            challenger=entrant.label,
            clock=roster.catalogue.limits.clock,
        )
        assignments.append(
            Assignment(Manifest(config=config, rules=Rules.of(preset), entrants=entrants), bundles)
        )
    return assignments


def _difference(preset: str, players: int, row: dict[str, Any]) -> str:
    return (
        f"{preset}, {players} seats, game {row['game']}, round {row['round']}, turn {row['turn']}: "
        f"it laid {row['first']}, and the next time {row['again']}"
    )


def _first_pass(check: Check, player: BatchRunner) -> tuple[TableCheck, list[list[bytes]]]:
    is_dear = player.overlap is not None
    batch = player.play(range(1 if is_dear else MOST_BLOCKS), SECONDS)
    if batch.failure:
        raise batch.failure
    tables = batch.part.data
    manifest = player.manifest

    def total(kind: str, column: str) -> Any:
        rows = tables[kind].to_pylist()
        return sum(row[column] for row in rows if row["strategy"] == manifest.labels[0])

    if not check.difference and (rows := tables["repeats"].to_pylist()):
        check.difference = _difference(manifest.rules.preset, manifest.config.players, rows[0])
    logs = tables["moves"]["moves"].to_pylist()
    games = [logs[start : start + ROUNDS] for start in range(0, len(logs), ROUNDS)]
    counts = {
        name: total("results", name)
        for name in ("moves", "faults", "penalties", "opened", "completed")
    }
    first = next(iter(tables["faults"].to_pylist()), None)
    deaths = tables["deaths"]["cause"].to_pylist()
    counts |= {"deaths": len(deaths), "first_death": next(iter(deaths), "")}
    counts["cut_lists"] = cut_turns([tables["notes"]]).total()
    setting = (manifest.rules.preset, manifest.config.players, len(games))
    return TableCheck(
        *setting, seconds=total("timings", "seconds"), first_fault=first, **counts
    ), games


def _play_again(tables: Sequence[BatchRunner], games: Sequence[tuple[int, int]]) -> Logs:
    return {(table, game): tables[table].play_one(game).logs for table, game in games}


def _first_difference(check: Check, before: Logs, again: Logs) -> str | None:
    for (table, game), logs in sorted(again.items()):
        if found := first_difference(before[table, game], logs, [0] * ROUNDS, 1):
            setting = check.tables[table]
            return _difference(setting.preset, setting.players, found[1] | {"game": game})
    return None


def _play_all(
    check: Check, assignments: list[Assignment], players: Players, limits: Limits
) -> None:
    tables = [BatchRunner(assignment, players, limits) for assignment in assignments]
    logs = Logs()
    began = perf_counter()
    for table, player in enumerate(tables):
        found, games = _first_pass(check, player)
        check.tables.append(found)
        logs |= {(table, game): rounds for game, rounds in enumerate(games)}
    check.laid_any = any(table.opened for table in check.tables if not table.completed)
    if limits.clock or check.difference or not check.entrant.repeatable:
        return
    # Backwards, so that each game follows other games than it did. A slow strategy repeats fewer.
    step = 1 if perf_counter() - began < 18 * SECONDS else 3
    # Other processes have no state from earlier games, and another order for sets of strings.
    other = replace(limits, hash_seed="1")
    with Players() as fresh:
        again = _play_again(
            [BatchRunner(assignment, fresh, other) for assignment in assignments],
            list(logs)[::-step],
        )
    check.difference = _first_difference(check, logs, again)
    if step == 1 and not check.difference:
        check.difference = _first_difference(check, logs, _play_again(tables, list(logs)))


def _check(roster: Roster, entrant: Entrant, opponent: Entrant) -> Check:
    check = Check(entrant)

    def overhear(sign: str, line: bytes) -> None:
        if len(check.lines) < LINES_SHOWN:
            check.lines.append(f"{sign} {line.decode(errors='replace').strip()}")

    with Players() as players:
        players.overhear = overhear
        try:
            _play_all(
                check, _assignments(roster, entrant, opponent), players, roster.catalogue.limits
            )
        except (StrategyFailure, Stopped, ServiceDown) as error:
            check.stopped = str(error)
    return check


def check(
    *strategies: StrategyLike, profile: bool = False, **options: Unpack[CheckOptions]
) -> list[Check]:
    """Plays each strategy against most-tiles, at every table size under each preset.

    Files that cannot be entered are failed checks too.
    """
    roster = request(None, options, CheckOptions).roster()
    entrants = [one for given in strategies for one in roster.enter(given, lenient=True)]
    opponent = roster.enter_bundled("most-tiles")
    roster.catalogue.report_oddities()
    ready_engine()
    broken = [
        Check(absent_entrant(label), stopped=str(error)) for label, error in roster.broken.items()
    ]
    # Threads will do, since each strategy thinks in a process of its own.
    with ThreadPool(min(AT_ONCE, 2 * usable_cpus())) as threads:
        checks = threads.map(partial(_check, roster, opponent=opponent), entrants, 1)
    for found in (one for one in checks if profile and not one.stopped):
        bundle = roster.bundles[found.entrant.folder]
        found.profile = profile_of(found.entrant, bundle, roster.catalogue.limits)
    return checks + broken
