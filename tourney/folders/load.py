"""Opening a stored folder of any kind."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import Any, cast, get_args

from tourney.errors import InputError, at
from tourney.jobs import of_every_job
from tourney.jobs.exploit.folder import ExploitFolder
from tourney.jobs.exploit.results import Exploit
from tourney.messages import notify
from tourney.options import PathLike
from tourney.playing.luck_planner import LuckPlanner
from tourney.playing.play_loop import play
from tourney.playing.skill import weighings
from tourney.results.outcome import Outcome
from tourney.results.run_results import Results
from tourney.spelling import spelt_as
from tourney.store.output_folder import locked
from tourney.tournament.settings import Measure
from tourney.workers.dispatch import Workers


def weighed(
    paths: PathLike | Iterable[PathLike], by: str | None, playouts: int | None = None
) -> Outcome:
    """As `opened`. Asked for skill or its playouts, it works out and stores any missing luck."""
    paths = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    found = opened(paths, by)
    if not ((by or playouts) and found.by == "skill"):
        if playouts:
            raise InputError("playouts: that is for --by skill")
        return found
    runs = list(found.stored_runs())
    stored = (run.luck(part)["playouts"][:1].to_pylist() for run in runs for part in run.parts())
    playouts = playouts or next(chain.from_iterable(stored), None)
    if not any(stage for run in runs for stage in islice(weighings(run, playouts), 1)):
        return found
    with ExitStack() as held:
        for folder in dict.fromkeys(found.folders):
            held.enter_context(locked(folder))
        held.enter_context((workers := Workers(None, None)).closing())
        play(LuckPlanner(runs, playouts), workers, progress=True)
    return opened(paths, by)


def opened(paths: PathLike | Iterable[PathLike], by: str | None = None) -> Outcome:
    listed = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not listed:
        raise InputError("give at least one folder")
    home, *more = (Path(path).expanduser() for path in listed)
    found = (results.opened(home) for _, results in of_every_job("results"))
    # Any other folder is a run's, or else Results says what it lacks.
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
    Results. `by` judges a run, a league or a grid by another measure. For "skill", the luck of the
    games is worked out once and stored. No stored code is run.
    """
    found = weighed(path, by)
    for message in found.shortfalls:
        notify(message)
    return found
