"""What a call changes in a league: its settings, and who comes and goes."""

import math
import secrets
from itertools import count
from pathlib import Path

from tourney.config.options import is_random
from tourney.config.request import Request, margin_for
from tourney.entrants.catalogue import Catalogue
from tourney.entrants.entrant import absent_entrant
from tourney.entrants.files import Bundle
from tourney.entrants.roster import Roster
from tourney.errors import InputError, at
from tourney.messages import notify
from tourney.spelling import spelt_as
from tourney.store.league_folder import LeagueFolder
from tourney.store.plugins import Plugins
from tourney.tournament.league import (
    CLASS_GAMES,
    MARGIN_PER_ROUND,
    MAX_MEMBERS,
    MUST_LAY_PANEL,
    USUAL_PANEL,
    LeagueRecord,
    LeagueSettings,
    Member,
)
from tourney.workflows.league.roll import enrolled
from tourney.workflows.league.unsealed import seal_stored
from tourney.workflows.rechecks import OUTSIDE


def _panel(asked: Request, catalogue: Catalogue) -> Roster:
    roster = Roster(catalogue)
    with at(None if "panel" in asked.from_file else "panel"):
        asked.enter(roster, "panel")
    if not asked.config.panel:
        for name in MUST_LAY_PANEL if asked.rules().holding_back == "forbidden" else USUAL_PANEL:
            roster.enter_bundled(name)
    return roster


def _founded(asked: Request, panel: Roster) -> LeagueRecord:
    config = asked.config
    seed = secrets.randbits(63) if config.seed is None else config.seed
    margin = margin_for(config.by, None, MARGIN_PER_ROUND * config.rounds)
    is_class = config.submissions and "max_games" not in asked.written
    games = CLASS_GAMES if is_class else config.max_games
    settings = LeagueSettings(
        rounds=config.rounds,
        seed=seed,
        clock=config.clock,
        by=config.by,
        margin=margin,
        planned_games=games,
        max_games=games,
    )
    return LeagueRecord(config=settings, rules=asked.rules(), panel=panel.entrants)


def _require_as_founded(
    asked: Request, record: LeagueRecord, panel: Roster | None, plugins: Plugins
) -> None:
    def refuse(key: str, founded: object) -> InputError:
        return InputError(
            f"{asked.place(key)}: this league was founded with {founded}, which cannot change. "
            "Leave it out, or found a league in another folder."
        )

    if asked.rules(record.rules) != record.rules:
        raise refuse("rules", record.rules)
    if "rounds" in asked.written and asked.config.rounds != record.config.rounds:
        raise refuse("rounds", record.config.rounds)
    if asked.config.clock not in (None, clock := record.config.clock):
        raise refuse("clock", f"{clock:g} s" if clock else "no clock")
    if asked.config.seed not in (None, record.config.seed) and not is_random(asked.written["seed"]):
        raise refuse("seed", "another seed")
    if panel and not (
        len(panel.entrants) == len(record.panel)
        and all(
            any(
                one.plays_as(other) or plugins.is_unsealed_form(one, other)
                for other in panel.entrants
            )
            for one in record.panel
        )
    ):
        labels = ", ".join(one.label for one in record.panel)
        raise refuse("panel", f"{labels}, as they were then")


def _change_settings(asked: Request, record: LeagueRecord) -> None:
    config = asked.config
    settings = record.config
    for member in record.members:  # Its file may have been restored since.
        member.out = {size: out for size, out in member.out.items() if out.limit != OUTSIDE}
    for limit in {"move_seconds", "memory"} & asked.written.keys():
        if getattr(config, limit) > (getattr(settings, limit) or math.inf):
            for member in record.members:
                member.out = {size: out for size, out in member.out.items() if out.limit != limit}
    by = config.by if "by" in asked.written else settings.by
    if config.margin is not None or by != settings.by:
        settings.margin = margin_for(by, config.margin, MARGIN_PER_ROUND * settings.rounds)
    for key, value in asked.settings(given_only=True).items():
        if key in ("by", "final", "max_games", "move_seconds", "memory", "isolation"):
            setattr(settings, key, value)
    settings.players = sorted(set(config.players or settings.players))
    if settings.max_games < (least := settings.players[-1] * len(record.panel)):
        raise InputError(
            f"max_games: one block against each of the panel takes {least} games. Give at least "
            "that."
        )


def _candidates(asked: Request, roster: Roster) -> list[Member]:
    asked.enter(roster, "strategies", lenient=True)
    sound = [Member(entrant=entrant, family=entrant.label) for entrant in roster.entrants]
    broken = [
        Member(entrant=absent_entrant(label), family=label, broken=str(error))
        for label, error in roster.broken.items()
    ]
    return sound + broken


def _admit(record: LeagueRecord, new: Member) -> None:
    family = [member for member in record.members if member.family == new.family]
    latest = max((member.entered for member in family), default=0)
    new.entered = latest + 1
    for member in family:
        member.student = new.student or member.student
        member.student_key = new.student_key or member.student_key
    for member in family:
        if not (new.broken or member.broken) and member.entrant.plays_as(new.entrant):
            member.dropped = False
            member.entered = latest + (member.entered < latest)
            return
    if family and family[-1].broken == new.broken != "" and family[-1].entered == latest:
        family[-1].dropped = False
        return
    if family and family[-1].broken:
        record.members.remove(family.pop())  # It never played, so its label is free again.
    if len(record.members) >= MAX_MEMBERS:
        raise InputError(
            f"a league takes at most {MAX_MEMBERS:,} entrants, counting those that were dropped"
        )
    taken = {member.label for member in record.members}
    taken |= {one.label for one in record.panel if not one.plays_as(new.entrant)}
    if new.label in taken:
        versions = (f"{new.family}@{version}" for version in count(2))
        label = next(name for name in versions if name not in taken)
        notify(f"{new.family} is not what the league has under that name, and enters as {label}.")
        new.entrant = new.entrant.model_copy(update={"label": label})
    record.members.append(new)


def changed(
    asked: Request, record: LeagueRecord | None, home: Path
) -> tuple[LeagueRecord, dict[str, Bundle]]:
    """The league as the call would have it, and the bundles that it needs. Nothing is written."""
    catalogue = Catalogue(asked.plugins, asked.terms(record.config if record else None))
    panel = _panel(asked, catalogue) if record is None or asked.config.panel else None
    if record is None:
        assert panel is not None
        record = _founded(asked, panel)
    else:
        _require_as_founded(asked, record, panel, Plugins(home))
    _change_settings(asked, record)
    roster = Roster(catalogue, MAX_MEMBERS)
    entering = _candidates(asked, roster)
    if export := asked.path("submissions"):
        with at(asked.place("submissions")):
            entering += enrolled(export, roster, record)
    for member in entering:
        seal_stored(LeagueFolder(home, record), member, roster)
        _admit(record, member)
    by_label = {member.label: member for member in record.members}
    for label in asked.config.drop:
        with at(asked.place("drop")):
            by_label[spelt_as(label, by_label, "entrant")].dropped = True
    catalogue.report_oddities()
    if not record.members:
        raise InputError(
            "a new league needs entrants. Give -s NAME, a pattern such as -s 'class/*/bot.py', "
            "or --submissions."
        )
    used = {one.folder for one in record.entrants}
    bundles = roster.bundles | (panel.bundles if panel else {})
    return record, {name: bundle for name, bundle in bundles.items() if name in used}
