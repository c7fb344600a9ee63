"""Playing two strategies until there is a verdict."""

from pathlib import Path
from typing import Literal, Unpack, cast, overload

from tourney.analysis.power import Closest, sequential_outlook
from tourney.analysis.sequential import first_less_second
from tourney.config.request import Request, request
from tourney.entrants.files import Bundle
from tourney.entrants.roster import StrategyLike
from tourney.errors import InputError, at
from tourney.jobs.compare.markdown import comparison_markdown
from tourney.jobs.compare.options import CompareOptions
from tourney.jobs.compare.planner import ComparePlanner
from tourney.jobs.compare.results import Comparison
from tourney.options import PathLike, takes
from tourney.playing.pilot import OTHER_SECONDS, Forecast, pilot
from tourney.playing.runs import Listener, start
from tourney.playing.worker_settings import workers_for
from tourney.report.numerals import counted, duration, mishaps
from tourney.report.verdict import rows
from tourney.spelling import spelt_as
from tourney.tournament.manifest import Manifest
from tourney.tournament.schedule import Schedule
from tourney.tournament.settings import Comparing
from tourney.workers.job import Job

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


def _forecast(
    asked: Request, manifest: Manifest, bundles: dict[str, Bundle], margin: float, progress: bool
) -> Forecast:
    workers = workers_for(asked, manifest.config, None)
    samples = pilot([Job(manifest, bundles)], workers, progress)
    schedule = Schedule.of(manifest)
    gaps = first_less_second(samples[0].rounds, manifest)
    most = schedule.blocks_for(manifest.config.games)
    blocks, detectable = sequential_outlook(gaps, manifest.config.by, margin, most)
    limit = most * schedule.games_per_block
    longest = duration(OTHER_SECONDS + workers.seconds_for(limit * samples[0].seconds_a_game))
    note = (
        f"That difference is for all {counted(limit, 'game')} of --max-games, which would take "
        f"about {longest}. It stops sooner if the two differ as they did in the pilot."
    )
    first, second = manifest.labels[:2]
    return Forecast.from_pilot(
        manifest.entrants,
        samples,
        workers,
        games=blocks * schedule.games_per_block,
        closest=Closest((first, second), float(gaps.mean()), detectable),
        notes=[note] if blocks < most else [],
    )


@overload
def compare(
    first: StrategyLike,
    second: StrategyLike,
    *,
    dry_run: Literal[True],
    config: PathLike | None = None,
    progress: bool = True,
    **options: Unpack[CompareOptions],
) -> Forecast: ...
@overload
def compare(
    first: StrategyLike,
    second: StrategyLike,
    *,
    config: PathLike | None = None,
    report: bool = True,
    progress: bool = True,
    on_results: Listener = None,
    **options: Unpack[CompareOptions],
) -> Comparison: ...
@takes(CompareOptions)
def compare(
    first: StrategyLike,
    second: StrategyLike,
    *,
    config: PathLike | None = None,
    report: bool = True,
    progress: bool = True,
    on_results: Listener = None,
    dry_run: bool = False,
    **options: Unpack[CompareOptions],
) -> Comparison | Forecast:
    """Plays until `first` is shown better, worse or equivalent within `margin`, or for `max_games`.

    With a `field`, each takes the same seat on the same deals against it. Without, they play each
    other. A `dry_run` writes nothing, and gives a Forecast.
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
    margin = asked.margin(chosen.by, MARGIN_PER_ROUND * chosen.rounds)
    manifest = asked.manifest(
        roster,
        games=chosen.max_games,
        players=chosen.players or min(4, max(2, len(roster.entrants) - 1)),
        compare=Comparing(margin=margin),
    )
    if dry_run:
        return _forecast(asked, manifest, roster.bundles, margin, progress)
    if markdown := asked.path("markdown"):
        _append(markdown, "")  # So that a bad path is refused before play.
    results = cast(
        Comparison,
        start(ComparePlanner, asked, manifest, roster.bundles, stem, report, progress, on_results),
    )
    first_row = results.standings["strategy"] == manifest.labels[0]
    had = next(map(mishaps, rows(results.standings[first_row])), "")
    if had and "faults" in failing:
        results.objection = f"{manifest.labels[0]} had {had}"
    elif results.verdict in failing:
        results.objection = f"The verdict is {results.verdict}"
    if markdown:
        _append(markdown, comparison_markdown(results))
    return results
