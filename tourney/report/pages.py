"""The HTML pages. Each is one file that asks the network for nothing."""

import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from tourney.analysis.league.board import Board
from tourney.analysis.summary import Summary
from tourney.report import league_text, tables
from tourney.report.game_record import GameRecord
from tourney.report.methods import methods
from tourney.report.numerals import counted, duration
from tourney.report.privacy import without_paths
from tourney.report.verdict import cautions, scope, verdict
from tourney.tournament.league import Member

_TEMPLATES = Environment(
    loader=PackageLoader("tourney.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
_TEMPLATES.filters["base64"] = lambda content: b64encode(content).decode()
# A long label is best broken between its parameters.
_TEMPLATES.filters["pieces"] = re.compile(r"(?<=[:,])(?=\S)").split
_TEMPLATES.filters["counted"] = counted
_TEMPLATES.filters["duration"] = duration
_TEMPLATES.filters["without_paths"] = without_paths
GENERATOR = '<meta name="generator" content="Rummy Tourney">'
_TEMPLATES.globals["generator"] = GENERATOR
LOG_SHOWN = 50_000  # Characters, in a student's feedback,
LOG_LINES = 200  # and lines.


@dataclass
class Replays:
    """The games that a page carries, by the key that its address gives each."""

    games: dict[str, dict[str, Any]] = field(default_factory=dict)
    links: list[tuple[str, str, str]] = field(default_factory=list)
    """For each that is worth watching: a caption, and its address or else the command for it."""


def render_page(name: str, **content: Any) -> str:
    from tourney.report.canvas import colours  # Loads matplotlib, which a replay can do without.

    return _TEMPLATES.get_template(name).render(colours=colours, tables=tables, **content)


def report_page(summary: Summary, svgs: Mapping[str, bytes], replays: Replays, **more: Any) -> str:
    """`more` has the `troubles`, `commands`, `thinking` times and a comparison's `explanation`."""
    from tourney.report.gallery import run_captions

    words = {"scope": scope(summary), "verdict": verdict(summary), "cautions": cautions(summary)}
    run = {
        "summary": summary,
        "manifest": summary.manifest,
        "methods": methods(summary),
        "captions": run_captions(summary),
    }
    return render_page("report.html", plots=svgs, replays=replays, **words, **run, **more)


def league_page(
    boards: Sequence[Board], svgs: Mapping[str, bytes], replays: Replays, **more: Any
) -> str:
    """`more` has the `notes`, the `timings`, and by table size the `faults` and what to `watch`."""
    from tourney.report.gallery import league_captions

    league = {
        "boards": boards,
        "record": boards[0].record,
        "text": league_text,
        "public": False,
        "feedback": {},
    }
    return render_page(
        "league.html",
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
        notes=["The league has games still to play. This page follows them."] * playing,
    )


def games_page(member: Member, replays: Replays) -> str:
    return render_page("games.html", who=member.student or member.label, replays=replays)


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
        "feedback.html",
        member=member,
        boards=boards,
        text=league_text,
        replays=replays,
        log=log and _shortened(log),
        **more,
    )
    return page.replace(secret, "…") if len(secret) > 7 else page


def notebook_view(scope: str, standings: tables.Table, sentences: Sequence[str]) -> str:
    return _TEMPLATES.get_template("notebook.html").render(
        scope=scope, sentences=sentences, standings=standings
    )


def replay_page(record: GameRecord) -> str:
    replays = Replays({str(record.game): record.for_page()})
    return _TEMPLATES.get_template("replay.html").render(record=record, replays=replays)
