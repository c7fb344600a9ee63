"""The final: who beats whom, who is unbeaten, cycles, and the equilibrium.

`gains[a, b]` has, for each block, what a does better than an even share, alone at a table of b.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.optimize import linprog
from scipy.sparse.csgraph import shortest_path

from tourney.analysis.intervals import ALPHA, Floats
from tourney.analysis.ranks import Order
from tourney.jobs.league.ranking.yardstick import Yardstick, look_sizes
from tourney.tournament.settings import Measure

RESAMPLES = 100
MIXTURE = ["strategy", "weight", "weight_low", "weight_high", "in_mixture"]
Gains = Mapping[tuple[int, int], Floats]


def final_yardstick(
    by: Measure, planned: int, margin: float, finalists: int, players: int
) -> Yardstick:
    matches = finalists * (finalists - 1) // (2 if players == 2 else 1)
    return Yardstick(by, planned, margin, ALPHA / max(1, matches))


def _judged(gains: Floats, blocks: int, yardstick: Yardstick) -> tuple[float, float]:
    played = gains[:blocks]
    return float(played.mean()), float(yardstick.reach(blocks, blocks * played.var()))


def match_needs(gains: Floats, most: int, yardstick: Yardstick) -> int:
    """The blocks of the first look that settles a match, or that has not been played."""
    for blocks in look_sizes(most):
        if len(gains) < blocks or yardstick.settles(*_judged(gains, blocks, yardstick)):
            break
    return blocks


def challenge(gains: Floats, most: int, yardstick: Yardstick) -> tuple[int, float]:
    """The blocks that a match against the leader needs, and the gain if it is shown to be won.

    It ends early once even a hopeful guess at the gain could not be shown in `most` blocks.
    """
    for blocks in look_sizes(most):
        if len(gains) < blocks:
            break
        mean, reach = _judged(gains, blocks, yardstick)
        if mean > reach:
            return blocks, mean
        variance = gains[:blocks].var()
        if mean + 2 * np.sqrt(variance / blocks) < yardstick.reach(most, most * variance):
            break
    return blocks, 0.0


def _sign(gains: Floats, yardstick: Yardstick) -> int:
    """1 or -1 if a look has shown it, the latest first, and the match's interval agrees."""
    _, low, high = replace(yardstick, alpha=ALPHA).interval(gains)
    if low <= 0 <= high:
        return 0
    for blocks in reversed(look_sizes(len(gains)) if len(gains) else []):
        mean, reach = _judged(gains, blocks, yardstick)
        if abs(mean) > reach:
            return int(np.sign(mean))
    return 0


def cycles_in(beats: Order) -> list[list[int]]:
    """For each finalist that is on a cycle, the shortest one, in which each beats the next."""
    distance, before = shortest_path(beats.astype(float), unweighted=True, return_predecessors=True)
    found: dict[frozenset[int], list[int]] = {}
    for first in range(len(beats)):
        closing = np.where(beats[:, first], distance[first], np.inf)
        if np.isfinite(closing.min()):
            cycle = [int(closing.argmin())]
            while cycle[0] != first:
                cycle.insert(0, int(before[first, cycle[0]]))
            found.setdefault(frozenset(cycle), cycle)
    return list(found.values())


def best_mixture(payoffs: Floats) -> Floats:
    """The weights that no finalist gains against. The last unknown is the most that any does."""
    size = len(payoffs)
    solved = linprog(
        c=[*[0] * size, 1],
        A_ub=np.column_stack([payoffs, -np.ones(size)]),
        b_ub=np.zeros(size),
        A_eq=[[*[1] * size, 0]],
        b_eq=[1],
        bounds=[*[(0, 1)] * size, (None, None)],
    )
    weights = np.asarray(solved.x)[:size].clip(0)
    # Finalists that play alike share their weight, which the solver would give to any one of them.
    alike = (np.abs(payoffs[:, None] - payoffs).max(axis=2) < 1e-9).astype(float)
    return np.asarray(alike @ weights / alike.sum(axis=1))


def _equilibrium(labels: Sequence[str], gains: Gains) -> pd.DataFrame:
    payoffs = np.zeros((1 + RESAMPLES, len(labels), len(labels)))
    for (a, b), own in gains.items():
        if a < b:
            # Matches of one length get the same draws, since most have the same deals.
            rng = np.random.default_rng(len(own))
            again = [own[rng.integers(len(own), size=len(own))].mean() for _ in range(RESAMPLES)]
            payoffs[:, a, b] = [own.mean(), *again]
    weight, *resampled = (best_mixture(one - one.T) for one in payoffs)
    low, high = np.quantile(resampled, [ALPHA / 2, 1 - ALPHA / 2], axis=0)
    used = (np.array(resampled) > 1e-6).mean(axis=0)
    columns = [labels, *np.round([weight, low, high], 9), used]
    return pd.DataFrame(dict(zip(MIXTURE, columns, strict=True)))


@dataclass(frozen=True)
class Final:
    players: int
    labels: list[str]
    """The finalists, by rating."""
    gain: Floats
    """[a, b] is a's mean gain at a table of b, and nan if they have not played."""
    sign: Floats
    """1 or -1 where that is decided, and otherwise 0."""
    equilibrium: pd.DataFrame

    @property
    def complete(self) -> bool:
        return int(np.isnan(self.gain).sum()) == len(self.labels)

    @property
    def unbeaten(self) -> list[str]:
        """Those at whose table no finalist is shown to gain."""
        return [one for at, one in enumerate(self.labels) if not (self.sign[:, at] > 0).any()]

    @property
    def beats(self) -> Order:
        """[a, b]: a gains at a table of b, and b is not shown to gain at a table of a."""
        return (self.sign > 0) & ~(self.sign.T > 0)

    @property
    def cycles(self) -> list[list[str]]:
        return [[self.labels[one] for one in cycle] for cycle in cycles_in(self.beats)]


def final_of(labels: Sequence[str], gains: Gains, players: int, yardstick: Yardstick) -> Final:
    gain = np.full((len(labels),) * 2, np.nan)
    sign = np.zeros((len(labels),) * 2)
    for pair, own in gains.items():
        if len(own):
            gain[pair] = own.mean()
            sign[pair] = _sign(own, yardstick)
    solvable = players == 2 and all(map(len, gains.values()))
    mixture = _equilibrium(labels, gains) if solvable else pd.DataFrame(columns=MIXTURE)
    return Final(players, list(labels), gain, sign, mixture)
