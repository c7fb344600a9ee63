"""The HTML pages. Each is one file that asks the network for nothing."""

import re
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

import tourney
from tourney.jit import PACKAGE
from tourney.report import tables
from tourney.report.game_record import GameRecord, Replays
from tourney.report.numerals import counted, duration
from tourney.report.privacy import without_paths

_TEMPLATES = Environment(
    loader=FileSystemLoader([Path(__file__).with_name("templates"), PACKAGE]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
_TEMPLATES.filters["base64"] = lambda content: b64encode(content).decode()
# A long label is best broken between its parameters.
_TEMPLATES.filters["split_between_parameters"] = re.compile(r"(?<=[:,])(?=\S)").split
_TEMPLATES.filters["counted"] = counted
_TEMPLATES.filters["duration"] = duration
_TEMPLATES.filters["without_paths"] = without_paths
GENERATOR = '<meta name="generator" content="Rummy Tourney">'
VERSION = f'<meta name="version" content="{tourney.__version__}">'
_TEMPLATES.globals["generator"] = GENERATOR + VERSION


def render_page(name: str, **content: Any) -> str:
    """`name` is that of a file in templates/, or a path from the package's folder."""
    from tourney.report.canvas import colours  # Loads matplotlib, which a replay can do without.

    return _TEMPLATES.get_template(name).render(colours=colours, tables=tables, **content)


def notebook_view(scope: str, standings: tables.Table, sentences: Sequence[str]) -> str:
    return _TEMPLATES.get_template("notebook.html").render(
        scope=scope, sentences=sentences, standings=standings
    )


def replay_page(record: GameRecord) -> str:
    replays = Replays({str(record.game): record.for_page()})
    return _TEMPLATES.get_template("replay.html").render(record=record, replays=replays)
