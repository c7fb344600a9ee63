"""Compiling with Numba, and a disk cache that can never hold stale code.

Numba checks only the file of the function that it caches, not those of its callees. So the cache
folder is named after a hash of every file that compiled code comes from.
"""

import gc
import getpass
import hashlib
import os
import pickle
import struct
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import llvmlite.binding
import numba
import numba.extending
import numpy as np
from numba.core import caching, codegen, compiler
from numpy.typing import NDArray
from platformdirs import user_cache_path

from tourney.machine import lock

Function = TypeVar("Function", bound=Callable[..., Any])
# A NumPy record with named fields, as compiled code sees it.
Record = Any
# The bytes of a record, as Python holds them: bytes, a bytearray or an array.
Buffer = Any

CACHE_VARIABLE = "TOURNEY_CACHE_DIR"
PACKAGE = Path(__file__).resolve().parent
_SOURCES = ("jit.py", "tabletop/tiles.py", "solver/*.py", "engine/kernel/*.py")
# Compiled code allocates nothing, so it goes without Numba's reference counting.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def fingerprint(package: Path = PACKAGE) -> str:
    """A hash of everything that decides what the compiled code is."""
    tools = (
        sys.version,
        numba.__version__,
        np.__version__,
        llvmlite.binding.get_host_cpu_name(),
    )
    digest = hashlib.sha256(repr(tools).encode())
    for pattern in _SOURCES:
        for path in sorted(package.glob(pattern)):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:20]


def _writable(folder: Path) -> bool:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    # Compiled code is loaded from here, so the folder must not be somebody else's.
    return not hasattr(os, "getuid") or folder.stat().st_uid == os.getuid()


@cache
def cache_folder() -> Path:
    """Where compiled code is kept. Never inside the package, which may be read-only."""
    root = Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("rummy-tourney")).absolute()
    if not _writable(root):
        user = os.getuid() if hasattr(os, "getuid") else getpass.getuser()
        root = Path(tempfile.gettempdir(), f"rummy-tourney-{user}")
    if not _writable(root):
        root = Path(tempfile.mkdtemp(prefix="rummy-tourney-"))
    folder = root / fingerprint()
    folder.mkdir(exist_ok=True)
    return folder


class _Locator(caching._CacheLocator):  # type: ignore[misc]
    """Numba's own go by a file's path and date, so each installation would compile for itself."""

    @classmethod
    def from_function(cls, *_: object) -> "_Locator":
        return cls()

    def get_cache_path(self) -> str:
        return str(cache_folder())

    def get_source_stamp(self) -> str:
        return cache_folder().name

    def get_disambiguator(self) -> str:
        return "entry"


