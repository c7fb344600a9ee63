"""What a call changes in a league: its settings, and who comes and goes."""

import math
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import count
from pathlib import Path

from tourney.children.limits import Limits
from tourney.children.sandbox import require_sandbox
from tourney.config.continuing import continued, refusal, require_rules
from tourney.config.request import Request, usual_margin
from tourney.entrants.catalogue import Catalogue
from tourney.entrants.entrant import absent_entrant, listing_of
from tourney.entrants.file_trees import FileTree
from tourney.entrants.files import Bundle
from tourney.entrants.roster import Roster
from tourney.errors import InputError, at
from tourney.failures import Kind
from tourney.jobs.league.courses.enrolment import enrolled
from tourney.jobs.league.courses.exports import Reading
from tourney.jobs.league.folder import LeagueFolder
from tourney.jobs.league.migration import seal_stored
from tourney.jobs.league.record import (
    MAX_MEMBERS,
    USUAL_PANEL,
    LeagueRecord,
    LeagueSettings,
    Member,
)
from tourney.messages import nearby, notify
from tourney.report.numerals import listed
from tourney.spelling import spelt_as
from tourney.store.plugins import Plugins

MUST_LAY_PANEL = ("most-points",)  # Where nobody may hold back, the others are its near twins.
MARGIN_PER_ROUND = 0.5
CLASS_GAMES = 512  # The usual `max_games` for a class, since every student plays all of them.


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
    margin = usual_margin(config.by, MARGIN_PER_ROUND * config.rounds)
    is_class = config.submissions and "max_games" not in asked.written
    games = CLASS_GAMES if is_class else config.max_games
    derived = {"margin": margin, "planned_games": games, "max_games": games}
    settings = LeagueSettings(**asked.stored() | derived)
    return LeagueRecord(config=settings, rules=asked.rules(), panel=panel.entrants)


def _require_as_founded(
    asked: Request, record: LeagueRecord, panel: Roster | None, plugins: Plugins
) -> None:
    require_rules(asked, record.rules)
    if not panel:
        return
    kept = (any(plugins.is_same(one, new, panel) for new in panel.entrants) for one in record.panel)
    if len(panel.entrants) != len(record.panel) or not all(kept):
        labels = ", ".join(one.label for one in record.panel)
        raise refusal(asked, "panel", f"{labels}, as they were then")


def _with_new_settings(asked: Request, record: LeagueRecord) -> LeagueRecord:
    config = asked.config
    before = record.config
    settings = continued(asked, before)
    again = {Kind.CHANGED, Kind.UNSEALED, Kind.PRIVATE}  # Its files may have been restored since.
    if settings.move_seconds > before.move_seconds:
        again |= {Kind.SLOW, Kind.SILENT}
    if not settings.memory or settings.memory > (before.memory or math.inf):
        again.add(Kind.OUT_OF_MEMORY)  # Without a limit of ours, it met the machine's.
    for member in record.members:
        member.out = {size: out for size, out in member.out.items() if out.kind not in again}
    if config.margin is not None or settings.by != before.by:
        settings.margin = asked.margin(settings.by, MARGIN_PER_ROUND * settings.rounds)
    settings.challenges = True
    settings.players = sorted(set(settings.players))
    if settings.max_games < (least := settings.players[-1] * len(record.panel)):
        raise InputError(
            f"max_games: one block against each of the panel takes {least} games. Give at least "
            "that."
        )

    return record.model_copy(update={"config": settings})


def _candidates(asked: Request, roster: Roster) -> list[Member]:
    asked.enter(roster, "strategies", lenient=True)
    sound = [Member(entrant=entrant, family=entrant.label) for entrant in roster.entrants]
    broken = [
        Member(entrant=absent_entrant(label), family=label, broken=str(error))
        for label, error in roster.broken.items()
    ]
    return sound + broken


def _is_same(member: Member, new: Member) -> bool:
    if new.broken or member.broken:
        return new.broken == member.broken
    return member.entrant.plays_as(new.entrant)


def _admit(record: LeagueRecord, new: Member) -> str:
    """Says whether it is new, changed, unchanged or dropped."""
    family = [member for member in record.members if member.family == new.family]
    latest = max((member.entered for member in family), default=0)
    new.entered = latest + 1
    if family and family[0].student_key != new.student_key:
        raise InputError(
            f"{new.family} is a student of this league. Give the strategy a :label=NAME."
        )
    for member in (member for member in family if _is_same(member, new)):
        if member.entered < latest:
            member.entered = new.entered
        elif member.student:  # The same export does not bring back a student who was dropped.
            return "dropped" if member.dropped else "unchanged"
        member.dropped = False
        return "changed"
    news = "changed" if family else "new"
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
    return news


