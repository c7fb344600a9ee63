"""What a teacher hands on: marks.csv, and a page of feedback for each student."""

from tourney.jobs.league.games import exhibition_of, first_fault, practice_log
from tourney.jobs.league.pages import feedback_page
from tourney.jobs.league.record import Member
from tourney.jobs.league.redaction import reason_for_student, type_and_line
from tourney.jobs.league.results import League
from tourney.report import exports
from tourney.store.files import file_names
from tourney.store.outputs import Outputs


def write_marks(league: League, outputs: Outputs) -> None:
    # Without the byte order mark, Excel would misread accents.
    outputs.write("marks.csv", exports.to_csv(league.marks).encode("utf-8-sig"))


def _page(league: League, member: Member) -> str:
    """Of rated games it has only figures, and a fault's type and line. The rest is practice."""
    record = league.record
    entrant = member.entrant
    code = {} if member.broken else league.folder.plugins.code(entrant)
    reasons = {}
    rated = {}
    practised = []
    for size in record.config.players:
        if member.reason(size):
            reasons[size] = member.broken or reason_for_student(member.out[size], code)
        elif found := first_fault(league, record.panel_matches(member, size)):
            kind = found[1]["kind"] or found[1]["error"].partition(":")[0]
            rated[size] = type_and_line(kind, found[1]["traceback"], code)
        if not member.broken and (found := first_fault(league, record.exhibitions(member, size))):
            practised.append(found[1])
    is_notebook = entrant.origin.lower().endswith(".ipynb")
    return feedback_page(
        member,
        league.class_boards,
        exhibition_of(league, member, for_student=True),
        reasons=reasons,
        rated_faults=rated,
        faults=practised,
        log=practice_log(league, member),
        timings=league.timings,
        code=code.get(entrant.source.file, "") if is_notebook else "",
    )


def feedback_files(league: League) -> dict[str, Member]:
    names = file_names(member.student for member in league.record.members if member.student)
    return {f"feedback/{names[member.student]}.html": member for member in league.record.students}


def write_feedback(league: League, outputs: Outputs) -> None:
    pages = feedback_files(league)
    for name, member in pages.items():
        outputs.write(name, _page(league, member))
    outputs.clear("feedback/*.html", pages)
