"""A league's folder: league.json, the plugins, and the parts of each match."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Self

from tourney.errors import InputError
from tourney.messages import notify
from tourney.plugins.building import require_restorable, stored_bundle
from tourney.plugins.bundle import Bundle
from tourney.plugins.source import Entrant
from tourney.store.files import clear_unfinished, writing
from tourney.store.logs import Logs
from tourney.store.output_folder import (
    LEAGUE,
    SET_ASIDE,
    Ownership,
    founding,
    set_aside,
    store_bundles,
    write_record,
)
from tourney.store.run_folder import RunFolder
from tourney.tournament.league import LeagueRecord, Match
from tourney.tournament.manifest import DamagedRecord, read_record

# The matches mean nothing without the record, so it is written twice.
SPARE = f"{LEAGUE}.bak"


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
        self._bundles: dict[str, Bundle] = {}

    @classmethod
    def create(cls, path: Path, record: LeagueRecord, bundles: Mapping[str, Bundle]) -> Self:
        folder = cls(path, record)
        with founding(path, "league"):
            store_bundles(bundles, path)
            folder._write()
        return folder

    def take_up(self, bundles: Mapping[str, Bundle]) -> None:
        """Stores a call's changes. Plugins go first, so the record never names a missing one."""
        store_bundles(bundles, self.path)
        try:
            read_record(self.path / LEAGUE, LeagueRecord)
        except DamagedRecord:
            with writing(self.path):
                set_aside(self.path / LEAGUE, self.path / SET_ASIDE)
        self._write()
        clear_unfinished(self.path)

    def save(self) -> None:
        self.ownership.require()
        self._write()

    def _write(self) -> None:
        for name in (LEAGUE, SPARE):
            write_record(self.path / name, self.record)

    @property
    def logs(self) -> Logs:
        everybody = [*(member.entrant for member in self.record.members), *self.record.panel]
        return Logs(self.path, [one.label for one in everybody])

    def bundles(self, entrants: Iterable[Entrant]) -> dict[str, Bundle]:
        found = {}
        for entrant in entrants:
            require_restorable(entrant)
            if name := entrant.source.folder:
                if name not in self._bundles:
                    self._bundles[name] = stored_bundle(entrant.source, self.path / "plugins")
                found[name] = self._bundles[name]
        return found

    def match(self, match: Match, blocks: int) -> RunFolder:
        return RunFolder(
            self.path / "matches" / match.key, self.record.manifest(match, blocks), self.path
        )

    def stamp(self, key: str) -> str:
        """Text that changes whenever a match's results or moves do. Empty if it has none."""
        files = []
        for kind in ("results", "moves"):
            try:
                with os.scandir(f"{self.path}/matches/{key}/{kind}") as entries:
                    files += [
                        (kind, one.name, one.stat().st_size, one.stat().st_mtime_ns)
                        for one in entries
                    ]
            except FileNotFoundError:
                continue
        return repr([self.record.id, *sorted(files)]) if files else ""
