"""A member from formats 1 to 4 that is entered again: it gains its seal, and keeps its games."""

from contextlib import suppress
from dataclasses import replace

from tourney.entrants.roster import Roster
from tourney.jobs.league.folder import LeagueFolder
from tourney.jobs.league.record import Member
from tourney.players.seating import Players
from tourney.playing.rechecks import difference, stored_part
from tourney.store.run_folder import DamagedPart
from tourney.workers.assignment import Assignment
from tourney.workers.batch import BatchRunner

BLOCKS = 8  # That must come out the same against each of the panel.


def _plays_alike(folder: LeagueFolder, old: Member, sealed: Member, roster: Roster) -> bool:
    """Those formats left out files, so only its games can show that these are still the same."""
    sizes = () if folder.record.config.clock else old.blocks
    with Players() as players:
        for run in folder.panel_runs(old, *sizes):
            first, opponent = run.manifest.entrants
            entrants = [sealed.entrant.model_copy(update={"label": first.label}), opponent]
            manifest = run.manifest.model_copy(update={"entrants": entrants})
            bundles = roster.bundles | folder.plugins.bundles([opponent])
            assignment = Assignment(manifest, bundles, again=True)
            for part in run.parts()[:1]:
                limits = replace(roster.catalogue.limits, clock=None)
                batch = BatchRunner(assignment, players, limits).play(part[:BLOCKS])
                with suppress(DamagedPart):
                    stored = stored_part(run, part[:BLOCKS])
                    if batch.failure or difference(run, stored, batch.part):
                        return False
    return True


def seal_stored(folder: LeagueFolder, new: Member, roster: Roster) -> None:
    """Puts the new entrant in the place of a member that is only an unsealed form of it."""
    for old in (one for one in reversed(folder.record.members) if one.family == new.family):
        if old.entrant.plays_as(new.entrant):
            old.entrant = old.entrant.beside(new.entrant)
            return
        same = folder.plugins.is_earlier_seal(old.entrant, new.entrant, roster)
        if same and _plays_alike(folder, old, new, roster):
            kept = {"label": old.label, "first_identity": old.entrant.identity}
            old.entrant = new.entrant.model_copy(update=kept)
            return
