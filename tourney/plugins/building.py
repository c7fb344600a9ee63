"""Building an entrant's strategy from its stored source."""

import pickle
import sys
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property, partial
from importlib import import_module, metadata
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any, Self, cast

from tourney.engine.strategy import Strategy, builder
from tourney.errors import InputError
from tourney.plugins.bundle import Bundle, read_bundle
from tourney.plugins.importing import Namespace, import_bundled
from tourney.plugins.source import BUNDLED, Entrant, Source
from tourney.plugins.tracebacks import user_code

Factory = Callable[[], Strategy]
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"


def stored_bundle(source: Source, plugins: Path) -> Bundle:
    """The stored copy of a source, if it is still what the run began with."""
    folder = plugins / source.folder
    bundle = read_bundle(folder, stored=True) if folder.is_dir() else Bundle({})
    if bundle.sha256 != source.sha256:
        raise InputError(
            f"{folder} is missing or has been changed, so it might play other games. Restore it."
        )
    return bundle


def _require_version(source: Source) -> None:
    try:
        version = metadata.version(source.package)
    except metadata.PackageNotFoundError:
        version = "not installed"
    if version != source.version:
        raise InputError(
            f"the run needs {source.package} {source.version}, and here it is {version}"
        )


def require_restorable(entrant: Entrant) -> None:
    """Refuses a stored entrant that would not be built here as it was. It runs no code."""
    source = entrant.source
    if source.kind == "installed":
        _require_version(source)
    if source.kind == "object" and source.version != PYTHON:
        raise InputError(
            f"{entrant.label} was stored as an object by Python {source.version}, and this is "
            f"{PYTHON}"
        )


@dataclass(frozen=True)
class Code:
    """A strategy's code in a working copy. Whatever process calls a method here runs that code."""

    source: Source
    root: Path
    """The folder of its files."""
    bundled: bool = False
    at_home: bool = False
    shown: Path | None = None
    """Where a debugger is to find its lines."""

    @classmethod
    def of(cls, entrant: Entrant, plugins: Path, shown: Path | None = None) -> Self:
        folder = entrant.source.folder
        bundled = entrant.origin == BUNDLED
        return cls(
            entrant.source, plugins / folder, bundled, entrant.at_home, shown and shown / folder
        )

    @cached_property
    def namespace(self) -> Namespace | None:
        """What has to be entered whenever the code runs."""
        if self.source.kind != "file" or self.bundled:
            return None
        return Namespace(self.root, self.at_home, self.shown)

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

    def factory(self, parameters: Mapping[str, Any]) -> Factory:
        """A function that gives a fresh strategy at each call."""
        if self.source.kind != "object":
            return builder(self.kind(), parameters)
        with user_code("the object cannot be restored"):
            return partial(deepcopy, pickle.loads((self.root / self.source.file).read_bytes()))
