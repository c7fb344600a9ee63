"""A run's results, read from its folder when they are first asked for."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Self

import pandas as pd
import pyarrow as pa

from tourney.analysis.game_facts import thinking_of
from tourney.analysis.games import games_of
from tourney.analysis.pairs import FEWEST_DIFFERING
from tourney.analysis.summary import Summary, summarise
from tourney.analysis.totals import Totals, total_up
from tourney.errors import InputError
from tourney.report import cautions
from tourney.report.commands import command, debug_words, replay_command, to_go_on
from tourney.report.content import Caution, Report, Watch
from tourney.report.numerals import rows, signed
from tourney.report.tournament import tournament_report
from tourney.results.arrays import Arrays, arrays_of
from tourney.results.joining import joined_parts, require_joinable
from tourney.results.outcome import File, Outcome
from tourney.results.positions import Seen, positions, with_moves
from tourney.results.turns import TURNS, cut_turns, notes_of, turns_in
from tourney.results.watching import FIRST_FAULT, Replay, watch
from tourney.store.part import SCHEMAS
from tourney.store.run_folder import DamagedPart, RunFolder
from tourney.tournament.schedule import Schedule
from tourney.tournament.settings import Measure

_STRETCH = 200_000  # Rows that are analysed at a time.
_LUCK = SCHEMAS["luck"].field("luck")
SLOW_SECONDS = 0.05  # Of an entrant's thinking in a round, where skill costs a fraction of that.


def _frame(tables: list[pa.Table]) -> pd.DataFrame:
    table = pa.concat_tables(tables)
    is_unknown = "luck" in table.column_names and table["luck"].null_count == len(table)
    frame: pd.DataFrame = (table.drop_columns("luck") if is_unknown else table).to_pandas()
    return frame


def is_slow(run: RunFolder) -> bool:
    """Whether an entrant's games are dear, and there are enough to tell what skill would save."""
    parts = list(islice(run.parts(), 2 * FEWEST_DIFFERING))
    if sum(map(len, parts)) < FEWEST_DIFFERING or run.manifest.unrepeatable:
        return sum(map(len, parts)) >= FEWEST_DIFFERING
    with suppress(DamagedPart):
        timings = pa.concat_tables(run.read("timings", part) for part in parts).to_pandas()
        rounds = run.manifest.config.rounds * run.manifest.config.players
        return bool(timings.groupby("strategy")["seconds"].median().max() > SLOW_SECONDS * rounds)
    return False


