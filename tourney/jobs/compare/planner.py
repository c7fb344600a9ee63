"""The plan of a comparison: a run that ends at the block which brings a verdict."""

from collections.abc import Iterator, Sequence

from tourney.analysis.sequential import (
    FEWEST_BLOCKS,
    ConfidenceSequence,
    first_less_second,
    skill_looks,
    what_is_read,
)
from tourney.playing.run_planner import RunPlanner
from tourney.playing.stage import Stage
from tourney.report.numerals import UNITS
from tourney.store.part import Part
from tourney.store.run_folder import RunFolder
from tourney.workers.assignment import Batch


class ComparePlanner(RunPlanner):
    first_batch = FEWEST_BLOCKS
    open_ended = True

    def __init__(self, folder: RunFolder) -> None:
        super().__init__(folder)
        self._sequence = ConfidenceSequence.of(folder.manifest)

    def stage_sets(self) -> Iterator[Sequence[Stage]]:
        if self.folder.manifest.config.by != "skill":
            yield from super().stage_sets()
            return
        reached = 0
        for look in skill_looks(self._schedule.blocks_for(self.games)):
            while reached < look and not self.done_early:
                ahead = [part for part in self.folder.parts() if part.start >= reached]
                if ahead and ahead[0].start == reached:
                    self.read(ahead[0])
                    reached = ahead[0].stop
                else:
                    yield [self.stage(range(reached, min([look, *(one.start for one in ahead)])))]

    def read(self, blocks: range) -> None:
        part = self.folder.scores_and_faults(blocks)
        part.data["results"] = self.folder.results_and_luck(blocks)
        self._watch.see(part.until(self._weigh(part)))

    def enough_at(self, stage: Stage, batch: Batch) -> int | None:
        if self.folder.manifest.config.by == "skill":
            return None
        stop = self._weigh(batch.part)
        return stop if self.done_early else None

    def _weigh(self, part: Part) -> int:
        """Reads the part up to a verdict, and returns the first block that was not read."""
        manifest = self.folder.manifest
        rounds = part.data["results"].to_pandas()
        gaps = (first_less_second(rounds, manifest, by) for by in what_is_read(manifest))
        read = self._sequence.read(*gaps)
        now = self._sequence.standing
        mean, ends = UNITS[manifest.config.by].cells(now.difference, now.ci_low, now.ci_high)
        self.note = f"difference {mean} ({ends})"
        self.done_early = self._sequence.decided
        return part.blocks.start + len(read)