class _CacheImpl(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _CacheImpl

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own first imports all that compiling needs, which is two thirds of the wait."""
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


class _Part(codegen.JITCodeLibrary):  # type: ignore[misc]
    """The code of a function that is only ever linked into entry points.

    Numba's own would optimise it with all that it calls, and make machine code that nothing runs.
    """

    codegen = SimpleNamespace(set_env=lambda *_: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _PartCompiler(compiler.Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, _: None, *others: Any) -> None:
        super().__init__(typing, target, _Part(target.codegen(), "part"), *others)


def compiled(function: Function) -> Function:
    """Marks a function that only compiled code calls."""
    options = {"no_cpython_wrapper": True, "pipeline_class": _PartCompiler, **_OPTIONS}
    dispatcher: Any = numba.njit(**options)(function)
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda kinds, named: template(list(map(_wide, kinds)), named)
    return cast(Function, dispatcher)


def _wide(kind: Any) -> Any:
    """Numba would compile a function again for each literal and each width of integer."""
    is_integer = isinstance(kind, numba.types.Integer) and kind.signed
    return numba.int64 if is_integer else numba.types.unliteral(kind)


def inlined(function: Function) -> Function:
    """`compiled` for a thin layer, which is then not linked on its own."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))


def _type_as_record(typing_context: Any, buffer: Any, kind: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(buffer)(context, builder, values[0]).data
        return builder.bitcast(data, context.get_value_type(kind.dtype))

    return kind.dtype(buffer, kind), generate


# In compiled code, as_record(buffer, KIND) is the buffer's memory with named fields.
as_record: Callable[[Buffer, np.dtype[Any]], Record] = numba.extending.intrinsic(_type_as_record)


def _type_record_at(typing_context: Any, buffer: Any, place: Any, kind: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(buffer)(context, builder, values[0]).data
        start = builder.mul(values[1], context.get_constant(numba.int64, kind.dtype.size))
        return builder.bitcast(builder.gep(data, [start]), context.get_value_type(kind.dtype))

    return kind.dtype(buffer, numba.int64, kind), generate


# The same for one of many records that follow each other in a buffer.
record_at: Callable[[Buffer, int, np.dtype[Any]], Record] = numba.extending.intrinsic(
    _type_record_at
)


def flat(array: NDArray[Any]) -> NDArray[np.uint8]:
    """A contiguous array's own memory, as the Buffer that an entry point takes."""
    return array.reshape(-1).view(np.uint8)


@contextmanager
def _without_collections() -> Iterator[None]:
    """The compiler makes so many objects that the garbage collector would slow it by a tenth."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@cache
def entry_point(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function`, compiled or loaded from the cache, for Python to call.

    Its arguments are annotated `int` or `Buffer`. The call skips Numba's dispatch on types, which
    would cost more than most searches.
    """
    dispatcher = numba.njit(**_OPTIONS)(function)
    dispatcher._cache = _Cache(function)
    arguments = [kind for name, kind in function.__annotations__.items() if name != "return"]
    signature = tuple(
        numba.int64 if kind is int else numba.types.ByteArray(numba.uint8, 1, "C")
        for kind in arguments
    )
    # Processes that start together compile once between them.
    with lock(cache_folder() / f"{function.__name__}.lock"), _without_collections():
        try:
            entry: Callable[..., Any] = dispatcher.compile(signature)
        except (EOFError, pickle.UnpicklingError):
            # A power cut can leave a cached file empty or cut short.
            for file in cache_folder().glob(f"*.{function.__name__}-*.nb[ci]"):
                file.unlink()
            entry = dispatcher.compile(signature)
    _DISPATCHERS.append(dispatcher)
    return entry


# A dispatcher owns the machine code of its entry point.
_DISPATCHERS: list[Any] = []


def record(**fields: Any) -> np.dtype[Any]:
    """A record type with the given fields."""
    return np.dtype(list(fields.items()), align=True)


def _field(kind: np.dtype[Any], path: tuple[str, ...]) -> tuple[int, np.dtype[Any]]:
    total = 0
    for name in path:
        assert kind.fields is not None
        kind, start = kind.fields[name][:2]
        total += start
    return total, kind


def offset(kind: np.dtype[Any], *path: str) -> int:
    """Where a field starts in the bytes of a record."""
    return _field(kind, path)[0]


def span(kind: np.dtype[Any], *path: str) -> slice:
    """The bytes of a field."""
    start, field = _field(kind, path)
    return slice(start, start + field.itemsize)


def reader(kind: np.dtype[Any], *path: str) -> Callable[[Buffer], tuple[int, ...]]:
    """A quick function from the bytes of a record to the numbers in one field."""
    start, field = _field(kind, path)
    code = {1: "b", 2: "h", 8: "q"}[field.base.itemsize]
    return struct.Struct(f"={start}x{field.itemsize // field.base.itemsize}{code}").unpack_from


def fields(buffer: bytes | bytearray, kind: np.dtype[Any]) -> Record:
    """A buffer's fields by name, for Python code that is in no hurry."""
    return np.frombuffer(buffer, kind, count=1)[0]
