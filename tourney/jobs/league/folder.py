"""A league's folder: league.json, the plugins, and the parts of each match."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Self

from tourney.entrants.files import Bundle
from tourney.errors import InputError
from tourney.jobs.league.record import LeagueRecord, Match
from tourney.messages import notify
from tourney.store.files import clear_unfinished
from tourney.store.logs import Logs
from tourney.store.output_folder import Ownership, founding, write_record
from tourney.store.outputs import Outputs
from tourney.store.plugins import Plugins
from tourney.store.run_folder import RunFolder
from tourney.tournament.manifest import DamagedRecord, read_record

LEAGUE = "league.json"
OWN_NAMES = ("matches", "games")
# The matches mean nothing without the record, so it is written twice.
SPARE = f"{LEAGUE}.bak"
PRACTICE = "practice"


def is_league(path: Path) -> bool:
    return (path / LEAGUE).is_file() or (path / SPARE).is_file()


def _read(path: Path) -> LeagueRecord:
    try:
        return read_record(path / LEAGUE, LeagueRecord)
    except DamagedRecord as damage:
        with suppress(DamagedRecord):
            record = read_record(path / SPARE, LeagueRecord)
            notify(f"{damage}. Its spare copy, {SPARE}, is used.")
            return record
        raise InputError(f"{damage}. Mend or restore it. The matches are untouched.") from None


class LeagueFolder:
    def __init__(self, path: Path, record: LeagueRecord | None = None) -> None:
        self.path = path.absolute()
        self.record = record or _read(path)
        self.ownership = Ownership(self.path / LEAGUE, self.record.id)
        self.plugins = Plugins(self.path)
        self.outputs = Outputs(self.path)

    @classmethod
    def create(cls, path: Path, record: LeagueRecord, bundles: Mapping[str, Bundle]) -> Self:
        folder = cls(path, record)
        with founding(path, "league", OWN_NAMES):
            folder.plugins.add(bundles)
            folder._write()
        return folder

    def take_up(self, bundles: Mapping[str, Bundle]) -> None:
        """Stores a call's changes. Plugins go first, so the record never names a missing one."""
        self.plugins.add(bundles)
        self._write()
        clear_unfinished(self.path)

    def save(self) -> None:
        self.ownership.require()
        self._write()

    def _write(self) -> None:
        for name in (LEAGUE, SPARE):
            write_record(self.outputs, name, self.record)

    @property
    def logs(self) -> Logs:
        everybody = [*(member.entrant for member in self.record.members), *self.record.panel]
        return Logs(self.path, [one.label for one in everybody])

    def practice_log(self, exhibition: Match) -> Logs:
        """It is apart from `logs`, which tell of rated deals. Its one label is PRACTICE."""
        return Logs(self.path / "matches" / exhibition.key, [PRACTICE])

    def match(self, match: Match, blocks: int) -> RunFolder:
        manifest = self.record.manifest(match, blocks)
        folder = RunFolder(self.path / "matches" / match.key, manifest, self.path / LEAGUE)
        folder.plugins = self.plugins
        return folder

    def stamp(self, key: str) -> str:
        """Text that changes whenever a match's results or moves do. Empty if it has none."""
        files = []
        for kind in ("results", "moves", "deaths"):
            try:
                with os.scandir(f"{self.path}/matches/{key}/{kind}") as entries:
                    files += [
                        (kind, one.name, one.stat().st_size, one.stat().st_mtime_ns)
                        for one in entries
                    ]
            except FileNotFoundError:
                continue
        return repr([self.record.id, *sorted(files)]) if files else ""
