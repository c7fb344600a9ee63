"""A league's pages: the teacher's, the public board, and a student's feedback."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from tourney.jobs.league import words
from tourney.jobs.league.ranking.board import Board
from tourney.jobs.league.record import Member
from tourney.report.game_record import Replays
from tourney.report.pages import render_page

_TEMPLATES = "jobs/league/templates"
LOG_SHOWN = 50_000  # Characters, in a student's feedback,


LOG_LINES = 200  # and lines.


def league_page(
    boards: Sequence[Board], svgs: Mapping[str, bytes], replays: Replays, **more: Any
) -> str:
    """`more` has the `notes`, the `timings`, and by table size the `faults` and what to `watch`."""
    from tourney.jobs.league.plots import league_captions

    league = {
        "boards": boards,
        "record": boards[0].record,
        "text": words,
        "public": False,
        "feedback": {},
    }
    return render_page(
        f"{_TEMPLATES}/league.html",
        plots=svgs,
        captions=league_captions(boards[0].record.config.by),
        replays=replays,
        **league | more,
    )


def board_page(boards: Sequence[Board], links: Mapping[str, str]) -> str:
    """The league's page, with nothing that a class should not see."""
    playing = not all(board.finished for board in boards)
    return league_page(
        boards,
        {},
        Replays(),
        public=True,
        playing=playing,
        watch={board.players: links for board in boards},
        notes=["The league has games still to play. This page follows them."] if playing else [],
    )


def games_page(member: Member, replays: Replays) -> str:
    return render_page(
        f"{_TEMPLATES}/games.html", who=member.student or member.label, replays=replays
    )


def _shortened(log: str) -> str:
    """A line that repeats is given once."""
    runs = ((line, len(list(same))) for line, same in groupby(log.splitlines()))
    lines = [line if count == 1 else f"{line}  [{count:,} times]" for line, count in runs]
    shown = "\n".join(lines[:LOG_LINES])[:LOG_SHOWN]
    return shown if shown == "\n".join(lines) else f"{shown}\n[The rest is left out.]"


def feedback_page(
    member: Member, boards: Sequence[Board], replays: Replays, log: str | None, **more: Any
) -> str:
    """`more` has the `reasons`, `rated_faults`, practice `faults`, `timings` and `code`."""
    # Outside the sandbox, a strategy can read the seed and print it.
    secret = str(boards[0].record.config.seed)
    page = render_page(
        f"{_TEMPLATES}/feedback.html",
        member=member,
        boards=boards,
        text=words,
        replays=replays,
        log=log and _shortened(log),
        **more,
    )
    return page.replace(secret, "…") if len(secret) > 7 else page
