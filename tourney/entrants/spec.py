"""SPECs: `NAME` or `PATH[@REVISION][::NAME]`, then optionally `:key=value,key=value`."""

import json
import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from tourney.errors import InputError
from tourney.messages import quoted
from tourney.spelling import fold

_DRIVE = r"(?:[A-Za-z]:[\\/])?"
_FILE = rf"{_DRIVE}(?:[^:]*|[^=]*?)(?:\.py|bot\.toml)(?:@[^:]*)?"
_HEAD = re.compile(
    rf"(?:(?P<file>{_FILE})|(?P<name>{_DRIVE}[^:]*))\s*(?:::(?P<within>[^:]*))?(?::(?P<rest>.*))?",
    re.DOTALL | re.IGNORECASE,
)
_STRING = r'"(?:[^"\\]|\\.)*"'
_VALUE = rf"{_STRING}|'[^']*'|\[[^\]]*\]"
_PARAMETER = re.compile(
    rf"\s*(?P<key>[\w -]+)=\s*(?P<value>(?:{_VALUE})(?=\s*(?:,|\Z))|[^,]*)\s*(?:,|\Z)"
)
_ITEM = re.compile(rf"\s*({_STRING}|'[^']*'|[^,]+)\s*,?")
_LONGEST = 4096


@dataclass(frozen=True)
class Spec:
    """A request for a strategy. Its parameters are as written, and may include `label`."""

    name: str | None = None
    file: str | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        head = "::".join(part for part in (self.file, self.name) if part)
        listed = ",".join(f"{key}={spell_value(value)}" for key, value in self.parameters.items())
        return f"{head}:{listed}" if listed else head


def spell_value(value: Any) -> str:
    """A parameter's value as a SPEC writes it."""
    if isinstance(value, Enum):
        return spell_value(value.value)
    if isinstance(value, bool) or value is None:
        return str(value).lower()
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, list | tuple):
        return f"[{','.join(map(spell_value, value))}]"
    text = str(value)
    plain = (
        text
        and text == text.strip()
        and text.isprintable()
        and not re.search(r"""^["'\[]|,""", text)
    )
    return text if plain else json.dumps(text, ensure_ascii=False)


def read_value(value: Any) -> Any:
    """A SPEC's values are text. What reads as JSON, such as a number, is taken for that."""
    try:
        read = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value
    return value if isinstance(read, float) and not math.isfinite(read) else read


def _unquote(text: str) -> str:
    text = text.strip()
    if re.fullmatch(_STRING, text):
        try:
            return str(json.loads(text))
        except ValueError:
            return text[1:-1]  # A Windows path, say.
    return text[1:-1] if re.fullmatch(r"'[^']*'", text) else text


def split_list(value: Any) -> list[Any] | None:
    """The items of a list, or of a text such as `[1,2,3]`. None for any other value."""
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, str) and value.startswith("[") and value.endswith("]"):
        return [_unquote(item) for item in _ITEM.findall(value[1:-1]) if item.strip()]
    return None


def listed_values(value: Any) -> list[Any]:
    """Where a list is expected, its brackets may be left out: `1,2,3`."""
    bare = isinstance(value, str) and not value.strip().startswith("[")
    items = split_list(f"[{value}]" if bare else value.strip() if isinstance(value, str) else value)
    return [value] if items is None else items


def add_parameter(parameters: dict[str, Any], key: str, value: Any) -> None:
    if any(fold(key) == fold(other) for other in parameters):
        raise InputError(f"{quoted(key)} is given twice")
    parameters["label" if fold(key) == "label" else key] = value


def parse_spec(text: str) -> Spec:
    head = _HEAD.fullmatch(text.strip()) if len(text) <= _LONGEST and "\0" not in text else None
    if not head or not (first := (head["file"] or head["name"]).strip()):
        raise InputError(f"{quoted(text)} names no strategy. Write NAME, file.py or file.py::NAME.")
    parameters: dict[str, Any] = {}
    rest = (head["rest"] or "").strip()
    place = 0
    while place < len(rest):
        found = _PARAMETER.match(rest, place)
        if not found or not found["key"].strip():
            raise InputError(
                f"{quoted(rest[place:])} in {quoted(text)} is not a parameter. Write "
                "key=value,key=value."
            )
        add_parameter(parameters, found["key"].strip(), _unquote(found["value"]))
        place = found.end()
    if head["file"] or head["within"]:
        return Spec((head["within"] or "").strip() or None, first, parameters)
    return Spec(first, None, parameters)


def plain(value: Any) -> Any:
    """The value with NumPy's numbers and arrays, and ranges, as Python's numbers and lists."""
    if isinstance(value, Mapping):
        return {plain(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    return value.tolist() if hasattr(type(value), "tolist") else value


def spec_from_table(table: Mapping[str, Any]) -> Spec:
    """A config's `{ name = "joker-saver", label = "saver", release_at = 2 }`."""
    given: dict[str, Any] = {}
    for key, value in plain(table).items():
        nested = fold(key) in ("params", "parameters") and isinstance(value, Mapping)
        for inner_key, inner in value.items() if nested else [(key, value)]:
            add_parameter(given, inner_key, inner)
    heads = [key for key in given if fold(key) in ("name", "spec", "strategy")]
    if not heads or not isinstance(given[heads[0]], str):
        raise InputError('a strategy\'s table needs a name, such as name = "most-tiles"')
    spec = parse_spec(given.pop(heads[0]))
    parameters = dict(spec.parameters)
    for key, value in given.items():
        add_parameter(parameters, key, value)
    return Spec(spec.name, spec.file, parameters)


def as_spec(given: Any) -> Spec:
    if isinstance(given, Spec):
        return given
    if isinstance(given, Mapping):
        return spec_from_table(given)
    if isinstance(given, str | os.PathLike):
        return parse_spec(os.fspath(given))
    raise InputError(
        f'{quoted(given)} is not a strategy. Give a name such as "most-tiles", a file or a table.'
    )
