"""The plan of a run: all the blocks that its folder lacks, in order."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from tourney.messages import nearby
from tourney.playing.play_loop import SerialPlanner
from tourney.playing.stage import Stage
from tourney.report.commands import command
from tourney.report.progress import Progress
from tourney.store.logs import Logs
from tourney.store.run_folder import RunFolder
from tourney.tournament.schedule import Schedule
from tourney.workers.assignment import Assignment, Batch
from tourney.workers.faults import BrokenWatch


class RunPlanner(SerialPlanner):
    """The folder's sound parts are read in their place, as if they had just been played."""

    first_batch = 1
    open_ended = False
    """Whether it may be `done_early`."""
    done_early = False

    def __init__(self, folder: RunFolder) -> None:
        self.folder = folder
        self.stored = stored = folder.take_up()
        self._logs = Logs(folder.path, folder.manifest.labels)
        self._watch = BrokenWatch(folder.manifest.labels)
        self._schedule = Schedule.of(folder.manifest)
        self.games = self._schedule.whole(folder.manifest.config.games)
        self.games_stored = sum(map(len, stored)) * self._schedule.games_per_block

    @cached_property
    def _assignment(self) -> Assignment:
        return Assignment(self.folder.manifest, self.folder.bundles(), open_ended=self.open_ended)

    def stage(self, blocks: range) -> Stage:
        return Stage(self._assignment, blocks, self._watch, self.folder, size=self.first_batch)

    def stage_sets(self) -> Iterator[Sequence[Stage]]:
        end = self._schedule.blocks_for(self.games)
        reached = 0
        for blocks in [*self.stored, range(end, end)]:
            if (missing := range(reached, blocks.start)) and not self.done_early:
                yield [self.stage(missing)]
            if blocks and not self.done_early:
                self.read(blocks)
            reached = blocks.stop

    def keep_logs(self, stage: Stage, batch: Batch) -> None:
        for number, text in batch.logs.items():
            self._logs.add(self.folder.manifest.labels[number], text)

    def read(self, blocks: range) -> None:
        if not self._watch.satisfied:
            self._watch.see(self.folder.scores_and_faults(blocks))

    def progress(self, shown: bool) -> Progress:
        return Progress(self.games, self.games_stored, open_ended=self.open_ended, shown=shown)

    def way_on(self, final: bool) -> str:
        games = sum(map(len, self.folder.parts())) * self._schedule.games_per_block
        games += len(list(self.folder.unsaved.glob("*.json")))
        saved = f"{games:,} of {self.games:,} games are saved"
        if final:
            return f"{saved} in {nearby(self.folder.path)}. Mend it and start a new run."
        return f"{saved}. To go on: {command('resume', self.folder.path)}"
