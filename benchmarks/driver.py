"""A simulation of a thousand workers feeding the real driver: python -m benchmarks.driver [WORKERS]

One batch is really played and encoded, as a worker would. A stand-in for Ray then hands copies of
it back, each after the time that it took. All else is the real scheduling, ordering and saving.
Ray's own cost for each call is measured apart, on a real Ray, and added.
"""

import pickle
import resource
import signal
import sys
import tempfile
import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from time import monotonic, process_time, sleep
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import ray

from tourney.children.limits import Limits
from tourney.config.request import request
from tourney.engine.warmup import ready_engine
from tourney.players.seating import Players
from tourney.playing.play_loop import Interrupted, play
from tourney.playing.run_planner import RunPlanner
from tourney.store.job_folder import TournamentFolder
from tourney.store.part import EncodedPart, encode
from tourney.workers import private_ray, ray_workers
from tourney.workers.assignment import Assignment, Batch
from tourney.workers.batch import BatchRunner
from tourney.workers.dispatch import Workers

SETTLING, MEASURED = 45, 40  # Seconds.


@dataclass(eq=False)
class Answer:
    due: float
    get: Any


class Actor:
    """It answers with its blocks in the recorded bytes, cut to the size that they would have."""

    def __init__(self, recorded: Batch, delay: float) -> None:
        self._recorded = recorded
        self._free_at = monotonic() + delay
        self.start = SimpleNamespace(remote=lambda *_: Answer(self._free_at, lambda: ("node",)))
        self.play = SimpleNamespace(remote=self._play)

    def _play(self, assignment: Any, start: int, stop: int, *_: Any) -> Answer:
        share = (stop - start) / len(self._recorded.blocks)
        self._free_at = max(self._free_at, monotonic()) + share * self._recorded.seconds

        def batch() -> Batch:
            files = self._recorded.content.files
            if start:  # The first is read, to see whether a strategy is broken.
                files = {kind: file[: int(share * len(file))] for kind, file in files.items()}
            return Batch(EncodedPart(range(start, stop), files), share * self._recorded.seconds)

        return Answer(self._free_at, lambda: pickle.loads(pickle.dumps(batch())))


def stand_in(recorded: Batch, workers: int) -> SimpleNamespace:
    delays = (recorded.seconds * number / workers for number in range(workers))

    def wait(
        answers: list[Answer], num_returns: int = 1, timeout: float = 0
    ) -> tuple[list[Answer], None]:
        sleep(max(0, min(timeout, min(answer.due for answer in answers) - monotonic())))
        now = monotonic()
        return [answer for answer in answers if answer.due <= now][:num_returns], None

    actors = SimpleNamespace(remote=lambda: Actor(recorded, next(delays, 0)))
    return SimpleNamespace(
        remote=lambda **_: lambda _: actors,
        cluster_resources=lambda: {"CPU": workers},
        put=lambda value: value,
        get=lambda answer: answer.get(),
        kill=lambda _: None,
        wait=wait,
    )


def rays_own_cost(recorded: Batch, workers: int) -> tuple[float, float]:
    """The driver's processor seconds to fetch one batch, and to look at all workers."""
    with private_ray.private_ray(2):
        kind = ray.remote(
            type("Holder", (), {"play": lambda _: recorded, "rest": lambda _: sleep(999)})
        )
        holder, idle = kind.remote(), kind.remote()
        ray.get(holder.play.remote())
        began = process_time()
        for _ in range(100):
            ray.get(holder.play.remote())
        fetching = (process_time() - began) / 100
        pending = [idle.rest.remote() for _ in range(workers)]
        sleep(2)
        began = process_time()
        for _ in range(100):
            ray.wait(pending, num_returns=workers, timeout=0)
        return fetching, (process_time() - began) / 100


def main(workers: int) -> None:
    ready_engine()
    asked = request(
        None, {"strategies": ["most-tiles", "most-points"], "games": 10**11, "move_seconds": 999}
    )
    roster = asked.roster()
    seconds = ray_workers.batch_seconds(workers)
    assignment = Assignment(asked.manifest(roster), roster.bundles)
    with Players() as players:
        played = BatchRunner(assignment, players, Limits()).play(range(10**9), seconds)
    recorded = replace(played, content=encode(played.part, assignment.manifest.id))
    fetching, looking = rays_own_cost(recorded, workers)
    with tempfile.TemporaryDirectory() as out:
        (founded := TournamentFolder(Path(out), assignment.manifest)).take_up(assignment.bundles)
        folder = founded.games
        marks = []

        def watch() -> None:
            for pause in (SETTLING, MEASURED):
                sleep(pause)
                marks.append(
                    (monotonic(), process_time(), folder.parts()[-1].stop, len(folder.parts()))
                )
            signal.raise_signal(signal.SIGINT)

        threading.Thread(target=watch, daemon=True).start()
        with (
            patch.object(ray_workers, "ray", stand_in(recorded, workers)),
            patch.object(private_ray, "is_running", lambda: True),
            suppress(Interrupted),
        ):
            play(RunPlanner(folder), Workers(workers, None), progress=False)
    wall, processor, blocks, parts = (last - first for first, last in zip(*marks, strict=True))
    fed = blocks / len(recorded.blocks) * recorded.seconds
    processor += parts * fetching + wall / 0.25 * 2 * looking
    print(
        f"Fed {fed / wall:,.0f} workers' worth of play, {8 * blocks / wall:,.0f} rounds a second."
    )
    print(
        f"The driver took {processor / wall:.0%} of a core: {1e3 * processor / fed:.2f} ms for "
        "each second of play."
    )
    print(
        f"Its peak memory was {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MB."
    )
    print(
        "A billion rounds would leave "
        f"{1e9 / (8 * blocks) * parts * len(recorded.content.files):,.0f} files."
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
