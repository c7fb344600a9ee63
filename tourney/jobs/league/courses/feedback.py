"""A student's page. Of rated games it has only figures, and a fault's type and line."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

import pandas as pd

from tourney.jobs.league import tables
from tourney.jobs.league.games import StoredGames
from tourney.jobs.league.ranking.board import Board
from tourney.jobs.league.record import LeagueRecord, Member
from tourney.jobs.league.redaction import reason_for_student, type_and_line
from tourney.report.cautions import mild
from tourney.report.content import Caution, Code, Report, Section, Watch
from tourney.report.numerals import UNITS, counted, duration, mishaps, rank_range, rows, signed
from tourney.report.pages import report_page
from tourney.report.privacy import without_paths
from tourney.report.tournament import GAMES
from tourney.store.files import file_names
from tourney.tabletop.rules import Rules

LOG_SHOWN = 50_000  # Characters,
LOG_LINES = 200  # and lines.


def feedback_files(record: LeagueRecord) -> dict[str, Member]:
    names = file_names(member.student for member in record.members if member.student)
    return {f"feedback/{names[member.student]}.html": member for member in record.students}


def practice_section(games: Sequence[Watch]) -> Section:
    note = "These are practice games, on deals that count for nothing."
    return Section(GAMES, [note, *games] if games else [])


def _shortened(log: str) -> str:
    """A line that repeats is given once."""
    runs = ((line, len(list(same))) for line, same in groupby(log.splitlines()))
    lines = [line if count == 1 else f"{line}  [{count:,} times]" for line, count in runs]
    shown = "\n".join(lines[:LOG_LINES])[:LOG_SHOWN]
    return shown if shown == "\n".join(lines) else f"{shown}\n[The rest is left out.]"


def _fault_cost(rules: Rules) -> str:
    if rules.on_fault == "pass":
        return "A turn with a fault lays nothing, and the round goes on."
    return (
        "A fault ends the round at once. It costs the points of your whole rack and of all the "
        "tiles in the pool, which is often several hundred."
    )


def _standing(board: Board, label: str) -> Iterator[str]:
    (row,) = rows(board.standings[board.standings["strategy"] == label])
    if row.reason or not row.games:
        yield "Not ranked." if row.reason else "No games have been played yet."
        return
    level = UNITS[board.record.config.by].own(row.rating, row.ci_low, row.ci_high)
    yield f"Rank {rank_range(row.rank_best, row.rank_worst)} of {len(board.contenders)}."
    yield (
        f"The rating is {level}, from {counted(row.games, 'game')} with "
        f"{mishaps(row) or 'no faults'}."
    )


def _costs(rounds: pd.DataFrame, rules: Rules) -> Iterator[str]:
    """A hoarder takes penalties on purpose, so they are only named if those rounds went badly."""
    sound = rounds[rounds["end"] != "forfeit"]
    idle = ~sound["opened"]
    penalty = f"Whoever could lay more, and does not, draws {counted(rules.penalty_tiles, 'tile')}."
    habits = [
        ("never laid a tile", idle, "Returning None lays nothing."),
        ("took a penalty", (sound["penalties"] > 0) & ~idle, penalty),
    ]
    for deed, is_so, lesson in habits:
        own, others = sound["score"][is_so], sound["score"][~is_so]
        usual = others.mean() if len(others) else 0
        if len(own) > 0.05 * len(sound) and own.mean() < min(0, usual):
            rest = f", against {signed(usual)} in the others" if len(others) else ""
            yield (
                f"It {deed} in {len(own) / len(sound):.0%} of its rounds, and scored "
                f"{signed(own.mean())} a round in those{rest}. {lesson}"
            )


def _troubles(
    member: Member, size: int, games: StoredGames, code: Mapping[str, str]
) -> Iterator[Caution]:
    rules = games.record.rules
    if member.reason(size):
        yield Caution(member.broken or reason_for_student(member.out[size], code))
        return
    if found := games.first_fault(games.record.panel_matches(member, size)):
        kind = found[1]["kind"] or found[1]["error"].partition(":")[0]
        first = type_and_line(kind, found[1]["traceback"], code)
        yield Caution(f"The first fault in a rated game was {first}. {_fault_cost(rules)}")
    yield from mild(*_costs(games.rounds_of(member, size), rules))


def _practice(member: Member, games: StoredGames, code: Mapping[str, str]) -> Iterator[Section]:
    if member.broken:
        return
    if found := games.first_fault(games.record.exhibitions(member, *games.record.config.players)):
        fault = found[1]
        advice = (
            "A fault is an exception, an illegal play or a crash. To meet this one again, give the "
            "position to your play method."
        )
        position = fault["position"] and f"\n\nPosition: {fault['position']}"
        trace = Code(without_paths(fault["traceback"] + position))
        yield Section("A fault in practice", [advice, trace])
    yield practice_section(games.practice_games(member, for_student=True))
    if member.entrant.origin.lower().endswith(".ipynb"):
        note = "These are the notebook's cells. Line numbers on this page count from the top."
        cells = Code(code.get(member.entrant.source.file, ""))
        yield Section("The code that was played", [note, cells])
    log = games.practice_log(member)
    nothing = "No practice game has been played yet." if log is None else "It printed nothing."
    shown = without_paths(_shortened(log or ""))
    note = "From the practice games. Rated deals stay secret, so that no version can learn them."
    is_long = len(shown) > 2000 or shown.count("\n") > 20
    yield Section("What the strategy printed", [note, Code(shown) if shown else nothing], is_long)


def feedback_page(
    member: Member, boards: Sequence[Board], games: StoredGames, timings: pd.DataFrame
) -> str:
    record = boards[0].record
    code = {} if member.broken else games.folder.plugins.code(member.entrant)
    findings: list[str] = []
    cautions: list[Caution] = []
    for board in boards:
        seats = f"At {board.players} seats: " if boards[1:] else ""
        findings += [seats + one for one in _standing(board, member.label)]
        troubles = _troubles(member, board.players, games, code)
        cautions += [replace(one, text=seats + one.text) for one in troubles]
    for row in rows(timings[timings["strategy"] == member.label]):
        findings.append(
            f"It thinks for {duration(row.seconds_per_game)} a game at {row.players} seats."
        )
    source = "" if member.broken else f"This is about the strategy in {member.entrant.origin}. "
    report = Report(
        f"Feedback for {member.student}",
        source + tables.scope_of(record),
        findings,
        cautions,
        [tables.own_matches(board, member.label) for board in boards],
        sections=lambda _: _practice(member, games, code),
    )
    # Outside the sandbox, a strategy can read the seed and print it.
    secret = str(record.config.seed)
    page = report_page(report)
    return page.replace(secret, "…") if len(secret) > 7 else page
