"""Questions about a strategy that only its own code can answer. A child is started for each.

The answer comes back as JSON, so nothing that the code does can run in the process that asks.
"""

import json
import sys
from collections.abc import Callable
from contextlib import chdir
from dataclasses import replace
from functools import partial
from importlib.metadata import EntryPoint
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, get_type_hints

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import to_json

from tourney.children.child import Child, Ended, Overdue, Stopped
from tourney.children.launch import PRELOADED
from tourney.children.limits import Limits
from tourney.engine.strategy import Batching, Strategy, batching, parameter_model, summary
from tourney.entrants.code import Code
from tourney.entrants.importing import is_strategy, strategies_in
from tourney.entrants.parameters import Variant, variants
from tourney.entrants.spec import spell_value
from tourney.entrants.tracebacks import MissingFile, user_code
from tourney.errors import BrokenStrategy, InputError, at
from tourney.messages import printable

if TYPE_CHECKING:
    from tourney.children.python import Link

PRELOADED.append(__name__)

Answer = TypeVar("Answer")
_LOADED: set[str] = set()  # In a child, the modules that were there before the user's code ran.


class TooSlow(BrokenStrategy):
    """The code did not finish in time. `fact` says so without advice."""

    fact = ""


class Description(NamedTuple):
    attribute: str
    name: str
    summary: str
    parameters: list[str]
    """A line for each."""
    batched: Batching


def parameter_lines(model: type[BaseModel]) -> list[str]:
    lines = []
    for key, field in model.model_fields.items():
        default = " (required)"
        if not field.is_required():
            default = f"={spell_value(field.get_default(call_default_factory=True))}"
        lines.append(f"{key}{default}  {field.description or ''}".rstrip())
    return lines


def _described(kinds: dict[str, type[Strategy]], origin: str) -> list[Description]:
    found = []
    for attribute, kind in kinds.items():
        name = kind.name if isinstance(kind.name, str) else ""
        with user_code(f"{origin}: the parameters of {kind.__name__}"):
            lines = parameter_lines(parameter_model(kind))
        found.append(Description(attribute, name, summary(kind), lines, batching(kind)))
    return found


def describe_file(code: Code, origin: str) -> list[Description]:
    return _described(strategies_in(code.module()), origin)


def describe_entry_point(code: Code, point: EntryPoint, place: str) -> list[Description]:
    with user_code(place):
        loaded = point.load()
        if not (isinstance(loaded, ModuleType) or is_strategy(loaded)):
            raise InputError("it must name a Strategy subclass or a module")
    kinds = strategies_in(loaded) if isinstance(loaded, ModuleType) else {point.attr: loaded}
    return _described(kinds, code.source.package)


def _construct(code: Code, name: str, parameters: dict[str, Any]) -> None:
    factory = code.factory(parameters)
    with user_code(f"{name} cannot be built", code.root):
        factory()


def _imported(code: Code) -> list[str]:
    """What a user's code has imported so far, in this child."""
    new = () if code.bundled else sys.modules.keys() - _LOADED
    return sorted({module.partition(".")[0] for module in new})


def try_constructing(code: Code, name: str, parameters: dict[str, Any]) -> list[str]:
    """Builds the strategy once, as a worker will. Gives the modules that this has imported."""
    _construct(code, name, parameters)
    return _imported(code)


def try_variants(
    code: Code, name: str, written: dict[str, Any], room: int, most: int, base: Path
) -> tuple[list[Variant], list[str]]:
    """What these parameters stand for. Those that name no file are built at once."""
    model = parameter_model(code.kind())
    with at(name), chdir(base):
        every = variants(model, code.placed(written), room, most, code.root)
    for one in every:
        if not one.paths:
            _construct(code, name, one.parameters)
    return every, _imported(code)


class _Reply(BaseModel):
    answer: Any = None
    error: str | None = None
    broken: bool = False
    missing: tuple[str, str] | None = None


def _reply(question: Callable[[], object], link: "Link") -> None:
    _LOADED.update(sys.modules)
    try:
        reply = _Reply(answer=question())
    except InputError as error:
        reply = _Reply(error=str(error), broken=isinstance(error, BrokenStrategy))
        reply.missing = (error.module, error.folder) if isinstance(error, MissingFile) else None
    link.send(to_json(reply, inf_nan_mode="constants"))


def ask_child(
    question: Callable[..., Answer],
    code: Code,
    *arguments: object,
    limits: Limits,
    place: str,
    seconds: float,
) -> Answer:
    """What `question(code, *arguments)` gives in a child. A hang or crash is said of `place`."""
    task = partial(_reply, partial(question, replace(code), *arguments))
    child: Child = code.start(task, limits)
    try:
        child.allow(seconds)
        reply = _Reply.model_validate(json.loads(child.ask()))
        if reply.error is None:
            shape: TypeAdapter[Answer] = TypeAdapter(get_type_hints(question)["return"])
            return shape.validate_python(reply.answer)
    except KeyboardInterrupt:
        line = "" if child.closed else child.stop(Overdue, "").line
        raise KeyboardInterrupt(f"Interrupted. {place}{line}: it was still running.") from None
    except Overdue as overdue:
        fact = f"{place}{overdue.line}: it was still running after {seconds:g} s."
        slow = TooSlow(f"{fact} If it needs that long, raise --move-seconds.")
        slow.fact = fact
        raise slow from None
    except Stopped as stop:
        how = f"ended its process: it {stop}" if isinstance(stop, Ended) else stop
        raise BrokenStrategy(f"{place}{stop.line}: it {how}") from None
    except (ValueError, ValidationError, RecursionError):
        raise BrokenStrategy(f"{place}: it wrote nonsense to the harness") from None
    finally:
        child.close()
    cause = printable(reply.error[:5000], keep="\n")
    if not reply.missing:
        raise (BrokenStrategy if reply.broken else InputError)(cause)
    missing = MissingFile(cause)
    missing.module, missing.folder = reply.missing
    raise missing
