"""Watching what the Python code of this process does with files.

Audit events tell of opening, listing and changing. Looking for a file raises none, so the functions
that do it are wrapped.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum, auto
from functools import cache, wraps
from pathlib import Path
from traceback import walk_stack
from typing import Any, cast
from urllib.parse import unquote, urlsplit

# These look around on their own account, as when they search for a module or for a line to show.
_MACHINERY = ("importlib._bootstrap", "importlib.metadata", "linecache", "inspect", "zipimport")
_LOOKING = {os: ("stat", "lstat", "access")}
if sys.platform == "win32":  # There they do not go through os.stat.
    _LOOKING[os.path] = ("exists", "lexists", "isfile", "isdir")


class Use(StrEnum):
    READ = auto()
    READ_OUTSIDE = auto()
    """For a watcher to tell of a file beyond its own folder."""
    APPEND = auto()
    WRITE = auto()
    """What was there before does not matter."""
    LOOK = auto()
    LIST = auto()
    MATCH = auto()
    """Its path is a pattern, and listings follow."""


Watcher = Callable[[Use, str], None]
_watcher: Watcher | None = None
_busy = threading.local()


def _opening(path: Any, mode: object, flags: int) -> Iterator[tuple[Use, Any]]:
    appends = Use.APPEND if flags & os.O_WRONLY else Use.READ
    yield (Use.WRITE if flags & os.O_TRUNC else appends), path


def _connecting(database: Any) -> Iterator[tuple[Use, Any]]:
    name = os.fsdecode(database)
    name = unquote(urlsplit(name).path) if name.startswith("file:") else name
    if name not in ("", ":memory:"):
        yield Use.READ, name


def _starting(_: object, words: object, folder: Any, *__: object) -> Iterator[tuple[Use, Any]]:
    """Many a project finds its root by asking git, which looks for these."""
    start = Path(os.fsdecode(folder or os.curdir)).absolute()
    for one in (start, *start.parents) if "--show-toplevel" in str(words) else ():
        yield Use.READ, one / ".git/HEAD"
        yield from ((Use.LOOK, one / ".git" / name) for name in ("objects", "refs"))


def _first(use: Use) -> Callable[..., list[tuple[Use, Any]]]:
    return lambda path, *_: [(use, os.curdir if path is None else path)]


_EVENTS: dict[str, Callable[..., Any]] = {
    "open": _opening,
    "sqlite3.connect": _connecting,
    "subprocess.Popen": _starting,
    "os.rename": lambda source, target, *_: [(Use.READ, source), (Use.WRITE, target)],
    "pathlib.Path.glob": lambda _, pattern: [(Use.MATCH, pattern)],
    "pathlib.Path.rglob": lambda _, pattern: [(Use.MATCH, pattern)],
    "glob.glob": _first(Use.MATCH),
    "os.mkdir": lambda path, mode, folder: [(Use.WRITE, path)] if folder < 0 else [],
    "os.chdir": _first(Use.LOOK),
    **dict.fromkeys(("os.listdir", "os.scandir"), _first(Use.LIST)),
    **dict.fromkeys(
        ("os.remove", "os.rmdir"), lambda path, folder: [(Use.LOOK, path)] if folder < 0 else []
    ),
}


@contextmanager
def unwatched() -> Iterator[None]:
    """For what the harness itself does with files."""
    before = getattr(_busy, "now", False)
    _busy.now = True
    try:
        yield
    finally:
        _busy.now = before


def _tell(use: Use, path: Any) -> None:
    if (
        _watcher
        and isinstance(path, str | bytes | os.PathLike)
        and not getattr(_busy, "now", False)
    ):
        text = os.fsdecode(path)
        if text and "\0" not in text and "__pycache__" not in text:
            with unwatched():
                _watcher(use, text)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _EVENTS and _watcher:
        for use, path in _EVENTS[event](*arguments):
            _tell(use, path)


def replace_function(owner: object, name: str, wrapper: Callable[..., Any]) -> None:
    """`wrapper` is given the function that it replaces, and then the arguments."""
    usual = getattr(owner, name)
    replacement = wraps(usual)(lambda *given, **named: wrapper(usual, *given, **named))
    # shutil asks these what a function can do.
    for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        if usual in able:
            able.add(replacement)
    setattr(owner, name, replacement)


def _looking(usual: Callable[..., Any], *given: Any, **named: Any) -> Any:
    if named.get("dir_fd") is None:
        _tell(Use.LOOK, given[0] if given else named.get("path"))
    found = usual(*given, **named)
    if _watcher and isinstance(found, os.stat_result):  # A copy can keep only the other time.
        fields, times = cast(Any, found.__reduce__()[1])
        return cast(Any, os.stat_result)(fields, times | {"st_ctime": found.st_mtime})
    return found


@cache
def _install() -> None:
    sys.addaudithook(_audit)
    for owner, names in _LOOKING.items():
        for name in names:
            replace_function(owner, name, _looking)


def watch(watcher: Watcher | None) -> None:
    """It is told before each use of a path, and may raise. None ends that."""
    global _watcher
    if watcher:
        _install()
    _watcher = watcher


def go_betweens(own: str) -> list[str]:
    """The modules whose code has been called since that of a file below `own` last ran."""
    found = []
    for frame, _ in walk_stack(sys._getframe(1)):
        name = str(frame.f_globals.get("__name__"))
        if frame.f_code.co_filename.startswith(own) or name == "__main__":
            break
        if not name.startswith("tourney."):
            found.append(name)
    return found


def is_incidental(modules: list[str]) -> bool:
    return any(name.startswith(_MACHINERY) for name in modules)
