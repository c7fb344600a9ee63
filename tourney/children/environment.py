"""The variables and the import path that a child is given."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tourney.jit import CACHE_VARIABLE, PACKAGE, cache_folder

HASH_SEED = "0"  # So that a strategy which follows the order of a set repeats its games.
_THREADS = [
    f"{name}_NUM_THREADS" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR", "RAYON")
]
_THREADS += ["VECLIB_MAXIMUM_THREADS"]
# Variables that say how software is to run, and hold no secrets.
_HARMLESS = ("PATH", "LANG", "LC_", "TZ", "PYTHON", "PYENV_", "LD_", "DYLD_", "JAVA_HOME", "NUMBA_")
_HARMLESS += ("OPENBLAS_", "NPY_", "RUSTUP_TOOLCHAIN", "GOROOT", "TOURNEY_", *_THREADS)  # type: ignore[assignment]


_SETTLED: list[dict[str, str]] = []


@contextmanager
def settled_environment() -> Iterator[None]:
    """Children get the variables as they are now, while Ray's start changes them."""
    _SETTLED.append(dict(os.environ) | {"HOME": str(Path.home())})
    try:
        yield
    finally:
        _SETTLED.pop()


def home() -> Path:
    return Path(_SETTLED[0]["HOME"]) if _SETTLED else Path.home()


def environment(plain: bool = False) -> dict[str, str]:
    """This process's, or its `plain` part. Native libraries get one thread unless it says more."""
    now = _SETTLED[0] if _SETTLED else os.environ
    usual = dict.fromkeys(_THREADS, now.get("OMP_NUM_THREADS") or "1")
    own = {key: value for key, value in now.items() if not plain or key.startswith(_HARMLESS)}
    return usual | own | {CACHE_VARIABLE: str(cache_folder().parent)}


def import_path() -> tuple[str, ...]:
    return tuple(str(Path(entry).absolute()) for entry in sys.path)


def python_path() -> dict[str, str]:
    """What lets a new Python find this package. A numpy.py in the working folder must not count."""
    path = [entry for entry in import_path() if Path(entry) != Path.cwd()]
    return {"PYTHONPATH": os.pathsep.join([*path, str(PACKAGE.parent)])}
