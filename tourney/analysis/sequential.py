"""Where a comparison stands: its confidence sequence, read block by block up to a verdict."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tourney.analysis.games import games_of
from tourney.analysis.intervals import UNSEEN_DIFFERENCE, Floats, sequence_bar, sequence_p
from tourney.analysis.pairs import TOTALS
from tourney.tournament.manifest import Manifest
from tourney.tournament.settings import Measure

# Similar strategies differ in few blocks, so an early variance can be far too small.
FEWEST_BLOCKS = 100


def _error(n: Any, squares: Any, by: Measure) -> Any:
    return np.sqrt((squares + UNSEEN_DIFFERENCE[by] ** 2) / (np.maximum(n - 1, 1) * n))


def reach_after(n: Any, squares: Any, by: Measure) -> Floats:
    """Half of the interval's width. `squares` are those of the deviations from the mean."""
    return np.where(n > 1, _error(n, squares, by) * sequence_bar(n), np.inf)


@dataclass(frozen=True)
class Standing:
    """Where a comparison stands. The verdict is said of the first strategy."""

    verdict: str = "undecided"
    difference: float = 0.0
    ci_low: float = -math.inf
    ci_high: float = math.inf
    p: float = 1.0
    blocks: int = 0

    def blocks_to_decide(self, margin: float) -> float:
        """Roughly how many blocks in all bring a verdict, if the difference stays as it is."""
        if self.verdict != "undecided":
            return 0.0
        room = max(abs(self.difference), margin - abs(self.difference))
        if not room or self.blocks < 2:
            return math.inf
        needed = self.blocks * ((self.ci_high - self.difference) / room) ** 2
        return float(f"{max(FEWEST_BLOCKS, needed):.2g}")


class ConfidenceSequence:
    """Reads block differences in order, up to the first at which there is a verdict."""

    def __init__(self, margin: float, by: Measure = "points", most: float = math.inf) -> None:
        self.margin = margin
        self._most = most
        self._by: Measure = by
        self.standing = Standing()
        self._sum = self._squares = 0.0

    @classmethod
    def of(cls, manifest: Manifest) -> "ConfidenceSequence":
        config = manifest.config
        assert config.compare is not None
        # Without a field, an entrant's copies share its wins.
        most = {3: 0.75, 4: 0.5}.get(config.players, 1) if len(manifest.entrants) == 2 else 1
        return cls(config.compare.margin, config.by, most if config.by == "wins" else math.inf)

    @property
    def decided(self) -> bool:
        return self.standing.verdict != "undecided"

    def read(self, differences: Floats) -> pd.DataFrame:
        """Returns the interval after each difference that was read."""
        differences = differences[:0] if self.decided else differences
        n = self.standing.blocks + np.arange(1, len(differences) + 1)
        # Summed on from the totals so far, so that rounding does not depend on the batches.
        sums = np.cumsum(np.append(self._sum, differences))[1:]
        squares = np.cumsum(np.append(self._squares, differences**2))[1:]
        mean = sums / n
        reach = reach_after(n, squares - sums * mean, self._by)
        low, high = np.clip([mean - reach, mean + reach], -self._most, self._most)
        inside = (low > -self.margin) & (high < self.margin)
        ends = np.flatnonzero((n >= FEWEST_BLOCKS) & (inside | (low > 0) | (high < 0)))
        last = ends[0] if len(ends) else len(n) - 1
        if last >= 0:
            verdict = "equivalent" if inside[last] else "better" if low[last] > 0 else "worse"
            error = _error(n[last], squares[last] - sums[last] * mean[last], self._by)
            p = float(sequence_p(n[last], mean[last] / error))
            found = verdict if len(ends) else "undecided"
            self.standing = Standing(
                found, float(mean[last]), float(low[last]), float(high[last]), p, int(n[last])
            )
            self._sum = sums[last]
            self._squares = squares[last]
        return pd.DataFrame({"blocks": n, "difference": mean, "ci_low": low, "ci_high": high}).iloc[
            : last + 1
        ]


def block_means(rounds: pd.DataFrame, manifest: Manifest, label: str) -> Floats:
    """For each block, a strategy's mean per seat and game, in the run's measure."""
    config = manifest.config
    games = games_of(rounds, manifest.rules, config.players, config.rounds)
    own = games[games["strategy"] == label].groupby("block")[TOTALS[config.by]]
    return (own.sum() / own.size()).to_numpy(float)


def first_less_second(rounds: pd.DataFrame, manifest: Manifest) -> Floats:
    first, second = (block_means(rounds, manifest, label) for label in manifest.labels[:2])
    return first - second
