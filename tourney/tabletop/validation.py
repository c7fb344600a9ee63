"""Checking settings as people write them against a Pydantic model, with errors in our own words."""

import re
from collections.abc import Mapping
from decimal import Decimal
from enum import EnumType
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ValidationError

from tourney.errors import InputError, at
from tourney.messages import quoted
from tourney.spelling import spelt_as

Model = TypeVar("Model", bound=BaseModel)


def _whole_number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if not isinstance(value, str):
        return value
    text = value.strip()
    if re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", text):
        raise ValueError("could be read in two ways: write it without . or , (10000 or 10_000)")
    if re.fullmatch(r"[1-9]\d{0,2}([\s']\d{3})+", text):
        text = re.sub(r"\D", "", text)
    if re.fullmatch(r"[+-]?\d[\d_]{0,40}(\.\d{1,40})?([eE]\+?\d{1,2})?", text):
        number = Decimal(text.replace("_", ""))
        if number == number.to_integral_value():
            return int(number)
    raise ValueError("must be a whole number")


# Takes 10000, "10_000", "10 000" and 1e4 alike.
WHOLE = BeforeValidator(_whole_number)


def fixed_choices(kind: Any) -> tuple[Any, ...]:
    """The values of a Literal or an Enum. Other types have none."""
    if isinstance(kind, EnumType):
        return tuple(member.value for member in kind)  # type: ignore[var-annotated]
    return get_args(kind) if get_origin(kind) is Literal else ()


def respell(model: type[BaseModel], given: Mapping[str, Any], what: str) -> dict[str, Any]:
    """`given`, with its keys and its choices from fixed lists spelt as `model` spells them."""
    values: dict[str, Any] = {}
    for written, value in given.items():
        key = spelt_as(str(written), model.model_fields, what)
        if key in values:
            raise InputError(
                f"{key} is given twice, the second time as {quoted(written)}. Remove one."
            )
        choices = {
            str(choice): choice for choice in fixed_choices(model.model_fields[key].annotation)
        }
        if choices and isinstance(value, str):
            with at(key):
                value = choices[spelt_as(value, choices, "choice")]
        values[key] = value
    return values


def validate(model: type[Model], given: Mapping[str, Any], what: str) -> Model:
    """An instance of `model`, or an InputError for the first thing that is wrong."""
    try:
        return model.model_validate(respell(model, given, what))
    except ValidationError as error:
        first = error.errors()[0]
        key = str(first["loc"][0]) if first["loc"] else ""
        with at(key):
            if first["type"] == "missing":
                raise InputError("needs a value") from None
            cause = first["msg"].removeprefix("Value error, ").replace("Input should", "must")
            cause = cause.replace("greater than or equal to", "at least")
            cause = cause.replace("less than or equal to", "at most").split(", unable to")[0]
            raise InputError(f"{quoted(first['input'])} {cause}" if key else cause) from None
