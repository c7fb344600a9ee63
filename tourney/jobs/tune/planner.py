"""The plan of a tuning: one trial after another on shared deals, and then the fresh deals."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from tourney.analysis.sequential import block_means
from tourney.entrants.entrant import Entrant, Input, input_key
from tourney.jobs.tune.folder import (
    Finding,
    Trial,
    TuningFolder,
    Values,
    key_of,
    leader_of,
    means_of,
)
from tourney.jobs.tune.optuna_study import is_behind, new_study, suggest
from tourney.jobs.tune.ranges import Space
from tourney.messages import nearby
from tourney.playing.play_loop import SerialPlanner
from tourney.playing.stage import Stage
from tourney.report.progress import Progress
from tourney.store.run_folder import RunFolder
from tourney.tournament.schedule import Schedule
from tourney.workers.assignment import Assignment, Batch
from tourney.workers.faults import BrokenWatch
from tourney.workers.weighing import FIRST_BLOCKS

SLICES = 48  # The shared deals are cut into about so many, and trials are compared in each.
LOOKS = (4, 6, 9, 13, 18, 25, 35)  # The slices after which a trial may be stopped.


class TunePlanner(SerialPlanner):
    """Entrant 0 is tuned against each of the others in turn."""

    def __init__(
        self, folder: TuningFolder, space: Space, inputs: dict[str, Input], chosen: Any
    ) -> None:
        """`inputs` are the values' files, and `chosen` has the call's options."""
        self._folder = folder
        self._space = space
        self._inputs = inputs
        self._trials = chosen.trials
        self._prune = chosen.prune and folder.record.steps is not None
        self._steps = {} if folder.record.steps is None else folder.record.steps
        self._tried: list[Trial] = []
        schedule = Schedule.of(folder.record)
        self._players = schedule.players
        cycle = schedule.lineups  # So many blocks meet each opponent once.
        # By skill, a block's figure stands once the stand-ins do, and only after its stage.
        self._by_skill = folder.record.config.by == "skill"
        self._fewest = FIRST_BLOCKS * cycle * self._by_skill
        wanted = schedule.blocks_for(folder.record.config.games)
        cycles = math.ceil(max(self._fewest, wanted) / cycle)
        self._shared = range(cycle * cycles)
        final_games = chosen.final_games or 5 * chosen.games
        fresh = cycle * math.ceil(schedule.blocks_for(final_games) / cycle)
        self._fresh = range(self._shared.stop, self._shared.stop + fresh)
        slices = min(SLICES, cycles)
        self._edges = [cycle * (cycles * place // slices) for place in range(slices + 1)]
        self._means: dict[int, float] = {}
        """By block, of the values that are being played."""
        self._stop: Callable[[], int | None] = lambda: None
        self._played = 0
        self.most_games = (chosen.trials * len(self._shared) + 2 * fresh) * self._players

    def progress(self, shown: bool) -> Progress:
        self._progress = Progress(self.most_games, shown=shown)
        return self._progress

    def way_on(self, final: bool) -> str:
        seed = self._folder.record.config.seed
        saved = f"The finished trials are saved in {nearby(self._folder.path)}."
        with_seed = f", with --seed {seed}," if seed else ""
        again = f" Give the same command{with_seed} to go on."
        return saved if final else saved + again

    def enough_at(self, stage: Stage, batch: Batch) -> int | None:
        if self._by_skill:
            return None
        manifest = stage.assignment.manifest
        means = block_means(batch.part.data["results"].to_pandas(), manifest, manifest.labels[0])
        self._means |= zip(batch.blocks, means.tolist(), strict=True)
        stop = self._stop()
        return None if stop is None else max(stop, batch.blocks.start + 1)

    def take(self, stage: Stage, batch: Batch) -> None:
        self._played += len(batch.blocks)

    def stage_sets(self) -> Iterator[Sequence[Stage]]:
        folder = self._folder
        yield from self._try(self._space.start)
        study = new_study(folder.record.config.seed)
        for _ in range(self._trials - 1):
            trial = study.ask()
            ranges = self._space.ranges.items()
            yield from self._try({key: suggest(trial, key, one) for key, one in ranges})
            study.tell(trial, self._tried[-1].score)
        self._stop = lambda: None
        best, start = leader_of(self._tried).values, self._tried[0].values
        finalists = {key_of(values): values for values in (best, start)}
        yield [one for values in finalists.values() for one in self._stages(values, self._fresh)]
        found = Finding(trials=self._tried, fresh=(self._fresh.start, self._fresh.stop))
        if (before := folder.record.found) and before.fresh != found.fresh:
            games = len(range(*before.fresh)) * self._players
            earlier = [*folder.record.config.earlier_games, games]
            folder.change(config=folder.record.with_settings(earlier_games=earlier).config)
        folder.change(found=found)
        folder.save()

    def _tuned(self, values: Values) -> Entrant:
        """Its own value of a parameter stays as it was sealed."""
        tuned = self._folder.record.entrants[0]
        start = self._space.start
        kept = {input_key(key, start.get(key)): one for key, one in tuned.inputs.items()}
        return tuned.with_parameters(values, kept | self._inputs)

    def _run(self, values: Values, blocks: int) -> RunFolder:
        return self._folder.trial(values, self._tuned(values), blocks * self._players)

    def _stages(self, values: Values, blocks: range) -> Iterator[Stage]:
        """For those of the blocks that its run lacks."""
        run = self._run(values, blocks.stop)
        self._means = dict(means_of(run, run.take_up()))
        for is_missing, group in groupby(blocks, lambda block: block not in self._means):
            if is_missing and (missing := list(group)):
                run.describe()
                assignment = Assignment(run.manifest, run.bundles())
                watch = BrokenWatch(run.manifest.labels)
                stretch = range(missing[0], missing[-1] + 1)
                yield Stage(assignment, stretch, watch, run, exacting=True)

    def _slices(self, values: Values) -> list[float]:
        """Its stored scores, with those of the slices that it has since played whole."""
        own = self._steps.setdefault(key_of(values), [])
        for start, stop in zip(self._edges[len(own) :], self._edges[len(own) + 1 :], strict=False):
            if not all(block in self._means for block in range(start, stop)):
                break
            own.append(float(np.mean([self._means[block] for block in range(start, stop)])))
        return own

    def _stopped(self, values: Values, looks: list[int]) -> Trial | None:
        """The trial, if it is behind at one of the `looks`. Those that it passes are taken out."""
        while looks and looks[0] <= len(own := self._slices(values)):
            leader = leader_of(self._tried)
            gaps = np.subtract(own[: looks[0]], self._steps[key_of(leader.values)][: looks[0]])
            if is_behind(gaps.tolist()):
                games = self._edges[looks[0]] * self._players
                return Trial(values, leader.score + float(gaps.mean()), games, stopped=True)
            del looks[0]
        return None

    def _try(self, values: Values) -> Iterator[Sequence[Stage]]:
        """All its blocks are wanted at once, so that many workers can play them."""
        scores = self._folder.record.scores
        sizes = np.diff(self._edges)
        looks = [look for look in LOOKS if look < len(sizes) and self._prune and self._tried]
        self._stop = lambda: None
        if stored := self._folder.record.played.get(key_of(values)):
            yield list(self._stages(values, range(stored)))  # Any that have been lost.
        self._played = 0
        self._means = {}
        self._stop = lambda: self._edges[looks[0]] if self._stopped(values, looks) else None
        trial = None
        if (key := key_of(values)) not in scores:
            ends = [self._edges[look] for look in looks if self._edges[look] >= self._fewest]
            for end in [*(ends if self._by_skill else ()), len(self._shared)]:
                for stage in list(self._stages(values, range(end))):
                    if not self._stop():
                        yield [stage]
            if self._by_skill:
                run = self._run(values, len(self._shared))
                self._means = dict(means_of(run, run.parts()))
            if trial := self._stopped(values, looks):
                del self._steps[key][looks[0] :]
            else:
                scores[key] = float(np.average(self._slices(values), weights=sizes))
            blocks = trial.games // self._players if trial else len(self._shared)
            if blocks - 1 in self._means:
                self._folder.record.played[key] = blocks
            self._folder.save()
        games = len(self._shared) * self._players
        self._tried.append(trial or Trial(values, scores[key], games))
        self._progress.skip(games - self._played * self._players)
