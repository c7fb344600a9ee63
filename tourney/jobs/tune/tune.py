"""Searching a strategy's parameters, and measuring the winner on deals that are new to it."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Unpack

from tourney.children.limits import Limits
from tourney.config.continuing import lasting_folder
from tourney.config.request import request
from tourney.entrants.bot_file import read_bot_file
from tourney.entrants.candidates import Candidate
from tourney.entrants.entrant import Entrant, input_key
from tourney.entrants.roster import StrategyLike
from tourney.errors import InputError
from tourney.jobs.tune.folder import TuningFolder, is_tuning
from tourney.jobs.tune.migration import earlier_folder
from tourney.jobs.tune.options import TuneCommandOptions, TuneOptions
from tourney.jobs.tune.optuna_study import load_optuna
from tourney.jobs.tune.planner import TunePlanner
from tourney.jobs.tune.ranges import Space, space_in, space_of
from tourney.jobs.tune.results import RESULT, Tuning, tuning_of
from tourney.messages import notify, quoted
from tourney.options import PathLike, takes
from tourney.playing.play_loop import play
from tourney.playing.worker_settings import workers_for
from tourney.report.exports import to_json
from tourney.spelling import fold
from tourney.store.output_folder import locked, new_folder


def _space(found: Candidate, tuned: Entrant, ranges: Sequence[str], limits: Limits) -> Space:
    keys = [text.partition("=")[0].strip() for text in ranges]
    for key, count in Counter(map(fold, keys)).items():
        if count > 1:
            notify(f"range: {quoted(key)} is given more than once. The last counts.")
    if found.source.kind != "program":
        place = f"{tuned.name} does not import"
        return found.ask(space_in, tuned, ranges, Path.cwd(), limits=limits, place=place)
    bot = read_bot_file(found.plugin.files[found.source.file].read())
    allowed, start, _ = space_of(bot.parameter_model([*tuned.parameters, *keys]), tuned, ranges)
    for key, one in allowed.items():
        if not one.choices and isinstance(one.low, int):
            notify(f"{key} is tried in whole numbers. For fractions, write {one.low}.0:{one.high}.")
    # A program's own default for a parameter is not known, so it is left to the program.
    return Space(allowed, {key: value for key, value in start.items() if value is not None}, [])


@takes(TuneOptions)
def tune(
    strategy: str,
    against: Sequence[StrategyLike] | StrategyLike | None = None,
    *,
    config: PathLike | None = None,
    report: bool = True,
    progress: bool = True,
    on_results: Callable[[Tuning], None] | None = None,
    **options: Unpack[TuneOptions],
) -> Tuning:
    """Searches for the parameters that do best against these opponents, which count alike.

    `games` is for each trial, and `final_games`, by default five times that, for the fresh deals.
    The same call again goes on where a stopped tuning was. `report=False` skips the page.
    """
    load_optuna()
    asked = request(config, {**options, "against": against}, TuneCommandOptions)
    chosen = asked.config
    if not chosen.against:
        raise InputError("against: give at least one opponent, such as --against most-points")
    out = asked.path("out")
    roster = asked.roster()
    tuned = roster.enter_one(strategy)
    asked.enter(roster, "against")
    found = Candidate.of(tuned, roster.bundles[tuned.folder])
    ranges, start, files = _space(found, tuned, chosen.ranges, roster.catalogue.limits)
    inputs = {}
    for key, value in files:
        _, _, sealed, bundle = found.varied(tuned, key, value, roster.catalogue.limits, None)
        if sealed:
            inputs[input_key(key, value)] = sealed
            roster.bundles[sealed.digest] = bundle
    manifest = asked.manifest(
        roster, challenger=tuned.label, players=chosen.players or 2, record_moves=False
    )
    workers = workers_for(asked, manifest.config, out)
    earlier = earlier_folder(manifest, asked.names_seed)
    out = out or (earlier if is_tuning(earlier) else lasting_folder(asked, "tune", manifest))
    path = new_folder(out, "").absolute()
    with locked(path), workers.closing():
        folder = TuningFolder(path, asked, manifest, roster, inputs)
        final_games = chosen.final_games or 5 * chosen.games
        planner = TunePlanner(folder, ranges, start, chosen.trials, final_games, chosen.prune)
        play(planner, workers, progress)
    tuning = tuning_of(planner, folder)
    folder.outputs.write(RESULT, to_json(tuning.as_json()) + "\n")
    if on_results:
        on_results(tuning)
    if report:
        tuning.write_report()
    return tuning
