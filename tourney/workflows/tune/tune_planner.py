"""The plan of a search: one trial after another on shared deals, and then the fresh deals."""

import json
from collections.abc import Generator, Iterator, Sequence
from typing import Any

import pandas as pd

from tourney.analysis.sequential import block_means
from tourney.errors import InputError
from tourney.messages import nearby
from tourney.report.progress import Progress
from tourney.store.tuning_folder import TuningFolder
from tourney.tournament.schedule import Schedule
from tourney.workers.batch import Batch, Job
from tourney.workers.faults import BrokenWatch
from tourney.workflows.play_loop import SerialPlanner, Stage
from tourney.workflows.tune.ranges import Range

Values = dict[str, Any]


def load_optuna() -> Any:
    try:
        import optuna
    except ImportError:
        raise InputError(
            'tuning needs Optuna. Install the tune extra: pip install ".[tune]" in a clone, or '
            "pip install optuna."
        ) from None
    return optuna


def _new_study(seed: int) -> Any:
    """It is seeded, so a search that is started again asks for the same values in turn."""
    optuna = load_optuna()
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        sampler = optuna.samplers.TPESampler(seed=seed % 2**32)
        return optuna.create_study(direction="maximize", sampler=sampler)
    finally:
        optuna.logging.set_verbosity(verbosity)


def _suggest(trial: Any, key: str, allowed: Range) -> Any:
    if allowed.choices:
        return trial.suggest_categorical(key, allowed.choices)
    if isinstance(allowed.low, int):
        return trial.suggest_int(key, allowed.low, allowed.high)
    # Rounded so that the SPEC to paste is short, and is exactly what was played.
    rounded = float(f"{trial.suggest_float(key, allowed.low, allowed.high):.4g}")
    return min(allowed.high, max(allowed.low, rounded))


class TunePlanner(SerialPlanner):
    """Entrant 0 is tuned. Afterwards, `best` and `start` have their scores on the fresh deals."""

    def __init__(
        self,
        folder: TuningFolder,
        ranges: dict[str, Range],
        start: Values,
        trials: int,
        final_games: int,
    ) -> None:
        self._folder = folder
        self._ranges = ranges
        self._trials = trials
        self.best = self.start = start
        self.tried: list[tuple[Values, float]] = []
        blocks_for = Schedule.of(folder.manifest).blocks_for
        self._shared = range(blocks_for(folder.manifest.config.games))
        self.fresh = range(self._shared.stop, self._shared.stop + blocks_for(final_games))
        self._means: list[float] = []
        self._faults = self.faults = 0

    def progress(self, shown: bool) -> Progress:
        blocks = self._trials * len(self._shared) + 2 * len(self.fresh)
        self._progress = Progress(blocks * self._folder.manifest.config.players, shown=shown)
        return self._progress

    def way_on(self, final: bool) -> str:
        seed = self._folder.manifest.config.seed
        saved = f"The finished trials are saved in {nearby(self._folder.path)}."
        again = f" Give the same command{f', with --seed {seed},' * bool(seed)} to go on."
        return saved + again * (not final)

    def take(self, stage: Stage, batch: Batch) -> None:
        rounds = batch.part.data["results"].to_pandas()
        self._faults += int(rounds["faults"].sum())
        self._means += list(block_means(rounds, stage.job.manifest, stage.job.manifest.labels[0]))

    def steps(self) -> Iterator[Sequence[Stage]]:
        yield from self._try(self.start)
        study = _new_study(self._folder.manifest.config.seed)
        for _ in range(self._trials - 1):
            trial = study.ask()
            yield from self._try(
                {key: _suggest(trial, key, one) for key, one in self._ranges.items()}
            )
            study.tell(trial, self.tried[-1][1])
        # Among equals the first is kept, which is the start: a change must earn its place.
        self.best = max(self.tried, key=lambda trial: trial[1])[0]
        self.after = self.before = yield from self._scores(self.best, self.fresh)
        self.faults = self._faults
        if self.best != self.start:
            self.before = yield from self._scores(self.start, self.fresh)

    def _try(self, values: Values) -> Iterator[Sequence[Stage]]:
        stored = self._folder.scores
        if (key := json.dumps(values, sort_keys=True)) in stored:
            self._progress.skip(len(self._shared) * self._folder.manifest.config.players)
        else:
            stored[key] = float((yield from self._scores(values, self._shared)).mean())
            self._folder.save()
        self.tried.append((values, stored[key]))

    def _scores(
        self, values: Values, blocks: range
    ) -> Generator[Sequence[Stage], None, "pd.Series[float]"]:
        """Plays with these values, for the mean score a game or the share of wins in each block."""
        tuned, opponent = self._folder.manifest.entrants
        changed = tuned.with_parameters(values)
        manifest = self._folder.manifest.model_copy(update={"entrants": [changed, opponent]})
        self._means = []
        self._faults = 0
        job = Job(manifest, self._folder.bundles)
        yield [Stage(job, blocks, BrokenWatch(manifest.labels), exacting=True)]
        return pd.Series(self._means, dtype=float)
