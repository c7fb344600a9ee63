"""A run's results are those that every stored tournament has."""

from pathlib import Path

from tourney.results.run_results import Results
from tourney.store.output_folder import MANIFEST
from tourney.store.run_folder import RunFolder


def opened(path: Path) -> Results | None:
    is_one = (path / MANIFEST).is_file() and not RunFolder(path).manifest.is_sequential
    return Results(path) if is_one else None
