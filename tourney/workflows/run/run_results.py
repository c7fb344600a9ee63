"""A run's results, read from its folder when they are first asked for."""

from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from tourney.analysis.game_facts import thinking_of
from tourney.analysis.games import games_of
from tourney.analysis.summary import Summary, summarise
from tourney.analysis.totals import Totals, total_up
from tourney.report import tables
from tourney.report.alerts import Trouble, troubles
from tourney.report.verdict import cautions, scope, verdict
from tourney.spelling import spelt_as
from tourney.store.part import SCHEMAS
from tourney.store.run_folder import DamagedPart, RunFolder
from tourney.tournament.schedule import Schedule
from tourney.workflows.replay import replay
from tourney.workflows.run.positions import Seen, positions

if TYPE_CHECKING:
    from matplotlib.figure import Figure


_STRETCH = 200_000  # Rows that are analysed at a time.


class Results:
    """The results of a tournament. Nothing here runs code from the run folder."""

    def __init__(self, path: Path | RunFolder) -> None:
        self.folder = path if isinstance(path, RunFolder) else RunFolder(path)
        self.path = self.folder.path
        self.manifest = self.folder.manifest
        self._survey = self.folder.survey()
        schedule = Schedule.of(self.manifest)
        self._played = sum(map(len, self._survey.parts)) * schedule.games_per_block
        self._planned = schedule.whole(self.manifest.config.games)

    def _parts(self, kind: str) -> Iterator[pa.Table]:
        for blocks in self._survey.parts:
            try:
                yield self.folder.read(kind, blocks)
            except DamagedPart:
                if kind == "results":
                    raise

    def _stretches(self, kind: str = "results") -> Iterator[pd.DataFrame]:
        held = [SCHEMAS[kind].empty_table()]
        rows = 0
        for table in self._parts(kind):
            if rows >= _STRETCH:
                yield pa.concat_tables(held).to_pandas()
                held = []
                rows = 0
            held.append(table)
            rows += len(table)
        yield pa.concat_tables(held).to_pandas()

    def game_stretches(self) -> Iterator[pd.DataFrame]:
        """`games` in pieces, for runs that are too large to hold at once."""
        config = self.manifest.config
        return (
            games_of(rounds, self.manifest.rules, config.players, config.rounds)
            for rounds in self._stretches()
        )

    @cached_property
    def rounds(self) -> pd.DataFrame:
        """A row for each seat in each round."""
        return pd.concat(self._stretches(), ignore_index=True)

    @cached_property
    def games(self) -> pd.DataFrame:
        """A row for each seat in each game."""
        return pd.concat(self.game_stretches(), ignore_index=True)

    @cached_property
    def _totals(self) -> Totals:
        manifest = self.manifest
        return total_up(
            self._stretches(),
            manifest.labels,
            manifest.rules,
            manifest.config.players,
            manifest.config.rounds,
        )

    @cached_property
    def summary(self) -> Summary:
        """Every table of the report."""
        return summarise(self.manifest, self._totals)

    @property
    def standings(self) -> pd.DataFrame:
        """A row for each strategy, the highest mean score first."""
        return self.summary.standings.copy()

    @property
    def pairs(self) -> pd.DataFrame:
        """A row for each pair of strategies that met."""
        return self.summary.pairs.copy()

    @cached_property
    def faults(self) -> pd.DataFrame:
        """The first fault of each strategy. `rounds` and `standings` count them all."""
        return self._firsts("faults")

    @cached_property
    def repeats(self) -> pd.DataFrame:
        """For each strategy whose games do not repeat, the first turn that went differently."""
        return self._firsts("repeats")

    def _firsts(self, kind: str) -> pd.DataFrame:
        firsts = (stretch.drop_duplicates("strategy") for stretch in self._stretches(kind))
        return pd.concat(firsts).drop_duplicates("strategy").reset_index(drop=True)

    def positions(self, strategy: str | None = None) -> Iterator[Seen]:
        """Lazily, every turn in which a strategy, or this one, was asked to play."""
        return positions(self.folder, self._survey.parts, strategy)

    @cached_property
    def timings(self) -> pd.DataFrame:
        """Thinking time by strategy. Unlike the rest, it differs from run to run."""
        sums = (
            part.groupby("strategy", as_index=False)[["seconds"]].sum()
            for part in self._stretches("timings")
        )
        return thinking_of(pd.concat(sums), self._totals.blocks)

    @property
    def thinking_table(self) -> tables.Table:
        seats = self._totals.blocks.groupby("strategy", observed=True)["seats"].sum()
        held = {str(label): count for label, count in seats.items()}
        return tables.thinking(self.timings, held, bool(self.manifest.config.clock))

    @property
    def finished(self) -> bool:
        return self._played >= self._planned or bool(
            self.manifest.config.compare and self.summary.finished
        )

    @property
    def troubles(self) -> list[Trouble]:
        return self.troubles_with(None)

    def troubles_with(self, embed: Callable[[int, int, int], str] | None) -> list[Trouble]:
        damage = self._survey.damage.values()
        return troubles(self.summary, self.faults, self.repeats, damage, self.path, embed)

    def plot(self, name: str = "standings") -> "Figure":
        """standings, head_to_head, by_round, distributions, settling or seats."""
        from tourney.report.gallery import drawers

        available = drawers(self.summary)
        return available[spelt_as(name, available, "plot")]()

    def replay(self, game: int) -> dict[str, Any]:
        """One game, as `tourney replay --json` prints it."""
        return replay(self.folder, game).as_json()

    def __repr__(self) -> str:
        table = tables.standings(self.summary, brief=True)
        shown = (
            pd.DataFrame(table.rows, columns=table.header).to_string(index=False)
            if table.rows
            else ""
        )
        return "\n".join([scope(self.summary), shown, *self._sentences])

    @property
    def _sentences(self) -> list[str]:
        return (
            [trouble.text for trouble in self.troubles]
            + verdict(self.summary)
            + cautions(self.summary)
        )

    def _repr_html_(self) -> str:
        from tourney.report.pages import notebook_view

        return notebook_view(scope(self.summary), tables.standings(self.summary), self._sentences)
