"""The plan of a tuning: one trial after another on shared deals, and then the fresh deals."""

import json
import math
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tourney.analysis.sequential import block_means
from tourney.entrants.entrant import BUNDLED, input_key
from tourney.jobs.tune.folder import TuningFolder
from tourney.jobs.tune.optuna_study import is_behind, new_study, suggest
from tourney.jobs.tune.ranges import Range
from tourney.messages import nearby
from tourney.playing.play_loop import SerialPlanner, Stage
from tourney.playing.rechecks import CHANGED
from tourney.report.progress import Progress
from tourney.tournament.schedule import Schedule
from tourney.workers.faults import BrokenWatch, FaultError
from tourney.workers.job import Batch, Job

Values = dict[str, Any]


SLICES = 48  # The shared deals are cut into about so many, and trials are compared in each.
LOOKS = (4, 6, 9, 13, 18, 25, 35)  # The slices after which a trial may be stopped.


@dataclass(frozen=True)
class Trial:
    values: Values
    score: float
    """On the shared deals. For one that was stopped, the leader's score plus its gap so far."""
    games: int
    stopped: bool = False


def _key(values: Values) -> str:
    return json.dumps(values, sort_keys=True)


class TunePlanner(SerialPlanner):
    """Entrant 0 is tuned against each of the others in turn.

    Afterwards, `after` and `before` have the scores of `best` and `start` on the fresh deals.
    """

    def __init__(
        self,
        folder: TuningFolder,
        ranges: dict[str, Range],
        start: Values,
        trials: int,
        final_games: int,
        prune: bool,
    ) -> None:
        self._folder = folder
        self._ranges = ranges
        self._trials = trials
        self._prune = prune
        self.start = start
        self.tried: list[Trial] = []
        schedule = Schedule.of(folder.manifest)
        self._players = schedule.players
        cycle = schedule.lineups  # So many blocks meet each opponent once.
        cycles = math.ceil(schedule.blocks_for(folder.manifest.config.games) / cycle)
        self._shared = range(cycle * cycles)
        fresh = cycle * math.ceil(schedule.blocks_for(final_games) / cycle)
        self.fresh = range(self._shared.stop, self._shared.stop + fresh)
        slices = min(SLICES, cycles)
        self._edges = [cycle * (cycles * place // slices) for place in range(slices + 1)]
        self._means: list[float] = []
        self._faults = self.faults = self._deaths = self.deaths = self._played = 0

    @property
    def leader(self) -> Trial:
        """Among equals it is the first, which is the start: a change must earn its place."""
        return max((one for one in self.tried if not one.stopped), key=lambda one: one.score)

    def progress(self, shown: bool) -> Progress:
        blocks = self._trials * len(self._shared) + 2 * len(self.fresh)
        self._progress = Progress(blocks * self._players, shown=shown)
        return self._progress

    def way_on(self, final: bool) -> str:
        seed = self._folder.manifest.config.seed
        saved = f"The finished trials are saved in {nearby(self._folder.path)}."
        with_seed = f", with --seed {seed}," if seed else ""
        again = f" Give the same command{with_seed} to go on."
        return saved if final else saved + again

    def take(self, stage: Stage, batch: Batch) -> None:
        rounds = batch.part.data["results"].to_pandas()
        self._faults += int(rounds["faults"].sum())
        self._deaths += len(batch.part.data["deaths"])
        self._means += list(block_means(rounds, stage.job.manifest, stage.job.manifest.labels[0]))

    def stage_sets(self) -> Iterator[Sequence[Stage]]:
        yield from self._recheck()
        yield from self._try(self.start)
        study = new_study(self._folder.manifest.config.seed)
        for _ in range(self._trials - 1):
            trial = study.ask()
            yield from self._try(
                {key: suggest(trial, key, one) for key, one in self._ranges.items()}
            )
            study.tell(trial, self.tried[-1].score)
        self.best = self.leader.values
        self.after = self.before = yield from self._scores(self.best, self.fresh)
        self.faults = self._faults
        self.deaths = self._deaths
        if self.best != self.start:
            self.before = yield from self._scores(self.start, self.fresh)

    def _recheck(self) -> Iterator[Sequence[Stage]]:
        """A tuning stores no games, so the first slice of its first trial stands in for a block."""
        manifest = self._folder.manifest
        own = [one.label for one in manifest.entrants if one.origin != BUNDLED]
        stored = (self._folder.record.steps or {}).get(_key(self.start))
        if stored and own and not manifest.config.clock:
            again = yield from self._scores(self.start, range(self._edges[1]))
            if not math.isclose(again.mean(), stored[0], abs_tol=1e-9):
                raise FaultError(f"{' or '.join(own)} {CHANGED}", 0, CHANGED)

    def _try(self, values: Values) -> Iterator[Sequence[Stage]]:
        folder = self._folder
        key = _key(values)
        self._played = 0
        trial = None
        if key not in folder.record.scores:
            if folder.record.steps is None:
                folder.record.scores[key] = float(
                    (yield from self._scores(values, self._shared)).mean()
                )
            else:
                trial = yield from self._race(values, folder.record.steps)
            folder.save()
        games = len(self._shared) * self._players
        self.tried.append(trial or Trial(values, folder.record.scores[key], games))
        self._progress.skip(games - self._played * self._players)

    def _race(
        self, values: Values, slices: dict[str, list[float]]
    ) -> Generator[Sequence[Stage], None, Trial | None]:
        """Plays from look to look. It gives a trial that is stopped, or else stores a score."""
        edges = self._edges
        sizes = np.diff(edges)
        own = slices.setdefault(_key(values), [])
        looks = [look for look in LOOKS if look < len(sizes) and self._prune and self.tried]
        for look in (*looks, len(sizes)):
            if (done := len(own)) < look:
                means = yield from self._scores(values, range(edges[done], edges[look]))
                parts = np.split(means.to_numpy(), np.cumsum(sizes[done : look - 1]))
                own += [float(part.mean()) for part in parts]
            if look < len(sizes):
                gaps = np.subtract(own[:look], slices[_key(self.leader.values)][:look])
                if is_behind(gaps.tolist()):
                    score = self.leader.score + float(gaps.mean())
                    return Trial(values, score, edges[look] * self._players, stopped=True)
        self._folder.record.scores[_key(values)] = float(np.average(own, weights=sizes))
        return None

    def _scores(
        self, values: Values, blocks: range
    ) -> Generator[Sequence[Stage], None, "pd.Series[float]"]:
        """Plays with these values, for the mean score a game or the share of wins in each block."""
        tuned, *opponents = self._folder.manifest.entrants
        # Its own value of a parameter stays as it was sealed.
        kept = {input_key(key, self.start.get(key)): one for key, one in tuned.inputs.items()}
        changed = tuned.with_parameters(values, kept | self._folder.inputs)
        manifest = self._folder.manifest.model_copy(update={"entrants": [changed, *opponents]})
        self._means = []
        self._faults = self._deaths = 0
        job = Job(manifest, self._folder.plugins.bundles(manifest.entrants))
        yield [Stage(job, blocks, BrokenWatch(manifest.labels), exacting=True)]
        self._played += len(blocks)
        return pd.Series(self._means, blocks, float)
