"""Parameters as a SPEC gives them, where a list of values stands for one entrant each."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any

from pydantic import BaseModel, create_model
from pydantic_core import PydanticSerializationError, to_jsonable_python

from tourney.errors import InputError
from tourney.messages import quoted
from tourney.plugins.spec import spell_value, split_list
from tourney.spelling import fold
from tourney.tabletop.validation import respell, validate


@dataclass(frozen=True)
class Variant:
    parameters: dict[str, Any]
    """As they are stored."""
    checked: dict[str, str]
    """As a label shows them."""
    swept: dict[str, str]
    """Those of `checked` in which it differs from the other variants."""


def _readings(value: Any) -> Iterator[Any]:
    # JSON, in which the run stores parameters, has no infinity.
    yield str(value) if isinstance(value, float) and not math.isfinite(value) else value
    if isinstance(value, str) and fold(value) in ("none", "null"):
        yield None
    if (items := split_list(value)) is not None:
        yield items


def _values(model: type[BaseModel], key: str, value: Any) -> list[Any]:
    """The values to enter for one parameter. A list for what takes one value gives several."""
    alone: dict[str, Any] = {key: (model.model_fields[key].annotation, ...)}
    single = create_model("Parameter", __config__=model.model_config, **alone)
    items = split_list(value)
    for reading in _readings(value):
        # Brackets around a text parameter's value make a list only if it has commas.
        if not (isinstance(reading, str) and items and len(items) > 1):
            with suppress(InputError):
                validate(single, {key: reading}, "parameter")
                return [reading]
    if items == []:
        raise InputError(f"{key}: the list of values is empty")
    return [one for item in items for one in _values(model, key, item)] if items else [value]


def _storable(key: str, value: Any) -> Any:
    try:
        return to_jsonable_python(value)
    except (PydanticSerializationError, ValueError):
        raise InputError(
            f"{key}: {quoted(value)} cannot be stored with a run. Give numbers, text, lists and "
            "tables, or enter a Strategy object."
        ) from None


def variants(
    model: type[BaseModel], written: Mapping[str, Any], room: int, most: int
) -> list[Variant]:
    """Every combination of the values. There is `room` for so many more, among `most` entrants."""
    given = respell(model, written, "parameter")
    values = {key: _values(model, key, value) for key, value in given.items()}
    if math.prod(map(len, values.values())) > room:
        raise InputError(f"a tournament takes at most {most} entrants")
    found = []
    for chosen in product(*values.values()):
        parameters = dict(zip(values, chosen, strict=True))
        valid = validate(model, parameters, "parameter")
        checked = {key: spell_value(getattr(valid, key)) for key in parameters}
        stored = {key: _storable(key, value) for key, value in parameters.items()}
        found.append(
            Variant(stored, checked, {key: checked[key] for key in values if len(values[key]) > 1})
        )
    return found
