"""The Ray driver, which hands out batches and replaces dead workers."""

import math
import secrets
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from time import monotonic, sleep
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import ray
from ray.exceptions import OutOfMemoryError, RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

import tourney
from tourney.children.limits import Isolation
from tourney.entrants.files import HELD, Bundle, File
from tourney.errors import RunError
from tourney.failures import Kind
from tourney.messages import notify
from tourney.tournament.manifest import PLAY_VERSION
from tourney.workers.assignment import Batch
from tourney.workers.backlog import Backlog, Books
from tourney.workers.demand import USUAL, Demand
from tourney.workers.faults import StrategyFailure
from tourney.workers.private_ray import RayTrouble
from tourney.workers.remote import clearing_task, worker_class

QUEUED = 2  # Batches with each worker, so that it never waits for the driver.
PATIENCE = 600.0  # Seconds without any worker before the run ends.
ATTEMPTS = 3  # Deaths for each worker, with no batch finished between them, before the run ends.
WORTH_A_WORKER = 2.0  # Seconds of play.


def batch_seconds(workers: int) -> float:
    """Batches grow with the cluster, so that the driver sees about fifty a second at most."""
    return min(20.0, max(1.0, workers / 50))


class _Sent(NamedTuple):
    answer: Any
    backlog: Backlog
    blocks: range


@dataclass(frozen=True)
class _Chunks:
    """A file in Ray's object store. Only the worker that writes it on a node fetches it."""

    references: list[Any]

    def __iter__(self) -> Iterator[bytes]:
        return (ray.get(reference) for reference in self.references)


@dataclass(eq=False)
class _Worker:
    actor: Any
    starting: Any
    node: str = ""
    batches: deque[_Sent] = field(default_factory=deque)

    @property
    def awaited(self) -> Any:
        return self.starting or (self.batches[0].answer if self.batches else None)


