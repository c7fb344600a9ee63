"""The plan for the luck that stored runs lack."""

from collections.abc import Iterator, Sequence
from itertools import islice

from tourney.playing.play_loop import Planner
from tourney.playing.skill import weighings
from tourney.playing.stage import Stage
from tourney.report.progress import Progress
from tourney.store.run_folder import RunFolder
from tourney.tournament.schedule import Schedule

AT_ONCE = 16  # Stages.


class LuckPlanner(Planner):
    def __init__(self, runs: Sequence[RunFolder], playouts: int | None = None) -> None:
        self._runs = runs
        self._stages = (stage for run in runs for stage in weighings(run, playouts))

    def progress(self, shown: bool) -> Progress:
        games = sum(
            sum(map(len, run.parts())) * Schedule.of(run.manifest).games_per_block
            for run in self._runs
        )
        return Progress(games, open_ended=True, shown=shown, quiet_seconds=2)

    def way_on(self, final: bool) -> str:
        return "The games are saved. The same command goes on with their luck."

    def wanted(self, playing: Sequence[Stage]) -> Iterator[Stage]:
        return islice(self._stages, AT_ONCE - len(playing))
