"""What the jobs of a single tournament share: a run, a comparison, and going on with either."""

from collections.abc import Iterable
from typing import TypeVar

from tourney.config.continuing import continued
from tourney.config.request import Request
from tourney.entrants.roster import Roster
from tourney.errors import InputError
from tourney.messages import nearby
from tourney.playing.lifecycle import Bundles, Job
from tourney.playing.luck_planner import LuckPlanner
from tourney.playing.play_loop import Planner
from tourney.playing.run_planner import RunPlanner
from tourney.results.run_results import Results, is_slow
from tourney.store.job_folder import TournamentFolder
from tourney.store.run_folder import RunFolder
from tourney.tournament.manifest import Manifest
from tourney.tournament.schedule import Schedule

Found = TypeVar("Found", bound=Results)


class Tournament(Job[TournamentFolder, Found]):
    """Without a `manifest` and its `roster`, it goes on with the stored one."""

    kind = TournamentFolder
    planner = RunPlanner

    def __init__(
        self, asked: Request, manifest: Manifest | None = None, roster: Roster | None = None
    ) -> None:
        super().__init__(asked)
        self._manifest = manifest
        self._roster = roster
        self.home = asked.path("out") if manifest else None

    def _difference(self, stored: TournamentFolder, new: Manifest, roster: Roster) -> str:
        old = stored.record
        ignored = {"earlier_games"} | ({"seed"} - self.asked.written.keys())
        keys = [key for key, value in new.config if dict(old.config).get(key) != value]
        keys += ["rules"] if old.rules != new.rules else []
        is_same = old.labels == new.labels and stored.plugins.are_the_same(old.entrants, roster)
        keys += [] if is_same else ["strategies"]
        return ", ".join(key.replace("compare", "margin") for key in keys if key not in ignored)

    def planned(self, stored: TournamentFolder | None) -> tuple[Manifest, Bundles]:
        new, roster = self._manifest, self._roster
        if stored is None:
            assert new is not None
            assert roster is not None
            return new, roster.bundles
        manifest = stored.record
        if not (new and roster):
            manifest = manifest.with_settings(**dict(continued(self.asked, manifest.config)))
        elif difference := self._difference(stored, new, roster):
            raise InputError(
                f"{nearby(stored.path)} already holds a run, which differs in {difference}. Choose "
                "another folder. `tourney resume` goes on with it."
            )
        run = stored.games
        run.bundles()  # A changed copy is refused before anything is written.
        schedule = Schedule.of(manifest)
        reach = run.survey().reach
        if (played := reach * schedule.games_per_block) > schedule.whole(manifest.config.games):
            raise InputError(
                f"games: {stored.path} already has {played:,} games. Give the new total, not the "
                "number to add."
            )
        unmarked = min(manifest.unmarked_blocks, reach)
        return manifest.model_copy(update={"unmarked_blocks": unmarked}), {}

    def earlier_runs(self, folder: TournamentFolder) -> Iterable[RunFolder]:
        return [folder.games]

    def planners(self, folder: TournamentFolder) -> Iterable[Planner]:
        yield self.planner(folder.games)
        config = folder.record.config
        could_save = config.by == "points" and config.record_moves and is_slow(folder.games)
        if could_save and not self.outcome(folder).summary.is_decided:
            yield LuckPlanner([folder.games])  # So that the report can say what skill saves.
