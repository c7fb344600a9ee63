"""A match, boiled down to a few numbers for each block."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pyarrow as pa

from tourney.analysis.games import ranks_and_shares
from tourney.analysis.intervals import Floats
from tourney.tournament.manifest import Manifest
from tourney.tournament.settings import Measure

POINTS, WINS, FAULTS, OPPONENT_FAULTS, DEATHS, OPPONENT_DEATHS = range(COLUMNS := 6)


@dataclass(frozen=True)
class MatchScores:
    """A row for each block from 0: points and wins a game, and each side's faults and deaths."""

    rows: Floats = field(default_factory=lambda: np.zeros((0, COLUMNS)))

    def __len__(self) -> int:
        return len(self.rows)

    def of(self, by: Measure) -> Floats:
        return self.rows[:, WINS if by == "wins" else POINTS]

    def until(self, blocks: int) -> "MatchScores":
        return MatchScores(self.rows[:blocks])

    def mirrored(self) -> "MatchScores":
        """As the opponent sees a match at two seats."""
        points, wins = self.rows.T[:2]
        mishaps = self.rows[:, [OPPONENT_FAULTS, FAULTS, OPPONENT_DEATHS, DEATHS]]
        return MatchScores(np.column_stack([0 - points, 1 - wins, mishaps]))

    def extended(self, results: pa.Table, deaths: pa.Table, manifest: Manifest) -> Self:
        """With the blocks of `results` added."""
        players = manifest.config.players
        score, won, faults = (
            results[name]
            .to_numpy()
            .reshape(-1, manifest.config.rounds, players)
            .sum(axis=1, dtype=np.int64)
            for name in ("score", "won", "faults")
        )
        share = ranks_and_shares(score, won, manifest.rules)[1]
        # In a block's nth game, the entrant has the nth seat.
        points, wins, own = (
            one.reshape(-1, players, players).trace(axis1=1, axis2=2)
            for one in (score, share, faults)
        )
        others = faults.reshape(-1, players * players).sum(axis=1) - own
        died = np.zeros((len(own), 2))
        for death in deaths.to_pylist():
            died[death["block"] - len(self), int(death["strategy"] != manifest.labels[0])] += 1
        rows = np.column_stack([points / players, wins / players, own, others, died])
        return type(self)(np.vstack([self.rows, rows]))
