"""Reading what a grid is to vary."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tourney.children.limits import Limits
from tourney.config.request import key_and_value, request
from tourney.entrants.candidates import Candidate
from tourney.entrants.entrant import input_key
from tourney.entrants.files import Bundle
from tourney.entrants.spec import listed_values
from tourney.errors import InputError, at
from tourney.jobs.grid.record import MAX_CELLS, TABLE_KEYS, GridRecord
from tourney.messages import quoted
from tourney.spelling import spelt_as
from tourney.tabletop.rules import PRESETS, Rules


def _written(vary: list[Any], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    for one in vary:
        for key, values in one.items() if isinstance(one, Mapping) else [key_and_value(one)]:
            if isinstance(values, Mapping):  # TOML reads hoarder.danger as a table.
                yield from _written([values], f"{prefix}{key}.")
            else:
                yield f"{prefix}{key}", listed_values(values)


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


class Axes:
    """The `inputs` and their `files` are those of the values that name files."""

    def __init__(
        self, record: GridRecord, bundles: Mapping[str, Bundle], limits: Limits, base: Path | None
    ) -> None:
        self._entrants = {one.label: one for one in record.entrants}
        self._bundles = bundles
        self._limits = limits
        self._base = base
        self.inputs = {label: dict(own) for label, own in record.inputs.items()}
        self.files: dict[str, Bundle] = {}

    def _parameter(self, key: str, values: list[Any]) -> tuple[str, list[Any]]:
        label, _, name = key.rpartition(".")
        entrant = self._entrants[spelt_as(label, self._entrants, "entrant")]
        if entrant.source.kind == "object":
            raise InputError(
                "an object's parameters cannot be varied. Put the strategy into a file."
            )
        # The stored code is asked, since the file that it came from may have changed.
        found = Candidate.of(entrant, self._bundles[entrant.folder])
        checked = []
        for value in values:
            name, read, sealed, files = found.varied(entrant, name, value, self._limits, self._base)
            checked.append(read)
            if sealed:
                own = self.inputs.setdefault(entrant.label, {})
                if own.setdefault(input_key(name, read), sealed) != sealed:
                    raise InputError(
                        f"{read} has changed since the grid stored it. Give the new file another "
                        "name, or use another folder."
                    )
                self.files[sealed.digest] = files
        return f"{entrant.label}.{name}", checked

    def read(self, vary: list[Any]) -> dict[str, list[Any]]:
        """The keys as a grid spells them, each with its checked values."""
        written = list(_written(vary))
        require_few_cells([len(values) for _, values in written])
        axes: dict[str, list[Any]] = {}
        for given, values in written:
            if not values:
                raise InputError(f"{quoted(given)} has no values")
            with at(given if "." in given else None):
                key, checked = (self._parameter if "." in given else _setting)(given, values)
            known = axes.setdefault(key, [])
            for value in checked:
                if value not in known:
                    known.append(value)
        return axes
