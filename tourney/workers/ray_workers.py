"""The Ray driver, which hands out batches and replaces dead workers."""

import math
import re
import secrets
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from time import monotonic, sleep
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import ray
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

import tourney
from tourney.engine.clock import Reading
from tourney.errors import RunError
from tourney.messages import notify
from tourney.tournament.manifest import PLAY_VERSION
from tourney.tournament.schedule import Schedule
from tourney.workers.backlog import Backlog, Books
from tourney.workers.batch import ATTEMPTS, Batch
from tourney.workers.faults import StrategyFailure, failure_at, out_of_memory, too_slow
from tourney.workers.remote import errands, worker_class

QUEUED = 2  # Batches with each worker, so that it never waits for the driver.
PATIENCE = 600.0  # Seconds without any worker before the run ends.
WORTH_A_WORKER = 2.0  # Seconds of play.


def batch_seconds(workers: int) -> float:
    """Batches grow with the cluster, so that the driver sees about fifty a second at most."""
    return min(20.0, max(1.0, workers / 50))


class _Sent(NamedTuple):
    answer: Any
    backlog: Backlog
    blocks: range
    ticket: int


@dataclass(eq=False)
class _Worker:
    actor: Any
    starting: Any
    node: str = ""
    scratch: str = ""
    process: int = 0
    batches: deque[_Sent] = field(default_factory=deque)
    look_at: float = 0.0  # When to read its clock, if its batch is not back by then.
    looking: Any = None

    @property
    def awaited(self) -> Any:
        return self.starting or (self.batches[0].answer if self.batches else None)


