"""Where a comparison stands: its confidence sequence, read block by block up to a verdict."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tourney.analysis.games import games_of
from tourney.analysis.intervals import UNSEEN_DIFFERENCE, Floats, sequence_bar, sequence_p
from tourney.analysis.pairs import TOTALS
from tourney.analysis.skill import beta, steady_skill
from tourney.tournament.manifest import Manifest
from tourney.tournament.schedule import Schedule
from tourney.tournament.settings import Measure

# Similar strategies differ in few blocks, so an early variance can be far too small.
FEWEST_BLOCKS = 100
_OF_SKILL = ("points", "luck")


def _error(n: Any, squares: Any, by: Measure) -> Any:
    return np.sqrt((squares + UNSEEN_DIFFERENCE[by] ** 2) / (np.maximum(n - 1, 1) * n))


def reach_after(n: Any, squares: Any, by: Measure) -> Floats:
    """Half of the interval's width. `squares` are those of the deviations from the mean."""
    return np.where(n > 1, _error(n, squares, by) * sequence_bar(n), np.inf)


def skill_looks(most: int) -> list[int]:
    """The luck of blocks follows their play, so by skill a verdict can only come at these."""
    looks = [FEWEST_BLOCKS]
    while looks[-1] < most:
        looks.append(looks[-1] + looks[-1] // 10)
    return [*looks[:-1], most]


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

    def __init__(
        self,
        margin: float,
        by: Measure = "points",
        most: float = math.inf,
        looks: Sequence[int] | None = None,
    ) -> None:
        self._looks = looks
        self.margin = margin
        self._most = most
        self._by: Measure = by
        self.standing = Standing()
        self._sums = np.zeros((5, 1))

    @classmethod
    def of(cls, manifest: Manifest) -> "ConfidenceSequence":
        config = manifest.config
        assert config.compare is not None
        # Without a field, an entrant's copies share its wins.
        most = {3: 0.75, 4: 0.5}.get(config.players, 1) if len(manifest.entrants) == 2 else 1
        blocks = Schedule.of(manifest).blocks_for(config.games)
        looks = skill_looks(blocks) if config.by == "skill" else None
        return cls(
            config.compare.margin, config.by, most if config.by == "wins" else math.inf, looks
        )

    @property
    def decided(self) -> bool:
        return self.standing.verdict != "undecided"

    def read(self, differences: Floats, lucks: Floats | None = None) -> pd.DataFrame:
        """Returns the interval after each difference that was read, less its share of `lucks`."""
        differences = differences[:0] if self.decided else differences
        n = self.standing.blocks + np.arange(1, len(differences) + 1)
        # Summed on from the totals so far, so that rounding does not depend on the batches.
        lucks = np.zeros(len(n)) if lucks is None else lucks[: len(n)]
        terms = [differences, differences**2, lucks, lucks**2, lucks * differences]
        totals = np.hstack([self._sums, terms]).cumsum(axis=1)[:, 1:]
        sums, squares, luck, luck_squares, products = totals
        share = beta(products - sums * luck / n, luck_squares - luck**2 / n)
        sums, squares = (
            sums - share * luck,
            squares - 2 * share * products + share**2 * luck_squares,
        )
        mean = sums / n
        reach = reach_after(n, squares - sums * mean, self._by)
        low, high = np.clip([mean - reach, mean + reach], -self._most, self._most)
        inside = (low > -self.margin) & (high < self.margin)
        may_end = (n >= FEWEST_BLOCKS) & (np.isin(n, self._looks) if self._looks else True)
        ends = np.flatnonzero(may_end & (inside | (low > 0) | (high < 0)))
        last = ends[0] if len(ends) else len(n) - 1
        if last >= 0:
            verdict = "equivalent" if inside[last] else "better" if low[last] > 0 else "worse"
            error = _error(n[last], squares[last] - sums[last] * mean[last], self._by)
            p = float(sequence_p(n[last], mean[last] / error))
            found = verdict if len(ends) else "undecided"
            self.standing = Standing(
                found, float(mean[last]), float(low[last]), float(high[last]), p, int(n[last])
            )
            self._sums = totals[:, [last]]
        return pd.DataFrame({"blocks": n, "difference": mean, "ci_low": low, "ci_high": high}).iloc[
            : last + 1
        ]


def block_means(rounds: pd.DataFrame, manifest: Manifest, label: str, by: str = "") -> Floats:
    """For each block, a strategy's mean per seat and game, by default in the run's measure."""
    config = manifest.config
    if (by := by or config.by) == "skill":
        return steady_skill(*(block_means(rounds, manifest, label, one) for one in _OF_SKILL))
    games = games_of(rounds, manifest.rules, config.players, config.rounds)
    own = games[games["strategy"] == label].groupby("block")[TOTALS[by]]
    return (own.sum() / own.size()).to_numpy(float)


def first_less_second(rounds: pd.DataFrame, manifest: Manifest, by: str = "") -> Floats:
    if (by := by or manifest.config.by) == "skill":
        return steady_skill(*(first_less_second(rounds, manifest, one) for one in _OF_SKILL))
    first, second = (block_means(rounds, manifest, label, by) for label in manifest.labels[:2])
    return first - second


def what_is_read(manifest: Manifest) -> Sequence[str]:
    """The kinds of difference that a comparison's sequence reads."""
    return _OF_SKILL if manifest.config.by == "skill" else [manifest.config.by]
