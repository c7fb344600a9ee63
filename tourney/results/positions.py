"""The positions of a stored run, one at a time, for learning from."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from tourney.engine.game import Game
from tourney.engine.play import Play
from tourney.engine.turn import Turn
from tourney.engine.written_turn import words
from tourney.errors import InputError, at
from tourney.results.joining import JoinedPart
from tourney.spelling import spelt_as
from tourney.store.outputs import Outputs
from tourney.tournament.manifest import Manifest

_ROWS = 10_000  # In one row group of an export.
_INT = pa.int32()
_TEXT = pa.string()
_INTS = pa.list_(pa.int32())
_COLUMNS = {
    "block": pa.int64(),
    "game": pa.int64(),
    **dict.fromkeys(("round", "turn", "seat"), _INT),
    **dict.fromkeys(("strategy", "rack", "table", "play"), _TEXT),
    "opening": pa.bool_(),
    **dict.fromkeys(("pool_size", "rounds_left", "round_score"), _INT),
    **dict.fromkeys(("opponents", "scores", "rounds_won"), _INTS),
    "opened": pa.list_(pa.bool_()),
}
EXPORT = pa.schema(_COLUMNS)


class Seen(NamedTuple):
    """One turn in which a strategy was asked."""

    turn: Turn
    play: Play | None
    """None if it laid nothing, or faulted."""
    strategy: str
    block: int
    game: int
    round_score: int
    """What that seat scored in the round."""


def positions(part: JoinedPart, joined: Manifest, only: str | None) -> Iterator[Seen]:
    folder = part.folder
    seed = folder.manifest.config.seed
    players = joined.config.players
    rounds = joined.config.rounds
    results = part.read("results", joined)
    logs = part.read("moves", joined)["moves"].to_pylist()
    block, number, labels, scores = (
        results[name].to_pylist() for name in ("block", "game", "strategy", "score")
    )
    for start in range(0, len(logs), rounds):
        row = start * players
        seats = labels[row : row + players]
        if only is not None and only not in seats:
            continue
        stored = logs[start : start + rounds]
        game = Game(players, rounds, joined.rules, seed, block[row] - part.shift, logs=stored)
        while turn := game.turn:
            seat = game.mover
            score = scores[row + len(game.finished) * players + game.mover]
            play = game.follow(turn)
            if only is None or seats[seat] == only:
                yield Seen(turn, play, seats[seat], block[row], number[row], score)
        if [ended.log for ended in game.finished] != stored:
            raise InputError(
                f"{folder.path}: the stored moves of game {number[row]} do not fit its deals"
            )


def with_moves(parts: Sequence[JoinedPart], joined: Manifest, strategy: str | None) -> str | None:
    """The label that `strategy` spells. It refuses runs that have no moves."""
    for folder in (part.folder for part in parts):
        if not folder.manifest.config.record_moves:
            raise InputError(
                f"{folder.path} has no moves (record_moves = false), and so no positions"
            )
    with at("strategy"):
        return None if strategy is None else spelt_as(strategy, joined.labels, "entrant")


def _row(seen: Seen) -> dict[str, Any]:
    turn = seen.turn
    own = seen._asdict() | {
        "turn": turn.number,
        "rack": " ".join(words(turn.rack)),
        "table": ", ".join(" ".join(words(meld)) for meld in turn.melds),
        "play": " ".join(words(seen.play.laid)) if seen.play else "",
    }
    return {name: own[name] if name in own else getattr(turn, name) for name in _COLUMNS}


def export(found: Iterator[Seen], file: Path) -> int:
    """Writes the positions as one Parquet table, and returns how many there were."""
    if file.is_dir() or file.suffix.lower() != ".parquet":
        raise InputError(f"out: {file} must be the name of a file that ends in .parquet")
    total = 0
    with (
        Outputs.around(file).replacing(file.name) as opened,
        pq.ParquetWriter(opened, EXPORT, compression="zstd") as writer,
    ):
        while rows := [_row(seen) for seen in islice(found, _ROWS)]:
            writer.write_table(pa.Table.from_pylist(rows, EXPORT))
            total += len(rows)
    return total
