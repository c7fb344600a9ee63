"""A dry run: a few seconds of play that is not stored, and the forecast that follows from it."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import islice
from statistics import median
from time import perf_counter
from typing import Any, Literal, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

from tourney import options
from tourney.analysis.intervals import Floats
from tourney.analysis.power import Closest, closest_pair
from tourney.analysis.skill import with_skill
from tourney.analysis.totals import total_up
from tourney.entrants.entrant import Entrant
from tourney.errors import RunError
from tourney.players.calls import Spent
from tourney.playing.play_loop import SerialPlanner, play
from tourney.playing.stage import Stage
from tourney.report.cautions import skill_would_save
from tourney.report.content import Report, Table
from tourney.report.exports import to_json
from tourney.report.numerals import UNITS, counted, duration, listed
from tourney.report.progress import Progress
from tourney.report.terminal import as_text, show_report
from tourney.results.run_results import SLOW_SECONDS
from tourney.store.part import join
from tourney.store.run_folder import RunFolder
from tourney.tournament.manifest import Manifest
from tourney.tournament.schedule import Schedule
from tourney.tournament.settings import Measure
from tourney.workers.assignment import Assignment, Batch
from tourney.workers.dispatch import Workers
from tourney.workers.faults import BrokenWatch, StrategyFailure
from tourney.workers.weighing import Weighing, logs_in

MOST_JOBS = 8  # Of a job's tournaments or entrants, so many are tried.
SECONDS = 4.0
# A pilot with fewer blocks than this goes on for longer, since a spread takes many to measure.
ENOUGH_BLOCKS = 400
MOST_SECONDS = 16.0
MOST_BLOCKS = 8_192
DEAR_BLOCKS = 8  # For an entrant whose calls may cost money, or that has many games under way.
WEIGHED_BLOCKS = 64  # By skill.
OTHER_SECONDS = 4.0  # About what it takes to start, and to write a report.
Item = TypeVar("Item")


def spread_out(items: Sequence[Item]) -> list[Item]:
    """At most MOST_JOBS, evenly from the first to the last."""
    places = np.linspace(0, len(items) - 1, min(len(items), MOST_JOBS)).round().astype(int)
    return [items[place] for place in places]


@dataclass
class Sampled:
    """What a pilot has played of one assignment."""

    manifest: Manifest
    batches: list[Batch] = field(default_factory=list)
    failure: RunError | None = None

    @property
    def games(self) -> int:
        blocks = sum(len(batch.blocks) for batch in self.batches)
        return blocks * Schedule.of(self.manifest).games_per_block

    @property
    def seconds_a_game(self) -> float:
        """From the later batches, since the first ones start processes and are checked most."""
        later = self.batches[len(self.batches) // 2 :]
        blocks = sum(len(batch.blocks) for batch in later)
        games = blocks * Schedule.of(self.manifest).games_per_block
        if self.manifest.waits:  # Games ran ahead of their batches.
            return sum(batch.seconds for batch in self.batches) / self.games
        return sum(batch.seconds for batch in later) / games

    @cached_property
    def luck(self) -> tuple[Floats, float]:
        """For the rows of its first blocks, and the seconds that it took for a game."""
        logs = logs_in(join([one.part for one in self.batches]).data["moves"])
        logs = dict(islice(logs.items(), WEIGHED_BLOCKS))
        playouts = self.manifest.config.playouts
        weighing = Weighing(self.manifest, {}, logs=logs, firsts=logs, playouts=playouts)
        found = [weighing.luck(0)]  # This one also fits the stand-ins.
        began = perf_counter()
        found += map(weighing.luck, range(1, len(logs)))
        games = max(1, len(logs) - 1) * Schedule.of(self.manifest).games_per_block
        return pa.concat_tables(found)["luck"].to_numpy(), (perf_counter() - began) / games

    def skill_removes(self) -> float | None:
        """For a slow entrant. Each round stands for a block, since a pilot of one has few."""
        config = self.manifest.config
        is_slow = self.manifest.unrepeatable or self.seconds_a_game > SLOW_SECONDS * config.rounds
        if not (is_slow and config.by == "points" and config.record_moves and self.games):
            return None
        rounds = self.rounds[: len(self.luck[0])].assign(luck=self.luck[0], seats=1, games=1)
        rounds["block"] = rounds["block"] * config.rounds + rounds["round"]
        rounds["strategy"] = pd.Categorical(rounds["strategy"], self.manifest.labels)
        sums = rounds.groupby(["block", "strategy"], observed=True, as_index=False)
        blocks = sums[["score", "luck", "seats", "games", "lineup"]].sum()
        is_enough = blocks["block"].nunique() >= 2 * DEAR_BLOCKS
        return with_skill(blocks, self.manifest.is_sequential)[1] if is_enough else None

    @cached_property
    def rounds(self) -> pd.DataFrame:
        rounds: pd.DataFrame = join([one.part for one in self.batches]).data["results"].to_pandas()
        return rounds.assign(luck=self.luck[0]) if self.manifest.config.by == "skill" else rounds

    def closest(self) -> Closest | None:
        """If its manifest were played to the end."""
        manifest = self.manifest
        config = manifest.config
        entrants = len(manifest.entrants)
        totals = total_up([self.rounds], manifest)
        every = entrants - 1 if config.challenger else math.comb(entrants, 2)
        planned = Schedule.of(manifest).blocks_for(config.games)
        blocks = with_skill(totals.blocks)[0] if config.by == "skill" else totals.blocks
        return closest_pair(blocks, config.by, planned, every)


class _PilotPlanner(SerialPlanner):
    note = "in a pilot"

    def __init__(self, assignments: Sequence[Assignment]) -> None:
        self._assignments = assignments
        self.found: list[Sampled] = []

    def progress(self, shown: bool) -> Progress:
        return Progress(MOST_BLOCKS, open_ended=True, shown=shown, quiet_seconds=SECONDS)

    def way_on(self, final: bool) -> str:
        return "That was in the pilot. Nothing has been written."

    def stage_sets(self) -> Iterator[Sequence[Stage]]:
        for assignment in self._assignments:
            self.found.append(Sampled(manifest := assignment.manifest))
            blocks = WEIGHED_BLOCKS if manifest.config.by == "skill" else MOST_BLOCKS
            blocks = DEAR_BLOCKS if manifest.unrepeatable or manifest.waits else blocks
            yield [Stage(assignment, range(blocks), BrokenWatch(manifest.labels))]

    def enough_at(self, stage: Stage, batch: Batch) -> int | None:
        if stage.assignment.manifest.waits:
            return None
        batches = [*self.found[-1].batches, batch]
        spent = len(self._assignments) * sum(one.seconds for one in batches)
        enough = len(self._assignments) * batch.blocks.stop >= ENOUGH_BLOCKS and len(batches) > 2
        return batch.blocks.stop if spent > (SECONDS if enough else MOST_SECONDS) else None

    def take(self, stage: Stage, batch: Batch) -> None:
        self.found[-1].batches.append(batch)

    def failed(self, stage: Stage, failure: RunError) -> None:
        if isinstance(failure, Spent) and self.found[-1].batches:
            return
        if not (stage.assignment.practice and isinstance(failure, StrategyFailure)):
            raise failure
        self.found[-1].failure = failure


@dataclass(frozen=True)
class Forecast:
    """What a dry run has found. The time is good to a factor of about two."""

    entrants: dict[str, str]
    """By label, where each is from, or why it cannot play."""
    games: int
    """How many would be played."""
    seconds: float
    detectable: float
    """The least difference that would be shown four times in five. Infinite if there is none,
    and nan if the pilot cannot tell."""
    by: Measure
    pair: tuple[str, ...] | None
    """The closest in the pilot, which `detectable` is about. None if the job compares nobody."""
    pilot_games: int
    notes: Sequence[str] = ()
    calls: dict[str, int] = field(default_factory=dict)
    """How many to expect of each entrant that does not repeat."""

    @property
    def sentences(self) -> list[str]:
        if not self.games:
            return ["There is nothing left to play."]
        unit = UNITS[self.by]
        power = "No two entrants differed in the pilot, so it cannot tell what could be shown."
        if self.pair and math.isinf(self.detectable):
            power = f"That is too few games to decide between {listed(list(self.pair))}."
        elif self.pair and math.isnan(self.detectable):
            power = "The blocks of the pilot varied too little to tell what could be shown."
        elif self.pair:
            size = float(f"{unit.scale * self.detectable:.2g}")
            power = (
                f"Between {listed(list(self.pair))}, the closest pair, it has an 80% chance to "
                "show "
                f"a difference of {size:,g} {unit.name}. Half of that takes four times the games."
            )
        return [
            f"This would play {counted(self.games, 'game')}, in about {duration(self.seconds)}.",
            *([power] if self.pair is not None else []),
            *self.notes,
            f"These figures are from a pilot of {counted(self.pilot_games, 'game')} on other "
            "deals. Nothing was written.",
        ]

    @property
    def _report(self) -> Report:
        entrants = Table(["Entrant", "From"], list(self.entrants.items()))
        return Report("A dry run", "A dry run", self.sentences, tables=[entrants])

    def show(self) -> None:
        """Prints it, as `--dry-run` does."""
        show_report(self._report)

    def print_json(self) -> None:
        print(to_json(asdict(self)))

    def __repr__(self) -> str:
        return as_text(self._report)


class Pilot:
    """A job's dry run has it play, and then asks for the forecast."""

    def __init__(self, entrants: Sequence[Entrant], workers: Workers, progress: bool) -> None:
        self.entrants = {one.label: one.origin for one in entrants}
        self.workers = workers
        self._progress = progress
        self._samples: list[Sampled] = []

    def play(self, runs: Sequence[RunFolder], practice: bool = False) -> list[Sampled]:
        """In this process, on deals of its own. A broken strategy stops it, except in practice."""
        seed = options.new_seed()
        planner = _PilotPlanner(
            [
                Assignment(run.manifest.with_settings(seed=seed), run.bundles(), practice=practice)
                for run in runs
            ]
        )
        with (here := self.workers.in_this_process()).closing():
            play(planner, here, self._progress)
        self._samples = planner.found
        return planner.found

    def forecast(
        self, games: int, *notes: str, closest: Closest | Literal[False] | None = False
    ) -> Forecast:
        """`closest` is False if the job compares nobody, and None if nobody differed."""
        played = [one for one in self._samples if not one.failure]
        work = sum(one.seconds_a_game for one in played)
        work += sum(one.luck[1] for one in played if one.manifest.config.by == "skill")
        work *= games / max(1, len(played))
        calls = Counter[str]()
        faults = Counter[Any]()
        for sample in played:
            sums = sample.rounds.groupby("strategy")[["moves", "faults"]].sum()
            faults.update(sums["faults"].to_dict())
            for label in set(sample.manifest.unrepeatable) & set(sums.index):
                calls[label] += round(games * sums["moves"][label] / sample.games / len(played))
        more = [
            f"Expect about {float(f'{count:.2g}'):,.0f} calls of {label}. The pilot made "
            f"{self.workers.calls.made[label]:,}."
            for label, count in sorted(calls.items())
        ]
        if shares := [one for one in map(Sampled.skill_removes, played) if one is not None]:
            more.append(skill_would_save(median(shares), "Add --by skill"))
        for label, count in (+faults).items():
            more.append(f"{label} had {counted(count, 'fault')} in the pilot.")
        return Forecast(
            self.entrants,
            games,
            round(OTHER_SECONDS + self.workers.seconds_for(work), 1),
            closest.detectable if closest else math.inf,
            self._samples[0].manifest.config.by if self._samples else "points",
            closest.pair if closest else () if closest is None else None,
            sum(one.games for one in self._samples),
            [*notes, *more],
            dict(calls),
        )
