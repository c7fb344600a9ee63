"""All the tables of a run's report."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from tourney.analysis.game_facts import facts_of, habits_of, seats_of
from tourney.analysis.pairs import pairs_of, seen_from
from tourney.analysis.skill import with_skill
from tourney.analysis.standings import settling, standings_of, with_ranks
from tourney.analysis.totals import Totals
from tourney.tournament.manifest import Manifest
from tourney.tournament.schedule import Schedule


@dataclass(frozen=True)
class Summary:
    manifest: Manifest
    runs: Sequence[Manifest]
    """The stored runs that the games are from. Only joined results have more than one."""
    games: int
    blocks: int
    planned_games: int
    standings: pd.DataFrame
    pairs: pd.DataFrame
    gaps: pd.DataFrame
    """The difference between each two strategies' standings, on which the ranks rest."""
    totals: Totals
    luck_removed: float
    """The share of the variance that skill takes out, as far as the luck is known."""

    @property
    def is_decided(self) -> bool:
        return bool(self.pairs["decided"].all())

    @cached_property
    def facts(self) -> pd.DataFrame:
        return facts_of(self.totals.overall, self.manifest.is_open_ended)

    @cached_property
    def seats(self) -> pd.DataFrame:
        manifest = self.manifest
        return seats_of(self.totals.overall, manifest.config.players, manifest.is_open_ended)

    @cached_property
    def habits(self) -> pd.DataFrame:
        return habits_of(self.totals.blocks, self.manifest.config.rounds)

    @cached_property
    def settling(self) -> pd.DataFrame:
        size = Schedule.of(self.manifest).games_per_block
        return settling(self.totals.blocks, size, self.manifest.config.by)

    @property
    def finished(self) -> bool:
        return self.games >= self.planned_games

    def versus(self, label: str, overall: bool = False) -> pd.DataFrame:
        """One strategy's pairs, or its `overall` gaps, with it as `a`. The best are first."""
        both = seen_from(self.gaps if overall else self.pairs)
        own = both[both["a"] == label].set_index("b", drop=False)
        return own.loc[
            [other for other in self.standings["strategy"] if other in own.index]
        ].reset_index(drop=True)


def _with_sweeps(standings: pd.DataFrame, manifest: Manifest) -> pd.DataFrame:
    """With a column for each swept parameter, which is empty for entrants of other SPECs."""
    for key in dict.fromkeys(key for one in manifest.entrants for key in one.swept):
        values = {one.label: one.swept.get(key) for one in manifest.entrants}
        column = f"parameter_{key}" if key in standings else key
        standings[column] = [values[label] for label in standings["strategy"]]
    return standings


def summarise(
    manifest: Manifest,
    totals: Totals,
    runs: Sequence[Manifest] = (),
    deaths: Sequence[str] = (),
    retries: Mapping[str, int] | None = None,
) -> Summary:
    """`deaths` has an entrant's label for each time that its process died."""
    config = manifest.config
    schedule = Schedule.of(manifest)
    games = len(totals.overall) * schedule.games_per_block
    sequential = manifest.is_open_ended
    removed = 0.0
    if config.by == "skill" or totals.blocks["luck"].any():
        blocks, removed = with_skill(totals.blocks, manifest.is_sequential)
        totals = replace(totals, blocks=blocks)
    pairs = pairs_of(totals.blocks, games, config.by, sequential)
    cycled = not (manifest.subject or config.seat_by_seat)
    standings, gaps = standings_of(
        totals.blocks, config.players, config.rounds, config.by, cycled, sequential
    )
    entrants = len(manifest.entrants)
    if (entrants == 2 or (entrants <= config.players and cycled)) and len(pairs):
        # All sit at every table, so a gap and a pair are one question.
        agree = np.sign(gaps["difference"]) == np.sign(pairs["difference"])
        gaps = pairs[gaps.columns].assign(decided=pairs["decided"] & agree)
    elif config.challenger and len(
        pairs
    ):  # Too few blocks that differ are as little to go on for its rank.
        thin = {(pair.a, pair.b) for pair in pairs[~pairs["trusted"]].itertuples()}
        gaps.loc[[pair in thin for pair in zip(gaps["a"], gaps["b"], strict=True)], "decided"] = (
            False
        )
    ranked = with_ranks(standings, gaps, len(manifest.entrants))
    died = Counter(deaths)
    ranked["deaths"] = np.array([died[label] for label in ranked["strategy"]], np.int64)
    moves = totals.blocks.groupby("strategy", observed=True)["moves"].sum().to_dict()
    again = np.array([(retries or {}).get(label, 0) for label in ranked["strategy"]], np.int64)
    ranked["calls"] = again + np.array([moves[label] for label in ranked["strategy"]], np.int64)
    ranked["retries"] = again
    return Summary(
        luck_removed=removed,
        manifest=manifest,
        runs=runs or [manifest],
        games=games,
        blocks=len(totals.overall),
        planned_games=schedule.whole(config.games),
        standings=_with_sweeps(ranked, manifest),
        gaps=gaps,
        pairs=pairs,
        totals=totals,
    )
