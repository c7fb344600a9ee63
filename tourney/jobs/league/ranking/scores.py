"""A match, boiled down to a few numbers for each block."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tourney.analysis.games import ranks_and_shares
from tourney.analysis.intervals import Floats
from tourney.analysis.skill import steady_skill
from tourney.tournament.manifest import Manifest
from tourney.tournament.settings import Measure

POINTS, WINS, FAULTS, OPPONENT_FAULTS, DEATHS, OPPONENT_DEATHS = range(6)
LUCK, CALLS, OPPONENT_CALLS, RETRIES, OPPONENT_RETRIES = range(6, COLUMNS := 11)


@dataclass(frozen=True)
class MatchScores:
    """A row for each block from 0: points, wins and luck a game, and each side's counts."""

    rows: Floats = field(default_factory=lambda: np.zeros((0, COLUMNS)))

    def __len__(self) -> int:
        return len(self.rows)

    def of(self, by: Measure) -> Floats:
        if by == "skill":
            return steady_skill(self.rows[:, POINTS], self.rows[:, LUCK])
        return self.rows[:, WINS if by == "wins" else POINTS]

    def until(self, blocks: int) -> "MatchScores":
        return MatchScores(self.rows[:blocks])

    def mirrored(self) -> "MatchScores":
        """As the opponent sees a match at two seats."""
        points, wins = self.rows.T[:2]
        mishaps = self.rows[:, [OPPONENT_FAULTS, FAULTS, OPPONENT_DEATHS, DEATHS]]
        calls = self.rows[:, [OPPONENT_CALLS, CALLS, OPPONENT_RETRIES, RETRIES]]
        luck = 0 - self.rows[:, LUCK]
        return MatchScores(np.column_stack([0 - points, 1 - wins, mishaps, luck, calls]))

    def extended(self, tables: Mapping[str, pa.Table], manifest: Manifest) -> Self:
        """With the blocks of a part added."""
        players = manifest.config.players
        results = tables["results"]

        def summed(name: str, kind: type = np.int64) -> NDArray[Any]:
            column = results[name].to_numpy().reshape(-1, manifest.config.rounds, players)
            return np.asarray(np.nansum(column, axis=1, dtype=kind))

        def own(games: NDArray[Any]) -> NDArray[Any]:
            """In a block's nth game, the entrant has the nth seat."""
            return np.asarray(games.reshape(-1, players, players).trace(axis1=1, axis2=2))

        def sides(games: NDArray[Any]) -> NDArray[Any]:
            return np.column_stack(
                [own(games), games.reshape(-1, players**2).sum(axis=1) - own(games)]
            )

        def counted(rows: Iterable[dict[str, Any]]) -> Floats:
            found = np.zeros((len(points), 2))
            for row in rows:
                side = int(row["strategy"] != manifest.labels[0])
                found[row["block"] - len(self), side] += row.get("retries", 1)
            return found

        score = summed("score")
        points = own(score) / players
        wins = own(ranks_and_shares(score, summed("won"), manifest.rules)[1]) / players
        luck = own(summed("luck", float)) / players if "luck" in results.column_names else 0 * wins
        retries = counted(tables["timings"].to_pylist() if manifest.unrepeatable else ())
        mishaps = [sides(summed("faults")), counted(tables["deaths"].to_pylist())]
        rows = [points, wins, *mishaps, luck, sides(summed("moves")) + retries, retries]
        return type(self)(np.vstack([self.rows, np.column_stack(rows)]))