class RayWorkers:
    """Workers on the Ray that this process is connected to.

    It asks for `limit` of them, whether or not there are CPUs yet, so that an autoscaler can add
    some. Without a limit there is one for each CPU.
    """

    def __init__(self, limit: int | None, environment: dict[str, str], tidy: bool = True) -> None:
        self._limit = limit
        self._environment = environment
        self._tidy = tidy
        self._actor_class = ray.remote(num_cpus=1)(worker_class())
        self._look, self._clear = map(ray.remote(num_cpus=0, max_retries=0), errands())
        self._workers: list[_Worker] = []
        self._jobs: WeakKeyDictionary[Backlog, Any] = WeakKeyDictionary()
        self._bundles: dict[str, Any] = {}
        # On each node, for the workers' scratch folders.
        self._home = f"tourney-{secrets.token_hex(4)}"
        self._tickets = count(1)
        self._next_count = 0.0
        self._last_staffed = monotonic()
        self._setbacks = 0  # Unexplained deaths on living nodes since the last finished batch.

    def close(self) -> None:
        # Those still waiting go first, or they would start on the CPUs that the others leave.
        for worker in sorted(self._workers, key=lambda worker: not worker.starting):
            self._dismiss(worker)
        if self._tidy:
            every = ray.nodes()  # type: ignore[no-untyped-call]
            nodes = [
                node["NodeID"] for node in every if node["Alive"] and node["Resources"].get("CPU")
            ]
            if chores := [self._on(node, self._clear, self._home) for node in nodes]:
                ray.wait(chores, num_returns=len(chores), timeout=20)

    def play(self, backlogs: list[Books]) -> Iterator[tuple[Books, Batch] | None]:
        self._last_staffed = monotonic()
        for worker in [worker for worker in self._workers if worker.batches]:
            self._dismiss(worker)  # It is still busy with what an earlier caller gave up on.
        while backlogs:
            self._hire(backlogs)
            self._hand_out(backlogs)
            for worker in self._answered():
                self._receive(worker)
            self._time_out()
            for backlog in list(backlogs):
                for batch in backlog.in_order():
                    yield backlog, batch
            yield None

    def _answered(self) -> list[_Worker]:
        awaited = {worker.awaited: worker for worker in self._workers if worker.awaited}
        # Each round of the loop costs time for every worker, so a large cluster gets fewer rounds.
        sleep(min(0.25, len(awaited) / 2000) if len(awaited) > 16 else 0 if awaited else 0.1)
        if not awaited or not ray.wait(list(awaited), timeout=0.2)[0]:
            return []
        return [
            awaited[answer]
            for answer in ray.wait(list(awaited), num_returns=len(awaited), timeout=0)[0]
        ]

    def _wanted(self, backlogs: Sequence[Backlog]) -> int:
        """As many as were asked for, but no more than the work can use."""
        usable = 0
        for backlog in backlogs:
            seconds = backlog.seconds_left
            worth = math.inf if seconds is None else math.ceil(seconds / WORTH_A_WORKER)
            usable += int(min(backlog.blocks_left, worth))
        return max(1, min(usable, self._limit or int(ray.cluster_resources().get("CPU", 0))))

    def _hire(self, backlogs: Sequence[Backlog]) -> None:
        now = monotonic()
        if now < self._next_count:
            return
        self._next_count = now + 1
        if any(not worker.starting for worker in self._workers):
            self._last_staffed = now
        elif now - self._last_staffed > PATIENCE:
            raise RunError(f"Ray has had no free CPU for a worker in {PATIENCE / 60:g} minutes")
        wanted = self._wanted(backlogs)
        for _ in range(wanted - len(self._workers)):
            actor = self._actor_class.remote()
            starting = actor.start.remote(
                tourney.__version__, PLAY_VERSION, self._environment, self._home
            )
            self._workers.append(_Worker(actor, starting))
        # A request that is not met yet is demand, for which an autoscaler would add a node.
        surplus = len(self._workers) - max(wanted, int(ray.cluster_resources().get("CPU", 0)))
        for worker in [worker for worker in reversed(self._workers) if worker.starting][
            : max(0, surplus)
        ]:
            self._dismiss(worker)

    def _job(self, backlog: Backlog) -> Any:
        if backlog not in self._jobs:
            for folder in backlog.job.bundles.keys() - self._bundles.keys():
                self._bundles[folder] = ray.put(backlog.job.bundles[folder])
            bundles = {folder: self._bundles[folder] for folder in backlog.job.bundles}
            self._jobs[backlog] = ray.put((backlog.job.manifest, bundles))
        return self._jobs[backlog]

    def _hand_out(self, backlogs: Sequence[Backlog]) -> None:
        """The backlogs take turns, from the first."""
        ready = [worker for worker in self._workers if not worker.starting]
        share = max(1, len(ready) // len(backlogs))
        seconds = batch_seconds(len(ready))
        waiting = deque(backlogs)
        for depth in range(QUEUED):
            for worker in (worker for worker in ready if len(worker.batches) == depth):
                while waiting and not (blocks := waiting[0].take(share, seconds)):
                    waiting.popleft()
                if not (waiting and blocks):
                    return
                backlog = waiting[0]
                ticket = next(self._tickets)
                waiting.rotate(-1)
                answer = worker.actor.play.remote(
                    [self._job(backlog)], blocks.start, blocks.stop, 2 * seconds, ticket
                )
                worker.batches.append(_Sent(answer, backlog, blocks, ticket))
                if not depth:
                    self._expect(worker)

    def _expect(self, worker: _Worker, spent: float = 0.0) -> None:
        if worker.batches:
            limit = worker.batches[0].backlog.job.manifest.config.move_seconds
            worker.look_at = monotonic() + max(0.5, limit - spent)

    def _receive(self, worker: _Worker) -> None:
        try:
            answer = ray.get(worker.awaited)
        except RayTaskError as error:
            raise RunError(f"a worker failed: {error}") from None
        except RayError as error:
            self._bury(worker, error)
            return
        if isinstance(answer, str):
            raise RunError(answer)
        if worker.starting:
            worker.starting = None
            worker.node, worker.scratch, worker.process = answer
            return
        self._setbacks = 0
        sent = worker.batches.popleft()
        sent.backlog.finish(sent.blocks, answer)
        self._expect(worker)
        if isinstance(answer.failure, StrategyFailure) and "out of memory" in answer.failure.reason:
            self._replace(worker)  # What is still held there must not be put down to another.

    def _dismiss(self, worker: _Worker) -> None:
        self._workers.remove(worker)

        with suppress(RayError):
            ray.kill(worker.actor)

    def _replace(self, worker: _Worker) -> None:
        self._dismiss(worker)
        self._next_count = 0.0
        for sent in worker.batches:
            sent.backlog.give_back(sent.blocks)

    def _on(self, node: str, errand: Any, *arguments: Any) -> Any:
        there = NodeAffinitySchedulingStrategy(node, soft=False)
        return errand.options(scheduling_strategy=there).remote(*arguments)

    def _time_out(self) -> None:
        """Another process on a late worker's node reads its clock. The driver does not wait for
        that.
        """
        now = monotonic()
        for worker in [one for one in self._workers if one.batches and now > one.look_at]:
            limit = worker.batches[0].backlog.job.manifest.config.move_seconds
            worker.looking = worker.looking or self._on(
                worker.node, self._look, worker.scratch, worker.process, limit
            )
            if not ray.wait([worker.looking], timeout=0)[0]:
                continue
            looking = worker.looking
            worker.looking = None
            try:
                reading, line, stuck = ray.get(looking)
            except RayError:
                self._expect(worker)
                continue
            self._expect(worker, reading.seconds)
            if stuck and (sent := _timed(worker, reading)):
                self._replace(worker)
                _fail(sent, reading, too_slow(sent.backlog.job.manifest, reading, line))

    def _bury(self, worker: _Worker, error: RayError) -> None:
        reading, line = None, ""
        if not worker.starting:
            with suppress(RayError):
                reading, line, _ = ray.get(
                    self._on(worker.node, self._look, worker.scratch, None, 0), timeout=15
                )
        self._replace(worker)
        if reading and reading.began and (sent := _timed(worker, reading)):
            backlog = sent.backlog
            block = _block(sent, reading)
            backlog.deaths[block] = backlog.deaths.get(block, 0) + 1
            if backlog.deaths[block] == ATTEMPTS or _for_memory(error):
                return _fail(sent, reading, _death(sent, reading, line, error))
        elif reading or worker.starting:
            self._setbacks += 1
            if self._setbacks > ATTEMPTS * (len(self._workers) + 3):
                raise RunError(f"workers keep dying before they finish anything. Ray says: {error}")
        if worker.batches or _for_memory(error):
            notify(f"A worker was lost{_for_memory(error)}. Its blocks will be played again.")
        return None


def _timed(worker: _Worker, reading: Reading) -> _Sent | None:
    return next((sent for sent in worker.batches if sent.ticket == reading.batch), None)


def _block(sent: _Sent, reading: Reading) -> int:
    """A spot check may be playing a block from before the batch."""
    return max(
        sent.blocks.start, reading.game // Schedule.of(sent.backlog.job.manifest).games_per_block
    )


def _fail(sent: _Sent, reading: Reading, failure: StrategyFailure) -> None:
    sent.backlog.fail(min(_block(sent, reading), sent.blocks[-1]), failure)


def _for_memory(error: RayError) -> str:
    """Ray's own reason, if it killed the worker for want of memory."""
    found = re.search(r"[^.\n]*(?:running low on memory|[Mm]emory on the node).*", str(error))
    return f" (Ray says: {found[0].strip()[:300].rstrip('.')})" if found else ""


def _death(sent: _Sent, reading: Reading, line: str, error: RayError) -> StrategyFailure:
    manifest = sent.backlog.job.manifest
    if reason := _for_memory(error):
        return out_of_memory(manifest, reading, reason)
    return failure_at(
        manifest, reading, "killed its worker", f"{line}, {ATTEMPTS} times out of {ATTEMPTS}."
    )