class Results(Outcome):
    """The results of a tournament. Nothing here runs code from the run folder."""

    def __init__(self, path: Path | RunFolder, *more: Path | RunFolder) -> None:
        """With `more`, the runs are joined. `folder` and `path` are then the first one's."""
        folders = [one if isinstance(one, RunFolder) else RunFolder(one) for one in (path, *more)]
        require_joinable(folders)
        self.folder = folders[0]
        self.path = self.folder.path
        self.manifest = self.folder.manifest
        self.by = self.manifest.config.by
        self._runs = [(folder, folder.survey()) for folder in folders]
        self._survey = self._runs[0][1]
        self._joined = joined_parts(self._runs)
        self._schedule = Schedule.of(self.manifest)
        if more:
            configs = [folder.manifest.config for folder in folders]
            planned = Counter[int]()  # Runs of one seed share their games.
            for config in configs:
                planned |= Counter({config.seed: self._schedule.whole(config.games)})
            earlier = [size for config in configs for size in config.earlier_games]
            games = planned.total()
            self.manifest = self.manifest.with_settings(games=games, earlier_games=earlier)

    def seen_by(self, by: Measure) -> Self:
        if self.manifest.is_sequential:
            return super().seen_by(by)
        other = type(self)(*(folder for folder, _ in self._runs))
        other.manifest = other.manifest.with_settings(by=by)
        other.by = by
        return other

    def _parts(self, kind: str) -> Iterator[pa.Table]:
        for part in self._joined:
            try:
                yield part.read(kind, self.manifest)
            except DamagedPart:
                if kind == "results":
                    raise

    def _stretches(self, kind: str = "results") -> Iterator[pd.DataFrame]:
        schema = SCHEMAS[kind]
        held = [(schema.append(_LUCK) if kind == "results" else schema).empty_table()]
        rows = 0
        for table in self._parts(kind):
            if rows >= _STRETCH:
                yield _frame(held)
                held = []
                rows = 0
            held.append(table)
            rows += len(table)
        yield _frame(held)

    def game_stretches(self) -> Iterator[pd.DataFrame]:
        """`games` in parts, for runs that are too large to hold at once."""
        shape = (self.manifest.config.players, self.manifest.config.rounds)
        return (games_of(rounds, self.manifest.rules, *shape) for rounds in self._stretches())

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
        return total_up(self._stretches(), self.manifest)

    @cached_property
    def summary(self) -> Summary:
        """Every table of the report."""
        deaths = list(self._deaths["strategy"])
        retries = Counter[Any]()
        for part in self._stretches("timings") if self.manifest.unrepeatable else ():
            retries.update(part.groupby("strategy")["retries"].sum().to_dict())
        runs = [run.manifest for run, _ in self._runs]
        return summarise(self.manifest, self._totals, runs, deaths, retries)

    @property
    def standings(self) -> pd.DataFrame:
        """A row for each strategy, the best first."""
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
        return (seen for part in self._joined for seen in positions(part, self.manifest, only))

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

    @cached_property
    def timings(self) -> pd.DataFrame:
        """Thinking time by strategy. Unlike the rest, it differs from run to run."""
        parts = (part.groupby("strategy", as_index=False) for part in self._stretches("timings"))
        return thinking_of(pd.concat(one[["seconds"]].sum() for one in parts), self._totals.blocks)

    def _unfinished(self) -> Iterator[str]:
        for folder, survey in self._runs:
            played = sum(map(len, survey.parts)) * self._schedule.games_per_block
            planned = self._schedule.whole(folder.manifest.config.games)
            if played < planned and not (self.manifest.is_sequential and self.summary.finished):
                way_on = to_go_on("resume", folder.path, self.manifest.entrants)
                yield f"This run is unfinished: it has {played:,} of {planned:,} games. {way_on}"

    @property
    def finished(self) -> bool:
        """Whether all the games that were planned have been played."""
        return not any(self._unfinished())

    @property
    def shortfalls(self) -> list[str]:
        """What is damaged or unfinished, in words."""
        damage = [
            f"{message}. To play its blocks again: {command('resume', folder.path)}"
            for folder, survey in self._runs
            for message in survey.damage.values()
        ]
        return [*damage, *self._unfinished()]

    @property
    def folders(self) -> list[Path]:
        return [folder.path for folder, _ in self._runs]

    @property
    def troubles(self) -> list[Caution]:
        found = [*map(Caution, self.shortfalls), *map(cautions.of_repeats, rows(self.repeats))]
        firsts: Any = {fault["strategy"]: fault for fault in self.faults.to_dict("records")}
        deaths = self._deaths.drop_duplicates("strategy").set_index("strategy")["cause"]
        rules = self.manifest.rules
        for row in rows(self.summary.standings):
            if row.faults:
                first = firsts.get(row.strategy)
                shown = first and self._fault_to_watch(first)
                found.append(cautions.of_faults(row.strategy, row.faults, rules, first, shown))
            if row.deaths:
                found.append(cautions.of_deaths(row.strategy, row.deaths, deaths[row.strategy]))
        return found

    def _watch(self, caption: str, game: int, **more: Any) -> Watch:
        folder, number = self._locate(game)
        way = replay_command(folder.path, number, folder.manifest.config.record_moves)
        return watch(caption, folder, number, shown_as=game, command=way, **more)

    def _fault_to_watch(self, fault: Mapping[str, Any]) -> Watch:
        """A program has no debugger of ours, so its game is only shown."""
        shown = self._watch(FIRST_FAULT, fault["game"], turn=(fault["round"], fault["turn"]))
        entrant = self.manifest.entrants[self.manifest.labels.index(fault["strategy"])]
        folder, number = self._locate(fault["game"])
        debug = command("replay", folder.path, *debug_words({**fault, "game": number}))
        return shown if entrant.source.kind == "program" else replace(shown, command=debug)

    def telling_games(self) -> list[Watch]:
        if not (self.manifest.config.record_moves and self.summary.games):
            return []
        subject = self.manifest.subject or self.summary.standings["strategy"][0]
        owns = (games[games["strategy"] == subject] for games in self.game_stretches())
        extremes = pd.concat(
            own.loc[[own["score"].idxmax(), own["score"].idxmin()]] for own in owns if len(own)
        )
        best, worst = (pick(rows(extremes), key=lambda game: game.score) for pick in (max, min))
        return [
            self._watch(f"The {which} game of {subject}: {signed(one.score, 0)} points", one.game)
            for which, one in (("best", best), ("worst", worst))
        ]

    def cut_lists(self) -> Iterator[str]:
        moves = self.summary.standings.set_index("strategy")["calls"]
        for label, count in cut_turns(self._parts("notes")).items():
            yield cautions.of_cut_lists(label, count, moves[label])

    def _what_skill_saves(self) -> str:
        summary = self.summary
        if self.by != "points" or summary.is_decided or not summary.luck_removed:
            return ""
        is_compared = self.manifest.is_sequential
        way = "Compare again with --by skill" if is_compared else "See `report --by skill`"
        return cautions.skill_would_save(summary.luck_removed, way) if is_slow(self.folder) else ""

    def _usual_report(self, stopping: str = "") -> Report:
        return tournament_report(
            self.summary,
            [*self.troubles, *cautions.mild(*self.cut_lists(), self._what_skill_saves())],
            games=self.telling_games,
            timings=lambda: self.timings,
            folders=[path.name for path in self.folders] if self._runs[1:] else ".",
            stopping=stopping,
        )

    @cached_property
    def report(self) -> Report:
        return self._usual_report()

    def files(self) -> Iterator[File]:
        yield "standings.csv", self.summary.standings
        yield "pairs.csv", self.summary.pairs
        yield "summary.json", self.summary_json()

    def summary_json(self) -> dict[str, Any]:
        """Only what the seed decides: nothing here depends on the machine or the workers."""
        summary = self.summary
        return {
            "verdict": list(self.report.findings),
            "cautions": list(cautions.of_figures(summary)),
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

    def stored_runs(self) -> Iterator[RunFolder]:
        return (folder for folder, _ in self._runs)

    def _locate(self, game: int) -> tuple[RunFolder, int]:
        """The folder that holds a game, and its number there."""
        size = self._schedule.games_per_block
        for part in self._joined:
            if int(game) // size in part.blocks:
                return part.folder, game - part.shift * size
        if len(self._runs) > 1:
            raise InputError(f"the joined runs have no game {game}")
        return self.folder, game

    def replay(self, game: int) -> dict[str, Any]:
        """One game, as `tourney replay --json` prints it. A notebook shows it in the viewer."""
        return Replay(*self._locate(game), shown_as=game)
