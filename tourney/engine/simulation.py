"""Estimating plays by playouts."""

import math
import statistics
from array import array
from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import TYPE_CHECKING, Self

from tourney.engine.kernel.judging import ILLEGAL, judge
from tourney.engine.kernel.playouts import CHUNK, play_out
from tourney.engine.kernel.state import ROUND
from tourney.engine.other_racks import deal_racks
from tourney.engine.play import Play
from tourney.engine.strategy import Strategy
from tourney.errors import IllegalPlay, InputError
from tourney.jit import entry_point
from tourney.solver.packing import Packed, unpack
from tourney.solver.search import MEMORY
from tourney.tabletop.notation import TilesLike
from tourney.tabletop.tiles import TILES, spell

if TYPE_CHECKING:
    from tourney.engine.game import Game
    from tourney.engine.turn import Turn

Policy = Strategy | Sequence[Strategy]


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

    state = bytearray(ROUND.itemsize)
    chunk = array("h", [0] * CHUNK)
    estimates = []
    for play in plays:
        if entry_point(judge)(MEMORY, seen, *play) == ILLEGAL:
            raise IllegalPlay(
                f"{spell(TILES[code] for code in unpack(play))} is not a play of this turn"
            )
        scores: list[int] = []
        for start in range(0, playouts, CHUNK):
            size = min(CHUNK, playouts - start)
            task = array("q", [*play, key, start, size, hold_jokers, stuck, False])
            entry_point(play_out)(MEMORY, state, seen, task, chunk)
            scores += chunk[:size]
        estimates.append(Estimate(scores))
    return estimates


def imagine(
    turn: "Turn",
    key: int,
    playout: int = 0,
    stuck: bool = False,
    racks: Mapping[int, TilesLike] | None = None,
) -> "Game":
    from tourney.engine.game import Game  # A game is made of turns, so it cannot be imported above.

    state = bytearray(ROUND.itemsize)
    task = array("q", [0, 0, key, playout, 1, False, stuck, True])
    entry_point(play_out)(MEMORY, state, turn._view, task, state)
    if racks:
        deal_racks(state, turn._view, turn.rules.jokers, racks, key)
    return Game.midway(state, turn._board, key, playout)


def simulate_by(
    policy: Policy, turn: "Turn", plays: Sequence[Play | None], playouts: int, key: int, stuck: bool
) -> list[Estimate]:
    """Each playout gets fresh copies of the strategies."""
    seats = list(policy) if isinstance(policy, Sequence) else [policy] * turn.players
    if len(seats) != turn.players or not all(isinstance(one, Strategy) for one in seats):
        raise InputError(
            f"policy: give a Strategy object, or a list with one for each of the {turn.players} "
            "seats"
        )

    scores: list[list[int]] = [[] for _ in plays]
    for playout in range(playouts):
        dealt = imagine(turn, key, playout, stuck)
        # A turn that was built by hand may have nothing to lay. The game has then drawn for it.
        waiting = (first := dealt.turn) is not None and first.number == turn.number
        for play, found in zip(plays, scores, strict=True):
            game = dealt.copy()
            strategies = [deepcopy(one) for one in seats]
            if waiting or play:
                game.step(play)
            while now := game.turn:
                game.step(strategies[game.mover].play(now))
            found.append(game.scores[turn.seat] - turn.scores[turn.seat])
    return [Estimate(found) for found in scores]
