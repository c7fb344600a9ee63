"""Playing two strategies until there is a verdict."""

import math
from pathlib import Path
from typing import Unpack

from tourney.analysis.power import Closest, sequential_outlook
from tourney.analysis.sequential import FEWEST_BLOCKS, first_less_second
from tourney.config.request import Request, request
from tourney.effects.planner import effects_planner
from tourney.entrants.roster import StrategyLike
from tourney.errors import InputError, at
from tourney.jobs.compare.options import CompareOptions
from tourney.jobs.compare.planner import ComparePlanner
from tourney.jobs.compare.results import Comparison
from tourney.jobs.compare.summary import margin_of
from tourney.options import PathLike
from tourney.playing.lifecycle import conduct, job_function
from tourney.playing.pilot import OTHER_SECONDS, Forecast, Pilot
from tourney.playing.play_loop import Planner
from tourney.playing.tournaments import Tournament
from tourney.report import paper
from tourney.report.commands import command
from tourney.report.numerals import counted, duration, mishaps, rows
from tourney.spelling import spelt_as
from tourney.store.job_folder import TournamentFolder
from tourney.tournament.schedule import Schedule
from tourney.tournament.settings import Comparing

MARGIN_PER_ROUND = 0.25
GATES = ("worse", "undecided", "equivalent", "better", "faults")


def _failing_verdicts(asked: Request) -> set[str]:
    words = ",".join(asked.config.fail_if).replace(",", " ").split()
    with at(asked.place("fail_if")):
        return {spelt_as(word, GATES, "verdict") for word in words}


def _append(file: Path, text: str) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("a", encoding="utf-8") as stream:
            stream.write(text)
    except OSError as error:
        raise InputError(f"markdown: cannot write {file}: {error.strerror}") from None


class CompareJob(Tournament[Comparison]):
    planner = ComparePlanner

    def forecast(self, folder: TournamentFolder, pilot: Pilot) -> Forecast:
        manifest = folder.record
        (sample,) = pilot.play([folder.games])
        schedule = Schedule.of(manifest)
        gaps = first_less_second(sample.rounds, manifest)
        most = schedule.blocks_for(manifest.config.games)
        blocks, detectable = sequential_outlook(gaps, manifest.config.by, margin_of(manifest), most)
        first, second = manifest.labels[:2]
        closest = Closest((first, second), float(gaps.mean()), detectable)
        if folder.games.parts() and Comparison(folder.path).finished:
            return pilot.forecast(0, closest=closest)
        limit = most * schedule.games_per_block
        notes = []
        if math.isnan(detectable):
            if blocks == most:
                fewest = FEWEST_BLOCKS * schedule.games_per_block
                notes = [f"That is the most. A clear difference ends it after {fewest} games."]
        elif blocks < most:
            longest = OTHER_SECONDS + pilot.workers.seconds_for(limit * sample.seconds_a_game)
            notes = [
                f"That difference is for all {counted(limit, 'game')} of --max-games, which would "
                f"take about {duration(longest)}. It stops sooner if the two differ as they did "
                "in the pilot."
            ]
        played = limit - folder.games.games_left
        games = max(0, blocks * schedule.games_per_block - played)
        return pilot.forecast(games, *notes, closest=closest)

    def outcome(self, folder: TournamentFolder) -> Comparison:
        return Comparison(folder.path)

    def afterwards(self, found: Comparison) -> Planner | None:
        way_on = f"The verdict is saved. For its effects: {command('resume', found.path)}"
        return effects_planner(found, way_on)


@job_function(CompareOptions)
def compare(
    first: StrategyLike,
    second: StrategyLike,
    *,
    config: PathLike | None = None,
    dry_run: bool = False,
    **options: Unpack[CompareOptions],
) -> Comparison | Forecast:
    """Plays until `first` is shown better, worse or equivalent within `margin`, or for `max_games`.

    With a `field`, each takes the same seat on the same deals against it. Without, they play each
    other. The same call with the same `out` gives the stored results.
    """
    for key in ("strategies", "challenger"):
        if options.get(key) is not None:
            raise InputError(
                f"{key}: a comparison has none. Give two strategies, and others as the field."
            )
    asked = request(config, options, CompareOptions)
    chosen = asked.config
    failing = _failing_verdicts(asked)
    roster = asked.roster()
    stem = f"{roster.enter_one(first).name}-vs-{roster.enter_one(second).name}"
    asked.enter(roster, "field")
    manifest = asked.manifest(
        roster,
        games=chosen.max_games,
        players=chosen.players or min(4, max(2, len(roster.entrants) - 1)),
        compare=Comparing(margin=asked.margin(chosen.by, MARGIN_PER_ROUND * chosen.rounds)),
    )
    job = CompareJob(asked, manifest, roster)
    job.stem = stem
    if (markdown := asked.path("markdown")) and not dry_run:
        _append(markdown, "")  # So that a bad path is refused before play.
    if isinstance(found := conduct(job, dry_run), Forecast):
        return found
    first_row = found.standings["strategy"] == manifest.labels[0]
    had = next(map(mishaps, rows(found.standings[first_row])), "")
    if had and "faults" in failing:
        found.objection = f"{manifest.labels[0]} had {had}"
    elif found.verdict in failing:
        found.objection = f"The verdict is {found.verdict}"
    if markdown:
        _append(markdown, paper.markdown(found.report))
    return found
