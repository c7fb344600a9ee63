"""Getting one game back: from its stored moves, or by playing it again."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.compute as pc

from tourney.children.limits import Isolation
from tourney.engine.kernel.state import OUTCOME
from tourney.engine.notes import users_own
from tourney.engine.replay import replay_round, turn_at
from tourney.engine.turn import Turn
from tourney.engine.warmup import ready_engine
from tourney.errors import InputError, at
from tourney.messages import notify
from tourney.players.seating import Players
from tourney.report.commands import command, replay_command
from tourney.report.game_record import GameRecord
from tourney.store.outputs import Outputs
from tourney.store.run_folder import DamagedPart, RunFolder
from tourney.tournament.schedule import Schedule
from tourney.workers.assignment import Assignment, limits_of
from tourney.workers.batch import BatchRunner
from tourney.workers.faults import describe
from tourney.workers.recording import Played

Rows = Sequence[Mapping[str, Any]]


def _block_of(folder: RunFolder, game: int) -> int:
    schedule = Schedule.of(folder.manifest)
    planned = schedule.whole(folder.manifest.config.games)
    if not 0 <= game < planned:
        raise InputError(
            f"{folder.path} has no game {game}: its games are numbered 0 to {planned - 1}"
        )
    return game // schedule.games_per_block


def _stored(folder: RunFolder, kind: str, game: int) -> list[dict[str, Any]]:
    block = _block_of(folder, game)
    part = next((blocks for blocks in folder.parts() if block in blocks), None)
    if part is None:
        raise InputError(
            f"game {game} has not been played in {folder.path}. To see it: "
            f"{replay_command(folder.path, game, False)}"
        )
    try:
        return list(folder.read(kind, part).filter(pc.field("game") == game).to_pylist())
    except DamagedPart as error:
        if kind in ("faults", "notes"):
            return []
        way = command("resume", folder.path)
        raise InputError(f"{error}. To play its blocks again: {way}") from None


def record_of(
    folder: RunFolder, game: int, logs: Sequence[bytes], faults: Rows, notes: Rows
) -> GameRecord:
    manifest = folder.manifest
    block = _block_of(folder, game)
    config = manifest.config
    with at(f"{folder.path}: game {game}"):
        rounds = [
            replay_round(manifest.rules, config.players, config.seed, block, *played)
            for played in enumerate(logs)
        ]
    causes = {
        (fault["round"], fault["turn"]): fault["error"] for fault in faults if fault["position"]
    }
    seats = [manifest.labels[entrant] for entrant in Schedule.of(manifest).seating(game)]
    # JSON has no infinity, so that stays text.
    noted = {
        (row["round"], row["turn"]): users_own(json.loads(row["note"], parse_constant=str))
        for row in notes
    }
    return GameRecord(game, seats, manifest.rules, rounds, causes, noted)


def replay(folder: RunFolder, game: int) -> GameRecord:
    """Runs no code from the folder."""
    _stored(folder, "results", game)
    if not folder.manifest.config.record_moves:
        raise InputError(
            f"{folder.path} has no moves (record_moves = false). Use: "
            f"{replay_command(folder.path, game, False)}"
        )
    logs = [row["moves"] for row in _stored(folder, "moves", game)]
    faults, notes = (_stored(folder, kind, game) for kind in ("faults", "notes"))
    ready_engine()
    return record_of(folder, game, logs, faults, notes)


def stored_turn(folder: RunFolder, game: int, round_: int, turn: int, again: bool) -> Turn:
    config = folder.manifest.config
    if not (moves := _stored(folder, "moves", game)):
        raise InputError(f"{folder.path} has no moves")
    ready_engine()
    where = (config.seed, _block_of(folder, game), round_, moves[round_]["moves"], turn, again)
    return turn_at(folder.manifest.rules, config.players, *where)


def _play_alone(folder: RunFolder, game: int, isolation: Isolation) -> Played:
    manifest = folder.manifest.with_settings(strict=False, clock=None)
    with Players() as players:
        players.shown = {one.folder: folder.plugins.paths(one) for one in manifest.entrants}
        assignment = Assignment(manifest, folder.bundles())
        runner = BatchRunner(assignment, players, limits_of(manifest, isolation), echo=True)
        return runner.play_one(game)


def rerun(folder: RunFolder, game: int) -> GameRecord:
    """Plays the game again in this process, so that a debugger can stop in its strategies."""
    _block_of(folder, game)
    config = folder.manifest.config
    with at(folder.path):
        folder.manifest.require_same_games()
    ready_engine()
    stored: list[list[Any]] = [[], []]
    with suppress(InputError):
        scores = [row["score"] for row in _stored(folder, "results", game)]
        stored = [scores, [row["moves"] for row in _stored(folder, "moves", game)]]

    def differs(played: Played) -> bool:
        scores = np.frombuffer(played.outcomes, OUTCOME)["score"][:, : config.players]
        again = (scores.ravel().tolist(), played.logs)
        return any(one and one != other for one, other in zip(stored, again, strict=True))

    played = _play_alone(folder, game, config.isolation or "none")
    if differs(played) and folder.manifest.repeats and not config.isolation:
        notify(
            "In this process the game went otherwise, as it does if a strategy uses the global "
            "generators or the order of a set. So it is played in the strategies' own processes."
        )
        played = _play_alone(folder, game, "process")
    for fault in played.faults:
        notify(describe(fault))
    if differs(played):
        cause = "`tourney check` finds play that does not repeat."
        if config.clock:
            cause = "It had a clock."
        elif folder.manifest.unrepeatable:
            cause = "An entrant says that it does not repeat."
        notify(f"This game went differently from the stored one. {cause}")
    return record_of(folder, game, played.logs, played.faults, played.notes)


def moves_and_faults(folder: RunFolder, game: int) -> tuple[list[bytes], Rows]:
    """As they are stored. A game that is not is played again, in its strategies' own processes."""
    _block_of(folder, game)
    ready_engine()
    with suppress(InputError):
        if logs := [row["moves"] for row in _stored(folder, "moves", game)]:
            return logs, _stored(folder, "faults", game)
    with at(folder.path):
        folder.manifest.require_same_games()
        for label in folder.manifest.unrepeatable:
            raise InputError(f"game {game} has no stored moves, and {label} does not repeat")
    played = _play_alone(folder, game, folder.manifest.config.isolation or "process")
    return played.logs, played.faults


def write_page(record: GameRecord, file: Path) -> None:
    from tourney.report.pages import replay_page  # Loads the statistics, which takes a while.

    if file.is_dir() or (file.exists() and file.suffix.lower() not in (".html", ".htm")):
        raise InputError(
            f"html: {file} exists and is not a page. Give a file name such as game.html."
        )
    Outputs.around(file).write(file.name, replay_page(record))
