"""The one life of every job: plan it, found or lock its folder, play, and report."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Generic, Literal, ParamSpec, Protocol, TypeVar, overload

from tourney.config.request import Request
from tourney.entrants.files import Bundle
from tourney.errors import InputError, at
from tourney.machine import shortages
from tourney.messages import nearby, notify
from tourney.options import takes
from tourney.players.calls import Spent
from tourney.playing.luck_planner import LuckPlanner
from tourney.playing.pilot import Forecast, Pilot
from tourney.playing.play_loop import Planner, play
from tourney.playing.rechecks import Rechecks
from tourney.playing.worker_settings import workers_for
from tourney.results.outcome import Outcome
from tourney.store.job_folder import JobFolder
from tourney.store.output_folder import locked, new_folder, require_unused
from tourney.store.run_folder import RunFolder
from tourney.workers.dispatch import Workers

Folder = TypeVar("Folder", bound=JobFolder[Any])
Found = TypeVar("Found", bound=Outcome)
Bundles = Mapping[str, Bundle]
Given = ParamSpec("Given")
Gives = TypeVar("Gives", bound=Outcome, covariant=True)


class JobFunction(Protocol[Given, Gives]):
    @overload
    def __call__(self, *given: Any, dry_run: Literal[True], **options: Any) -> Forecast: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, *given: Given.args, **options: Given.kwargs) -> Gives: ...


def job_function(
    options: type,
) -> Callable[[Callable[Given, Found | Forecast]], JobFunction[Given, Found]]:
    """As `takes`. It also tells a type checker that only a dry run gives a Forecast."""
    return takes(options)  # type: ignore[return-value]


class Job(ABC, Generic[Folder, Found]):
    """All that is particular to one call of one kind of job."""

    kind: type[Folder]
    home: Path | None = None
    """None for a new folder, named after the date and `stem`."""
    stem = ""
    seconds = math.inf
    """Of play, after which this call stops."""
    has_one_result = False
    """Then it has nothing to show before it is finished, and writes that even without a report."""

    def __init__(self, asked: Request) -> None:
        self.asked = asked

    def stored(self, home: Path) -> Folder:
        return self.kind(home)

    @abstractmethod
    def planned(self, stored: Folder | None) -> tuple[Any, Bundles]:
        """The record as the call would have it, and the files to add. Nothing is written."""

    @abstractmethod
    def forecast(self, folder: Folder, pilot: Pilot) -> Forecast:
        """For a dry run."""

    @abstractmethod
    def earlier_runs(self, folder: Folder) -> Iterable[RunFolder]:
        """Stored games, of which each entrant plays one block again before it plays on."""

    def every_run(self, folder: Folder) -> Iterable[RunFolder]:
        """All whose games count."""
        return self.earlier_runs(folder)

    @abstractmethod
    def planners(self, folder: Folder) -> Iterable[Planner]:
        """Each is played to its end before the next is asked for."""

    @abstractmethod
    def outcome(self, folder: Folder) -> Found: ...

    def afterwards(self, found: Found) -> Planner | None:
        """What need not keep the user from seeing the results."""
        return None

    def conclude(self, folder: Folder, found: Found) -> None:
        """Writes what is due even without a report."""
        if self.has_one_result:
            found.write_files(folder.outputs)


def _planned(job: Job[Folder, Any]) -> tuple[Folder, Bundles, Workers]:
    """Whatever can be wrong with a call is found here."""
    home = job.home
    stored = job.stored(home) if home and job.kind.is_at(home) else None
    if stored:
        with at(nearby(stored.path)):
            stored.record.require_same_games()
    elif home:
        require_unused(home, job.kind.model)
    record, bundles = job.planned(stored)
    if record.config.by == "skill" and not getattr(record.config, "record_moves", True):
        raise InputError("by: skill is worked out from the stored moves, so they must be recorded")
    return (
        job.kind(home or Path("reports"), record),
        bundles,
        workers_for(job.asked, record.config, home, record.entrants),
    )


def _planners(job: Job[Folder, Any], folder: Folder) -> Iterator[Planner]:
    """By skill, a stop may have left games without their luck."""
    by_skill = folder.record.config.by == "skill"
    if by_skill:
        yield LuckPlanner(list(job.every_run(folder)))
    yield from job.planners(folder)
    if by_skill:
        yield LuckPlanner(list(job.every_run(folder)))


@shortages()
def conduct(job: Job[Folder, Found], dry_run: bool = False) -> Found | Forecast:
    call = job.asked.call
    if dry_run:
        folder, bundles, workers = _planned(job)
        folder.plugins.hold(bundles)
        return job.forecast(folder, Pilot(folder.record.entrants, workers, call.progress))
    # A call that is refused leaves no folder behind.
    founding = None if job.home and job.kind.is_at(job.home) else _planned(job)
    job.home = home = new_folder(job.home, job.stem).absolute()
    with locked(home), ExitStack() as playing:
        is_new = founding and not job.kind.is_at(home)
        planned, bundles, workers = founding if founding and is_new else _planned(job)
        folder = job.kind(home, planned.record)
        folder.take_up(bundles)
        rechecks = Rechecks(job.earlier_runs(folder))
        playing.enter_context(workers.closing())
        for planner in _planners(job, folder):
            try:
                play(planner, workers, call.progress, job.seconds, rechecks)
            except Spent as spent:
                if job.has_one_result:
                    raise
                notify(str(spent))
            finally:
                folder.ownership.require()  # If it has gone, that is the cause of any other error.
        found = job.outcome(folder)
        if call.on_results:
            call.on_results(found)
        if last := job.afterwards(found):
            play(last, workers, call.progress, rechecks=rechecks)
            found = job.outcome(folder)
        playing.close()
        job.conclude(folder, found)
        if call.report:
            found.write_report()
    return found
