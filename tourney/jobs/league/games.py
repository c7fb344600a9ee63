"""A league's stored games, and those of them that its pages show."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tourney.errors import InputError, at
from tourney.jobs.league.folder import PRACTICE, LeagueFolder
from tourney.jobs.league.ranking.board import Board
from tourney.jobs.league.ranking.scores import CALLS
from tourney.jobs.league.record import Match, Member
from tourney.jobs.league.score_cache import ScoreCache
from tourney.messages import nearby
from tourney.report.cautions import of_cut_lists
from tourney.report.commands import command, debug_words
from tourney.report.content import Watch
from tourney.report.game_record import GameRecord
from tourney.results.turns import cut_turns
from tourney.results.watching import FIRST_FAULT, watch
from tourney.spelling import spelt_as
from tourney.store.part import EMPTY
from tourney.store.run_folder import DamagedPart, RunFolder

SHOWN = 2  # Games of each exhibition.
Sides = tuple[str, str, int]  # A strategy, its opponent and the seats.


def _only_of(seat: int | None, record: GameRecord) -> GameRecord:
    """Without the notes and the error text of any other seat."""

    def is_own(place: tuple[int, int]) -> bool:
        return record.rounds[place[0]].turns[place[1]].seen.seat == seat

    faults = {place: cause for place, cause in record.faults.items() if is_own(place)}
    notes = {place: note for place, note in record.notes.items() if is_own(place)}
    return replace(record, faults=faults, notes=notes)


def _sound(run: RunFolder, kind: str) -> Iterator[pa.Table]:
    for blocks in run.parts(kind):
        with suppress(DamagedPart):
            yield run.read(kind, blocks)


class StoredGames:
    def __init__(self, folder: LeagueFolder, cache: ScoreCache) -> None:
        self.folder = folder
        self.record = folder.record
        self._cache = cache

    def cut_lists(self, member: Member, board: Board) -> str:
        """Against the panel. Empty if it never read a list of plays to its default limit."""
        matches = self.record.panel_matches(member, board.players)
        home = self.folder.path / "matches"
        runs = (self.folder.match(one) for one in matches if (home / one.key / "notes").exists())
        count = sum(cut_turns(_sound(run, "notes"))[run.manifest.labels[0]] for run in runs)
        moves = sum(self._cache.scores(match).rows[:, CALLS].sum() for match in matches)
        return of_cut_lists(member.label, count, int(moves)) if count else ""

    def folder_of(
        self, strategy: str, opponent: str, players: int | None, as_stored: bool = False
    ) -> tuple[RunFolder, bool]:
        """A match's folder, and whether it is stored as its mirror image."""
        members = (member.entrant for member in self.record.members if not member.broken)
        entrants = {one.label: one for one in [*members, *self.record.panel]}
        with at("strategy"):
            first = entrants[spelt_as(strategy, entrants, "entrant")]
        with at("opponent"):
            second = entrants[spelt_as(opponent, entrants, "opponent")]
        match = Match(first, second, players or self.record.config.players[0])
        ways = [match, self.record.as_played(match)]
        played = max(ways, key=lambda way: len(self._cache.scores(way)))
        if not (blocks := len(self._cache.scores(played))):
            raise InputError(
                f"{first.label} has not played {second.label} at {match.players} seats in "
                f"{self.folder.path}"
            )
        return self.folder.match(played, blocks, as_stored), played is not match

    def exhibitions(self, member: Member) -> list[Match]:
        """Those of its matches for showing that have been played."""
        every = self.record.exhibitions(member, *self.record.config.players)
        return [match for match in every if not member.broken and len(self._cache.scores(match))]

    def game(
        self, strategy: str, opponent: str, game: int, players: int | None = None
    ) -> tuple[RunFolder, int]:
        """The folder that holds a game of a match, and its number there."""
        folder, mirrored = self.folder_of(strategy, opponent, players)
        return folder, game ^ 1 if mirrored and game >= 0 else game

    def timings(self, boards: Sequence[Board]) -> pd.DataFrame:
        rows = []
        for board in boards:
            for member in board.by_rating:
                seconds = games = 0.0
                for run in self.folder.panel_runs(member, board.players):
                    # The first part is enough for a mean, and a large league has very many.
                    for blocks in run.parts("timings")[:1]:
                        with suppress(DamagedPart):
                            times = run.read("timings", blocks).to_pylist()
                            own = run.manifest.labels[0]
                            seconds += sum(t["seconds"] for t in times if t["strategy"] == own)
                            games += len(blocks) * board.players
                rows += [(member.label, board.players, seconds / games)] if games else []
        return pd.DataFrame(rows, columns=["strategy", "players", "seconds_per_game"])

    def rounds_of(self, member: Member, players: int) -> pd.DataFrame:
        """Its own seat in each rated round."""
        runs = self.folder.panel_runs(member, players)
        tables = [table for run in runs for table in _sound(run, "results")]
        every: pd.DataFrame = pa.concat_tables([EMPTY["results"], *tables]).to_pandas()
        is_rated = every["block"] < member.blocks.get(players, 0)
        return every[is_rated & (every["seat"] == every["game"] % players)]

    def typical_game(self, sides: Sides) -> int:
        """The game in which the entrant's score was the median, as `tourney replay` numbers it."""
        strategy, opponent, players = sides
        folder, first = self.game(strategy, opponent, 0, players)
        scores = []
        with suppress(InputError):
            for blocks in folder.parts():
                every = folder.read("results", blocks)["score"].to_numpy()
                by_seat = every.reshape(len(blocks), players, -1, players).sum(axis=2)
                # In a block's nth game, the entrant has the nth seat.
                scores += [by_seat[:, np.arange(players) ^ first, np.arange(players)].ravel()]
        own = np.concatenate(scores or [[0]])
        return int(np.argsort(own, kind="stable")[len(own) // 2])

    def _replay_words(self, sides: Sides) -> list[object]:
        """The start of a command. A page is handed on, so it has no absolute path."""
        strategy, opponent, players = sides
        folder = "DIR" if nearby(self.folder.path).is_absolute() else self.folder.path
        seats = ["--players", players] if len(self.record.config.players) > 1 else []
        return ["replay", folder, "--strategy", strategy, "--opponent", opponent, *seats]

    def _watch(self, caption: str, sides: Sides, game: int, **more: Any) -> Watch:
        folder, number = self.game(*sides[:2], game, sides[2])
        way = command(*self._replay_words(sides), "--game", game, "--html", "game.html")
        return watch(caption, folder, number, shown_as=game, command=way, **more)

    def typical(self, caption: str, sides: Sides) -> Watch:
        """It is only looked for if the page has room."""

        def record() -> GameRecord:
            found = self._watch(caption, sides, self.typical_game(sides)).record
            assert found is not None
            return found()

        way = command(*self._replay_words(sides), "--game", 0, "--html", "game.html")
        return Watch(caption, sides, cache(record), self.record.config.rounds, way)

    def first_fault(self, matches: list[Match]) -> tuple[Match, dict[str, Any]] | None:
        """The entrant's own, in any of these matches."""
        for match in matches:
            run = self.folder.match(match)
            for fault in (row for table in _sound(run, "faults") for row in table.to_pylist()):
                if fault["strategy"] == run.manifest.labels[0]:
                    return match, fault
        return None

    def fault_to_watch(self, member: Member, players: int) -> tuple[Any, Watch | None]:
        if not (found := self.first_fault(self.record.panel_matches(member, players))):
            return None, None
        match, fault = found
        sides = (member.label, match.opponent.label, players)
        shown = self._watch(FIRST_FAULT, sides, fault["game"], turn=(fault["round"], fault["turn"]))
        if member.entrant.source.kind != "program":
            shown = replace(shown, command=command(*self._replay_words(sides), *debug_words(fault)))
        return fault, shown

    def practice_log(self, member: Member) -> str | None:
        """What it printed in its exhibitions. None if it has played none with a log."""
        every = self.record.exhibitions(member, *self.record.config.players)
        logs = [log for log in map(self.folder.practice_log, every) if log.exists]
        return "".join(log.read(PRACTICE) for log in logs) if logs else None

    def practice_games(self, member: Member, for_student: bool = False) -> list[Watch]:
        return [
            watch(
                f"Against {match.opponent.label} at {match.players} seats, in seat {game}",
                self.folder.match(match, as_stored=False),
                game,
                shown_as=number,
                censor=partial(_only_of, game if for_student else None),
            )
            for number, (match, game) in enumerate(product(self.exhibitions(member), range(SHOWN)))
        ]
