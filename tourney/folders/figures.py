"""Holding a folder's page, tables and JSON against the figures that its games give."""

import io
import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from html.parser import HTMLParser
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import Any

import pandas as pd

from tourney.errors import InputError
from tourney.folders.load import opened
from tourney.machine import Scratch
from tourney.messages import quoted
from tourney.report.pages import VERSION
from tourney.results.outcome import Outcome

# What an earlier release has worked out just as this one does.
_LASTING = {"strategy", "student", "opponent", "a", "b", "games", "faults", "mean_score"}
_LASTING |= {"win_rate", "rating", "difference", "gain", "mean"}
_UNSEEN = ("script", "style", "svg", "code", "pre")  # Commands name the folder, which may move.


class _Page(HTMLParser):
    """Its `texts`, and as `rows` those of its first table."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.texts: list[str] = []
        self.rows: list[list[str]] = []
        self._depth = self._tables = 0
        self.feed(html)

    def handle_starttag(self, tag: str, _: object) -> None:
        self._depth += tag in _UNSEEN
        self.rows += [[]] if tag == "tr" and not self._tables else []

    def handle_endtag(self, tag: str) -> None:
        self._depth -= tag in _UNSEEN
        self._tables += tag == "table"

    def handle_data(self, text: str) -> None:
        if (text := " ".join(text.split())) and not self._depth:
            self.texts.append(text)
            for row in self.rows[-1:] if not self._tables else ():
                row.append(text)


def _leaves(value: Any, place: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Any]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(item, (*place, key))
    else:
        yield place, value


def _values(file: Path) -> dict[tuple[Any, ...], Any]:
    text = file.read_text("utf-8-sig")
    if file.suffix == ".json":
        return dict(_leaves(json.loads(text)))
    return dict(
        _leaves(pd.read_csv(io.StringIO(text), keep_default_na=False, dtype=str).to_dict("records"))
    )


def _by_name(values: dict[tuple[Any, ...], Any]) -> dict[tuple[Any, ...], Any]:
    """An earlier league may list its entrants in another order."""
    if not any(place[-1] == "current" for place in values):
        return values

    def named(place: tuple[Any, ...]) -> tuple[Any, ...]:
        row = place[:-1]
        names = [values.get((*row, key)) for key in ("strategy", "opponent", "players")]
        return (*row[:-1], *map(str, filter(None, names)), place[-1]) if names[0] else place

    return {named(place): value for place, value in values.items()}


def _is_same(one: Any, other: Any) -> bool:
    try:
        return one == other or math.isclose(float(one), float(other), rel_tol=1e-6, abs_tol=1e-9)
    except (TypeError, ValueError):
        return False


def _in_table(stored: Path, new: Path, is_current: bool) -> Iterator[str]:
    had, due = (_values(one) if is_current else _by_name(_values(one)) for one in (stored, new))
    # At the top of a result, the strategy is a path.
    lasting = [one for one in had if one[-1] in _LASTING and one in due and one != ("strategy",)]
    for place in {**due, **had} if is_current else lasting:
        if not _is_same(had.get(place), due.get(place)):
            where = " ".join(f"row {key + 1}" if isinstance(key, int) else key for key in place)
            one, other = (quoted(values.get(place)) for values in (had, due))
            yield f"{where} is {one}, and the games give {other}"


def _in_earlier_page(page: _Page, standings: pd.DataFrame) -> Iterator[str]:
    """In a table of ranks, each entrant's name must be followed by a figure that it has."""
    columns = standings.columns.intersection(["mean_score", "rating", "win_rate"])
    figures = standings[columns].astype(float).mul([100 if "win" in one else 1 for one in columns])
    for row in page.rows if page.rows and page.rows[0][:1] == ["Rank"] else ():
        for label, shown in pairwise(row):
            own = figures[standings["strategy"] == label].to_numpy()
            number = re.fullmatch(r"([-+−]?[\d,]+\.\d+)%?", shown)
            if own.size and number:
                figure = float(number[1].replace("−", "-").replace(",", ""))
                if not (abs(own - figure) < 0.051).any():
                    yield f"{label} has {shown}, which the games do not give"


def is_of_this_release(found: Outcome, version: str) -> bool:
    """Whether its report is. `version` is that which founded the folder."""
    page = found.path / "report.html"
    if page.is_file():
        return VERSION.encode() in page.read_bytes()
    return f'"{version}"' in VERSION


def _as_reported(found: Outcome) -> Outcome:
    """`tourney report --by` may have written it by another measure."""
    page = found.path / "report.html"
    named = page.is_file() and re.search(rb'name="measure" content="(\w+)"', page.read_bytes())
    with suppress(InputError):
        return (
            opened(found.path, named[1].decode())
            if named and named[1] != found.by.encode()
            else found
        )
    return found


def differences(found: Outcome, is_current: bool) -> Iterator[str]:
    """The plots are not looked at. Of another release's report, only names and means are."""
    found = _as_reported(found)
    with Scratch() as scratch:
        found.write_report(scratch, plots=False)
        for new in sorted(scratch.rglob("*")):
            name = new.relative_to(scratch).as_posix()
            if new.suffix in (".csv", ".json", ".html") and (stored := found.path / name).is_file():
                try:
                    yield from (
                        f"In {name}, {one}." for one in _in_file(found, stored, new, is_current)
                    )
                except ValueError:
                    yield f"{name} cannot be read."


def _in_file(found: Outcome, stored: Path, new: Path, is_current: bool) -> Iterator[str]:
    if new.suffix != ".html":
        yield from _in_table(stored, new, is_current)
    elif is_current:
        had, due = (_Page(one.read_text("utf-8")).texts for one in (stored, new))
        for one, other in zip_longest(had, due, fillvalue=""):
            if one != other:
                yield f"{quoted(one)} stands where the games give {quoted(other)}"
    elif new.name == "report.html" and hasattr(found, "standings"):
        yield from _in_earlier_page(_Page(stored.read_text("utf-8")), found.standings)
