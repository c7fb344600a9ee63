"""Filling a run folder: playing the blocks that it lacks, in order, and saving them as they
come.
"""

from collections.abc import Iterator
from contextlib import suppress
from time import monotonic

from tourney.analysis.sequential import ConfidenceSequence, first_less_second
from tourney.errors import RunError
from tourney.messages import nearby
from tourney.report.commands import command
from tourney.report.numerals import signed, span
from tourney.report.progress import Progress
from tourney.store.folder import RunFolder
from tourney.store.part import Part, join
from tourney.tournament.schedule import Schedule
from tourney.workers.batch import Job
from tourney.workers.dispatch import Workers
from tourney.workers.faults import BrokenWatch, FaultError
from tourney.workers.interrupts import Interrupts, catching_interrupts

SAVE_SECONDS = 3.0
SAVE_ROWS = 100_000


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM stopped a run. The message says how to go on."""


class _Saver:
    """Gathers parts, and writes them as one every few seconds."""

    def __init__(self, folder: RunFolder, interrupts: Interrupts) -> None:
        self._folder, self._interrupts = folder, interrupts
        self._held: list[Part] = []
        self._due = 0.0

    def add(self, part: Part) -> None:
        self._held.append(part)
        if sum(len(held.data["results"]) for held in self._held) >= SAVE_ROWS:
            self.save()

    def save_if_due(self) -> None:
        if monotonic() >= self._due:
            self.save()

    def save(self) -> None:
        with self._interrupts.held():
            if self._held:
                held, self._held = self._held, []
                self._folder.write(join(held))
                self._due = monotonic() + SAVE_SECONDS


class _Reader:
    """Reads all of a run's blocks in order, old and new alike, for reasons to stop."""

    def __init__(self, folder: RunFolder) -> None:
        self._manifest, self.watch = folder.manifest, BrokenWatch()
        compare = folder.manifest.config.compare
        self._sequence = ConfidenceSequence(compare.margin) if compare else None

    @property
    def decided(self) -> bool:
        return bool(self._sequence and self._sequence.decided)

    @property
    def note(self) -> str:
        if self._sequence is None:
            return ""
        standing = self._sequence.standing
        return (
            f"difference {signed(standing.difference)} ({span(standing.ci_low, standing.ci_high)})"
        )

    def needed(self, part: Part) -> Part:
        """The part up to the block that decides a comparison."""
        if self._sequence is None:
            return part
        first, second = self._manifest.labels[:2]
        rounds = part.data["results"].select(["block", "strategy", "score"]).to_pandas()
        read = self._sequence.read(
            first_less_second(rounds, first, second, self._manifest.config.rounds)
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
    saver, reader = _Saver(folder, interrupts), _Reader(folder)
    try:
        for blocks, is_stored in _stretches(
            stored, schedule.blocks_for(folder.manifest.config.games)
        ):
            if reader.decided:
                return
            if is_stored:
                part = Part(
                    blocks, {kind: folder.read(kind, blocks) for kind in ("results", "faults")}
                )
                reader.watch.see(reader.needed(part))
                continue
            for batch in workers.play(job, folder.plugins, blocks):
                interrupts.check()
                if batch is not None:
                    saver.add(part := reader.needed(batch.part))
                    progress.relay(batch.printed)
                    progress.advance(len(part.blocks) * schedule.games_per_block, reader.note)
                    reader.watch.see(part)
                saver.save_if_due()
                interrupts.check()
                if reader.decided:
                    break
            saver.save()
    except BaseException:
        with suppress(RunError):
            saver.save()
        raise


def fill(folder: RunFolder, stored: list[range], workers: Workers, show_progress: bool) -> None:
    """Plays all that is not `stored`, and closes the workers. The caller holds the folder's
    lock.
    """
    schedule, config = Schedule.of(folder.manifest), folder.manifest.config
    per_block = schedule.games_per_block
    total, done = schedule.whole(config.games), sum(map(len, stored)) * per_block

    way_on = f"To go on: {command('resume', folder.path)}"

    def saved() -> str:
        return f"{sum(map(len, folder.parts())) * per_block:,} of {total:,} games are saved"

    try:
        with catching_interrupts() as interrupts:
            try:
                with Progress(
                    total, done, open_ended=bool(config.compare), shown=show_progress
                ) as progress:
                    _play(folder, stored, workers, progress, interrupts)
            finally:
                with interrupts.held():
                    workers.close()
    except KeyboardInterrupt:
        raise Interrupted(f"Interrupted. {saved()}. {way_on}") from None
    except FaultError as error:
        raise RunError(
            f"{error}\n{saved()} in {nearby(folder.path)}. Mend it and start a new run."
        ) from None
    except RunError as error:
        raise RunError(f"{error}\n{saved()}. {way_on}") from None
