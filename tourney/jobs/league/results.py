"""A league's results. Nothing here runs code from its folder."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from tourney.errors import InputError
from tourney.jobs.league.courses.feedback import feedback_files, feedback_page
from tourney.jobs.league.courses.identical_play import bundled_alike, identical_students
from tourney.jobs.league.folder import LeagueFolder
from tourney.jobs.league.games import StoredGames
from tourney.jobs.league.ranking.board import Board
from tourney.jobs.league.ranking.final import MIXTURE
from tourney.jobs.league.report import teachers_report
from tourney.jobs.league.score_cache import ScoreCache, checked_matches
from tourney.jobs.league.verdict import findings
from tourney.messages import nearby
from tourney.report.cautions import mild
from tourney.report.commands import to_go_on
from tourney.report.content import Caution, Report
from tourney.report.exports import to_csv
from tourney.report.numerals import listed
from tourney.report.terminal import say
from tourney.results.outcome import File, Outcome
from tourney.results.run_results import Results
from tourney.results.watching import Replay
from tourney.spelling import spelt_as
from tourney.store.outputs import Outputs
from tourney.store.run_folder import RunFolder
from tourney.tournament.settings import Measure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_TABLES = ("standings", "matches", "equilibrium")
MARKS = ["student", "players", "status", "reason", "rating", "ci_low", "ci_high"]
MARKS += ["rank_best", "rank_worst"]


class League(Outcome):
    """The leaderboards and finals of a league, one of each for every table size."""

    def __init__(
        self, folder: LeagueFolder, cache: ScoreCache | None = None, by: Measure | None = None
    ) -> None:
        self.folder = folder
        self.path = folder.path
        self.record = folder.record
        self.by = by or self.record.config.by
        self._cache = cache or ScoreCache(folder)
        self.games = StoredGames(folder, self._cache)

    def seen_by(self, by: Measure) -> Self:
        return type(self)(self.folder, self._cache, by)

    @cached_property
    def boards(self) -> list[Board]:
        sizes = self.record.config.players
        return [Board(self.record, size, self._cache.scores).seen_by(self.by) for size in sizes]

    @property
    def standings(self) -> pd.DataFrame:
        """A row for each entrant and table size, the best first and those that are out last."""
        return pd.concat([board.standings for board in self.boards], ignore_index=True)

    @property
    def matches(self) -> pd.DataFrame:
        """A row for each match: against the panel, against the leader, and of the final."""
        return pd.concat([board.matches for board in self.boards], ignore_index=True)

    @property
    def equilibrium(self) -> pd.DataFrame:
        """A row for each finalist at two seats."""
        finals = [board.final for board in self.boards if board.players == 2 and board.final]
        return finals[0].equilibrium.copy() if finals else pd.DataFrame(columns=MIXTURE)

    @property
    def marks(self) -> pd.DataFrame:
        """A row for each student and table size, in the order of their names."""
        every = self.standings
        every = every[every["current"] & (every["student"] != "")]
        ordered = every.sort_values(["student", "players"], ignore_index=True)
        keys = {one.student: one.student_key for one in self.record.students}
        reasons = [one.partition("\n")[0] for one in ordered["reason"]]
        return ordered[MARKS].assign(reason=reasons, id=[keys[one] for one in ordered["student"]])

    @cached_property
    def identical(self) -> list[list[str]]:
        """Groups of students who have made the same plays on every deal that they share."""
        return identical_students(self.folder, self._cache)

    def _identical_notes(self) -> Iterator[str]:
        students = {one.student: one for one in self.record.students}
        for group in self.identical:
            runs = self.folder.panel_runs(students[group[0]], self.record.config.players[0])
            doubt = "That alone proves no copying, since different code can make the same plays."
            if alike := bundled_alike(list(map(Results, runs))):
                doubt = (
                    f"So does the bundled {listed(alike)}. It is an obvious way to play, and "
                    "proves no copying."
                )
            yield (
                "These students play identically on every deal that they share: "
                f"{', '.join(group)}. {doubt}"
            )

    @cached_property
    def timings(self) -> pd.DataFrame:
        """Each ranked entrant's thinking time against the panel, by table size."""
        return self.games.timings(self.boards)

    @property
    def finished(self) -> bool:
        """Whether no match needs more games."""
        return all(board.finished for board in self.boards)

    def match(self, strategy: str, opponent: str, players: int | None = None) -> Results:
        """One match as a run. Copies of a strategy share it, under the first one's label."""
        return Results(self.games.folder_of(strategy, opponent, players, as_stored=True)[0])

    def replay(
        self, strategy: str, opponent: str, game: int, players: int | None = None
    ) -> dict[str, Any]:
        """One game, as `tourney replay --json` prints it. A notebook shows it in the viewer."""
        return Replay(*self.games.game(strategy, opponent, game, players), shown_as=game)

    def plot(  # type: ignore[override]
        self, name: str = "ratings", players: int | None = None, ax: "Axes | None" = None
    ) -> "Figure":
        """The plot of the "ratings" or of the "final", at one table size."""
        sizes = self.record.config.players
        if players not in (None, *sizes):
            raise InputError(f"players: this league plays at {' and '.join(map(str, sizes))} seats")
        name = spelt_as(name, ["ratings", "final"], "plot")
        return super().plot(f"{name}-{players or sizes[0]}", ax)

    @property
    def shortfalls(self) -> list[str]:
        way_on = to_go_on("league", self.path, (one.entrant for one in self.record.competing))
        return [] if self.finished else [f"This league still has games to play. {way_on}"]

    @cached_property
    def report(self) -> Report:
        notes = [*map(Caution, self.shortfalls), *mild(*self._identical_notes())]
        cut = (self.games.cut_lists(member, self.boards[0]) for member in self.boards[0].contenders)
        notes += mild(*islice(filter(None, cut), 6))
        if self.by != (own := self.record.config.by):
            notes += mild(
                f"This league is played by {own}. That chose its finalists and the leader whom the "
                "others met, and any marks, feedback and public board stay by it."
            )
        return teachers_report(self.boards, self.games, notes, feedback_files(self.record))

    def marks_file(self) -> tuple[str, bytes]:
        # Without the byte order mark, Excel would misread accents.
        return "marks.csv", to_csv(self.marks).encode("utf-8-sig")

    def files(self) -> Iterator[File]:
        for name in _TABLES:
            yield f"{name}.csv", getattr(self, name)
        yield "summary.json", self.as_json()
        own = self if self.by == self.record.config.by else self.seen_by(self.record.config.by)
        if self.record.students:
            yield own.marks_file()
        for name, member in feedback_files(self.record).items():
            yield name, feedback_page(member, own.boards, own.games, own.timings)

    def write_files(self, outputs: Outputs) -> None:
        super().write_files(outputs)
        outputs.clear("feedback/*.html", feedback_files(self.record))

    def as_json(self) -> dict[str, Any]:
        finals = [
            {
                "players": one.players,
                "finalists": one.labels,
                "unbeaten": one.unbeaten,
                "cycles": one.cycles,
            }
            for board in self.boards
            if (one := board.final) and one.complete
        ]
        names = ("finished", "by", *_TABLES, "identical")
        own = {name: getattr(self, name) for name in names}
        return {"verdict": list(findings(self.boards)), **own, "finals": finals}

    def show_afterwards(self) -> None:
        super().show_afterwards()
        if (marks := self.path / "marks.csv").is_file():
            say(f"Marks:  {nearby(marks)}, and a page for each student in feedback/")

    def stored_runs(self) -> Iterator[RunFolder]:
        return checked_matches(self.folder)


def opened(path: Path) -> League | None:
    return League(LeagueFolder(path)) if LeagueFolder.is_at(path) else None
