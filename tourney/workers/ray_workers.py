"""The Ray driver: hands out batches, replaces dead workers, and yields the blocks in order."""

from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic, sleep
from typing import Any, cast

import ray
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

import tourney
from tourney.errors import RunError
from tourney.messages import notify
from tourney.tournament.manifest import PLAY_VERSION
from tourney.tournament.schedule import Schedule
from tourney.workers.backlog import Backlog
from tourney.workers.batch import Batch, Job, too_slow
from tourney.workers.remote import clock_reader, worker_class

QUEUED = 2  # Batches with each worker, so that it never waits for the driver.
ATTEMPTS = 3  # Deaths in one block, or in starting, before the run ends.
PATIENCE = 600.0  # Seconds without any worker before the run ends.


@dataclass(eq=False)
class _Worker:
    actor: Any
    starting: Any
    node: str = ""
    clock_file: str = ""
    batches: deque[tuple[Any, range]] = field(default_factory=deque)
    look_at: float = 0.0  # When to read its clock, if its batch is not back by then.

    @property
    def awaited(self) -> Any:
        return self.starting or (self.batches[0][0] if self.batches else None)


class RayWorkers:
    """Workers on the Ray that this process is connected to: one for each CPU, and at most
    `limit`.
    """

    def __init__(self, limit: int | None, environment: dict[str, str]) -> None:
        self._limit, self._environment = limit, environment
        self._actor_class = ray.remote(num_cpus=1)(worker_class())
        self._read_clock = ray.remote(num_cpus=0, max_retries=0)(clock_reader())
        self._workers: list[_Worker] = []
        self._next_count = 0.0
        self._last_staffed = monotonic()
        self._setbacks = 0  # Deaths on living nodes since the last finished batch.

    def close(self) -> None:
        for worker in list(self._workers):
            self._dismiss(worker)

    def play(self, job: Job, blocks: range) -> Iterator[Batch | None]:
        self._job, self._job_reference = job, ray.put(job)
        self._backlog = backlog = Backlog(blocks)
        self._deaths: Counter[int] = Counter()
        self._last_staffed = monotonic()
        for worker in [worker for worker in self._workers if worker.batches]:
            self._dismiss(worker)  # It is still busy with what an earlier caller gave up on.
        while not backlog.finished:
            self._hire()
            self._hand_out()
            awaited = {worker.awaited: worker for worker in self._workers if worker.awaited}
            if not awaited:
                sleep(0.1)
            for reference in ray.wait(list(awaited), timeout=0.2)[0] if awaited else []:
                self._receive(awaited[reference])
            self._time_out()
            yield from backlog.in_order()
            yield None

    def _hire(self) -> None:
        now = monotonic()
        if any(not worker.starting for worker in self._workers):
            self._last_staffed = now
        elif now - self._last_staffed > PATIENCE:
            raise RunError(f"Ray has had no free CPU for a worker in {PATIENCE / 60:g} minutes")
        if now < self._next_count:
            return
        self._next_count = now + 1
        cpus = int(ray.cluster_resources().get("CPU", 0))
        for _ in range(max(1, min(cpus, self._limit or cpus)) - len(self._workers)):
            actor = self._actor_class.remote()
            self._workers.append(
                _Worker(
                    actor, actor.start.remote(tourney.__version__, PLAY_VERSION, self._environment)
                )
            )

    def _hand_out(self) -> None:
        ready = [worker for worker in self._workers if not worker.starting]
        for depth in range(QUEUED):
            for worker in ready:
                if len(worker.batches) == depth and (blocks := self._backlog.take(len(ready))):
                    if not worker.batches:
                        worker.look_at = monotonic() + self._job.manifest.config.move_seconds
                    reference = worker.actor.play.remote(
                        [self._job_reference], blocks.start, blocks.stop
                    )
                    worker.batches.append((reference, blocks))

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
            worker.starting, (worker.node, worker.clock_file) = None, answer
        else:
            self._setbacks = 0
            self._backlog.finish(worker.batches.popleft()[1], answer)
            worker.look_at = monotonic() + self._job.manifest.config.move_seconds

    def _dismiss(self, worker: _Worker) -> None:
        self._workers.remove(worker)
        with suppress(RayError):
            ray.kill(worker.actor)

    def _replace(self, worker: _Worker) -> None:
        self._dismiss(worker)
        self._next_count = 0.0
        for _, blocks in worker.batches:
            self._backlog.give_back(blocks)

    def _clock(self, worker: _Worker) -> tuple[float | None, int, int] | None:
        """A worker's clock, read by another process on its node. None if the node does not
        answer.
        """
        there = NodeAffinitySchedulingStrategy(worker.node, soft=False)
        try:
            reading = self._read_clock.options(scheduling_strategy=there).remote(worker.clock_file)
            return cast("tuple[float | None, int, int]", ray.get(reading, timeout=15))
        except RayError:
            return None

    def _time_out(self) -> None:
        manifest = self._job.manifest
        for worker in [
            worker for worker in self._workers if worker.batches and monotonic() > worker.look_at
        ]:
            seconds, seat, game = self._clock(worker) or (None, 0, 0)
            worker.look_at = monotonic() + max(
                0.5, manifest.config.move_seconds - max(0.0, seconds or 0.0)
            )
            if seconds and seconds > manifest.config.move_seconds:
                self._replace(worker)
                self._backlog.fail(
                    game // Schedule.of(manifest).games_per_block, too_slow(manifest, game, seat)
                )

    def _bury(self, worker: _Worker, error: RayError) -> None:
        clock = None if worker.starting else self._clock(worker)
        self._replace(worker)
        self._setbacks += bool(clock or worker.starting)
        if self._setbacks > ATTEMPTS * (len(self._workers) + 3):
            raise RunError(f"workers keep dying before they finish anything. Ray says: {error}")
        if clock and clock[0] is not None:
            _, seat, game = clock
            schedule = Schedule.of(self._job.manifest)
            block, label = (
                game // schedule.games_per_block,
                self._job.manifest.labels[schedule.seating(game)[seat]],
            )
            self._deaths[block] += 1
            if self._deaths[block] == ATTEMPTS:
                self._backlog.fail(
                    block,
                    RunError(
                        f"{label} killed its worker in game {game}, {ATTEMPTS} times out of "
                        f"{ATTEMPTS}."
                    ),
                )
        if worker.batches and not self._backlog.failure:
            notify("A worker was lost. Its blocks will be played again.")
