"""A league's folder: league.json, the plugins, and the parts of each match."""

import os
from collections.abc import Iterator
from contextlib import suppress

from tourney.jobs.league.ranking.scores import COLUMNS
from tourney.jobs.league.record import LeagueRecord, Match, Member
from tourney.store.job_folder import JobFolder
from tourney.store.logs import Logs
from tourney.store.run_folder import RunFolder

PRACTICE = "practice"


class LeagueFolder(JobFolder[LeagueRecord]):
    model = LeagueRecord

    @property
    def logs(self) -> Logs:
        everybody = [*(member.entrant for member in self.record.members), *self.record.panel]
        return Logs(self.path, [one.label for one in everybody])

    def practice_log(self, exhibition: Match) -> Logs:
        """It is apart from `logs`, which tell of rated deals. Its one label is PRACTICE."""
        return Logs(self.path / "matches" / exhibition.key, [PRACTICE])

    def match(self, match: Match, blocks: int = 1, as_stored: bool = True) -> RunFolder:
        """Unless `as_stored`, it has the match's own labels, which its parts may not carry."""
        named = self.record.first_named(match) if as_stored else match
        return self.run(f"matches/{match.key}", self.record.manifest(named, blocks))

    def panel_runs(self, member: Member, *sizes: int) -> Iterator[RunFolder]:
        return map(self.match, self.record.panel_matches(member, *sizes))

    def stored_matches(self) -> Iterator[Match]:
        entrants = {one.identity: one for one in reversed(self.record.entrants)}
        for name in sorted(path.name for path in self.path.glob("matches/*")):
            seats, *sides = name.split("-")[:3]
            if seats.isdecimal() and len(sides) == 2 and entrants.keys() >= set(sides):
                yield Match(entrants[sides[0]], entrants[sides[1]], int(seats), name.count("-") > 2)

    def stamp(self, key: str) -> str:
        """Text that changes whenever a match's results or moves do. Empty if it has none."""
        files = []
        for kind in ("results", "moves", "deaths", "luck"):
            place = f"{self.path}/matches/{key}/{kind}"
            with suppress(FileNotFoundError), os.scandir(place) as entries:
                stats = ((one.name, one.stat()) for one in entries)
                files += [(kind, name, stat.st_size, stat.st_mtime_ns) for name, stat in stats]
        return repr([self.record.id, COLUMNS, *sorted(files)]) if files else ""
