"""The plan of a grid: a run's plan for each cell, a few cells at a time."""

from collections import deque
from collections.abc import Iterator, Sequence

from tourney.errors import RunError
from tourney.jobs.grid.record import GridFolder, spell_cell
from tourney.playing.play_loop import Planner
from tourney.playing.run_planner import RunPlanner
from tourney.playing.stage import Stage
from tourney.report.commands import command
from tourney.report.progress import Progress
from tourney.workers.assignment import Batch

AT_ONCE = 8  # Cells, so that no worker waits at the end of one.


class _CellPlanner(RunPlanner):
    first_batch = 16
    title = ""


class GridPlanner(Planner):
    def __init__(self, folder: GridFolder) -> None:
        self._path = folder.path
        self._waiting: deque[_CellPlanner] = deque()
        self._playing: dict[Stage, _CellPlanner] = {}
        for cell in folder.distinct_cells:
            planner = _CellPlanner(run := folder.cell(cell))
            run.bundles()  # A changed copy is refused before anything is played.
            planner.title = spell_cell(cell.values)
            if planner.games_stored < planner.games:
                run.describe()
                self._waiting.append(planner)

    def progress(self, shown: bool) -> Progress:
        games = sum(planner.games - planner.games_stored for planner in self._waiting)
        return Progress(games, shown=shown)

    def way_on(self, final: bool) -> str:
        if final:
            return "The finished blocks are saved. Mend it and start a new grid."
        return f"The finished blocks are saved. To go on: {command('grid', self._path)}"

    def wanted(self, playing: Sequence[Stage]) -> Iterator[Stage]:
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
        failure.add_note(f"That was in the cell {self._playing[stage].title}.")
        raise failure
