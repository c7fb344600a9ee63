"""What some code of a running notebook can reach: the names, and the objects that could change."""

import dis
import gc
import sys
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from enum import Enum
from numbers import Number
from pathlib import PurePath
from types import CodeType, FrameType, FunctionType, ModuleType, NoneType
from typing import Any

import numpy as np

from tourney.engine.strategy import Strategy
from tourney.entrants.file_trees import is_installed, is_own
from tourney.tabletop.rules import Rules
from tourney.tabletop.tiles import Tile

EVERYTHING = "<everything>"
CHANCE = "<random>"
# Names that stand for what libraries keep, or for any name at all.
_STANDING_FOR = {"random": CHANCE, "environ": "<environ>", "getenv": "<environ>"}
_REFLECTIVE = {"globals", "exec", "eval"}
_SELF_CONTAINED = ("pandas", "matplotlib")  # Their objects are large, and hold copies.
_PLAIN = frozenset((int, float, str, bytes, bool, NoneType))
_FIXED = (Number, range, Enum, PurePath, np.generic, np.dtype, Rules, Tile, CodeType, FrameType)


@dataclass
class Names:
    read: set[str] = field(default_factory=set)
    """Before they are bound."""
    bound: set[str] = field(default_factory=set)
    attributes: set[str] = field(default_factory=set)
    assigned: set[str] = field(default_factory=set)
    """Attributes."""

    def of(self, code: CodeType, depth: int = 99) -> "Names":
        """Adds those of this code, and of the code in it down to `depth`."""
        bound = set()
        for step in dis.get_instructions(code):
            action, _, kind = step.opname.partition("_")
            if kind in ("NAME", "GLOBAL") and action != "IMPORT":
                if action != "LOAD":
                    bound.add(step.argval)
                elif step.argval not in bound:
                    self.read.add(step.argval)
            elif kind in ("ATTR", "METHOD"):
                (self.attributes if action == "LOAD" else self.assigned).add(step.argval)
        self.bound |= bound
        for inner in code.co_consts:
            if isinstance(inner, CodeType) and depth:
                self.of(inner, depth - 1)
        return self


class Reach:
    """From some `names` among a notebook's `variables`. With `whole`, every method may run."""

    def __init__(self, variables: dict[str, Any], names: Names, whole: bool = False) -> None:
        self._variables = variables
        self._whole = whole
        self.names = names
        self.changeable: dict[Hashable, object] = {}
        """By their ids, the objects, which are held so that the ids stay theirs."""
        known = -1
        while known < (known := len(names.attributes) + len(names.assigned)):
            self._walk([variables.get(name) for name in names.read])
        self.changeable |= {_STANDING_FOR.get(name): 0 for name in names.read | names.attributes}
        self.changeable.pop(None, None)
        if names.read & _REFLECTIVE - variables.keys():
            self.changeable[EVERYTHING] = 0

    def _walk(self, waiting: list[Any]) -> None:
        seen = {}
        while waiting:
            if id(value := waiting.pop()) not in seen and not isinstance(value, _FIXED):
                seen[id(value)] = value
                waiting += [one for one in self._parts(value) if type(one) not in _PLAIN]

    def _members(self, owner: Any) -> list[Any]:
        """A strategy is built for each game, so its `__init__` changes nothing for good."""
        names = self.names
        if self._whole or "setattr" in names.read or names.assigned & vars(owner).keys():
            self.changeable[id(owner)] = owner
        builds = not (isinstance(owner, type) and issubclass(owner, Strategy))
        every = self._whole or "getattr" in names.read
        return [
            member
            for name, member in vars(owner).items()
            if isinstance(member, FunctionType) or not name.startswith("__")
            if every or name in names.attributes or (name.startswith("__") and builds)
        ]

    def _parts(self, value: Any) -> Iterable[Any]:
        if type(value) in _PLAIN or value is self._variables:
            return ()
        if isinstance(value, ModuleType):
            return self._members(value) if is_own(value) else ()
        if isinstance(value, type):
            module = sys.modules.get(value.__module__)
            return [*self._members(value), *value.__bases__] if is_own(module) else ()
        if isinstance(value, FunctionType):
            return self._function(value)
        if callable(value) and hasattr(value, "__name__"):
            return [getattr(value, name, None) for name in ("__self__", "__func__", "__wrapped__")]
        if not isinstance(value, tuple | frozenset | property):
            self.changeable[id(value)] = value
        if type(value).__module__.startswith(_SELF_CONTAINED):
            return ()
        return [*gc.get_referents(value), value.base if isinstance(value, np.ndarray) else None]

    def _function(self, function: FunctionType) -> list[Any]:
        held = [one for cell in function.__closure__ or () for one in gc.get_referents(cell)]
        if is_installed(function.__code__.co_filename):
            return [one for one in held if callable(one)]
        own = Names().of(function.__code__)
        self.names.attributes |= own.attributes
        self.names.assigned |= own.assigned
        if function.__globals__ is self._variables:
            self.names.read |= own.read
            self.names.bound |= own.bound
        elif own.bound or self._whole:
            self.changeable[id(function.__globals__)] = function.__globals__
        held += [function.__defaults__, *(function.__kwdefaults__ or {}).values()]
        return held + [function.__globals__.get(name) for name in own.read]
