"""A folder for each kind of job. They are found here, so nothing else has to list them.

In each, `command.py` has a function of the job's name and its `GROUP` in the help, and
`results.py` has `opened(path)`, which gives the Outcome in a folder of its kind, or else None.
"""

from collections.abc import Iterator
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType


def of_every_job(module: str) -> Iterator[tuple[str, ModuleType]]:
    """Each job's name, with its module of this name."""
    for job in iter_modules(__path__):
        yield job.name, import_module(f"{__name__}.{job.name}.{module}")
