"""The turns of a stored run as arrays, for training."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tourney.engine.games import Games, orders_of
from tourney.engine.kernel.observing import SIZE
from tourney.engine.kernel.turns import FOLLOW
from tourney.errors import InputError
from tourney.results.joining import JoinedPart
from tourney.solver.packing import REAL
from tourney.solver.records import KINDS
from tourney.tabletop.tiles import FACES
from tourney.tournament.manifest import Manifest

ROUNDS_AT_ONCE = 2_048
_EMPTY = {
    "observations": np.zeros((0, SIZE), np.float32),
    "laid": np.zeros((0, KINDS), np.int8),
    "round_score": np.zeros(0, np.int32),
    "block": np.zeros(0, np.int64),
}


class Arrays(dict[str, NDArray[Any]]):
    """`observations`, `laid`, `round_score` and `block`, as keys and as attributes."""

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name not in self:
            raise AttributeError(name)
        return self[name]


def _counts(packed: NDArray[np.int64]) -> NDArray[np.int8]:
    """How many of each kind of tile some halves of packed plays have together."""
    marked = (packed & REAL) | ((packed > REAL).astype(np.int64) << FACES)
    bits = np.unpackbits(marked.astype("<i8").view(np.uint8), bitorder="little")
    counts: NDArray[np.int8] = bits.reshape(*packed.shape, 64)[:, :, :KINDS].sum(1, dtype=np.int8)
    return counts


def _in_part(part: JoinedPart, joined: Manifest, only: str | None) -> Iterator[dict[str, Any]]:
    manifest = part.folder.manifest
    config = manifest.config
    shape = (-1, config.rounds, config.players)
    results = part.read("results", joined)
    logs = part.read("moves", joined)["moves"].to_numpy().reshape(-1, config.rounds)
    scores, blocks = (results[name].to_numpy().reshape(shape) for name in ("score", "block"))
    labels = results["strategy"].to_numpy().reshape(shape)[:, 0]
    wanted = np.ones(labels.shape, bool) if only is None else labels == only
    chosen = np.flatnonzero(wanted.any(axis=1))
    size = max(1, ROUNDS_AT_ONCE // config.rounds)
    for numbers in np.split(chosen, range(size, len(chosen), size)) if len(chosen) else ():
        games = Games(len(numbers), config.players, config.rounds, manifest.rules)
        stored = list(logs[numbers].flat)
        games.script(stored)
        dealt = blocks[numbers, 0, 0] - part.shift
        games.deal(np.arange(len(games)), config.seed, dealt.tolist())
        steps = []
        while len(live := np.flatnonzero(games.movers >= 0)):
            rows = live[wanted[numbers[live], games.movers[live]]]
            where = (numbers[rows], games.finished[rows], games.movers[rows])
            seen = games.turns(rows).observations
            steps.append((rows, seen, games.next_plays(rows), scores[where], blocks[where]))
            if games.step(live, orders_of(FOLLOW, len(live))):
                break
        if len(live) or games.logs() != stored:
            raise InputError(f"{part.folder.path}: the stored moves do not fit their deals")
        if steps:
            rows, seen, plays, score, block = map(np.concatenate, zip(*steps, strict=True))
            order = np.argsort(rows, kind="stable")
            columns = (seen[order], _counts(plays[order]), score[order], block[order])
            yield dict(zip(_EMPTY, columns, strict=True))


def arrays_of(parts: Sequence[JoinedPart], joined: Manifest, only: str | None) -> Arrays:
    found = [_EMPTY, *(one for part in parts for one in _in_part(part, joined, only))]
    return Arrays({name: np.concatenate([one[name] for one in found]) for name in _EMPTY})
