"""An entrant's code in a working copy: building its strategy, and starting a child for it."""

import errno
import io
import pickle
import sys
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property, partial
from importlib import import_module, metadata
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, cast

from pydantic import TypeAdapter

import tourney
from tourney.children.child import Child
from tourney.children.launch import CannotStart
from tourney.children.limits import Limits
from tourney.engine.dice import Dice
from tourney.engine.strategy import Strategy, builder, parameter_model
from tourney.entrants.entrant import Entrant, Source
from tourney.entrants.importing import Namespace, import_bundled
from tourney.entrants.parameters import paths_in, with_paths
from tourney.entrants.tracebacks import user_code
from tourney.errors import BrokenStrategy, InputError, RunError

if TYPE_CHECKING:
    from tourney.children.python import Link

Factory = Callable[[], Strategy]
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"


class ShortOfResources(RunError):
    """The machine, and not any entrant, is why a child cannot be started."""


class _StoredObject(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        # Our public classes are found by their names, wherever the release that stored it had them.
        if module.startswith("tourney.") and name in (*tourney.__all__, "Dice"):
            return Dice if name == "Dice" else getattr(tourney, name)
        return super().find_class(module, name)


def installed_version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return "not installed"


def require_restorable(entrant: Entrant) -> None:
    """Refuses a stored entrant that would not be built here as it was. It runs no code."""
    source = entrant.source
    if source.package and (here := installed_version(source.package)) != source.version:
        raise InputError(f"the run needs {source.package} {source.version}, and here it is {here}")
    if source.kind == "object" and source.version != PYTHON:
        raise InputError(
            f"{entrant.label} was stored as an object by Python {source.version}, and this is "
            f"{PYTHON}"
        )


@dataclass(frozen=True, eq=False)
class Code:
    """Whatever process calls `module`, `kind` or `factory` runs that code."""

    source: Source
    root: Path
    """The folder of its files."""
    bundled: bool = False
    sealed: bool = True
    at_home: bool = True
    linked: Sequence[Path] = ()
    """The large files that the folder has links to."""
    shown: Mapping[str, Path] = field(default_factory=dict)
    """Where a debugger is to find each file."""

    @cached_property
    def namespace(self) -> Namespace | None:
        """What has to be entered whenever the code runs."""
        if self.source.kind == "installed" or self.bundled:
            return None
        return Namespace(self.root, self.sealed, self.at_home, self.shown)

    def module(self) -> ModuleType:
        source = self.source
        if source.kind == "installed":
            with user_code(f"{source.module} does not import"):
                return import_module(source.module)
        if self.namespace is None:
            return import_bundled(self.root, source.file)
        self.namespace.enter()
        with user_code(f"{self.root / source.file} does not import", self.root):
            return self.namespace.load(source.file)

    def kind(self) -> type[Strategy]:
        return cast(type[Strategy], attrgetter(self.source.attribute)(self.module()))

    def placed(self, parameters: Mapping[str, Any]) -> dict[str, Any]:
        """With each sealed path leading into this copy."""
        found: dict[str, Any] = with_paths(dict(parameters), lambda name: str(self.root / name))
        return found

    def factory(self, parameters: Mapping[str, Any]) -> Factory:
        """A function that gives a fresh strategy at each call."""
        placed = self.placed(parameters)
        if self.source.kind != "object":
            return builder(self.kind(), placed)
        assert self.namespace is not None
        self.namespace.enter()
        with user_code("the object cannot be restored"):
            stored = io.BytesIO((self.root / self.source.file).read_bytes())
            strategy = _StoredObject(stored).load()
            fields = parameter_model(type(strategy)).model_fields
            for key in (key for key in parameters if paths_in(parameters[key])):
                hint: Any = fields[key].annotation
                value = TypeAdapter(hint).validate_python(placed[key])
                object.__setattr__(strategy, key, value)
        return partial(deepcopy, strategy)

    def start(self, work: "Sequence[str] | Callable[[Link], None]", limits: Limits) -> Child:
        """A child that runs a command or a function."""
        at_home = self.at_home or not callable(work)
        try:
            return Child(limits.launch(work, self.root, at_home, self.linked), self.root)
        except CannotStart as error:
            if callable(work):
                raise RunError(f"a process for a strategy cannot be set up: {error}") from None
            program = work[0].replace(str(self.root), ".")
            raise BrokenStrategy(f"{program} cannot be started: {error}") from None
        except OSError as error:
            advice = " Raise the limit with `ulimit -n`." if error.errno == errno.EMFILE else ""
            raise ShortOfResources(
                f"this machine cannot start another process: {error}.{advice}"
            ) from None
