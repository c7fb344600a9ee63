"""A folder for each kind of job. They are found here, so nothing else has to list them.

In each, `options.py` has its `COMMAND`. With a kind of folder of its own, it has a `results.py`
with `opened(path)`, which gives the Outcome in a folder of that kind, or else None.
"""

from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from pkgutil import iter_modules
from types import ModuleType


def of_every_job(module: str) -> Iterator[tuple[str, ModuleType]]:
    """Each job's name, with its module of this name, if it has one."""
    for job in iter_modules(__path__):
        if find_spec(name := f"{__name__}.{job.name}.{module}"):
            yield job.name, import_module(name)
