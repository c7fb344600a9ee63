"""The base class of all strategies."""

import dataclasses
import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from itertools import takewhile
from types import ModuleType
from typing import (
    TYPE_CHECKING,
    Any,
    ClassVar,
    Literal,
    dataclass_transform,
    get_origin,
    get_type_hints,
)
from weakref import WeakKeyDictionary

from pydantic import BaseModel, ConfigDict, Field, create_model

from tourney.errors import InputError
from tourney.tabletop.validation import validate

if TYPE_CHECKING:
    from tourney.engine.play import Play
    from tourney.engine.scoreboard import RoundResult
    from tourney.engine.turn import Turn
    from tourney.engine.turns import Turns


@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(Field,))
class Strategy:
    """A way of playing. Subclass it, and write `play` or `play_many`.

    Every typed field is a parameter. Give `pydantic.Field(default, ge=..., le=...)` to declare its
    range. Each game gets a fresh object, so state on `self` lasts for one game.
    """

    name: ClassVar[str]
    """What commands call the strategy. By default the class's name: HighFirst is high-first."""

    repeatable: ClassVar[bool] = True
    """False if it samples, uses threads or the time, or asks a service. Each turn is then asked
    once, and an error that is no illegal play is tried again and never scored."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "name" not in vars(cls):
            cls.name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", cls.__name__).lower()

    def __new__(cls, *_: Any, **__: Any) -> Any:
        # Defaults are in place even if a subclass's __init__ does not call ours.
        strategy = super().__new__(cls)
        for key, field in parameter_model(cls).model_fields.items():
            if not field.is_required():
                object.__setattr__(strategy, key, field.get_default(call_default_factory=True))
        return strategy

    def __init__(self, **parameters: Any) -> None:
        if parameters or parameter_model(type(self)).model_fields:
            checked = validate(
                parameter_model(type(self)), given_parameters(self) | parameters, "parameter"
            )
            # Past `__setattr__`, which a frozen dataclass forbids.
            for key, value in [*checked, ("_given", checked.model_fields_set)]:
                object.__setattr__(self, key, value)

    def play(self, turn: "Turn") -> "Play | None":
        """The play to make, or None to lay nothing. Only called when something can be laid.

        As `async def play`, it is asked in several games at once.
        """
        if type(self).play_many is Strategy.play_many:
            raise NotImplementedError
        from tourney.engine.answers import listed_plays
        from tourney.engine.turns import Turns

        return listed_plays(self.play_many(Turns([turn])), 1)[0]

    def play_many(self, turns: "Turns") -> "Sequence[Play | None]":
        """In place of `play`, or beside it: a play or None for each of many games' turns.

        One object then serves many games, so it must keep nothing about any one of them.
        """
        return [self.play(turn) for turn in turns]

    def round_over(self, result: "RoundResult") -> None:
        """Called after each round, for a strategy that learns within a game."""

    def __repr__(self) -> str:
        values = (
            f"{key}={getattr(self, key, None)!r}"
            for key in parameter_model(type(self)).model_fields
        )
        return f"{type(self).__name__}({', '.join(values)})"


# Kept off the classes themselves, which may be pickled by value.
_MODELS: WeakKeyDictionary[type, type[BaseModel]] = WeakKeyDictionary()


def _dataclass_field(kind: type, key: str) -> dataclasses.Field[Any] | None:
    found: dataclasses.Field[Any] | None = getattr(kind, "__dataclass_fields__", {}).get(key)
    return found


def _default(kind: type, key: str) -> Any:
    field = _dataclass_field(kind, key)
    if field and field.default_factory is not dataclasses.MISSING:
        return Field(default_factory=field.default_factory)
    if field and "__slots__" in vars(kind):
        return ... if field.default is dataclasses.MISSING else field.default
    return getattr(kind, key, ...)


def parameter_model(kind: type[Strategy]) -> type[BaseModel]:
    """A strategy's parameters, as a Pydantic model."""
    if kind not in _MODELS:
        declared: dict[str, Any] = {
            key: (hint, _default(kind, key))
            for key, hint in get_type_hints(kind, include_extras=True).items()
            if key not in ("name", "repeatable")
            and not key.startswith("_")
            and ClassVar not in (hint, get_origin(hint))
            and getattr(_dataclass_field(kind, key), "init", True)
        }
        if "label" in declared:
            raise InputError(
                f'{kind.__name__}: "label" names an entrant, so it cannot be a parameter'
            )
        config = ConfigDict(
            arbitrary_types_allowed=True, coerce_numbers_to_str=True, protected_namespaces=()
        )
        _MODELS[kind] = create_model(kind.__name__, __config__=config, **declared)
    return _MODELS[kind]


def given_parameters(strategy: Strategy) -> dict[str, Any]:
    """The parameters that the strategy was built with, in the order of their declaration."""
    given = vars(strategy).get("_given", ())
    return {
        key: getattr(strategy, key)
        for key in parameter_model(type(strategy)).model_fields
        if key in given
    }


def builder(kind: type[Strategy], parameters: Mapping[str, Any]) -> Callable[[], Strategy]:
    """A function that makes fresh strategies with these parameters, whatever their __init__."""
    if kind.__init__ is Strategy.__init__:
        return (lambda: kind(**deepcopy(parameters))) if parameters else kind
    arguments = inspect.signature(kind.__init__).parameters

    def build() -> Strategy:
        strategy: Strategy = kind.__new__(kind)
        Strategy.__init__(strategy, **deepcopy(parameters))
        keys = list(given_parameters(strategy))
        if dataclasses.is_dataclass(kind):
            keys = list(parameter_model(kind).model_fields)  # Its own defaults may be Fields.
        kind.__init__(strategy, **{key: getattr(strategy, key) for key in keys if key in arguments})
        return strategy

    return build


# Whether a strategy is asked through `play_many`, and if so, whether it has a `play` too.
# One of ours that is known to play alike in any batch is asked `freely`.
Batching = Literal["", "alone", "beside", "freely"]


def is_async(kind: type[Strategy]) -> bool:
    return inspect.iscoroutinefunction(kind.play)


def batching(kind: type[Strategy]) -> Batching:
    """An inherited `play_many` is passed over if a subclass has the methods of a single game."""
    if is_async(kind):
        return ""
    has_play = kind.play is not Strategy.play
    for base in takewhile(lambda base: base is not Strategy, kind.__mro__):
        if "play_many" in vars(base):
            return "beside" if has_play else "alone"
        if has_play and vars(base).keys() & {"play", "round_over", "__init__"}:
            break
    return ""


def summary(kind: type[Strategy]) -> str:
    """The first paragraph of the strategy's docstring."""
    return " ".join(inspect.cleandoc(kind.__doc__ or "").split("\n\n")[0].split())


def is_strategy(value: object) -> bool:
    if not (isinstance(value, type) and issubclass(value, Strategy)):
        return False
    return value.play is not Strategy.play or value.play_many is not Strategy.play_many


def strategies_in(module: ModuleType) -> dict[str, type[Strategy]]:
    """The strategies that a module itself defines, by attribute. A _Base is only a base."""
    found = {
        value: attribute
        for attribute, value in vars(module).items()
        if is_strategy(value) and value.__module__ == module.__name__ and attribute[0] != "_"
    }
    return {attribute: value for value, attribute in found.items()}
