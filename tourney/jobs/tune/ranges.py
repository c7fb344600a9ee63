"""The values that tuning may try for each parameter."""

import math
from collections.abc import Sequence
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from tourney.engine.strategy import parameter_model
from tourney.entrants.code import Code
from tourney.entrants.entrant import Entrant
from tourney.entrants.parameters import naming_files
from tourney.entrants.spec import listed_values
from tourney.errors import InputError, at
from tourney.messages import quoted
from tourney.spelling import spelt_as
from tourney.tabletop.validation import fixed_choices, validate


@dataclass(frozen=True)
class Range:
    """From `low` to `high`, in whole numbers if they are ints, or else one of `choices`."""

    low: int | float = 0
    high: int | float = 0
    choices: tuple[Any, ...] = ()


def _declared(field: FieldInfo) -> Range | None:
    kind = field.annotation
    if kind is bool:
        return Range(choices=(False, True))
    if choices := fixed_choices(kind):
        return Range(choices=choices)
    ends = {
        end: getattr(rule, end)
        for rule in field.metadata
        for end in ("ge", "gt", "le", "lt")
        if getattr(rule, end, None) is not None
    }
    low, high = ends.get("ge", ends.get("gt")), ends.get("le", ends.get("lt"))
    if low is None or high is None or kind not in (int, float):
        return None
    step = 1 if kind is int else (high - low) / 1000
    low += step if "gt" in ends else 0
    high -= step if "lt" in ends else 0
    return Range(kind(low), kind(high))


def _plain_value(model: type[BaseModel], given: dict[str, Any], key: str) -> Any:
    """A parameter's checked value as JSON holds it, such as an Enum's value or a Path's text."""
    return validate(model, given, "parameter").model_dump(mode="json", include={key})[key]


def _given(model: type[BaseModel], others: dict[str, Any], key: str, text: str) -> Range:
    def value(written: str) -> Any:
        return _plain_value(model, others | {key: written.strip()}, key)

    low, between, high = text.replace("..", ":").partition(":")
    if not between or len(listed_values(text)) > 1:
        return Range(choices=tuple(dict.fromkeys(map(value, listed_values(text)))))
    ends = value(low), value(high)
    are_numbers = all(isinstance(end, int | float) and math.isfinite(end) for end in ends)
    if not are_numbers or ends[0] >= ends[1]:
        raise InputError(f"{key}: {quoted(text)} must go from a lower number to a higher one")
    # A program's parameters have no types, so the value that it starts from counts as well.
    fractional = (*ends, _plain_value(model, others, key))
    return Range(float(ends[0]), float(ends[1])) if float in map(type, fractional) else Range(*ends)


def _ranges_for(
    model: type[BaseModel], start: dict[str, Any], written: Sequence[str]
) -> dict[str, Range]:
    """The ranges written as key=low:high or key=a,b,c, or else all that are declared."""
    ranges = {}
    for text in written:
        with at("range"):
            name, equals, values = text.partition("=")
            if not equals:
                raise InputError(f"{quoted(text)} is not key=LOW:HIGH or key=A,B,C")
            key = spelt_as(name, model.model_fields, "parameter")
            ranges[key] = _given(model, start, key, values)
    ranges = ranges or {
        key: found for key, field in model.model_fields.items() if (found := _declared(field))
    }
    if not model.model_fields:
        raise InputError("it has no parameters to tune")
    if not ranges:
        key = next(iter(model.model_fields))
        raise InputError(
            f"no parameter has a range. Give --range {key}=LOW:HIGH, or declare Field(default, "
            "ge=LOW, le=HIGH)."
        )
    return ranges


class Space(NamedTuple):
    """What a search may try, and the values that it starts from."""

    ranges: dict[str, Range]
    start: dict[str, Any]
    files: list[tuple[str, Any]]
    """The parameters and values among the choices that name files."""


def space_of(model: type[BaseModel], tuned: Entrant, written: Sequence[str]) -> Space:
    with at(tuned.name):
        ranges = _ranges_for(model, tuned.parameters, written)
    start = {key: _plain_value(model, tuned.parameters, key) for key in ranges}
    files = []
    for key, value in ((key, one) for key, allowed in ranges.items() for one in allowed.choices):
        checked = validate(model, tuned.parameters | {key: value}, "parameter")
        if naming_files(model, {key: getattr(checked, key)}):
            files.append((key, value))
    return Space(ranges, start, files)


def space_in(code: Code, tuned: Entrant, written: Sequence[str], here: Path) -> Space:
    model = parameter_model(code.kind())
    with chdir(here):  # Where its paths start from.
        return space_of(model, tuned, written)
