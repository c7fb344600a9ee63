"""The folder of a job of any kind: its record, its entrants' files, and its runs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Generic

from tourney.entrants.files import Bundle
from tourney.store.files import clear_unfinished
from tourney.store.output_folder import Ownership, founding, write_record
from tourney.store.outputs import Outputs
from tourney.store.plugins import Plugins
from tourney.store.records import SPARE, Stored, holds, record_in
from tourney.store.run_folder import RunFolder
from tourney.tournament.manifest import Manifest


class JobFolder(Generic[Stored]):
    """Without a `record`, the stored one is read. Only the holder of the lock may write."""

    model: ClassVar[Any]

    def __init__(self, path: Path, record: Stored | None = None) -> None:
        # A notebook, or even a strategy, may change the working folder.
        self.path = path.absolute()
        self.record: Stored = record or record_in(path, self.model)
        self.plugins = Plugins(self.path)
        self.outputs = Outputs(self.path)
        self.ownership = Ownership(self.path / self.record.FILE, self.record.id)

    @classmethod
    def is_at(cls, path: Path) -> bool:
        return holds(path, cls.model)

    def change(self, **changes: Any) -> None:
        self.record = self.record.model_copy(update=changes)

    def take_up(self, bundles: Mapping[str, Bundle]) -> None:
        """Founds it, or stores a call's changes. The record never names a file that is missing."""
        with founding(self.path, self.record, is_new=not self.is_at(self.path)):
            self.plugins.add(bundles)
            self._write()
        clear_unfinished(self.path)

    def save(self) -> None:
        self.ownership.require()
        self._write()

    def _write(self) -> None:
        for ending in ("", SPARE):
            write_record(self.outputs, self.record.FILE + ending, self.record)

    def run(self, name: str, manifest: Manifest) -> RunFolder:
        """One of its tournaments, such as a cell or a match."""
        return RunFolder(self.path / name, manifest, (self.plugins, self.ownership))


class TournamentFolder(JobFolder[Manifest]):
    """That of a run or a comparison, which is its own only tournament."""

    model = Manifest

    @property
    def games(self) -> RunFolder:
        return self.run("", self.record)
