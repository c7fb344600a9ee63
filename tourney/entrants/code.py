"""An entrant's code in a working copy: building its strategy, and starting a child for it."""

import io
import math
import pickle
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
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
from tourney.entrants.file_trees import reading
from tourney.entrants.files import LINKED, Bundle, File, write_copy
from tourney.entrants.importing import Namespace, import_bundled
from tourney.entrants.parameters import paths_in, with_paths
from tourney.entrants.surroundings import path_in
from tourney.entrants.tracebacks import user_code
from tourney.errors import BrokenStrategy, InputError
from tourney.machine import shortages, trouble

if TYPE_CHECKING:
    from tourney.children.python import Link

Factory = Callable[[], Strategy]
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"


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


def with_private_files(source: Source, files: Bundle, limits: Limits) -> Bundle:
    """They are read where they lie, but never for the sandbox."""
    outside = source.around.outside
    paths = {name: Path(path) for name, path in outside.items() if limits.isolation != "sandbox"}
    with reading():
        return {name: file for name, file in files.items() if name not in outside} | {
            name: File.at(path) for name, path in paths.items() if path.is_file()
        }


@dataclass(frozen=True, eq=False)
class Code:
    """Whatever process calls `module`, `kind` or `factory` runs that code."""

    source: Source
    root: Path
    """The folder of its files."""
    bundled: bool = False
    at_home: bool = True
    names: Sequence[str] = ()
    """Of its files."""
    is_mirror: bool = False
    """Whether the folder is filled by the parent, as the code asks for files."""
    linked: Sequence[Path] = ()
    """The large files that the folder has links to."""
    shown: Mapping[str, Path] = field(default_factory=dict)
    """Where a debugger is to find each file."""

    @classmethod
    def in_copy(cls, source: Source, files: Bundle, top: Path, largest: float = LINKED) -> "Code":
        """Makes a working copy in `top`, with links to the files above the `largest`."""
        root = top / source.around.place
        with shortages():
            linked = write_copy(files, root, math.inf if source.kind == "program" else largest)
            source.around.lay_out(root)
        return cls(source, root, names=list(files), linked=linked)

    @property
    def top(self) -> Path:
        """The whole of the working copy, which has the root and what lay around it."""
        return (self.root, *self.root.parents)[len(Path(self.source.around.place).parts)]

    @property
    def home(self) -> Path:
        return path_in(self.root, self.source.around.home)

    def copied_to(self, top: Path) -> "Code":
        around = self.source.around
        blanks = {str(path_in(self.root, name)) for name in around.blanks}

        def copy(file: str, twin: str) -> object:
            with shortages():  # Or copytree would gather it with other errors.
                return file in blanks or shutil.copy2(file, twin)

        shutil.copytree(self.top, top, symlinks=True, copy_function=copy)
        around.lay_out(root := top / around.place)
        return replace(self, root=root)

    @cached_property
    def namespace(self) -> Namespace | None:
        """What has to be entered whenever the code runs."""
        return None if self.source.kind == "installed" or self.bundled else Namespace(self)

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
        with user_code("the object cannot be restored", self.root):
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
        home = self.home if self.at_home or not callable(work) else None
        try:
            return Child(limits.launch(work, self.top, home, self.linked), self.root)
        except CannotStart as error:
            program = "it" if callable(work) else work[0].replace(str(self.root), ".")
            raise BrokenStrategy(f"{program} cannot be started: {error}") from None
        except (OSError, MemoryError) as error:
            raise trouble(error) from None
