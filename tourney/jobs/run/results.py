"""A run's results are those that every stored tournament has."""

from pathlib import Path

from tourney.results.run_results import Results
from tourney.store.job_folder import TournamentFolder
from tourney.store.run_folder import RunFolder


def opened(path: Path) -> Results | None:
    is_one = TournamentFolder.is_at(path) and not RunFolder(path).manifest.is_sequential
    return Results(path) if is_one else None