def _drop(record: LeagueRecord, name: str) -> None:
    """A student, by name or id, leaves with all their versions. Any other label is one entrant."""
    named = {member.label: [member] for member in record.members}
    for field in ("student_key", "student"):
        students = defaultdict(list)
        for member in (member for member in record.members if member.student):
            students[getattr(member, field)].append(member)
        named = {**students, **named} if field == "student_key" else named | students
    for member in named[spelt_as(name, named, "entrant")]:
        member.dropped = True


def _course_files(asked: Request, record: LeagueRecord, home: Path) -> Bundle:
    """The league keeps its own copy, until it is given the folder again."""
    if not (folder := asked.path("course_files")):
        return Plugins(home).listed(record.config.course_files, "the course")
    with at(asked.place("course_files")):
        if not folder.is_dir():
            raise InputError(f"there is no folder {folder}")
        for secret in filter(None, [home, asked.path("submissions")]):
            if secret.resolve().is_relative_to(folder.resolve()):
                raise InputError(f"{folder} holds {nearby(secret)}, which students must not read")
        files = FileTree().below(folder)
        record.config.course_files = listing_of(files)
    if not asked.config.submissions:
        notify("Students get the course files when their work is next given with --submissions.")
    return files


def _enrol(asked: Request, record: LeagueRecord, roster: Roster, given: Bundle, home: Path) -> None:
    export = asked.path("submissions")
    assert export is not None
    for own in filter(None, [home, asked.path("publish")]):
        if own.resolve().is_relative_to(export.resolve()):
            raise InputError(
                f"{nearby(own)} lies inside {export}, and would be read as a student's work. Give "
                "the work a folder of its own."
            )
    if roster.catalogue.limits.isolation == "sandbox":
        require_sandbox([export])
    members, title = enrolled(export, roster, record, given)
    keys = {member.student_key for member in members}
    missing = [one.student for one in record.students if one.student_key not in keys]
    counts = Counter(_enter(record, member, roster, home) for member in members)
    counted_news = [f"{counts[news]:,} {news}" for news in ("new", "changed", "unchanged")]
    counted_news += [f"{counts['dropped']:,} dropped earlier"] if counts["dropped"] else []
    counted_news.append(f"{len(missing):,} missing")
    kept = f" These keep their marks: {listed(missing)}." if missing else ""
    notify(f"The export is read as {title}. Students: {', '.join(counted_news)}.{kept}")


def _enter(record: LeagueRecord, member: Member, roster: Roster, home: Path) -> str:
    seal_stored(LeagueFolder(home, record), member, roster)
    return _admit(record, member)


def _limits(asked: Request, record: LeagueRecord | None) -> Limits:
    """A class is in the sandbox, unless each call says otherwise."""
    is_class = asked.config.submissions or (record and record.students)
    if is_class and asked.config.isolation == "none":
        raise InputError("isolation: students' code never runs in this process. Leave it out.")
    limits = asked.limits(record.config if record else None)
    if not is_class or asked.config.isolation:
        return limits
    require_sandbox([Path.cwd(), *asked.plugins])
    return replace(limits, isolation="sandbox")


def changed(
    asked: Request, record: LeagueRecord | None, home: Path
) -> tuple[LeagueRecord, dict[str, Bundle]]:
    """The league as the call would have it, and the bundles that it needs. Nothing is written."""
    catalogue = Catalogue(asked.plugins, _limits(asked, record))
    panel = _panel(asked, catalogue) if record is None or asked.config.panel else None
    if record is None:
        assert panel is not None
        record = _founded(asked, panel)
    else:
        _require_as_founded(asked, record, panel, Plugins(home))
    record = _with_new_settings(asked, record)
    roster = Roster(catalogue, MAX_MEMBERS)
    for member in _candidates(asked, roster):
        _enter(record, member, roster, home)
    if asked.config.layout:
        record.config.reading = Reading(layout=asked.config.layout, given=True)
    given = _course_files(asked, record, home)
    if asked.config.submissions:
        record.config.isolation = "sandbox"
        with at(asked.place("submissions")):
            _enrol(asked, record, roster, given, home)
    for name in asked.config.drop:
        with at(asked.place("drop")):
            _drop(record, name)
    catalogue.report_oddities()
    if not record.members:
        raise InputError(
            "a new league needs entrants. Give -s NAME, a pattern such as -s 'class/*/bot.py', "
            "or --submissions."
        )
    used = {one.folder for one in record.entrants}
    bundles = roster.bundles | (panel.bundles if panel else {})
    return record, {name: bundles[name] for name in bundles if name in used} | {".course": given}
