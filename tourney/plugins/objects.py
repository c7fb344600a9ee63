"""Strategy objects, which travel and are stored as pickles."""

import sys
import sysconfig

import cloudpickle

from tourney.engine.strategy import Strategy
from tourney.errors import InputError
from tourney.plugins.building import PYTHON
from tourney.plugins.bundle import Bundle
from tourney.plugins.found import Found
from tourney.plugins.importing import is_strategy, user_code
from tourney.plugins.source import Source

_FILE = "strategy.pickle"


def found_object(given: Strategy | type) -> tuple[Found, Strategy]:
    kind = given if isinstance(given, type) else type(given)
    if not is_strategy(kind):
        raise InputError(f"{kind.__name__} is not a Strategy subclass with a play method")
    with user_code(f"{kind.__name__} cannot be copied for the workers"):
        strategy = given() if isinstance(given, type) else given
        bundle = Bundle({_FILE: _by_value(strategy)})
    folder = bundle.folder_name(kind.__name__)
    source = Source(kind="object", version=PYTHON, folder=folder, file=_FILE, sha256=bundle.sha256)
    return Found(strategy.name, "a Python object", source, bundle), strategy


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
