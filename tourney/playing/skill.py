"""Giving a run's stored parts their luck: after a stage by skill, or on request."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from tourney.errors import InputError
from tourney.messages import nearby
from tourney.playing.stage import Stage
from tourney.store.part import EMPTY, Part
from tourney.store.run_folder import DamagedPart, RunFolder
from tourney.workers.assignment import Batch
from tourney.workers.faults import BrokenWatch
from tourney.workers.weighing import Logs, LuckRunner, Weighing, first_blocks, logs_in

MOST_BLOCKS = 4_096  # In one stage, whose moves every worker holds, unless one part has more.
NOTE = "taking out the luck"


def _logs(run: RunFolder, parts: Iterable[range]) -> Logs:
    found: Logs = {}
    for part in parts:
        with suppress(DamagedPart):
            found |= logs_in(run.read("moves", part))
    return found


def weighing_of(run: RunFolder, playouts: int) -> Weighing:
    """Without any blocks to weigh yet."""
    if not run.manifest.config.record_moves:
        raise InputError(f"by: skill needs stored moves, and {nearby(run.path)} has none")
    parts = run.parts()
    wanted = set(chain(*first_blocks(run.manifest, chain(*parts))))
    logs = _logs(run, (part for part in parts if any(block in part for block in wanted)))
    firsts = {block: logs[block] for block in wanted & logs.keys()}
    return Weighing(run.manifest, {}, LuckRunner, firsts=firsts, playouts=playouts)


class Weigh(Stage):
    """Some consecutive parts. It stores the luck of each as soon as that is whole."""

    def __init__(self, run: RunFolder, weighing: Weighing, parts: list[range]) -> None:
        super().__init__(weighing, range(parts[0].start, parts[-1].stop), BrokenWatch([]))
        self._run = run
        self._parts = parts
        self._held = EMPTY["luck"]

    def keep(self, batch: Batch) -> None:
        self._held = pa.concat_tables([self._held, batch.part.data["luck"]])
        while self._parts and self._parts[0].stop <= batch.blocks.stop:
            is_own = pc.field("block") < self._parts[0].stop
            self._run.write(Part(self._parts.pop(0), EMPTY | {"luck": self._held.filter(is_own)}))
            self._held = self._held.filter(~is_own)


def weighings(run: RunFolder, playouts: int | None = None) -> Iterator[Weigh]:
    """For the parts whose luck is missing or out of date."""
    weighing = weighing_of(run, playouts or run.manifest.config.playouts)
    due = {"basis": weighing.basis, "playouts": weighing.playouts}
    parts: list[range] = []
    logs: Logs = {}
    for part in run.parts():
        if run.luck(part).select(due).slice(0, 1).to_pylist() == [due]:
            continue
        if parts and (parts[-1].stop != part.start or len(logs) + len(part) > MOST_BLOCKS):
            yield Weigh(run, replace(weighing, logs=logs), parts)
            parts, logs = [], {}
        if own := _logs(run, [part]):
            parts.append(part)
            logs |= own
    if parts:
        yield Weigh(run, replace(weighing, logs=logs), parts)
