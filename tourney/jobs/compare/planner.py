"""The plan of a comparison: a run that ends at the block which brings a verdict."""

from tourney.analysis.sequential import FEWEST_BLOCKS, ConfidenceSequence, first_less_second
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

    def read(self, blocks: range) -> None:
        part = self.folder.scores_and_faults(blocks)
        self._watch.see(part.until(self._weigh(part)))

    def enough_at(self, stage: Stage, batch: Batch) -> int | None:
        stop = self._weigh(batch.part)
        return stop if self.done_early else None

    def _weigh(self, part: Part) -> int:
        """Reads the part up to a verdict, and returns the first block that was not read."""
        manifest = self.folder.manifest
        read = self._sequence.read(first_less_second(part.data["results"].to_pandas(), manifest))
        now = self._sequence.standing
        mean, ends = UNITS[manifest.config.by].cells(now.difference, now.ci_low, now.ci_high)
        self.note = f"difference {mean} ({ends})"
        self.done_early = self._sequence.decided
        return part.blocks.start + len(read)
