"""Estimating plays by playouts."""

import math
import statistics
from array import array
from collections.abc import Sequence
from typing import Self

from tourney.engine.kernel.judging import ILLEGAL, judge
from tourney.engine.kernel.playouts import CHUNK, play_out
from tourney.engine.kernel.state import ROUND
from tourney.errors import IllegalPlay
from tourney.jit import entry_point
from tourney.solver.packing import Packed, unpack
from tourney.solver.search import MEMORY
from tourney.tabletop.tiles import TILES, spell


class Estimate(float):
    """A play's mean round score. `scores` has the score of each playout."""

    scores: tuple[int, ...]

    def __new__(cls, scores: Sequence[int]) -> Self:
        estimate = super().__new__(cls, sum(scores) / len(scores))
        estimate.scores = tuple(scores)
        return estimate

    def __getnewargs__(self) -> tuple[tuple[int, ...]]:  # type: ignore[override]
        return (self.scores,)

    def error_against(self, other: "Estimate") -> float:
        """The standard error of `self - other`, for two estimates from one call of `simulate`."""
        differences = [
            ours - theirs for ours, theirs in zip(self.scores, other.scores, strict=True)
        ]
        return (
            statistics.stdev(differences) / math.sqrt(len(differences))
            if len(differences) > 1
            else math.inf
        )


def simulate(
    seen: bytes, plays: Sequence[Packed], playouts: int, key: int, hold_jokers: bool, stuck: bool
) -> list[Estimate]:
    if playouts < 1:
        raise ValueError(f"playouts must be at least 1, not {playouts}")
    state, chunk = bytearray(ROUND.itemsize), array("h", [0] * CHUNK)
    estimates = []
    for play in plays:
        if entry_point(judge)(MEMORY, seen, *play) == ILLEGAL:
            raise IllegalPlay(
                f"{spell(TILES[code] for code in unpack(play))} is not a play of this turn"
            )
        scores: list[int] = []
        for start in range(0, playouts, CHUNK):
            size = min(CHUNK, playouts - start)
            entry_point(play_out)(
                MEMORY,
                state,
                seen,
                array("q", [*play, key, start, size, hold_jokers, stuck]),
                chunk,
            )
            scores += chunk[:size]
        estimates.append(Estimate(scores))
    return estimates
