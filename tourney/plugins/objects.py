"""Strategy objects, which travel and are stored as pickles."""

import hashlib
import io
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType
from typing import Any

import cloudpickle

from tourney.engine.strategy import Strategy
from tourney.errors import InputError
from tourney.plugins.building import PYTHON
from tourney.plugins.bundle import Bundle
from tourney.plugins.candidates import Candidate
from tourney.plugins.importing import is_strategy
from tourney.plugins.source import Source
from tourney.plugins.tracebacks import user_code

_FILE = "strategy.pickle"
# What Python notes on a class as it is used, or that says where it was written.
_INCIDENTAL = {"__slotnames__", "__firstlineno__", "__dict__", "__weakref__", "_abc_impl"}


class _Fingerprint(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles without what differs between sessions: ids of classes, cell names, order of sets."""

    def __init__(self) -> None:
        super().__init__(file := io.BytesIO())
        self.file = file

    def persistent_id(self, value: Any) -> Any:
        if type(value) is str:
            return value.encode(errors="replace") + b"\0"  # A new object, whoever shares the text.
        if type(value) in (set, frozenset):
            return sorted(value, key=repr)
        return None

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            return tuple, ((value.co_code, value.co_consts, value.co_names),)
        usual = super().reducer_override(value)
        if isinstance(value, type) and usual is not NotImplemented:
            members = {key: item for key, item in vars(value).items() if key not in _INCIDENTAL}
            return str, (value.__name__,), (value.__bases__, sorted(members.items()))
        return usual


def found_object(given: Strategy | type) -> tuple[Candidate, Strategy]:
    kind = given if isinstance(given, type) else type(given)
    if not is_strategy(kind):
        raise InputError(f"{kind.__name__} is not a Strategy subclass with a play method")
    with user_code(f"{kind.__name__} cannot be copied for the workers"), _by_value(kind):
        strategy = given() if isinstance(given, type) else given
        bundle = Bundle({_FILE: cloudpickle.dumps(strategy)})
        (steady := _Fingerprint()).dump(strategy)
    folder = bundle.folder_name(kind.__name__)
    source = Source(kind="object", version=PYTHON, folder=folder, file=_FILE, sha256=bundle.sha256)
    mark = hashlib.sha256(steady.file.getbuffer()).hexdigest()
    return Candidate(strategy.name, "a Python object", source, bundle, fingerprint=mark), strategy


@contextmanager
def _by_value(kind: type) -> Iterator[None]:
    """Makes pickles carry the code of the strategy's modules, unless they are installed."""
    installed = (sysconfig.get_path("purelib"), sysconfig.get_path("platlib"))
    modules = {
        sys.modules.get(base.__module__) for base in kind.__mro__ if issubclass(base, Strategy)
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
        yield
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)
