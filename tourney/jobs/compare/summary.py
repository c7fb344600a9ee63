"""A comparison's tables. It stops when it sees a result, so its interval allows for that."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tourney.analysis.pairs import differences
from tourney.analysis.sequential import ConfidenceSequence, Standing, what_is_read
from tourney.analysis.standings import RANKED, with_ranks
from tourney.analysis.summary import Summary
from tourney.analysis.totals import Totals
from tourney.report.numerals import UNITS
from tourney.tournament.manifest import Manifest
from tourney.tournament.schedule import Schedule


@dataclass(frozen=True)
class SequentialSummary(Summary):
    standing: Standing
    margin: float
    narrowing: pd.DataFrame
    """The sequential interval at growing numbers of games."""

    @property
    def finished(self) -> bool:
        return super().finished or self.is_decided

    @property
    def is_decided(self) -> bool:
        return self.standing.verdict != "undecided"


def margin_of(manifest: Manifest) -> float:
    assert manifest.config.compare is not None
    return manifest.config.compare.margin


def _sequential(totals: Totals, manifest: Manifest) -> tuple[Standing, pd.DataFrame]:
    two = totals.blocks[totals.blocks["strategy"].cat.codes < 2]
    # After a gap, the blocks are not those that an unbroken comparison would have read next.
    unbroken = int((totals.overall["block"].to_numpy() == np.arange(len(totals.overall))).sum())
    sequence = ConfidenceSequence.of(manifest)
    read = (differences(two, by)["difference"].to_numpy() for by in what_is_read(manifest))
    path = sequence.read(*(one[:unbroken] for one in read))
    if len(path):
        shown = np.geomspace(max(1, len(path) // 50), len(path), 200).round().astype(int)
        path = path.iloc[np.unique(shown) - 1]
    size = Schedule.of(manifest).games_per_block
    return sequence.standing, path.assign(games=path["blocks"] * size)


def sequential_summary(usual: Summary) -> SequentialSummary:
    manifest = usual.manifest
    margin = margin_of(manifest)
    size = Schedule.of(manifest).games_per_block
    standing, narrowing = _sequential(usual.totals, manifest)
    decided = standing.verdict in ("better", "worse")
    pairs = usual.pairs.iloc[:1].assign(
        difference=standing.difference,
        ci_low=standing.ci_low,
        ci_high=standing.ci_high,
        p_holm=standing.p,
        decided=decided,
        games_to_decide=standing.blocks_to_decide(margin) * size,
    )
    gaps = pd.concat([pairs[usual.gaps.columns], usual.gaps.iloc[1:]], ignore_index=True)
    standings = with_ranks(usual.standings, gaps, len(manifest.entrants))[usual.standings.columns]
    if len(manifest.entrants) == len(standings) == 2:
        # What one gains the other loses, so their own intervals are a share of that one.
        config = manifest.config
        share = 4 / 9 if config.players == 3 else 1 / 2
        ends = share * np.array([standing.ci_low, standing.ci_high])
        is_first = (standings[["strategy"]] == manifest.labels[0]).to_numpy()
        even = UNITS[config.by].even(config.players)
        standings[list(RANKED[config.by][1:])] = even + np.where(is_first, ends, 0 - ends[::-1])
    tables: dict[str, Any] = vars(usual) | {"pairs": pairs, "gaps": gaps, "standings": standings}
    return SequentialSummary(**tables, standing=standing, margin=margin, narrowing=narrowing)
