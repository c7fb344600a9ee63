"""Filling a run folder: playing the blocks that it lacks, in order, and saving them as they
come.
"""

from collections.abc import Iterator
from contextlib import suppress

from tourney.analysis.sequential import ConfidenceSequence, first_less_second
from tourney.errors import RunError
from tourney.messages import nearby
from tourney.report.commands import command
from tourney.report.numerals import UNITS
from tourney.report.progress import Progress
from tourney.store.folder import FolderGone, RunFolder
from tourney.store.part import Part
from tourney.store.saver import Saver
from tourney.tournament.schedule import Schedule
from tourney.workers.batch import Batch, Job
from tourney.workers.dispatch import Workers
from tourney.workers.faults import BrokenWatch, FaultError
from tourney.workers.interrupts import Interrupts, catching_interrupts


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM stopped a run. The message says how to go on."""


class _Reader:
    """Reads all of a run's blocks in order, old and new alike, for reasons to stop."""

    def __init__(self, folder: RunFolder) -> None:
        self._manifest, self.watch = folder.manifest, BrokenWatch(folder.manifest.labels)
        config = folder.manifest.config
        self._sequence = (
            ConfidenceSequence(config.compare.margin, config.by) if config.compare else None
        )

    @property
    def reading(self) -> bool:
        """Whether the blocks to come could still stop the run."""
        return bool(self._sequence) or not self.watch.satisfied

    @property
    def decided(self) -> bool:
        return bool(self._sequence and self._sequence.decided)

    @property
    def note(self) -> str:
        if self._sequence is None:
            return ""
        standing = self._sequence.standing
        mean, ends = UNITS[self._manifest.config.by].cells(
            standing.difference, standing.ci_low, standing.ci_high
        )
        return f"difference {mean} ({ends})"

    def save(self, batch: Batch, saver: Saver) -> int:
        """Saves the batch up to the block that stops the run, if any does. Returns how many
        blocks.
        """
        if not self.reading:
            saver.add(batch.content)
            return len(batch.blocks)
        part = self.needed(batch.part)
        try:
            self.watch.see(part)
        except FaultError as error:
            saver.add(part.until(error.block + 1))
            raise
        saver.add(part)
        return len(part.blocks)

    def needed(self, part: Part) -> Part:
        """The part up to the block that decides a comparison."""
        if self._sequence is None:
            return part
        read = self._sequence.read(
            first_less_second(part.data["results"].to_pandas(), self._manifest)
        )
        return part.until(part.blocks.start + len(read))


def _stretches(stored: list[range], total: int) -> Iterator[tuple[range, bool]]:
    """All the blocks in order, and whether each stretch is stored."""
    reached = 0
    for blocks in [*stored, range(total, total)]:
        if reached < blocks.start:
            yield range(reached, blocks.start), False
        if blocks:
            yield blocks, True
        reached = blocks.stop


def _play(
    folder: RunFolder,
    stored: list[range],
    workers: Workers,
    progress: Progress,
    interrupts: Interrupts,
) -> None:
    job, schedule = Job(folder.manifest, folder.bundles()), Schedule.of(folder.manifest)
    saver, reader = Saver(folder), _Reader(folder)
    try:
        for blocks, is_stored in _stretches(
            stored, schedule.blocks_for(folder.manifest.config.games)
        ):
            if reader.decided:
                return
            if is_stored:
                if reader.reading:
                    data = {kind: folder.read(kind, blocks) for kind in ("results", "faults")}
                    reader.watch.see(reader.needed(Part(blocks, data)))
                continue
            for batch in workers.play(job, blocks):
                interrupts.check()
                with interrupts.held():
                    if batch is not None:
                        kept = reader.save(batch, saver)
                        progress.relay(batch.printed)
                        progress.advance(kept * schedule.games_per_block, reader.note)
                    saver.save_if_due()
                interrupts.check()
                if reader.decided:
                    break
            with interrupts.held():
                saver.save()
    except BaseException:
        with suppress(RunError), interrupts.held():
            saver.save()
        raise


def fill(folder: RunFolder, stored: list[range], workers: Workers, show_progress: bool) -> None:
    """Plays all that is not `stored`. The caller holds the folder's
    lock.
    """
    schedule, config = Schedule.of(folder.manifest), folder.manifest.config
    per_block = schedule.games_per_block
    total, done = schedule.whole(config.games), sum(map(len, stored)) * per_block

    way_on = f"To go on: {command('resume', folder.path)}"

    def saved() -> str:
        return f"{sum(map(len, folder.parts())) * per_block:,} of {total:,} games are saved"

    try:
        shown = Progress(total, done, open_ended=bool(config.compare), shown=show_progress)
        with catching_interrupts() as interrupts, shown as progress:
            _play(folder, stored, workers, progress, interrupts)
    except KeyboardInterrupt:
        raise Interrupted(f"Interrupted. {saved()}. {way_on}") from None
    except FolderGone:
        raise
    except FaultError as error:
        raise RunError(
            f"{error}\n{saved()} in {nearby(folder.path)}. Mend it and start a new run."
        ) from None
    except RunError as error:
        raise RunError(f"{error}\n{saved()}. {way_on}") from None
