"""The public board: static pages that are rewritten while the league plays."""

from collections.abc import Mapping
from pathlib import Path
from time import monotonic
from urllib.parse import quote

from tourney.errors import InputError
from tourney.jobs.league.courses.feedback import practice_section
from tourney.jobs.league.report import public_report
from tourney.jobs.league.results import League
from tourney.report.content import Link, Report, Section
from tourney.report.pages import GENERATOR, report_page
from tourney.store.files import file_names
from tourney.store.outputs import KEPT, Outputs

REFRESH_SECONDS = 5.0


def _games_page(who: str, games: Section) -> str:
    return report_page(Report(who, "", [], sections=lambda _: [games]), back="../index.html")


class Site:
    def __init__(self, path: Path, league: Path) -> None:
        self._path = path.resolve()
        self._index = self._path / "index.html"
        self._outputs = Outputs(self._path, kept=league / KEPT / "site")  # Which is not public.
        self._due = 0.0
        self._watchable: set[tuple[str, int]] = set()
        if league.is_relative_to(self._path):
            raise InputError(
                f"publish: {path} holds the league, and so its seed. Choose another folder."
            )
        if self._path.is_file():
            raise InputError(f"publish: {path} is a file. Give a folder.")
        ours = self._index.is_file() and GENERATOR.encode() in self._index.read_bytes()
        for taken in () if ours else (self._index, self._path / "games"):
            if taken.exists():
                raise InputError(
                    f"publish: {path} already holds {taken.name}, which the board would overwrite. "
                    "Choose another folder."
                )

    def refresh(self, league: League) -> None:
        """Now and then, so that it takes at most a tenth of the time."""
        if (began := monotonic()) >= self._due:
            self.publish(league)
            self._due = monotonic() + max(REFRESH_SECONDS, 10 * (monotonic() - began))

    def publish(self, league: League) -> None:
        """Each file is replaced whole, and an entrant's games are there before the link to them."""
        shown = league.record.competing

        def board_page(links: Mapping[str, Link]) -> str:
            return report_page(public_report(league.boards, links), live=not league.finished)

        if not self._index.exists():
            self._outputs.write("index.html", board_page({}))  # It marks the folder as ours.
        names = file_names(member.label for member in league.record.members)
        links = {}
        files = set()
        for member in shown:
            file = f"games/{names[member.label]}.html"
            if ready := sum(
                not member.reason(one.players) for one in league.games.exhibitions(member)
            ):
                if (member.label, ready) not in self._watchable:
                    games = practice_section(league.games.practice_games(member))
                    self._outputs.write(file, _games_page(member.student or member.label, games))
                    self._watchable.add((member.label, ready))
                links[member.label] = Link("Watch", quote(file))
                files.add(file)
        self._outputs.write("index.html", board_page(links))
        self._outputs.clear("games/*.html", files)
