"""Searching a strategy's parameters, and measuring the winner on deals that are new to it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Unpack

from tourney.children.terms import Terms
from tourney.config.options import PathLike, SearchOptions, TuneOptions, takes
from tourney.config.request import request
from tourney.entrants.bot_file import read_bot_file
from tourney.entrants.candidates import Candidate
from tourney.entrants.entrant import Entrant, input_key
from tourney.entrants.roster import StrategyLike
from tourney.errors import InputError
from tourney.messages import nearby, notify, quoted
from tourney.report.exports import to_json
from tourney.spelling import fold
from tourney.store.output_folder import locked, new_folder
from tourney.store.tuning_folder import TuningFolder, stored_trials, usual_folder
from tourney.workflows.crew import workers_for
from tourney.workflows.play_loop import play
from tourney.workflows.tune.ranges import Space, space_in, space_of
from tourney.workflows.tune.searching import load_optuna
from tourney.workflows.tune.tune_planner import TunePlanner
from tourney.workflows.tune.tune_report import write_tune_report
from tourney.workflows.tune.tune_results import RESULT, Tuning, tuning_of


def _space(found: Candidate, tuned: Entrant, ranges: Sequence[str], terms: Terms) -> Space:
    keys = [text.partition("=")[0].strip() for text in ranges]
    for key, count in Counter(map(fold, keys)).items():
        if count > 1:
            notify(f"range: {quoted(key)} is given more than once. The last counts.")
    if found.source.kind != "program":
        place = f"{tuned.name} does not import"
        return found.ask(space_in, tuned, ranges, Path.cwd(), terms=terms, place=place)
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
    **options: Unpack[TuneOptions],
) -> Tuning:
    """Searches for the parameters that do best against these opponents, which count alike.

    `games` is for each trial, and `final_games`, by default five times that, for the fresh deals.
    The same call again goes on where a stopped search was. `report=False` skips the page.
    """
    load_optuna()
    asked = request(config, {**options, "against": against}, SearchOptions)
    chosen = asked.config
    if not chosen.against:
        raise InputError("against: give at least one opponent, such as --against most-points")
    out = asked.path("out")
    roster = asked.roster()
    tuned = roster.enter_one(strategy)
    asked.enter(roster, "against")
    found = Candidate.of(tuned, roster.bundles[tuned.folder])
    ranges, start, files = _space(found, tuned, chosen.ranges, roster.catalogue.terms)
    inputs = {}
    for key, value in files:
        _, _, sealed, bundle = found.varied(tuned, key, value, roster.catalogue.terms, None)
        if sealed:
            inputs[input_key(key, value)] = sealed
            roster.bundles[sealed.digest] = bundle
    manifest = asked.manifest(
        roster, challenger=tuned.label, players=chosen.players or 2, record_moves=False
    )
    workers = workers_for(asked, manifest.config, out)
    out = out or usual_folder(manifest, "seed" in asked.written)
    if not asked.names_seed and (stored := stored_trials(out)):
        manifest = manifest.with_settings(seed=stored.get("seed", 0))
    path = new_folder(out, "").absolute()
    with locked(path), workers.closing():
        folder = TuningFolder(
            path, manifest, roster.bundles, inputs, "on_fault" in asked.rule_settings()
        )
        final_games = chosen.final_games or 5 * chosen.games
        planner = TunePlanner(folder, ranges, start, chosen.trials, final_games, chosen.prune)
        play(planner, workers, progress)
    tuning = tuning_of(planner, folder)
    result = asdict(tuning) | {"path": str(nearby(path))}
    folder.outputs.write(RESULT, to_json(result) + "\n")
    if report:
        write_tune_report(tuning)
    return tuning
