"""Building an entrant's strategy from its stored source."""

import pickle
import sys
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial, reduce
from importlib import import_module, metadata
from pathlib import Path

from tourney.engine.strategy import Strategy, builder
from tourney.errors import InputError
from tourney.plugins.bundle import Bundle, read_bundle
from tourney.plugins.importing import import_file, user_code
from tourney.plugins.programs.strategy import program_factory
from tourney.plugins.source import Entrant, Source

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


def _installed_class(source: Source) -> type[Strategy]:
    with user_code(f"{source.module} does not import"):
        kind: type[Strategy] = reduce(
            getattr, source.attribute.split("."), import_module(source.module)
        )  # type: ignore[assignment]
    return kind


def strategy_class(
    source: Source, bundles: Mapping[str, Bundle], plugins: Path, shown: Path | None = None
) -> type[Strategy]:
    """The class of an installed strategy, or of a file whose bundle has been written to
    `plugins`.
    """
    if source.kind == "installed":
        return _installed_class(source)
    root = plugins / source.folder
    shown = shown and shown / source.folder
    module = import_file(bundles[source.folder], root, source.file, shown)
    kind: type[Strategy] = getattr(module, source.attribute)
    return kind


def require_restorable(entrant: Entrant) -> None:
    """Refuses a stored entrant that this installation would not build as it was. It runs no
    code.
    """
    source = entrant.source
    if source.kind == "installed":
        _require_version(source)
    if source.kind == "object" and source.version != PYTHON:
        raise InputError(
            f"{entrant.label} was stored as an object by Python {source.version}, and this is "
            f"{PYTHON}"
        )


def factory(
    entrant: Entrant,
    bundles: Mapping[str, Bundle],
    plugins: Path,
    move_seconds: float = 30,
    shown: Path | None = None,
) -> Factory:
    """A function that gives a fresh strategy at each call. The bundles have been written to
    `plugins`.
    """
    source = entrant.source
    require_restorable(entrant)
    if source.kind == "program":
        return program_factory(entrant, plugins / source.folder, move_seconds)
    if source.kind == "object":
        with user_code(f"{entrant.label} cannot be restored"):
            return partial(deepcopy, pickle.loads(bundles[source.folder].files[source.file]))
    return builder(strategy_class(source, bundles, plugins, shown), entrant.parameters)
