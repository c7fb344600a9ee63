"""Questions about a strategy that only its own code can answer. A child is started for each.

The answer comes back as JSON, so nothing that the code does can run in the process that asks.
"""

import json
import os
import sys
import threading
from collections.abc import Callable
from contextlib import chdir
from dataclasses import replace
from functools import partial
from importlib.metadata import EntryPoint
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, get_type_hints

from pydantic import BaseModel, TypeAdapter
from pydantic_core import to_json

from tourney.children.child import Ended, Overdue, Stopped
from tourney.children.diversion import divert_writes
from tourney.children.framing import framed
from tourney.children.launch import PRELOADED
from tourney.children.limits import Limits
from tourney.engine.player import Unscorable
from tourney.engine.strategy import (
    Batching,
    Strategy,
    batching,
    is_async,
    is_strategy,
    parameter_model,
    strategies_in,
    summary,
)
from tourney.entrants.code import Code, Factory
from tourney.entrants.file_trees import is_installed
from tourney.entrants.importing import Namespace
from tourney.entrants.notebooks.cells import running_statement
from tourney.entrants.parameters import Variant, variants
from tourney.entrants.spec import spell_value
from tourney.entrants.tracebacks import MissingFile, Unsealed, user_code
from tourney.errors import BrokenStrategy, InputError, at
from tourney.masking import known_secrets, masked
from tourney.messages import printable

if TYPE_CHECKING:
    from tourney.children.python import Link

PRELOADED.append(__name__)

Answer = TypeVar("Answer")
_PARENT: list[tuple["Link", int, Any]] = []
_LOADED: set[str] = set()  # In a child, the modules that were there before the user's code ran.
_ADVICE = " If it needs that long, raise --move-seconds."


class TooSlow(BrokenStrategy):
    """The code did not finish in time."""

    @property
    def fact(self) -> str:
        """The message without its advice."""
        return str(self).removesuffix(_ADVICE)


class Description(NamedTuple):
    """As a Candidate has them."""

    name: str
    summary: str
    parameters: list[str]
    batched: Batching
    is_async: bool
    repeatable: bool


def parameter_lines(model: type[BaseModel]) -> list[str]:
    lines = []
    for key, field in model.model_fields.items():
        default = " (required)"
        if not field.is_required():
            default = f"={spell_value(field.get_default(call_default_factory=True))}"
        lines.append(f"{key}{default}  {field.description or ''}".rstrip())
    return lines


def _described(kinds: dict[str, type[Strategy]], origin: str) -> dict[str, Description]:
    found = {}
    for attribute, kind in kinds.items():
        name = kind.name if isinstance(kind.name, str) else ""
        with user_code(f"{origin}: the parameters of {kind.__name__}"):
            lines = parameter_lines(parameter_model(kind))
        if not isinstance(kind.repeatable, bool):
            raise BrokenStrategy(f"{origin}: {kind.__name__}.repeatable must be True or False")
        manner = (batching(kind), is_async(kind), kind.repeatable)
        found[attribute] = Description(name, summary(kind), lines, *manner)
    return found


def describe_file(code: Code, origin: str) -> dict[str, Description]:
    return _described(strategies_in(code.module()), origin)


def describe_entry_point(code: Code, point: EntryPoint, place: str) -> dict[str, Description]:
    with user_code(place):
        loaded = point.load()
        if not (isinstance(loaded, ModuleType) or is_strategy(loaded)):
            raise InputError("it must name a Strategy subclass or a module")
    kinds = strategies_in(loaded) if isinstance(loaded, ModuleType) else {point.attr: loaded}
    return _described(kinds, code.source.package)


def construct(code: Code, name: str, parameters: dict[str, Any]) -> Factory:
    """Builds the strategy once, as a worker will."""
    factory = code.factory(parameters)
    with user_code(f"{name} cannot be built", code.root):
        factory()
    return factory


