"""Searching a strategy's parameters, and measuring the winner on deals that are new to it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Unpack

from tourney.children.limits import Limits
from tourney.config.continuing import continued, lasting_folder
from tourney.config.request import Request, request
from tourney.entrants.bot_file import read_bot_file
from tourney.entrants.candidates import Candidate
from tourney.entrants.entrant import Entrant, input_key
from tourney.entrants.roster import StrategyLike
from tourney.errors import InputError
from tourney.jobs.tune.folder import TuningFolder, TuningRecord, stored_trials
from tourney.jobs.tune.options import TuneCommandOptions, TuneOptions
from tourney.jobs.tune.optuna_study import load_optuna
from tourney.jobs.tune.planner import TunePlanner
from tourney.jobs.tune.ranges import Space, space_in, space_of
from tourney.jobs.tune.results import Tuning, tuning_of
from tourney.messages import notify, quoted
from tourney.options import PathLike, declared
from tourney.playing.lifecycle import Bundles, Job, conduct, job_function
from tourney.playing.pilot import Forecast, Pilot
from tourney.playing.play_loop import Planner
from tourney.spelling import fold
from tourney.store.old_formats.tunings import earlier_folder, migrated
from tourney.store.plugins import Plugins
from tourney.store.run_folder import RunFolder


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


class TuneJob(Job[TuningFolder, Tuning]):
    kind = TuningFolder
    has_one_result = True

    def __init__(self, asked: Request, strategy: str) -> None:
        super().__init__(asked)
        chosen = asked.config
        if not chosen.against:
            raise InputError("against: give at least one opponent, such as --against most-points")
        self._roster = roster = asked.roster()
        tuned = roster.enter_one(strategy)
        asked.enter(roster, "against")
        found = Candidate.of(tuned, roster.bundles[tuned.folder])
        self._space = _space(found, tuned, chosen.ranges, roster.catalogue.limits)
        self._inputs = {}
        for key, value in self._space.files:
            _, _, sealed, bundle = found.varied(tuned, key, value, roster.catalogue.limits, None)
            if sealed:
                self._inputs[input_key(key, value)] = sealed
                roster.bundles[sealed.digest] = bundle
        self._new = new = asked.manifest(
            roster,
            challenger=tuned.label,
            players=chosen.players or 2,
            record_moves=chosen.by == "skill" or not all(one.repeatable for one in roster.entrants),
        )
        earlier = earlier_folder(new, asked.names_seed)
        is_there = not asked.path("out") and TuningFolder.is_at(earlier)
        self.home = earlier if is_there else lasting_folder(asked, "tune", new)

    def _refusal(self) -> InputError:
        return InputError(
            f"{self.home} holds a tuning with other strategies, code or settings. Choose another "
            "--out."
        )

    def stored(self, home: Path) -> TuningFolder:
        if "search" not in (content := stored_trials(home)):
            return TuningFolder(home)
        if not (record := migrated(content, self._new, Plugins(home), self._roster)):
            raise self._refusal()
        return TuningFolder(home, TuningRecord(**record))

    def _taken_up(self, stored: TuningFolder) -> TuningRecord:
        record, new, asked = stored.record, self._new, self.asked
        # Its figures do not say what they were played under, so every call has to.
        given = {key: value for key, value in new.config if key in declared(asked.options)}
        continued(asked, record.config, **given)
        faults = {} if "on_fault" in asked.rule_settings() else {"on_fault": record.rules.on_fault}
        same_rules = new.rules.model_copy(update=faults) == record.rules
        if not (same_rules and stored.plugins.are_the_same(record.entrants, self._roster)):
            raise self._refusal()
        # Stored games keep the labels that they were played under.
        kept = ("spec",) if (stored.path / "trials").exists() else ("spec", "label")
        pairs = zip(record.entrants, new.entrants, strict=True)
        entrants = [one.model_copy(update=now.model_dump(include={*kept})) for one, now in pairs]
        own = record.config.model_dump(include={"seed", "earlier_games"})
        config = new.with_settings(**own, challenger=entrants[0].label).config
        return record.model_copy(update={"config": config, "entrants": entrants})

    def planned(self, stored: TuningFolder | None) -> tuple[TuningRecord, Bundles]:
        record = self._taken_up(stored) if stored else TuningRecord(**dict(self._new))
        for key, one in self._inputs.items():
            if record.inputs.setdefault(key, one.digest) != one.digest:
                raise self._refusal()
        return record, self._roster.bundles

    def _planner(self, folder: TuningFolder) -> TunePlanner:
        return TunePlanner(folder, self._space, self._inputs, self.asked.config)

    def forecast(self, folder: TuningFolder, pilot: Pilot) -> Forecast:
        record = folder.record
        pilot.play([folder.run("pilot", record)])
        tried = min(self.asked.config.trials, len(record.steps or record.scores))
        games = max(0, self._planner(folder).most_games - tried * record.config.games)
        is_done = record.found and len(record.found.trials) == self.asked.config.trials
        note = "That is the most. A trial that is clearly behind stops sooner."
        return pilot.forecast(0 if is_done else games, note)

    def earlier_runs(self, folder: TuningFolder) -> Iterable[RunFolder]:
        return folder.stored_trials()

    def planners(self, folder: TuningFolder) -> Iterable[Planner]:
        return [self._planner(folder)]

    def outcome(self, folder: TuningFolder) -> Tuning:
        return tuning_of(folder)


@job_function(TuneOptions)
def tune(
    strategy: str,
    against: Sequence[StrategyLike] | StrategyLike | None = None,
    *,
    config: PathLike | None = None,
    dry_run: bool = False,
    **options: Unpack[TuneOptions],
) -> Tuning | Forecast:
    """Searches for the parameters that do best against these opponents, which count alike.

    `games` is for each trial, and `final_games`, by default five times that, for the fresh deals.
    The same call again goes on where a stopped tuning was.
    """
    load_optuna()
    asked = request(config, {**options, "against": against}, TuneCommandOptions)
    return conduct(TuneJob(asked, strategy), dry_run)
