"""A grid's folder: grid.json, the plugins, and a run folder for each cell."""

from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path

from tourney.entrants.files import Bundle
from tourney.jobs.grid.record import Cell, GridRecord
from tourney.store.files import clear_unfinished
from tourney.store.output_folder import founding, write_record
from tourney.store.outputs import Outputs
from tourney.store.plugins import Plugins
from tourney.store.run_folder import RunFolder
from tourney.tournament.manifest import read_record

GRID = "grid.json"
OWN_NAMES = ("cells",)


def is_grid(path: Path) -> bool:
    return (path / GRID).is_file()


class GridFolder:
    def __init__(self, path: Path, record: GridRecord | None = None) -> None:
        self.path = path.absolute()
        self.record = record or read_record(path / GRID, GridRecord)
        self.plugins = Plugins(self.path)

    def save(self, bundles: Mapping[str, Bundle]) -> None:
        with nullcontext() if is_grid(self.path) else founding(self.path, "grid", OWN_NAMES):
            self.plugins.add(bundles)
            write_record(Outputs(self.path), GRID, self.record)
        clear_unfinished(self.path)

    def cell(self, cell: Cell) -> RunFolder:
        folder = RunFolder(self.path / "cells" / cell.name, cell.manifest)
        folder.plugins = self.plugins
        return folder
