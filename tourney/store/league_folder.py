"""A league's folder: league.json, the plugins, and the parts of each match."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from tourney.errors import InputError
from tourney.plugins.building import require_restorable, stored_bundle
from tourney.plugins.bundle import Bundle, read_bundle, write_bundles
from tourney.plugins.source import Entrant
from tourney.store.files import writing
from tourney.store.folder import (
    LEAGUE,
    MANIFEST,
    Ownership,
    RunFolder,
    require_unused,
    write_record,
)
from tourney.tournament.league import LeagueRecord, Match
from tourney.tournament.manifest import read_record


def is_league(path: Path) -> bool:
    return (path / LEAGUE).is_file()


def require_free(path: Path) -> None:
    if (path / MANIFEST).exists():
        raise InputError(f"{path} holds a run, not a league. Choose another folder.")
    try:
        require_unused(path)
    except InputError as error:
        raise InputError(
            str(error).replace("a run", "a league").replace("--out", "folder")
        ) from None


class LeagueFolder:
    def __init__(self, path: Path, record: LeagueRecord | None = None) -> None:
        self.path = path.absolute()
        self.record = record or read_record(path / LEAGUE, LeagueRecord)
        self.ownership = Ownership(self.path / LEAGUE, self.record.id)
        self._bundles: dict[str, Bundle] = {}

    def found(self) -> None:
        """Marks the folder as this league's, with nobody in it yet."""
        write_record(self.path / LEAGUE, self.record.model_copy(update={"members": []}))

    def save(self, bundles: Mapping[str, Bundle] | None = None) -> None:
        """The plugins are written first, so that the record never names one that is not there."""
        self.ownership.require()
        plugins = self.path / "plugins"
        for name, bundle in (bundles or {}).items():
            if (
                not (plugins / name).is_dir()
                or read_bundle(plugins / name, stored=True).sha256 != bundle.sha256
            ):
                with writing(plugins / name):
                    write_bundles({name: bundle}, plugins)
        write_record(self.path / LEAGUE, self.record)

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
