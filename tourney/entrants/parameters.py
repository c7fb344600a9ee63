"""Parameters as a SPEC gives them: a list stands for one entrant each, and a Path for a file."""

import dataclasses
import math
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import product
from pathlib import Path, PurePath
from typing import Any, get_args

from pydantic import BaseModel, create_model
from pydantic_core import PydanticSerializationError, to_jsonable_python

from tourney.entrants.spec import spell_value, split_list
from tourney.errors import InputError
from tourney.messages import quoted
from tourney.spelling import fold
from tourney.tabletop.validation import respell, validate

Copy = tuple[Path, Path] | None  # The top and the root of a working copy.
MARK = "<file>"  # Stands before each path in a parameter's value.


@dataclasses.dataclass(frozen=True)
class Variant:
    parameters: dict[str, Any]
    """As they are stored."""
    checked: dict[str, str]
    """As a label shows them."""
    swept: dict[str, str]
    """Those of `checked` in which it differs from the other variants."""
    paths: dict[str, Any]
    """Those that name files, given or not, with the paths marked."""
    unused: list[str]
    """The paths in the defaults that it overrides."""


def with_paths(value: Any, change: Callable[[str], Any]) -> Any:
    """The value with each marked path changed."""
    if isinstance(value, dict):
        return {key: with_paths(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [with_paths(item, change) for item in value]
    is_path = isinstance(value, str) and value.startswith(MARK)
    return change(value.removeprefix(MARK)) if is_path else value


def paths_in(value: Any) -> list[str]:
    found: list[str] = []
    with_paths(value, found.append)
    return found


def _has_type(hint: Any, kind: type) -> bool:
    is_it = isinstance(hint, type) and issubclass(hint, kind)
    return is_it or any(_has_type(inner, kind) for inner in get_args(hint))


def marked(value: Any, hint: Any, root: Copy = None) -> Any:
    """The value with its paths marked.

    Those that lead into a working copy begin with ./ instead.
    """
    if isinstance(value, BaseModel) or (
        dataclasses.is_dataclass(value) and hasattr(value, "__dict__")
    ):
        value = dict(vars(value))
    if isinstance(value, dict):
        return {key: marked(item, hint, root) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        items = value if isinstance(value, list | tuple) else sorted(value, key=repr)
        return [marked(item, hint, root) for item in items]
    # Pydantic leaves text as it is in a default, and for `str | Path`.
    is_path = isinstance(value, str) and _has_type(hint, PurePath) and os.path.lexists(value)
    if not (is_path or isinstance(value, PurePath)):
        return value
    if root and Path(value).is_relative_to(root[0]):
        return f"{MARK}./{Path(os.path.relpath(value, root[1])).as_posix()}"
    return MARK + Path(value).as_posix()


def naming_files(
    model: type[BaseModel], values: Mapping[str, Any], root: Copy = None
) -> dict[str, Any]:
    every = {key: marked(values[key], model.model_fields[key].annotation, root) for key in values}
    return {key: _storable(key, value) for key, value in every.items() if paths_in(value)}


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


def require_few(entrants: int, most: int) -> None:
    if entrants > most:
        raise InputError(f"a tournament takes at most {most:,} entrants")


def variants(
    model: type[BaseModel], written: Mapping[str, Any], most: int, root: Copy
) -> list[Variant]:
    """Every combination of the values, for a tournament of at `most` so many entrants."""
    given = respell(model, written, "parameter")
    values = {key: _values(model, key, value) for key, value in given.items()}
    require_few(math.prod(map(len, values.values())), most)
    defaults = {key: model.model_fields[key].get_default() for key in given}
    unused = paths_in(naming_files(model, defaults, root))
    found = []
    for chosen in product(*values.values()):
        parameters = dict(zip(values, chosen, strict=True))
        valid = validate(model, parameters, "parameter")
        checked = {key: spell_value(getattr(valid, key)) for key in parameters}
        stored = {key: _storable(key, value) for key, value in parameters.items()}
        swept = {key: checked[key] for key in values if len(values[key]) > 1}
        paths = naming_files(model, vars(valid), root)
        found.append(Variant(stored, checked, swept, paths, unused))
    return found
