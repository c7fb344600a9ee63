"""Holding a folder's stored games against what its stored entrants play."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Unpack

import numpy as np
import pyarrow.compute as pc

from tourney.children.sandbox import why_unavailable
from tourney.config.request import Request, request
from tourney.engine.replay import replay_round
from tourney.entrants.catalogue import is_ours
from tourney.entrants.code import installed_version
from tourney.errors import InputError, RunError, at
from tourney.folders import figures
from tourney.folders.load import opened
from tourney.folders.options import VerifyOptions
from tourney.jobs.tune.results import Tuning
from tourney.messages import nearby
from tourney.options import PathLike, takes
from tourney.playing.play_loop import Planner, play
from tourney.playing.rechecks import Recheck, busiest_block, stored_part
from tourney.playing.skill import weighing_of
from tourney.playing.stage import Stage
from tourney.playing.worker_settings import workers_for
from tourney.report.numerals import counted, listed
from tourney.report.progress import Progress
from tourney.store.run_folder import RunFolder
from tourney.tournament.manifest import current_versions
from tourney.tournament.schedule import Schedule
from tourney.workers.assignment import Batch
from tourney.workers.faults import StrategyFailure
from tourney.workers.flights import Flights
from tourney.workers.weighing import logs_in

SAMPLE = 64  # Blocks in all, though every match, cell and entrant gets at least one.
_TRUST = "If you trust the folder's code, add --isolation process."
AT_ONCE = 16  # Stages.


@dataclass
class Verification:
    """What `verify` has found."""

    blocks: int = 0
    """How many are stored."""
    played: int = 0
    """How many of them have come out the same."""
    difference: str = ""
    """The first, in words. Empty if there is none."""
    libraries: list[str] = field(default_factory=list)
    """A sentence for each whose version is not the recorded one."""
    clocked: bool = False
    """With a clock, no strategy is run, and the scores are only held against the stored moves."""
    unrepeatable: list[str] = field(default_factory=list)
    """The entrants that say so. Their tournaments are checked in the same way."""

    notes: list[str] = field(default_factory=list)
    """What could only be checked in part, or may be why it differs."""

    @property
    def agrees(self) -> bool:
        return not self.difference

    def __str__(self) -> str:
        sample = f"{self.played:,} of {counted(self.blocks, 'block')}"
        found = f"The folder verifies: {sample} came out the same again, and all scores add up."
        if self.difference:
            found = "\n".join([f"The folder does not verify. {self.difference}", *self.libraries])
        elif not self.blocks:
            found = "The result follows from the stored scores. An earlier release stored no games."
        elif self.clocked:
            found = (
                f"In {sample}, the scores follow from the stored moves. These games had a clock, "
                "so the strategies cannot play them again."
            )
        elif self.unrepeatable:
            found = (
                f"In {sample}, the scores follow from the stored moves. No game is played again "
                f"beside an entrant that says it does not repeat: {listed(self.unrepeatable)}."
            )
        return "\n".join([found, *self.notes])


class _Differs(Exception):
    """Its argument says how."""


class _PlaysOtherwise(_Differs):
    pass


def _require_sums(run: RunFolder, part: range) -> None:
    """Every stored score is looked at here, so one that was changed cannot miss the sample."""
    config = run.manifest.config
    results = run.read("results", part)
    if (
        len(results)
        != len(part) * Schedule.of(run.manifest).games_per_block * config.rounds * config.players
    ):
        raise _Differs(f"The blocks from {part.start} on have the wrong number of rows.")
    score, total = (
        results[name].to_numpy().reshape(-1, config.rounds, config.players)
        for name in ("score", "cumulative")
    )
    wrong = score.sum(axis=2).any(axis=1) | (score.cumsum(axis=1) != total).any(axis=(1, 2))
    for game in results["game"].to_numpy()[:: config.rounds * config.players][wrong][:1]:
        raise _Differs(f"In {nearby(run.path)}, the scores of game {game} do not add up.")


def _require_moves_fit(run: RunFolder, blocks: range) -> None:
    manifest = run.manifest
    tables = stored_part(run, blocks).data
    scores = tables["results"]["score"].to_numpy().reshape(-1, manifest.config.players)
    for row, stored in zip(tables["moves"].to_pylist(), scores.tolist(), strict=False):
        deal = (manifest.rules, manifest.config.players, manifest.config.seed, row["block"])
        if list(replay_round(*deal, row["round"], row["moves"]).scores) != stored:
            raise _Differs(
                f"In {nearby(run.path)}, the moves of game {row['game']} give other scores."
            )


def _require_luck(run: RunFolder, chosen: list[range]) -> None:
    """Of the first of each of these stretches of blocks, since it takes long."""
    for part in run.parts("luck"):
        stored = run.luck(part)
        for block in (one.start for one in chosen if one.start in part and len(stored)):
            own = stored.filter(pc.field("block") == block)
            weighing = weighing_of(run, min(own["playouts"][0].as_py(), 1024))
            again = replace(weighing, logs=logs_in(run.read("moves", part))).luck(block)
            is_current = own["basis"][0] == again["basis"][0]
            if (is_current or run.manifest.config.by == "skill") and own["luck"] != again["luck"]:
                raise _Differs(f"In {nearby(run.path)}, block {block} has another luck.")


def _chosen(run: RunFolder, share: float) -> list[range]:
    """Blocks of single parts: all, or a sample that nobody can foresee."""
    parts = run.parts()
    ends = np.cumsum([len(part) for part in parts])
    if not parts or share >= ends[-1]:
        return parts
    blocks = set()
    if Flights(run.manifest).are_whole:  # Each block then costs a whole flight.
        share /= 16
    for drawn in random.SystemRandom().sample(range(ends[-1]), math.ceil(share)):
        place = int(np.searchsorted(ends, drawn, side="right"))
        blocks.add(parts[place][drawn - ends[place]])
    schedule = Schedule.of(run.manifest)
    seated = {one for block in blocks for seats in schedule.block(block).seatings for one in seats}
    for number, label in enumerate(run.manifest.labels):
        if number not in seated:
            blocks.update(next(filter(None, (busiest_block(run, one, label) for one in parts)), ()))
    return [range(block, block + 1) for block in sorted(blocks)]


class _VerifyPlanner(Planner):
    def __init__(self, chosen: list[tuple[RunFolder, range]], found: Verification) -> None:
        self._games = sum(
            len(one) * Schedule.of(run.manifest).games_per_block for run, one in chosen
        )
        self._stages = (Recheck(run, blocks) for run, blocks in chosen)
        self._found = found

    def progress(self, shown: bool) -> Progress:
        return Progress(self._games, shown=shown)

    def wanted(self, playing: Sequence[Stage]) -> Iterator[Stage]:
        return islice(self._stages, AT_ONCE - len(playing))

    def checked(self, stage: Stage, batch: Batch) -> int:
        self._found.played += len(batch.blocks)
        return len(batch.blocks) * Schedule.of(stage.assignment.manifest).games_per_block

    def failed(self, stage: Stage, failure: RunError) -> None:
        assert isinstance(stage, Recheck)
        if not isinstance(failure, StrategyFailure):
            raise failure
        raise _PlaysOtherwise(f"{nearby(stage.run.path)}: {stage.difference or failure}")

    def way_on(self, final: bool) -> str:
        return "The folder is as it was."


def _library_changes(runs: Sequence[RunFolder]) -> list[str]:
    recorded = {pair for run in runs for pair in run.manifest.versions.items()}
    recorded |= {
        pair for run in runs for one in run.manifest.entrants for pair in one.libraries.items()
    }
    here = {name: current_versions().get(name) or installed_version(name) for name, _ in recorded}
    return [
        f"The folder records {name} {version}, and here it is {here[name]}."
        for name, version in sorted(recorded)
        if here[name] != version
    ]


def _confine(asked: Request, runs: Sequence[RunFolder]) -> bool:
    """Chooses the sandbox, unless another isolation is asked for or all the code is ours."""
    playing = (run for run in runs if run.manifest.repeats)
    foreign = [one for run in playing for one in run.manifest.entrants if not is_ours(one)]
    asked.config.isolation = given = asked.config.isolation or ("sandbox" if foreign else "process")
    lacks = [f"there is no sandbox here, since {cause}" for cause in [why_unavailable()] if cause]
    lacks += ["the sandbox shows no GPU"] if asked.config.worker_gpus else []
    lacks += [
        f"the sandbox hides {name}, a private file of {one.label}"
        for one in foreign
        for name in (one.source.surroundings.outside if one.source.surroundings else ())
    ]
    if given == "sandbox" and lacks:
        raise InputError(f"the folder's strategies cannot be played safely: {lacks[0]}. {_TRUST}")
    return given == "sandbox"


def _play_again(asked: Request, runs: list[RunFolder], found: Verification, progress: bool) -> None:
    changes = asked.stored(given_only=True) | {"isolation": None}
    for run in runs:
        run.manifest = run.manifest.with_settings(**changes)
        for damage in (survey := run.survey()).damage.values():
            raise _Differs(f"{damage}.")
        for part in survey.parts:
            _require_sums(run, part)
            found.blocks += len(part)
    share = math.inf if asked.config.all or found.blocks <= SAMPLE else SAMPLE / len(runs)
    chosen = [(run, blocks) for run in runs for blocks in _chosen(run, share)]
    for run, blocks in (one for one in chosen if not one[0].manifest.repeats):
        _require_moves_fit(run, blocks)
        found.played += len(blocks) if run.manifest.config.record_moves else 0
    for run in runs:
        _require_luck(run, [blocks for one, blocks in chosen if one is run])
    with (workers := workers_for(asked, runs[0].manifest.config, runs[0].path)).closing():
        again = [one for one in chosen if one[0].manifest.repeats]
        play(_VerifyPlanner(again, found), workers, progress)
    if not found.played:
        raise _Differs("It has no games that could be checked.")


@takes(VerifyOptions)
def verify(
    path: PathLike, *, progress: bool = True, **options: Unpack[VerifyOptions]
) -> Verification:
    """Plays a sample of a folder's stored blocks again, or `all`, and works out its report again.

    It writes nothing. The stored strategies play in the sandbox, unless `isolation` says otherwise.
    """
    asked = request(None, options, VerifyOptions)
    try:
        stored = opened(path)
    except InputError as error:
        if not any(Path(path).expanduser().glob("*.json")):
            raise
        return Verification(difference=str(error))
    if not (asked.config.all or asked.written.keys() & {"workers", "address"}):
        asked.config.workers = 0  # A sample is played before Ray could start.
    try:
        runs = list(stored.stored_runs())
    except InputError as error:
        return Verification(difference=str(error))
    for shortfall in stored.shortfalls:
        return Verification(difference=shortfall)
    found = Verification(clocked=any(run.manifest.config.clock for run in runs))
    found.unrepeatable = sorted({one for run in runs for one in run.manifest.unrepeatable})
    version = runs[0].manifest.versions.get("rummy-tourney", "") if runs else ""
    if not (is_current := figures.is_of_this_release(stored, version)):
        found.notes.append(
            "Its report is another release's, so only names and means were compared."
        )
    for difference in figures.differences(stored, is_current):
        advice = "If the games are sound, `tourney report` writes it again."
        return Verification(difference=f"{difference} {advice}")
    if not (runs or isinstance(stored, Tuning)):
        return Verification(difference="It has no games that could be checked.")
    with at(stored.path):
        for run in runs[:1]:
            run.manifest.require_same_games()
    is_confined = _confine(asked, runs)
    try:
        if runs:
            _play_again(asked, runs, found, progress)
    except (_Differs, InputError) as error:
        found.difference = str(error)
        hidden = "An entrant may need what the sandbox hides, such as a GPU or an unsealed file."
        found.notes = (
            [f"{hidden} {_TRUST}"] if is_confined and isinstance(error, _PlaysOtherwise) else []
        )
    found.libraries = _library_changes(runs)
    return found
