"""The outcome of a tuning."""

import json
import math
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from tourney.analysis.intervals import UNSEEN_DIFFERENCE, Method, mean_and_ends
from tourney.analysis.pairs import FEWEST_DIFFERING
from tourney.entrants.spec import Spec, as_spec
from tourney.errors import InputError
from tourney.jobs.tune.figures import Against, Interval, Tuned
from tourney.jobs.tune.folder import (
    Trial,
    TuningFolder,
    key_of,
    leader_of,
    means_of,
    stored_trials,
)
from tourney.jobs.tune.report import tuning_report
from tourney.messages import nearby
from tourney.report.content import Report
from tourney.results.outcome import File, Outcome
from tourney.store.run_folder import RunFolder
from tourney.tournament.manifest import Manifest
from tourney.tournament.schedule import Schedule

RESULT = "result.json"


class Tuning(Tuned, Outcome):
    """The outcome of a tuning. Its figures are from the fresh deals alone."""

    def as_json(self) -> dict[str, Any]:
        figures = asdict(replace(self, record=None))
        del figures["record"]
        return figures | {"path": str(nearby(self.path))}

    @property
    def report(self) -> Report:
        return tuning_report(self)

    def files(self) -> Iterator[File]:
        if (self.path / "trials").exists():  # Otherwise the file is all that there is.
            yield RESULT, self.as_json() | {"path": "."}

    def stored_runs(self) -> Iterator[RunFolder]:
        """Up to format 4, a tuning stored scores and no games."""
        content = stored_trials(self.path)
        scores = content.get("scores", {})
        finished = [one for one in self.trials if not one.stopped]
        if leader_of(finished).values != self.parameters or any(
            scores.get(key_of(one.values), one.score) != one.score for one in finished
        ):
            raise InputError("Its result is not that of its trials.")
        if "search" in content:
            return
        folder = TuningFolder(self.path)
        for key, blocks in folder.record.played.items():
            run = folder.stored_trial(json.loads(key))
            mean = means_of(run, run.parts()).reindex(range(blocks)).mean(skipna=False)
            if not math.isclose(scores.get(key, mean), mean, abs_tol=1e-9):
                raise InputError(
                    f"The games of the trial {key} are missing, or give another score."
                )
        yield from folder.stored_trials()


def _against(blocks: pd.DataFrame, record: Manifest) -> Against:
    by = record.config.by
    intervals = []
    for column, least, share in (("score", 0, 0.5), ("gain", -1, 1)):
        bounds = (least, 1) if by == "wins" else None
        method = Method.of(record.is_open_ended, share * UNSEEN_DIFFERENCE[by], bounds, by)
        intervals.append(Interval(*mean_and_ends(blocks, column, method)))
    return Against(*intervals)


def measured(blocks: pd.DataFrame, record: Manifest) -> tuple[Against, bool]:
    """Over all opponents, and whether the gain is real."""
    overall = _against(blocks, record)
    differing = np.count_nonzero(blocks["gain"])
    return overall, bool(overall.gain.ci_low > 0 and differing >= FEWEST_DIFFERING)


def _fresh(run: RunFolder, blocks: range) -> tuple["pd.Series[float]", int, int]:
    """Its means in these blocks, and its faults and deaths."""
    sound = run.survey().sound
    parts = [part for part in sound if part.stop > blocks.start]
    means = means_of(run, sound).reindex(blocks)
    if means.isna().any():
        raise InputError(
            f"{nearby(run.path)} lacks games. The same `tourney tune` command plays them."
        )
    results, deaths = (
        pd.concat([run.read(kind, part).to_pandas() for part in parts])
        for kind in ("results", "deaths")
    )
    faults = results.loc[results["block"].isin(blocks), "faults"].sum()
    return means, int(faults), int(deaths["block"].isin(blocks).sum())


def tuning_of(folder: TuningFolder) -> Tuning:
    record = folder.record
    assert record.found is not None
    trials = record.found.trials
    fresh = range(*record.found.fresh)
    best, start = leader_of(trials).values, trials[0].values
    after, faults, deaths = _fresh(folder.stored_trial(best), fresh)
    before = _fresh(folder.stored_trial(start), fresh)[0]
    blocks = pd.DataFrame({"score": after, "gain": after - before})
    blocks["lineup"] = [block.lineup for block in map(Schedule.of(record).block, fresh)]
    overall, improved = measured(blocks, record)
    spec = as_spec(record.entrants[0].spec)
    return Tuning(
        spec=str(Spec(spec.name, spec.file, {**spec.parameters, **best})),
        parameters=best,
        score=overall.score,
        gain=overall.gain,
        improved=improved,
        games=len(fresh) * record.config.players,
        faults=faults,
        deaths=deaths,
        seed=record.config.seed,
        path=folder.path,
        by=record.config.by,
        against={
            label: _against(blocks[blocks["lineup"] == lineup], record)
            for lineup, label in enumerate(record.labels[1:])
        },
        search_games=sum({key_of(one.values): one.games for one in trials}.values()),
        start=start,
        trials=trials,
        record=record,
    )


def opened(path: Path) -> Tuning | None:
    """Up to format 4, the figures are only in result.json, and up to 3 it has no trials."""
    if not TuningFolder.is_at(path):
        return None
    content = stored_trials(path)
    if "search" not in content and (folder := TuningFolder(path)).record.found:
        return tuning_of(folder)
    if not (path / RESULT).exists():
        raise InputError(
            f"{nearby(path)} is an unfinished tuning. Give the same `tourney tune` command to go "
            "on."
        )
    try:
        trials = [Trial(json.loads(key), score, 0) for key, score in content["scores"].items()]
        earlier = {"start": trials[0].values if trials else {}, "trials": trials}
        stored = json.loads((path / RESULT).read_bytes(), object_hook=_with_open_ends)
        found = TypeAdapter(Tuned).validate_python(earlier | stored | {"path": path.absolute()})
        record = None if "search" in content else TuningFolder(path).record
        return Tuning(**vars(replace(found, record=record)))
    except (OSError, KeyError, ValueError, TypeError):
        raise InputError(
            f"{path / RESULT} is damaged. The same `tourney tune` command writes it again."
        ) from None


def _with_open_ends(found: dict[str, Any]) -> dict[str, Any]:
    """JSON has null for the infinite ends of an interval."""
    is_open = found.get("ci_low", 0) is None
    return found | {"ci_low": -math.inf, "ci_high": math.inf} if is_open else found
