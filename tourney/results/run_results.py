"""A run's results, read from its folder when they are first asked for."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from tourney.analysis.game_facts import thinking_of
from tourney.analysis.games import games_of
from tourney.analysis.summary import Summary, summarise
from tourney.analysis.totals import Totals, total_up
from tourney.errors import InputError
from tourney.report import alerts, tables
from tourney.report.alerts import Trouble, show_troubles
from tourney.report.commands import command, debug_words, replay_command
from tourney.report.game_record import Replays
from tourney.report.methods import methods
from tourney.report.terminal import say, show_table, tell, tell_verdict
from tourney.report.verdict import cautions, scope, verdict
from tourney.results.arrays import Arrays, arrays_of
from tourney.results.joining import joined_parts, require_joinable
from tourney.results.outcome import Outcome
from tourney.results.positions import Seen, positions, with_moves
from tourney.results.replay import replay
from tourney.results.turns import TURNS, notes_of, turns_in
from tourney.spelling import spelt_as
from tourney.store.outputs import Outputs
from tourney.store.part import SCHEMAS
from tourney.store.run_folder import DamagedPart, RunFolder
from tourney.tournament.schedule import Schedule

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from tourney.report.gallery import Drawers


_STRETCH = 200_000  # Rows that are analysed at a time.


class Results(Outcome):
    """The results of a tournament. Nothing here runs code from the run folder."""

    page_template = "report.html"

    def __init__(self, path: Path | RunFolder, *more: Path) -> None:
        """With `more`, the runs are joined. `folder` and `path` are then the first one's."""
        folders = [one if isinstance(one, RunFolder) else RunFolder(one) for one in (path, *more)]
        require_joinable(folders)
        self.folder = folders[0]
        self.path = self.folder.path
        self.paths = [folder.path for folder in folders]
        self.manifest = self.folder.manifest
        self._runs = [(folder, folder.survey()) for folder in folders]
        self._survey = self._runs[0][1]
        self._joined = joined_parts(self._runs)
        self._schedule = Schedule.of(self.manifest)
        if more:
            planned: dict[int, int] = {}
            for config in (folder.manifest.config for folder in folders):
                planned[config.seed] = max(
                    planned.get(config.seed, 0), self._schedule.whole(config.games)
                )
            self.manifest = self.manifest.with_settings(games=sum(planned.values()))

    def _parts(self, kind: str) -> Iterator[pa.Table]:
        for part in self._joined:
            try:
                yield part.read(kind, self.manifest)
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
        """`games` in parts, for runs that are too large to hold at once."""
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
        deaths = list(self._deaths["strategy"])
        return summarise(
            self.manifest, self._totals, [run.manifest for run, _ in self._runs], deaths
        )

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

    @property
    def _deaths(self) -> pd.DataFrame:
        return pd.concat(self._stretches("deaths"))

    def _firsts(self, kind: str) -> pd.DataFrame:
        firsts = (stretch.drop_duplicates("strategy") for stretch in self._stretches(kind))
        return pd.concat(firsts).drop_duplicates("strategy").reset_index(drop=True)

    def positions(self, strategy: str | None = None) -> Iterator[Seen]:
        """Lazily, every turn in which a strategy, or this one, was asked to play."""
        only = with_moves(self._joined, self.manifest, strategy)
        return positions(self._joined, self.manifest, only)

    def arrays(self, strategy: str | None = None) -> Arrays:
        """The turns of `positions`, in the same order, as arrays for training.

        They are the `observations`, the count of each tile `laid`, `round_score` and `block`.
        """
        only = with_moves(self._joined, self.manifest, strategy)
        return arrays_of(self._joined, self.manifest, only)

    def turn_stretches(self) -> Iterator[pd.DataFrame]:
        """`turns` in parts of whole games, for runs that are too large to hold at once."""
        return (one for part in self._joined for one in turns_in(part, self.manifest))

    @cached_property
    def turns(self) -> pd.DataFrame:
        """A row for each turn, forced draws too. The sizes are those after the turn."""
        empty = pd.DataFrame(columns=list(TURNS)).astype(TURNS)
        return pd.concat(list(self.turn_stretches()) or [empty], ignore_index=True)

    @cached_property
    def notes(self) -> pd.DataFrame:
        """A row for each turn with a `turn.note`, and a column for each key."""
        return notes_of(pd.concat(self._stretches("notes"), ignore_index=True))

    @property
    def methods(self) -> str:
        """A paragraph for a paper."""
        return methods(self.summary)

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

    def _unfinished(self) -> Iterator[str]:
        for folder, survey in self._runs:
            played = sum(map(len, survey.parts)) * self._schedule.games_per_block
            planned = self._schedule.whole(folder.manifest.config.games)
            if played < planned and not (self.manifest.is_sequential and self.summary.finished):
                yield alerts.unfinished(played, planned, folder.path)

    @property
    def finished(self) -> bool:
        """Whether all the games that were planned have been played."""
        return not any(self._unfinished())

    @property
    def shortfalls(self) -> list[str]:
        """What is damaged or unfinished, in words."""
        damage = [
            alerts.damaged(message, folder.path)
            for folder, survey in self._runs
            for message in survey.damage.values()
        ]
        return [*damage, *self._unfinished()]

    @property
    def troubles(self) -> list[Trouble]:
        return self.troubles_with(None)

    def troubles_with(self, embed: Callable[[int, int, int], str] | None) -> list[Trouble]:
        firsts = (self.faults, self.repeats, self._deaths.drop_duplicates("strategy"))
        found = alerts.troubles(self.summary, *firsts, self._debug_command, embed)
        return [*map(Trouble, self.shortfalls), *found]

    def plot(self, name: str = "standings", ax: "Axes | None" = None) -> "Figure":
        """standings, head_to_head, by_round, distributions, settling, seats or sweep."""
        available = self.drawers()
        return available[spelt_as(name, available, "plot")](ax=ax)

    def drawers(self) -> "Drawers":
        from tourney.report.gallery import drawers  # Loads matplotlib.

        return drawers(self.summary)

    def page_content(self, replays: Replays, outputs: Outputs) -> dict[str, Any]:
        """What a job's own `page_template` needs besides, or instead of, the usual."""
        return {}

    @property
    def findings(self) -> list[str]:
        """The verdict in sentences. The first is the answer."""
        return verdict(self.summary)

    def summary_json(self) -> dict[str, Any]:
        """Only what the seed decides: nothing here depends on the machine or the workers."""
        summary = self.summary
        return {
            "verdict": self.findings,
            "cautions": cautions(summary),
            "finished": summary.finished,
            "games": summary.games,
            "blocks": summary.blocks,
            "comparison": None,
            "standings": summary.standings,
            "pairs": summary.pairs,
            "game": summary.facts,
            "seats": summary.seats,
            "habits": summary.habits,
            "outcomes": summary.totals.outcomes,
        }

    def as_json(self) -> dict[str, Any]:
        return self.summary_json()

    def show(self) -> None:
        summary = self.summary
        show_troubles(self.troubles)
        say(f"{scope(summary)}\n", "bold")
        if summary.games:
            table = tables.standings(summary, brief=True)
            show_table(table.header, table.rows, table.names)
            say()
        tell_verdict(self.findings)
        for caution in cautions(summary):
            tell(caution, "yellow")
        say()

    def write_report(self, folder: Path | None = None) -> None:
        """Writes report.html, the plots and the tables, by default into the run's own folder."""
        from tourney.results.run_report import write_report  # Loads matplotlib.

        write_report(self, folder)

    def stored_runs(self) -> Iterator[RunFolder]:
        return (folder for folder, _ in self._runs)

    def locate(self, game: int) -> tuple[RunFolder, int]:
        """The folder that holds a game, and its number there."""
        size = self._schedule.games_per_block
        for part in self._joined:
            if int(game) // size in part.blocks:
                return part.folder, game - part.shift * size
        if len(self.paths) > 1:
            raise InputError(f"the joined runs have no game {game}")
        return self.folder, game

    def replay_command(self, game: int) -> str:
        folder, number = self.locate(game)
        return replay_command(folder.path, number, folder.manifest.config.record_moves)

    def _debug_command(self, fault: Mapping[str, Any]) -> str:
        """A program has no debugger of ours, so its game is only shown."""
        if (
            self.manifest.entrants[self.manifest.labels.index(fault["strategy"])].source.kind
            == "program"
        ):
            return self.replay_command(fault["game"])
        folder, number = self.locate(fault["game"])
        return command("replay", folder.path, *debug_words({**fault, "game": number}))

    def replay(self, game: int) -> dict[str, Any]:
        """One game, as `tourney replay --json` prints it."""
        return replay(*self.locate(game)).as_json() | {"game": game}

    def __repr__(self) -> str:
        table = tables.standings(self.summary, brief=True)
        return "\n".join([scope(self.summary), str(table), *self._sentences])

    @property
    def _sentences(self) -> list[str]:
        return [trouble.text for trouble in self.troubles] + self.findings + cautions(self.summary)

    def _repr_html_(self) -> str:
        from tourney.report.pages import notebook_view

        return notebook_view(scope(self.summary), tables.standings(self.summary), self._sentences)
