"""Turning SPECs and strategy objects into the entrants of a tournament."""

import math
import os
import sys
import sysconfig
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import cloudpickle
from pydantic import BaseModel, create_model

from tourney.engine.strategy import Strategy, given_parameters, parameter_model
from tourney.errors import InputError, at
from tourney.messages import quoted
from tourney.plugins.building import PYTHON, factory
from tourney.plugins.bundle import Bundle, write_bundles
from tourney.plugins.catalogue import BUNDLED, Catalogue, Found, require_same, user_path
from tourney.plugins.importing import is_strategy, user_code
from tourney.plugins.source import Entrant, Source
from tourney.plugins.spec import Spec, parse_spec, spec_from_table, spell_value, split_list
from tourney.spelling import fold
from tourney.tabletop.validation import respell, validate

MAX_ENTRANTS = 200
MAX_LABEL = 200
StrategyLike = str | os.PathLike[str] | Mapping[str, Any] | Strategy | type[Strategy]


class Roster:
    """The entrants so far, and the files that they need."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.entrants: list[Entrant] = []
        self.bundles: dict[str, Bundle] = {}
        self._unlabelled: dict[str, Found] = {}

    def enter(self, given: StrategyLike | Spec, base: Path | None = None) -> list[Entrant]:
        """Adds the entrants that `given` stands for, and returns them."""
        before = len(self.entrants)
        if isinstance(given, Strategy | type):
            self._enter_object(given)
        else:
            spec = as_spec(given)
            for found in self.catalogue.find(spec, base):
                file = spec.file and str(user_path(spec.file, base) if base else spec.file)
                self._enter_found(found, replace(spec, file=file))
        return self.entrants[before:]

    def enter_one(self, given: StrategyLike | Spec) -> Entrant:
        entered = self.enter(given)
        if len(entered) > 1:
            labels = ", ".join(entrant.label for entrant in entered)
            raise InputError(
                f"one strategy is needed here, not {labels}. file.py::NAME picks one from a file."
            )
        return entered[0]

    def try_out(self) -> None:
        """Builds every strategy from a copy of its files alone, as a worker will."""
        with tempfile.TemporaryDirectory(prefix="tourney-") as scratch:
            write_bundles(self.bundles, Path(scratch))
            for entrant in self.entrants:
                try:
                    build = factory(entrant, self.bundles, Path(scratch))
                    with user_code(f"{entrant.label} cannot be built", Path(scratch)):
                        build()
                except InputError as error:
                    copy = str(Path(scratch, entrant.source.folder))
                    hint = (
                        "\nFor a strategy that needs other files, name their folder with --plugins."
                    )
                    cause = str(error).replace(copy, str(Path(entrant.origin).parent))
                    raise InputError(cause + hint * ("NotFoundError" in cause)) from None

    def _enter_found(self, found: Found, spec: Spec) -> None:
        name, written = found.kind.name, dict(spec.parameters)
        label = written.pop("label", None)
        if label is None and found.origin != BUNDLED:
            require_same(
                self._unlabelled.setdefault(fold(name), found),
                found,
                "Rename one, or give it a :label=NAME.",
            )
        with at(name):
            model = parameter_model(found.kind)
            values = {
                key: _values(model, key, value)
                for key, value in respell(model, written, "parameter").items()
            }
            swept = [key for key, listed in values.items() if len(listed) > 1]
            self._make_room(math.prod(map(len, values.values())))
            for chosen in product(*values.values()):
                parameters = dict(zip(values, chosen, strict=True))
                checked = validate(model, parameters, "parameter")
                shown = {
                    key: getattr(checked, key)
                    for key in swept or (parameters if label is None else ())
                }
                again = {
                    **parameters,
                    **({"label": self._label(label, name, shown)} if swept or label else {}),
                }
                entry = Spec(name, spec.file, again)
                self._add(found, self._label(label, name, shown), parameters, str(entry))

    def _enter_object(self, given: Strategy | type) -> None:
        kind = given if isinstance(given, type) else type(given)
        if not is_strategy(kind):
            raise InputError(f"{kind.__name__} is not a Strategy subclass with a play method")
        self._make_room(1)
        with user_code(f"{kind.__name__} cannot be copied for the workers"):
            strategy = given() if isinstance(given, type) else given
            bundle = Bundle({"strategy.pickle": _by_value(strategy)})
        copy = {
            "folder": bundle.folder_name(kind.__name__),
            "file": "strategy.pickle",
            "sha256": bundle.sha256,
        }
        found = Found(
            type(strategy), "a Python object", Source(kind="object", version=PYTHON, **copy), bundle
        )
        shown = {key: spell_value(value)[:40] for key, value in given_parameters(strategy).items()}
        self._add(found, self._label(None, strategy.name, shown), shown, "")

    def _make_room(self, more: int) -> None:
        if len(self.entrants) + more > MAX_ENTRANTS:
            raise InputError(f"a tournament takes at most {MAX_ENTRANTS} entrants")

    def _label(self, label: Any, name: str, shown: Mapping[str, Any]) -> str:
        if label is not None and not (str(label).strip() and str(label).isprintable()):
            raise InputError(f"the label {quoted(label)} must be text on one line")
        wanted = str(Spec(name if label is None else str(label), None, shown))[:MAX_LABEL]
        taken = {entrant.label for entrant in self.entrants}
        numbered = (f"{wanted}#{copy}" for copy in range(2, MAX_ENTRANTS + 2))
        return next(label for label in (wanted, *numbered) if label not in taken)

    def _add(self, found: Found, label: str, parameters: dict[str, Any], spec: str) -> None:
        if found.bundle:
            self.bundles[found.source.folder] = found.bundle
        self.entrants.append(
            Entrant(
                label=label,
                name=found.kind.name,
                parameters=parameters,
                source=found.source,
                origin=found.origin,
                spec=spec,
            )
        )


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


def _readings(value: Any) -> Iterator[Any]:
    # JSON, in which the run stores parameters, has no infinity.
    yield str(value) if isinstance(value, float) and not math.isfinite(value) else value
    if isinstance(value, str) and fold(value) in ("none", "null"):
        yield None
    if (items := split_list(value)) is not None:
        yield items


def _values(model: type[BaseModel], key: str, value: Any) -> list[Any]:
    """The values to enter for one parameter: several, when a list is given for what takes only
    one.
    """
    alone: dict[str, Any] = {key: (model.model_fields[key].annotation, ...)}
    single = create_model("Parameter", __config__=model.model_config, **alone)
    items = split_list(value)
    for reading in _readings(value):
        # Brackets around a text parameter's value make a list only if it has commas.
        if not (isinstance(reading, str) and items and len(items) > 1):
            with suppress(InputError):
                validate(single, {key: reading}, "parameter")
                return [reading]
    if items == []:
        raise InputError(f"{key}: the list of values is empty")
    return [one for item in items for one in _values(model, key, item)] if items else [value]


def _by_value(strategy: Strategy) -> bytes:
    """A pickle that carries the code of the strategy's own modules, unless they are installed
    packages.
    """
    installed = (sysconfig.get_path("purelib"), sysconfig.get_path("platlib"))
    modules = {
        sys.modules.get(kind.__module__)
        for kind in type(strategy).__mro__
        if issubclass(kind, Strategy)
    }
    own = [
        module
        for module in modules - {sys.modules[Strategy.__module__]}
        if module
        and not (getattr(module, "__file__", None) or "").startswith(installed)
        and module.__name__ not in cloudpickle.list_registry_pickle_by_value()
    ]
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(strategy))
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)
