"""The HTML pages. Each is one file that asks the network for nothing."""

from base64 import b64encode
from collections.abc import Mapping, Sequence

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from tourney.analysis.summary import Summary
from tourney.report import tables
from tourney.report.alerts import Trouble
from tourney.report.canvas import colours
from tourney.report.commands import repeat_command
from tourney.report.gallery import CAPTIONS
from tourney.report.game_record import GameRecord
from tourney.report.verdict import cautions, scope, verdict

_TEMPLATES = Environment(
    loader=PackageLoader("tourney.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def report_page(
    summary: Summary,
    svgs: Mapping[str, bytes],
    troubles: Sequence[Trouble],
    thinking: pd.DataFrame,
    games: Sequence[tuple[str, str]],
) -> str:
    """`games` are the captions and relative addresses of replay pages."""
    return _TEMPLATES.get_template("report.html").render(
        summary=summary,
        manifest=summary.manifest,
        scope=scope(summary),
        verdict=verdict(summary),
        cautions=cautions(summary),
        troubles=troubles,
        colours=colours(summary.manifest.labels),
        plots={name: b64encode(svg).decode() for name, svg in svgs.items()},
        captions=CAPTIONS,
        standings=tables.standings(summary),
        pairs=tables.pairs(summary),
        facts=tables.facts(summary),
        habits=tables.habits(summary),
        thinking=tables.thinking(thinking),
        games=games,
        command=repeat_command(summary.manifest),
    )


def notebook_view(summary: Summary, troubles: Sequence[Trouble]) -> str:
    sentences = [trouble.text for trouble in troubles] + verdict(summary) + cautions(summary)
    return _TEMPLATES.get_template("notebook.html").render(
        scope=scope(summary), sentences=sentences, standings=tables.standings(summary)
    )


def replay_page(record: GameRecord) -> str:
    return _TEMPLATES.get_template("replay.html").render(record=record, game=record.for_page())
