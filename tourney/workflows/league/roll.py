"""A class's roll: a member for each student of an export."""

from collections import Counter
from pathlib import Path

from tourney.entrants.entrant import absent_entrant
from tourney.entrants.roster import Roster
from tourney.errors import InputError
from tourney.messages import notify
from tourney.tournament.league import MAX_MEMBERS, LeagueRecord, Member
from tourney.workflows.league.students import Student, opened_export


def _numbered(name: str, key: str) -> str:
    return f"{name} ({key})"


def _names(students: list[Student], record: LeagueRecord) -> list[str]:
    """Each keeps the name that the league knows them by, until somebody else has it too."""
    known = {one.student_key: one.student for one in record.members if one.student}
    keys = {student.key for student in students}
    namesakes = Counter(student.name for student in students)
    names = []
    for student in students:
        name = known.get(student.key, student.name)
        # A site's numbers are unique, but a class may be exported again with other numbers.
        if student.key.isdigit() and name != _numbered(student.name, student.key):
            name = student.name
        earlier = [key for key, other in known.items() if other == name and key != student.key]
        if namesakes[name] > 1 or keys.intersection(earlier):
            for member in record.members:
                if member.student == name:
                    member.student = member.family = _numbered(name, member.student_key)
            name = _numbered(name, student.key)
        elif earlier and known.get(student.key) != name:
            notify(f"{name} was {earlier[-1]} and is now {student.key}. They count as one student.")
        names.append(name)
    return names


def enrolled(export: Path, roster: Roster, record: LeagueRecord) -> list[Member]:
    members = []
    with opened_export(export) as students:
        if len(students) > MAX_MEMBERS:
            raise InputError(
                f"{export} has {len(students):,} students, and a league takes {MAX_MEMBERS:,}"
            )
        for student, name in zip(students, _names(students, record), strict=True):
            member = Member(
                entrant=absent_entrant(name), family=name, student=name, student_key=student.key
            )
            try:
                member.entrant = roster.enter_work(student.items, name)
            except InputError as error:
                member.broken = str(error)
            members.append(member)
    return members
