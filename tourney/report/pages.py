"""A report as HTML. Each page is one file that asks the network for nothing."""

import re
from base64 import b64encode
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

import tourney
from tourney.errors import InputError
from tourney.messages import notify
from tourney.report.content import Picture, Report, Watch, walk
from tourney.report.game_record import GameRecord
from tourney.report.numerals import colours, counted
from tourney.report.privacy import without_paths

MOST_ROUNDS = 1_000  # In all the games of one page, which is then about 2 MB.
GENERATOR = '<meta name="generator" content="Rummy Tourney">'
VERSION = f'<meta name="version" content="{tourney.__version__}">'
_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
_TEMPLATES.globals["generator"] = GENERATOR + VERSION
_TEMPLATES.filters |= {
    "base64": lambda content: b64encode(content).decode(),
    # A long label is best broken between its parameters.
    "split_between_parameters": re.compile(r"(?<=[:,])(?=\S)").split,
    "svg_width": lambda svg: float(svg.partition(b'width="')[2].partition(b"pt")[0] or 0),
    "kind": lambda part: type(part).__name__,
    "counted": counted,
    "without_paths": without_paths,
}


class _Games:
    """Those that a page carries."""

    def __init__(self) -> None:
        self.shown: dict[str, Any] = {}
        self._keys: dict[Hashable, str] = {}

    def address(self, watch: Watch) -> str:
        """Empty if the page cannot carry it."""
        if watch.key not in self._keys:
            self._keys[watch.key] = ""
            try:
                if watch.record and (len(self.shown) + 1) * watch.rounds <= MOST_ROUNDS:
                    self.shown[key := str(len(self.shown))] = watch.record().for_page()
                    self._keys[watch.key] = key
            except InputError as error:
                notify(f"The report lacks a replay: {error}")
        key = self._keys[watch.key]
        return key and "#game={}&round={}&turn={}".format(key, *watch.turn)


def report_page(
    report: Report, drawn: Callable[[Picture], bytes] | None = None, **more: Any
) -> str:
    """`drawn` gives a picture's SVG. `more` may have the `measure`, a link `back`, or `live`."""
    figures = report.figures() if drawn else {}
    sections = [one for one in report.sections(figures) if one.parts]
    games = _Games()
    # These come first, since the page may have no room for those of a long table.
    for watch in [*(caution.watch for caution in report.cautions), *walk(sections)]:
        if isinstance(watch, Watch):
            games.address(watch)
    return _TEMPLATES.get_template("report.html").render(
        {"measure": "", "back": "", "live": False} | more,
        report=report,
        first=next(iter(figures.values()), None),
        sections=sections,
        drawn=drawn,
        address=games.address,
        games=games.shown,
        tints=colours(report.labels),
    )


def notebook_view(report: Report) -> str:
    return _TEMPLATES.get_template("notebook.html").render(report=report, tints={})


def replay_page(record: GameRecord) -> str:
    games = {str(record.game): record.for_page()}
    return _TEMPLATES.get_template("replay.html").render(record=record, games=games)
