"""A league's results. Nothing here runs code from its folder."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from tourney.errors import InputError, at
from tourney.jobs.league import words
from tourney.jobs.league.courses.identical_play import bundled_alike, identical_students
from tourney.jobs.league.folder import LeagueFolder
from tourney.jobs.league.ranking.board import Board
from tourney.jobs.league.ranking.final import MIXTURE
from tourney.jobs.league.record import Match, Member
from tourney.jobs.league.score_cache import ScoreCache, checked_matches
from tourney.jobs.league.terminal import show_board
from tourney.messages import nearby
from tourney.report.alerts import Trouble, death_trouble, fault_trouble
from tourney.report.terminal import say
from tourney.report.verdict import rows
from tourney.results.outcome import Outcome
from tourney.results.replay import replay
from tourney.results.run_results import Results
from tourney.spelling import spelt_as
from tourney.store.outputs import Outputs
from tourney.store.run_folder import DamagedPart, RunFolder

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


MARKS = ["student", "players", "status", "reason", "rating", "ci_low", "ci_high"]
MARKS += ["rank_best", "rank_worst"]


class League(Outcome):
    """The leaderboards and finals of a league, one of each for every table size."""

    def __init__(self, folder: LeagueFolder, cache: ScoreCache | None = None) -> None:
        self.folder = folder
        self.path = folder.path
        self.record = folder.record
        self._cache = cache or ScoreCache(folder)

    @cached_property
    def boards(self) -> list[Board]:
        return [
            Board(self.record, players, self._cache.scores)
            for players in self.record.config.players
        ]

    @property
    def standings(self) -> pd.DataFrame:
        """A row for each entrant and table size, the best first and those that are out last."""
        return pd.concat([board.standings for board in self.boards], ignore_index=True)

    @property
    def matches(self) -> pd.DataFrame:
        """A row for each match of the panel and of the final."""
        return pd.concat([board.matches for board in self.boards], ignore_index=True)

    @property
    def equilibrium(self) -> pd.DataFrame:
        """A row for each finalist at two seats."""
        finals = [board.final for board in self.boards if board.players == 2 and board.final]
        return finals[0].equilibrium.copy() if finals else pd.DataFrame(columns=MIXTURE)

    @cached_property
    def class_boards(self) -> list[Board]:
        """With the students' current versions alone."""
        return [board.among(self.record.students) for board in self.boards]

    @property
    def marks(self) -> pd.DataFrame:
        """A row for each student and table size, in the order of their names."""
        every = pd.concat([board.standings for board in self.class_boards], ignore_index=True)
        ordered = every.sort_values(["student", "players"], ignore_index=True)
        keys = {one.student: one.student_key for one in self.record.students}
        reasons = [one.partition("\n")[0] for one in ordered["reason"]]
        return ordered[MARKS].assign(reason=reasons, id=[keys[one] for one in ordered["student"]])

    @cached_property
    def identical(self) -> list[list[str]]:
        """Groups of students who have made the same plays on every deal that they share."""
        return identical_students(self.folder, self._cache)

    @cached_property
    def identical_notes(self) -> list[str]:
        """`identical` in words."""
        record = self.record
        students = {one.student: one for one in record.students}
        alike = []
        for first, *_ in self.identical:
            matches = record.panel_matches(students[first], record.config.players[0])
            alike.append(
                bundled_alike(
                    [Results(self.folder.match(record.first_named(one), 1)) for one in matches]
                )
            )
        return words.identical(self.identical, alike)

    @cached_property
    def timings(self) -> pd.DataFrame:
        """Each ranked entrant's thinking time against the panel, by table size."""
        rows = []
        for board in self.boards:
            for member in board.by_rating:
                seconds = games = 0.0
                for match in self.record.panel_matches(member, board.players):
                    folder = self.folder.match(self.record.first_named(match), 1)
                    # The first part is enough for a mean, and a large league has very many.
                    for blocks in folder.parts("timings")[:1]:
                        with suppress(DamagedPart):
                            times = folder.read("timings", blocks).to_pylist()
                            own = folder.manifest.labels[0]
                            seconds += sum(
                                one["seconds"] for one in times if one["strategy"] == own
                            )
                            games += len(blocks) * board.players
                rows += [(member.label, board.players, seconds / games)] if games else []
        return pd.DataFrame(rows, columns=["strategy", "players", "seconds_per_game"])

    @property
    def finished(self) -> bool:
        """Whether no match needs more games."""
        return all(board.finished for board in self.boards)

    def _board(self, players: int | None) -> Board:
        sizes = self.record.config.players
        if players not in (None, *sizes):
            raise InputError(f"players: this league plays at {' and '.join(map(str, sizes))} seats")
        return self.boards[sizes.index(players or sizes[0])]

    def _stored(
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
        played = max(
            [match, self.record.as_played(match)], key=lambda way: len(self._cache.scores(way))
        )
        if not (blocks := len(self._cache.scores(played))):
            raise InputError(
                f"{first.label} has not played {second.label} at {match.players} seats in "
                f"{self.path}"
            )
        named = self.record.first_named(played) if as_stored else played
        return self.folder.match(named, blocks), played is not match

    def exhibitions(self, member: Member) -> list[Match]:
        """Those of its matches for showing that have been played."""
        sizes = [] if member.broken else self.record.config.players
        every = (match for size in sizes for match in self.record.exhibitions(member, size))
        return [match for match in every if len(self._cache.scores(match))]

    def game(
        self, strategy: str, opponent: str, game: int, players: int | None = None
    ) -> tuple[RunFolder, int]:
        """The folder that holds a game of a match, and its number there."""
        folder, mirrored = self._stored(strategy, opponent, players)
        return folder, game ^ 1 if mirrored and game >= 0 else game

    def match(self, strategy: str, opponent: str, players: int | None = None) -> Results:
        """One match as a run. Copies of a strategy share it, under the first one's label."""
        return Results(self._stored(strategy, opponent, players, as_stored=True)[0])

    def replay(
        self, strategy: str, opponent: str, game: int, players: int | None = None
    ) -> dict[str, Any]:
        """One game, as `tourney replay --json` prints it."""
        return replay(*self.game(strategy, opponent, game, players)).as_json() | {"game": game}

    def plot(
        self, name: str = "ratings", players: int | None = None, ax: "Axes | None" = None
    ) -> "Figure":
        """ratings or final."""
        from tourney.jobs.league.plots import league_drawers

        available = league_drawers(self._board(players))
        return available[spelt_as(name, available, "plot")](ax=ax)

    @property
    def shortfalls(self) -> list[str]:
        return [] if self.finished else [words.unfinished(self.path)]

    @property
    def troubles(self) -> list[Trouble]:
        found = list(map(Trouble, self.shortfalls))
        for row in rows(self.standings):
            found += [Trouble(f"{row.strategy} is out:", row.reason)] if row.reason else []
            if row.faults:
                found.append(fault_trouble(row.strategy, row.faults, self.record.rules, None))
            found += [death_trouble(row.strategy, row.deaths)] if row.deaths else []
        return found

    def as_json(self) -> dict[str, Any]:
        boards = self.boards
        finals = [board.final for board in boards if board.final]
        return {
            "verdict": [sentence for board in boards for sentence in words.verdict(board)],
            "finished": self.finished,
            "by": self.record.config.by,
            "standings": self.standings,
            "matches": self.matches,
            "equilibrium": self.equilibrium,
            "identical": self.identical,
            "finals": [
                {
                    "players": one.players,
                    "finalists": one.labels,
                    "unbeaten": one.unbeaten,
                    "cycles": one.cycles,
                }
                for one in finals
                if one.complete
            ],
        }

    def show(self) -> None:
        for board in self.boards:
            show_board(board)
        for sentence in self.identical_notes + self.shortfalls:
            say(f"{sentence}\n", "yellow")

    def show_afterwards(self) -> None:
        super().show_afterwards()
        if (marks := self.path / "marks.csv").is_file():
            say(f"Marks:  {nearby(marks)}, and a page for each student in feedback/")

    def write_report(self, folder: Path | None = None) -> None:
        from tourney.jobs.league.report import write_league_report  # Loads matplotlib.

        write_league_report(self, Outputs(folder or self.path))

    def stored_runs(self) -> Iterator[RunFolder]:
        return checked_matches(self.folder)

    def __repr__(self) -> str:
        lines = []
        for board in self.boards:
            lines += [words.scope(board), str(words.leaderboard(board)), *words.verdict(board)]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        from tourney.report.pages import notebook_view

        views = (
            (words.scope(one), words.leaderboard(one), words.verdict(one)) for one in self.boards
        )
        return "".join(notebook_view(*view) for view in views)


def opened(path: Path) -> League | None:
    return League(LeagueFolder(path)) if LeagueFolder.is_at(path) else None
