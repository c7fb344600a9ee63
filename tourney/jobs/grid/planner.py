"""The plan of a grid: a run's plan for each cell, a few cells at a time."""

from collections import deque
from collections.abc import Iterator, Sequence

from tourney.entrants.entrant import BUNDLED
from tourney.errors import RunError
from tourney.jobs.grid.folder import GridFolder
from tourney.jobs.grid.record import spell_cell
from tourney.playing.play_loop import Planner, Stage
from tourney.playing.rechecks import rechecks
from tourney.playing.run_planner import RunPlanner
from tourney.report.commands import command
from tourney.report.progress import Progress
from tourney.workers.job import Batch

AT_ONCE = 8  # Cells, so that no worker waits at the end of one.


class _CellPlanner(RunPlanner):
    first_batch = 16
    title = ""


class GridPlanner(Planner):
    def __init__(self, folder: GridFolder) -> None:
        self._path = folder.path
        self._waiting: deque[_CellPlanner] = deque()
        self._playing: dict[Stage, _CellPlanner] = {}
        self._rechecks: list[Stage] = []
        checked: set[str] = set()
        stored = []
        for cell in {cell.name: cell for cell in folder.record.cells()}.values():
            run = folder.cell(cell)
            survey = run.survey()
            planner = _CellPlanner(run, survey.sound)
            run.bundles()  # A changed copy is refused before anything is played.
            stored.append((run, survey.sound))
            planner.title = spell_cell(cell.values)
            if planner.games_stored < planner.games:
                run.take_up(cell.manifest, survey)
                self._waiting.append(planner)
        # An entrant is checked once, under any of the values of its parameters.
        for run, parts in stored if self._waiting else ():
            if parts and not checked.issuperset(run.manifest.labels):
                self._rechecks += (found := rechecks(run, parts))
                checked.update(label for one in found for label in one.labels)
                checked.update(one.label for one in run.manifest.entrants if one.origin == BUNDLED)

    def progress(self, shown: bool) -> Progress:
        games = sum(planner.games - planner.games_stored for planner in self._waiting)
        return Progress(games, shown=shown)

    def way_on(self, final: bool) -> str:
        if final:
            return "The finished blocks are saved. Mend it and start a new grid."
        return f"The finished blocks are saved. To go on: {command('grid', self._path)}"

    def wanted(self, playing: Sequence[Stage]) -> Iterator[Stage]:
        if self._rechecks or any(stage.job.again for stage in playing):
            yield from self._rechecks
            self._rechecks = []
            return
        # A cell with a gap in its stored blocks has another stage to come.
        self._waiting.extendleft(
            self._playing.pop(one) for one in self._playing.keys() - set(playing)
        )
        while self._waiting and len(self._playing) < AT_ONCE:
            planner = self._waiting.popleft()
            for stage in planner.wanted(()):
                self._playing[stage] = planner
                yield stage

    def keep_logs(self, stage: Stage, batch: Batch) -> None:
        self._playing[stage].keep_logs(stage, batch)

    def failed(self, stage: Stage, failure: RunError) -> None:
        if stage in self._playing:
            failure.add_note(f"That was in the cell {self._playing[stage].title}.")
        raise failure
