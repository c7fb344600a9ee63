"""What a teacher hands on: marks.csv, and a page of feedback for each student."""

from tourney.report import exports
from tourney.report.pages import feedback_page
from tourney.store.files import file_names, write_atomically, writing
from tourney.tournament.league import Member
from tourney.workflows.league.league_games import exhibition_of, first_fault, log_of
from tourney.workflows.league.league_results import League


def write_marks(league: League) -> None:
    # Without the byte order mark, Excel would misread accents.
    write_atomically(league.path / "marks.csv", exports.to_csv(league.marks).encode("utf-8-sig"))


def _notebook_code(league: League, member: Member) -> str:
    """What was played of a notebook. Other work is played as it is."""
    sealed = member.entrant.files.get(member.entrant.source.file)
    is_notebook = sealed and member.entrant.origin.lower().endswith(".ipynb")
    return league.folder.plugins.text(sealed.sha256) if sealed and is_notebook else ""


def write_feedback(league: League) -> None:
    folder = league.path / "feedback"
    names = file_names(member.student for member in league.record.members if member.student)
    written = set()
    for member in league.record.students:
        faults = (first_fault(league, member, board.players) for board in league.boards)
        page = feedback_page(
            member,
            league.class_boards,
            exhibition_of(league, member),
            faults=[found[1] for found in faults if found],
            log=log_of(league, member),
            timings=league.timings,
            code=_notebook_code(league, member),
        )
        written.add(file := folder / f"{names[member.student]}.html")
        write_atomically(file, page)
    with writing(folder):
        for stale in set(folder.glob("*.html")) - written:
            stale.unlink()
