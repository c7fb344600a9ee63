"""Enrolling a class: a member for each student of an export."""

from collections import Counter
from pathlib import Path

from tourney.entrants.entrant import Entrant, absent_entrant
from tourney.entrants.files import Bundle
from tourney.entrants.inspection import TooSlow
from tourney.entrants.roster import Roster
from tourney.errors import InputError
from tourney.jobs.league.courses.exports import PLAIN, opened_export
from tourney.jobs.league.courses.plain import stem
from tourney.jobs.league.courses.sites import Student
from tourney.jobs.league.record import MAX_MEMBERS, LeagueRecord, LeagueSettings, Member
from tourney.messages import notify


def _take_over_numbers(students: list[Student], record: LeagueRecord) -> None:
    """A site may number a whole class anew. One new number beside a known name is a namesake."""
    known = {one.student: one.student_key for one in record.students}
    once = Counter(student.name for student in students)
    keys = {
        known[one.name]: one.key for one in students if one.name in known and once[one.name] == 1
    }
    is_whole = len(keys) > 1 and 2 * len(keys) > max(len(students), len(known))
    if is_whole and set(known.values()).isdisjoint(student.key for student in students):
        notify(f"No id in this export is known, but {len(keys):,} names are. They get the new ids.")
        for member in record.members:
            member.student_key = keys.get(member.student_key, member.student_key)


def _names(students: list[Student], record: LeagueRecord) -> dict[str, str]:
    """By key, for the league's other students too. Namesakes get their keys as well."""
    names = {
        one.student_key: one.student.removesuffix(f" ({one.student_key})")
        for one in record.members
        if one.student
    }
    names |= {student.key: student.name for student in students}
    others = {one.family for one in record.members if not one.student}
    counts = Counter([*names.values(), *others])
    return {key: name if counts[name] == 1 else f"{name} ({key})" for key, name in names.items()}


def _rename(member: Member, name: str) -> None:
    """Its stored games keep the label that they were played under."""
    member.stored_label = member.stored_label or member.label
    label = name + member.label.removeprefix(member.family)
    if not member.label.startswith(member.family):  # Format 3 renamed a student, but not the label.
        label = name + "".join(member.label.partition("@")[1:])
    member.entrant = member.entrant.model_copy(update={"label": label})
    member.student = member.family = name


def _as_a_student(entrant: Entrant, config: LeagueSettings) -> Entrant:
    """A clock does without repeating. A student has no service, so every error stays a fault."""
    if not (entrant.repeatable or config.clock):
        raise InputError(
            "it says `repeatable = False`, which only a class with a clock allows. Remove that "
            "line, and take randomness from turn.rng."
        )
    return entrant.model_copy(update={"repeatable": True, "is_async": False})


def enrolled(
    export: Path, roster: Roster, record: LeagueRecord, given: Bundle
) -> tuple[list[Member], str]:
    """The export's students, and what it was read as. `given` has the course's own files."""
    config = record.config
    known = {stem(one.student_key) for one in record.members if one.student}
    members = []
    with opened_export(export, config.reading, known) as (students, config.reading, title):
        if len(students) > MAX_MEMBERS:
            raise InputError(
                f"{export} has {len(students):,} students, and a league takes {MAX_MEMBERS:,}"
            )
        if config.reading.layout == PLAIN:
            for member in record.members:  # Format 3 kept a file's ending in the key.
                member.student_key = stem(member.student_key)
        _take_over_numbers(students, record)
        names = _names(students, record)
        for member in record.members:
            if member.student and names.get(member.student_key, member.student) != member.student:
                _rename(member, names[member.student_key])
        for student in students:
            name = names[student.key]
            member = Member(
                entrant=absent_entrant(name), family=name, student=name, student_key=student.key
            )
            try:
                member.entrant = _as_a_student(
                    roster.enter_work(student.items, name, given), config
                )
            except InputError as error:
                # The student reads this, and cannot raise a limit.
                member.broken = error.fact if isinstance(error, TooSlow) else str(error)
            members.append(member)
    return members, title
