"""Turning what a referee has collected into a part."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pydantic import GetPydanticSchema

from tourney.engine.kernel.state import ENDS, OUTCOME
from tourney.engine.notes import Note
from tourney.store.part import EMPTY, SCHEMAS, Part
from tourney.tournament.manifest import Manifest
from tourney.tournament.schedule import Block

_BY_SEAT = ("score", "held_back", "faults", "moves", "opened", "unopened_turns", "jokers_left")


_AS_BYTES = GetPydanticSchema(lambda _, schema_of: schema_of(bytes))


@dataclass
class Played:
    """Some games, in order."""

    outcomes: Annotated[bytearray, _AS_BYTES] = field(default_factory=bytearray)
    """An OUTCOME record for each round."""
    logs: list[bytes] = field(default_factory=list)
    thinking: list[list[float]] = field(default_factory=list)
    """For each game, the seconds of each seat."""
    faults: list[dict[str, Any]] = field(default_factory=list)
    repeats: list[dict[str, Any]] = field(default_factory=list)
    deaths: list[dict[str, Any]] = field(default_factory=list)
    notes: list[dict[str, Any]] = field(default_factory=list)
    retries: list[tuple[int, int, int]] = field(default_factory=list)
    """A block, an entrant, and how many of its calls in one game were made again."""

    def add(self, more: "Played") -> None:
        self.outcomes += more.outcomes
        self.logs += more.logs
        self.thinking += more.thinking
        self.faults += more.faults
        self.repeats += more.repeats
        self.deaths += more.deaths
        self.notes += more.notes
        self.retries += more.retries


def note_row(
    block: int, game: int, round_: int, turn: int, label: str, note: Note
) -> dict[str, Any]:
    where = {"block": block, "game": game, "round": round_, "turn": turn}
    return where | {"strategy": label, "note": json.dumps(note)}


def _results(
    played: Played, blocks: Sequence[Block], start: int, shape: tuple[int, int, int]
) -> dict[str, NDArray[Any]]:
    """The columns of `results`, each shaped by game, round and seat."""
    games, rounds, seats = shape
    per_block = games // len(blocks)
    outcomes = np.frombuffer(played.outcomes, OUTCOME).reshape(games, rounds, 1)
    game, round_, seat = np.indices(shape, sparse=True)
    columns = {name: outcomes[name][:, :, 0, :seats] for name in _BY_SEAT} | {
        "block": start + game // per_block,
        "game": start * per_block + game,
        "round": round_,
        "seat": seat,
        "strategy": np.array([block.seatings for block in blocks]).reshape(games, 1, seats),
        "won": outcomes["winner"] == seat,
        "started": outcomes["starter"] == seat,
        "end": outcomes["end"],
        "turns": outcomes["turns"],
        "lineup": np.array([block.lineup for block in blocks])[game // per_block],
    }
    columns["cumulative"] = columns["score"].cumsum(axis=1, dtype=np.int32)
    return {name: np.broadcast_to(column, shape) for name, column in columns.items()}


def _timings(played: Played, results: dict[str, NDArray[Any]], entrants: int) -> dict[str, Any]:
    keys = results["block"][:, 0] * entrants + results["strategy"][:, 0]
    timed, where = np.unique(keys, return_inverse=True)
    seconds = np.bincount(where.ravel(), np.ravel(played.thinking))
    retries = np.zeros(len(timed))
    for block, entrant, count in played.retries:
        retries[np.searchsorted(timed, block * entrants + entrant)] += count
    where_and_who = {"block": timed // entrants, "strategy": timed % entrants}
    return where_and_who | {"seconds": seconds, "retries": retries}


def _arrow(kind: str, columns: dict[str, Any], labels: list[str]) -> pa.Table:
    words = {"strategy": labels, "end": ENDS}
    arrays = []
    for column in SCHEMAS[kind]:
        values = columns[column.name]
        if column.name in words:
            arrays.append(pa.array(words[column.name]).take(values.ravel()))
        elif isinstance(values, np.ndarray):
            arrays.append(pa.array(values.astype(column.type.to_pandas_dtype()).ravel()))
        else:
            arrays.append(pa.array(values, column.type))
    return pa.Table.from_arrays(arrays, schema=SCHEMAS[kind])


def part_of(manifest: Manifest, start: int, blocks: Sequence[Block], played: Played) -> Part:
    config = manifest.config
    labels = manifest.labels
    data = dict(EMPTY)
    if blocks:
        results = _results(
            played, blocks, start, (len(played.thinking), config.rounds, config.players)
        )
        held_back = results.pop("held_back")
        completes = manifest.rules.holding_back == "forbidden"
        results |= dict.fromkeys(("penalties", "completed"), np.zeros_like(held_back))
        results["completed" if completes else "penalties"] = held_back
        data["results"] = _arrow("results", results, labels)
        data["timings"] = _arrow("timings", _timings(played, results, len(labels)), labels)
        if config.record_moves:
            where = {name: results[name][:, :, 0] for name in ("block", "game", "round")}
            data["moves"] = _arrow("moves", where | {"moves": played.logs}, labels)
    for kind in ("faults", "repeats", "deaths", "notes"):
        if rows := getattr(played, kind):
            data[kind] = pa.Table.from_pylist(rows, SCHEMAS[kind])
    return Part(range(start, start + len(blocks)), data)
