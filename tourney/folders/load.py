"""Opening a stored folder of any kind."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, cast, get_args

from tourney.errors import InputError, at
from tourney.jobs import of_every_job
from tourney.jobs.exploit.folder import ExploitFolder
from tourney.jobs.exploit.results import Exploit
from tourney.messages import notify
from tourney.options import PathLike
from tourney.results.outcome import Outcome
from tourney.results.run_results import Results
from tourney.spelling import spelt_as
from tourney.tournament.settings import Measure


def opened(paths: PathLike | Iterable[PathLike], by: str | None = None) -> Outcome:
    listed = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not listed:
        raise InputError("give at least one folder")
    home, *more = (Path(path).expanduser() for path in listed)
    found = (results.opened(home) for _, results in of_every_job("results"))
    # For a folder that is no job's, Results says what it lacks.
    own = Results(home, *more) if more else next(filter(None, found), None) or Results(home)
    with at("by"):
        measure = cast(Measure, spelt_as(by or own.by, get_args(Measure), "measure"))
    return own if measure == own.by else own.seen_by(measure)


def with_games(path: PathLike) -> Path:
    """The folder itself, unless it is an exploit, whose games are in a run inside it."""
    home = Path(path).expanduser()
    return Exploit(home).fresh.path if ExploitFolder.is_at(home) else home


def load(path: PathLike | Iterable[PathLike], by: str | None = None) -> Any:
    """The Results, Comparison, League, Grid, Tuning or Exploit in a folder.

    It warns of what is unfinished or damaged. Several runs of the same entrants and rules give one
    Results. `by` judges a run, a league or a grid by another measure. No stored code is run.
    """
    found = opened(path, by)
    for message in found.shortfalls:
        notify(message)
    return found