class RayWorkers:
    """Workers on the Ray that this process is connected to.

    It asks for `limit` of them, whether or not there are CPUs yet, so that an autoscaler can add
    some. Without a limit there are as many as the nodes can hold.
    """

    def __init__(
        self,
        limit: int | None,
        environment: dict[str, str],
        isolation: Isolation,
        demand: Demand,
        is_own: bool = False,
    ) -> None:
        self._isolation = isolation
        self._limit = limit
        self._environment = environment
        self._is_own = is_own
        self._demand = demand
        nodes = _node_resources()
        if demand != USUAL and not any(map(demand.fitting, nodes)):
            if is_own:
                raise RunError(demand.unmet_by(nodes))
            notify(f"Waiting for the cluster to add a node, since {demand.unmet_by(nodes)}")
        # Ray shows every GPU to a worker that asks for none. On a cluster they are other jobs'.
        if not (is_own or demand.gpus):
            self._environment = environment | {"CUDA_VISIBLE_DEVICES": ""}
        asked: dict[str, Any] = {
            "num_cpus": demand.cpus,
            "num_gpus": demand.gpus,
            "memory": demand.memory or None,
        }
        self._actor_class = ray.remote(**asked)(worker_class())
        self._clear = ray.remote(num_cpus=0, max_retries=0)(clearing_task())
        self._workers: list[_Worker] = []
        self._assignments: WeakKeyDictionary[Backlog, Any] = WeakKeyDictionary()
        self._bundles: dict[str, Any] = {}
        self._chunks: dict[str, _Chunks] = {}
        # On each node, for the workers' scratch folders.
        self._home = f"tourney-{secrets.token_hex(4)}"
        self._next_count = 0.0
        self._last_staffed = monotonic()
        self._setbacks = 0  # Deaths of workers on living nodes since the last finished batch.

    @property
    def is_staffed(self) -> bool:
        return any(not worker.starting for worker in self._workers)

    def close(self) -> None:
        # Those still waiting go first, or they would start on the CPUs that the others leave.
        for worker in sorted(self._workers, key=lambda worker: not worker.starting):
            self._replace(worker)
        if not self._is_own:  # The folder of our own Ray goes with it.
            places = [NodeAffinitySchedulingStrategy(node, soft=False) for node in _living_nodes()]
            chores = [
                self._clear.options(scheduling_strategy=one).remote(self._home) for one in places
            ]
            if chores:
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

    def _wanted(self, backlogs: Sequence[Backlog], room: int) -> int:
        """As many as were asked for, but no more than the work can use."""
        usable = 0
        for backlog in backlogs:
            seconds = backlog.seconds_left
            worth = math.inf if seconds is None else math.ceil(seconds / WORTH_A_WORKER)
            usable += int(min(backlog.blocks_left, worth))
        return max(1, min(usable, self._limit or room))

    def _hire(self, backlogs: Sequence[Backlog]) -> None:
        now = monotonic()
        if now < self._next_count:
            return
        self._next_count = now + 1
        if self.is_staffed:
            self._last_staffed = now
        elif now - self._last_staffed > PATIENCE:
            raise RayTrouble(f"Ray has had no room for a worker in {PATIENCE / 60:g} minutes")
        room = sum(map(self._demand.fitting, _node_resources()))
        wanted = self._wanted(backlogs, room)
        for _ in range(wanted - len(self._workers)):
            actor = self._actor_class.remote()
            starting = actor.start.remote(
                tourney.__version__, PLAY_VERSION, self._environment, self._home, self._isolation
            )
            self._workers.append(_Worker(actor, starting))
        # A request that is not met yet is demand, for which an autoscaler would add a node.
        surplus = len(self._workers) - max(wanted, room)
        for worker in [worker for worker in reversed(self._workers) if worker.starting][
            : max(0, surplus)
        ]:
            self._dismiss(worker)

    def _portable(self, bundle: Bundle) -> Bundle:
        """On our own Ray a large file is read from its path. To other nodes it goes in chunks."""
        portable = dict(bundle)
        for name, file in bundle.items():
            if file.size > HELD and not (self._is_own and isinstance(file.content, Path)):
                if file.sha256 not in self._chunks:
                    self._chunks[file.sha256] = _Chunks(list(map(ray.put, file.chunks())))
                portable[name] = File(self._chunks[file.sha256], file.size, file.runnable)
                portable[name].sha256 = file.sha256
        return portable

    def _assignment(self, backlog: Backlog) -> Any:
        if backlog not in self._assignments:
            for folder in backlog.assignment.bundles.keys() - self._bundles.keys():
                self._bundles[folder] = ray.put(self._portable(backlog.assignment.bundles[folder]))
            bundles = {folder: self._bundles[folder] for folder in backlog.assignment.bundles}
            self._assignments[backlog] = ray.put((replace(backlog.assignment, bundles={}), bundles))
        return self._assignments[backlog]

    def _hand_out(self, backlogs: Sequence[Backlog]) -> None:
        """The backlogs take turns, from the first."""
        ready = [worker for worker in self._workers if not worker.starting]
        share = max(1, len(ready) // len(backlogs))
        seconds = batch_seconds(len(ready))
        waiting = deque(backlogs)
        for depth in range(QUEUED):
            for worker in (worker for worker in ready if len(worker.batches) == depth):
                while waiting and not (blocks := waiting[0].take(share, seconds, depth > 0)):
                    waiting.popleft()
                if not (waiting and blocks):
                    return
                backlog = waiting[0]
                waiting.rotate(-1)
                assignment = [self._assignment(backlog)]
                answer = worker.actor.play.remote(
                    assignment, blocks.start, blocks.stop, 2 * seconds
                )
                worker.batches.append(_Sent(answer, backlog, blocks))

    def _receive(self, worker: _Worker) -> None:
        try:
            answer = ray.get(worker.awaited)
        except RayTaskError as error:
            raise RayTrouble(f"a worker failed: {error}") from None
        except RayError as error:
            self._bury(worker, error)
            return
        if isinstance(answer, str):
            raise RunError(answer)
        if worker.starting:
            worker.starting = None
            (worker.node,) = answer
            return
        self._setbacks = 0
        sent = worker.batches.popleft()
        sent.backlog.finish(sent.blocks, answer)
        kind = isinstance(answer.failure, StrategyFailure) and answer.failure.failure.kind
        if self._isolation == "none" and kind == Kind.OUT_OF_MEMORY:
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

    def _bury(self, worker: _Worker, error: RayError) -> None:
        self._replace(worker)
        self._setbacks += bool(worker.starting) or worker.node in _living_nodes()
        if self._setbacks > ATTEMPTS * (len(self._workers) + 3):
            hint = "Without --isolation none, a strategy that crashes is named. "
            raise RayTrouble(
                f"workers keep dying before they finish anything. "
                f"{hint if self._isolation == 'none' else ''}Ray says: {error}"
            )
        if isinstance(error, OutOfMemoryError):
            reason = str(error).strip().partition("\n")[0][:300]
            notify(f"A worker was lost for want of memory. Ray says: {reason}")
        elif worker.batches:
            notify("A worker was lost. Its blocks will be played again.")


def _node_resources() -> list[Mapping[str, float]]:
    return [node["Resources"] for node in ray.nodes() if node["Alive"]]  # type: ignore[no-untyped-call]


def _living_nodes() -> list[str]:
    every = ray.nodes()  # type: ignore[no-untyped-call]
    return [node["NodeID"] for node in every if node["Alive"] and node["Resources"].get("CPU")]