def imported(code: Code) -> list[str]:
    """What a user's code has imported so far from installed packages, in this child."""
    new = () if code.bundled else sys.modules.keys() - _LOADED
    files = {name: getattr(sys.modules[name], "__dict__", {}).get("__file__") for name in new}
    return sorted({name.partition(".")[0] for name in new if is_installed(files[name] or "-")})


def try_variants(
    code: Code, name: str, written: dict[str, Any], most: int, base: Path
) -> tuple[list[Variant], list[str]]:
    """What these parameters stand for. Those that name no file are built at once."""
    model = parameter_model(code.kind())
    with at(name), chdir(base):
        every = variants(model, code.placed(written), most, (code.top, code.root))
    for one in every:
        if not (one.paths or code.is_mirror):  # Those are built for their trial.
            construct(code, name, one.parameters)
    return every, imported(code)


class _Reply(BaseModel):
    answer: Any = None
    error: str | None = None
    kind: str = ""
    """That of the error."""


def tell(listener: str, *news: object) -> None:
    """Returns once the parent's listener has heard it. A process that was forked has no say."""
    link, pid, lock = _PARENT[0]
    if pid == os.getpid():
        with lock:
            link.send(json.dumps([listener, *news]).encode())
            link.receive()


def _reply(
    question: Callable[..., object], code: Code, asked: tuple[Any, ...], diverts: bool, link: "Link"
) -> None:
    _LOADED.update(sys.modules)
    _PARENT.append((link, os.getpid(), threading.RLock()))
    if diverts:
        divert_writes(code.top.parent)
    if code.is_mirror and code.namespace:
        code.namespace.fetch = partial(tell, "use")
    try:
        reply = _Reply(answer=question(code, *asked))
        Namespace.require_no_refusal()
    except Unscorable as refusal:
        reply = _Reply(error=f"it {refusal}", kind=Unsealed.__name__)
    except InputError as error:
        reply = _Reply(error=str(error), kind=type(error).__name__)
    link.send(to_json(reply, inf_nan_mode="constants"))


def ask_child(
    question: Callable[..., Answer],
    code: Code,
    *arguments: object,
    limits: Limits,
    place: str,
    seconds: float,
    **listeners: Callable[..., None] | None,
) -> Answer:
    """What `question(code, *arguments)` gives in a child. A hang or crash is said of `place`.

    The `listeners` hear what it tells meanwhile. Each move of a trial has a move's time.
    """
    diverts = limits.isolation != "sandbox"
    child = code.start(partial(_reply, question, replace(code), arguments, diverts), limits)
    try:
        child.allow(seconds)
        said = json.loads(child.ask())
        while isinstance(said, list) and (listener := listeners[said[0]]):
            listener(*said[1:])
            if said[0] == "trial" and diverts:
                child.allow(limits.move_seconds)
            said = json.loads(child.ask(framed(b"")))
        reply = _Reply.model_validate(said)
        if reply.error is None:
            shape: TypeAdapter[Answer] = TypeAdapter(get_type_hints(question)["return"])
            return shape.validate_python(reply.answer)
    except KeyboardInterrupt:
        line = "" if child.closed else child.stop(Overdue, "").line
        raise KeyboardInterrupt(f"Interrupted. {place}{line}: it was still running.") from None
    except Overdue as overdue:
        what = running_statement(code.root / code.source.file, overdue.frames) or "it"
        fact = f"{place}{overdue.line}: {what} was still running after {seconds:g} s."
        raise TooSlow(fact + _ADVICE) from None
    except Stopped as stop:
        how = f"ended its process: it {stop}" if isinstance(stop, Ended) else stop
        raise BrokenStrategy(f"{place}{stop.line}: it {how}") from None
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, RecursionError):
        raise BrokenStrategy(f"{place}: it wrote nonsense to the harness") from None
    finally:
        child.close()
    cause = printable(masked(reply.error, known_secrets())[:5000], keep="\n")
    kinds = {kind.__name__: kind for kind in (BrokenStrategy, MissingFile, Unsealed)}
    raise kinds.get(reply.kind, InputError)(cause)
