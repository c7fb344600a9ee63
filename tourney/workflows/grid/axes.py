"""Reading what a grid is to vary."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from tourney.children.terms import Terms
from tourney.config.request import key_and_value, request
from tourney.errors import InputError, at
from tourney.messages import quoted
from tourney.plugins.bundle import Bundle
from tourney.plugins.candidates import Candidate
from tourney.plugins.source import Entrant
from tourney.plugins.spec import read_value, split_list
from tourney.spelling import fold, spelt_as
from tourney.tabletop.rules import PRESETS, Rules
from tourney.tournament.grid import MAX_CELLS, TABLE_KEYS

Axes = dict[str, list[Any]]


def _written(vary: list[Any], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    for one in vary:
        for key, values in one.items() if isinstance(one, Mapping) else [key_and_value(one)]:
            if isinstance(values, Mapping):  # TOML reads hoarder.danger as a table.
                yield from _written([values], f"{prefix}{key}.")
            else:
                text = isinstance(values, str) and not values.startswith("[")
                listed = split_list(f"[{values}]" if text else values)
                yield f"{prefix}{key}", [values] if listed is None else listed


def _parameter(
    key: str,
    values: list[Any],
    entrants: list[Entrant],
    bundles: Mapping[str, Bundle],
    terms: Terms,
) -> tuple[str, list[Any]]:
    by_label = {one.label: one for one in entrants}
    label, _, name = key.rpartition(".")
    entrant = by_label[spelt_as(label, by_label, "entrant")]
    if entrant.source.kind == "object":
        raise InputError("an object's parameters cannot be varied. Put the strategy into a file.")
    # The stored code is asked, since the file that it came from may have changed.
    found = Candidate(
        entrant.name,
        "",
        entrant.source,
        bundles.get(entrant.source.folder),
        at_home=entrant.at_home,
    )
    others = {key: value for key, value in entrant.parameters.items() if fold(key) != fold(name)}
    variants = [
        variant
        for value in values
        for variant in found.variants(others | {name: value}, 1, MAX_CELLS, terms)
    ]
    (name,) = variants[0].checked.keys() - others.keys()
    return f"{entrant.label}.{name}", [read_value(one.checked[name]) for one in variants]


def _setting(key: str, values: list[Any]) -> tuple[str, list[Any]]:
    key = spelt_as(key, [*Rules.model_fields, "rules", *TABLE_KEYS], "key")
    if key in ("rules", "preset"):
        return "rules", [spelt_as(str(value), PRESETS, "preset") for value in values]
    if key in TABLE_KEYS:
        return key, [getattr(request(None, {key: value}).config, key) for value in values]
    return key, [getattr(Rules.of({key: value}), key) for value in values]


def require_few_cells(sizes: list[int]) -> None:
    if (cells := math.prod(sizes)) > MAX_CELLS:
        raise InputError(f"these values make {cells:,} cells, and a grid may have {MAX_CELLS:,}")


def read_axes(
    vary: list[Any], entrants: list[Entrant], bundles: Mapping[str, Bundle], terms: Terms
) -> Axes:
    """The keys as a grid spells them, each with its checked values."""
    written = list(_written(vary))
    require_few_cells([len(values) for _, values in written])
    axes: Axes = {}
    for given, values in written:
        if not values:
            raise InputError(f"{quoted(given)} has no values")
        with at(given if "." in given else None):
            key, checked = (
                _parameter(given, values, entrants, bundles, terms)
                if "." in given
                else _setting(given, values)
            )
        known = axes.setdefault(key, [])
        known += [
            value for place, value in enumerate(checked) if value not in known + checked[:place]
        ]
    return axes
