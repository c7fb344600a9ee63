"""Play goes in stages, and an interval has to hold however many of them are looked at."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tourney.analysis.intervals import ALPHA, Floats
from tourney.analysis.sequential import UNSEEN_DIFFERENCE, sequential_reach
from tourney.tournament.manifest import Measure

FIRST_STAGE = 16  # Blocks. Each stage doubles them.
_TIGHTEST_AT = 64


def stages(most: int) -> list[int]:
    """The blocks played by the end of each stage."""
    doubling = (FIRST_STAGE << stage for stage in range(most.bit_length()))
    return [*(blocks for blocks in doubling if blocks < most), most]


@dataclass(frozen=True)
class Yardstick:
    """How means over blocks are judged. Each block is itself the mean of so many `matches`."""

    by: Measure
    margin: float = 0.0
    alpha: float = ALPHA
    matches: int = 1

    def reach(self, blocks: Any, squares: Any) -> Floats:
        """Half the width of the interval."""
        unseen = UNSEEN_DIFFERENCE[self.by] / self.matches
        return sequential_reach(blocks, np.maximum(squares, 0), unseen, self.alpha, _TIGHTEST_AT)

    def interval(self, values: Floats) -> tuple[float, float, float]:
        """The mean, and the ends of its interval."""
        if not len(values):
            return np.nan, np.nan, np.nan
        mean = float(values.mean())
        reach = float(self.reach(len(values), ((values - mean) ** 2).sum()))
        return mean, mean - reach, mean + reach

    def settles(self, mean: Any, reach: Any) -> Any:
        """Whether a difference is shown to have a sign, or to be within the margin."""
        return (np.abs(mean) > reach) | (np.abs(mean) + reach < self.margin)
