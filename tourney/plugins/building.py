"""Building an entrant's strategy from its stored source."""

import pickle
import sys
from collections.abc import Callable
from copy import deepcopy
from functools import partial, reduce
from importlib import import_module, metadata
from pathlib import Path

from tourney.engine.strategy import Strategy, builder
from tourney.errors import InputError
from tourney.plugins.bundle import Bundle, read_bundle
from tourney.plugins.importing import import_file, user_code
from tourney.plugins.source import Entrant, Source

Factory = Callable[[], Strategy]
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"


def stored_bundle(source: Source, plugins: Path) -> Bundle:
    """The stored copy of a source, if it is still what the run began with."""
    folder = plugins / source.folder
    bundle = read_bundle(folder) if folder.is_dir() else Bundle({})
    if bundle.sha256 != source.sha256:
        raise InputError(
            f"{folder} is missing or has been changed, so it might play other games. Restore it."
        )
    return bundle


def _installed_class(source: Source) -> type[Strategy]:
    try:
        version = metadata.version(source.package)
    except metadata.PackageNotFoundError:
        version = "not installed"
    if version != source.version:
        raise InputError(
            f"the run needs {source.package} {source.version}, and here it is {version}"
        )
    with user_code(f"{source.module} does not import"):
        kind: type[Strategy] = reduce(
            getattr, source.attribute.split("."), import_module(source.module)
        )  # type: ignore[assignment]
    return kind


def factory(entrant: Entrant, bundles: dict[str, Bundle], plugins: Path) -> Factory:
    """A function that gives a fresh strategy at each call. The bundles have been written to
    `plugins`.
    """
    source = entrant.source
    if source.kind == "installed":
        return builder(_installed_class(source), entrant.parameters)
    bundle = bundles[source.folder]
    if source.kind == "file":
        module = import_file(bundle, plugins / source.folder, source.file)
        return builder(getattr(module, source.attribute), entrant.parameters)
    if source.version != PYTHON:
        raise InputError(
            f"{entrant.label} was stored as an object by Python {source.version}, and this is "
            f"{PYTHON}"
        )
    with user_code(f"{entrant.label} cannot be restored"):
        return partial(deepcopy, pickle.loads(bundle.files[source.file]))
