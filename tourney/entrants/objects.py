"""Strategy objects, which travel and are stored as pickles."""

import dis
import io
import os
import sys
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from tourney.engine.strategy import (
    Strategy,
    batching,
    given_parameters,
    is_async,
    is_strategy,
    parameter_model,
)
from tourney.entrants.candidates import Candidate
from tourney.entrants.code import PYTHON
from tourney.entrants.entrant import Source
from tourney.entrants.file_trees import FileTree, is_own
from tourney.entrants.files import HELD, File, folder_stem
from tourney.entrants.importing import PREFIX
from tourney.entrants.parameters import Variant, naming_files
from tourney.entrants.sealing import Plugin
from tourney.entrants.spec import spell_value
from tourney.entrants.tracebacks import user_code
from tourney.errors import InputError
from tourney.masking import is_secret, require_no_secret

_FILE = "strategy.pickle"
# What Python notes on a class as it is used, or that says where it was written.
_INCIDENTAL = {"__slotnames__", "__firstlineno__", "__dict__", "__weakref__", "_abc_impl"}


class _Fingerprint(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles without what differs between sessions: ids of classes, cell names, order of sets.

    On the way it notes the `modules` that the object needs, its `texts`, and its `variables`.
    """

    def __init__(self) -> None:
        super().__init__(file := io.BytesIO())
        self.file = file
        self.modules: set[str] = set()
        self.texts: set[str] = set()
        self.variables: dict[Any, str] = {}

    def _note(self, variables: Mapping[Any, Any]) -> None:
        self.variables |= {key: one for key, one in variables.items() if is_secret(key, one)}

    def persistent_id(self, value: Any) -> Any:
        if type(value) is dict:
            self._note(value)
        if type(value) is bytes and len(value) < HELD:
            self.texts.add(value.decode(errors="replace"))
        if type(value) is str:
            self.texts.add(value)
            return value.encode(errors="replace") + b"\0"  # A new object, whoever shares the text.
        if type(value) in (set, frozenset):
            return sorted(value, key=repr)
        return None

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            steps = dis.get_instructions(value)
            for module in (step.argval for step in steps if step.opname == "IMPORT_NAME"):
                self.modules |= {module, *(f"{module}.{name}" for name in value.co_names)}
            return tuple, ((value.co_code, value.co_consts, value.co_names),)
        usual = super().reducer_override(value)
        if isinstance(value, type | FunctionType) and usual is NotImplemented:
            self.modules.add(value.__module__ or "builtins")
        if (
            isinstance(value, ModuleType)
            and value.__name__ not in cloudpickle.list_registry_pickle_by_value()
        ):
            self.modules.add(value.__name__)
        if isinstance(value, type) and usual is not NotImplemented:
            members = {key: item for key, item in vars(value).items() if key not in _INCIDENTAL}
            self._note(members)
            return str, (value.__name__,), (value.__bases__, sorted(members.items()))
        return usual


def _own_modules() -> list[ModuleType]:
    return [
        module
        for name, module in list(sys.modules.items())
        if isinstance(module, ModuleType) and vars(module).get("__name__") == name
        if name.startswith(PREFIX) or is_own(module)
    ]


def _carrying(strategy: Strategy, modules: Iterable[ModuleType]) -> tuple[bytes, _Fingerprint]:
    """Its pickle, with the code and the present state of these modules."""
    before = cloudpickle.list_registry_pickle_by_value()
    with ExitStack() as registered:
        for module in (one for one in modules if one.__name__ not in before):
            cloudpickle.register_pickle_by_value(module)
            registered.callback(cloudpickle.unregister_pickle_by_value, module)
        content = cloudpickle.dumps(strategy)
        (steady := _Fingerprint()).dump(strategy)
    return content, steady


def _pickled(strategy: Strategy) -> tuple[bytes, _Fingerprint]:
    own = _own_modules()
    with suppress(Exception):
        return _carrying(strategy, own)
    # A helper holds something like a lock, so the helpers are sealed as files instead.
    homes = {base.__module__ for base in type(strategy).__mro__ if issubclass(base, Strategy)}
    return _carrying(strategy, (module for module in own if module.__name__ in homes))


def found_object(given: Strategy | type, tree: FileTree) -> tuple[Candidate, Variant]:
    kind = given if isinstance(given, type) else type(given)
    if not is_strategy(kind):
        raise InputError(f"{kind.__name__} is not a Strategy subclass with a play method")
    with user_code(f"{kind.__name__} cannot be copied for the workers"):
        strategy = given() if isinstance(given, type) else given
        content, steady = _pickled(strategy)
    require_no_secret(f"{kind.__name__}, as an object,", [steady.variables, *steady.texts])
    plugin = Plugin(tree, Path.cwd(), {_FILE: File.of(content)}, confined=False)
    os.umask(mask := os.umask(0o077))
    plugin.readers &= ~mask
    for module in sorted(steady.modules):
        for name in plugin.modules(module, _FILE, plugin.folders):
            plugin.follow(name, plugin.files, plugin.folders, set())
    source = Source(kind="object", version=PYTHON, folder=folder_stem(kind.__name__), file=_FILE)
    found = Candidate(
        strategy.name,
        "a Python object",
        source,
        plugin,
        steady=steady.file.getvalue(),
        batched=batching(kind),
        is_async=is_async(kind),
        repeatable=bool(strategy.repeatable),
    )
    shown = {key: spell_value(value)[:40] for key, value in given_parameters(strategy).items()}
    model = parameter_model(kind)
    paths = naming_files(model, {key: getattr(strategy, key, None) for key in model.model_fields})
    return found, Variant(shown, shown, {}, paths, [])
