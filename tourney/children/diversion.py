"""Keeping a process that is only tried out from changing the user's files.

What it writes outside its own folder goes to copies, which it then also reads.
"""

import builtins
import io
import os
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from tourney.children.watch import replace_function

_CHANGING = ("mkdir", "rmdir", "remove", "unlink", "truncate", "chmod", "utime")
_OF_TWO_PATHS = ("rename", "replace", "link", "symlink")
_WRITING = os.O_WRONLY | os.O_RDWR
_stat = os.stat


def _exists(path: str | Path) -> bool:
    try:
        return bool(_stat(path))
    except OSError:
        return False


class _Diversion:
    def __init__(self, own: Path) -> None:
        self._copies = own / ".changed"
        self._diverted: dict[str, str] = {}
        # Libraries keep caches in these, which their native code then reads.
        home = Path.home()
        free = [own, sys.prefix, "/dev", "/proc", home / "Library", home / "AppData"]
        free += [value for name, value in os.environ.items() if "CACHE" in name and value]
        free += [path for path in home.glob(".*") if path.is_dir()]
        self._free = tuple(f"{folder}{os.sep}" for folder in free)

    def _path(self, given: Any, changes: bool) -> Any:
        if not isinstance(given, str | bytes | os.PathLike) or not (changes or self._diverted):
            return given
        path = os.path.abspath(os.fsdecode(given))  # noqa: PTH100
        if f"{path}{os.sep}".startswith(self._free) or "__pycache__" in path:
            return given
        if changes and path not in self._diverted:
            folder, name = os.path.split(path)
            if not (folder in self._diverted or _exists(folder)):
                return given  # That fails, as it should.
            copy = self._copies / str(len(self._diverted)) / name
            copy.parent.mkdir(parents=True)
            if Path(path).is_dir():
                copy.mkdir()
            elif Path(path).is_file():
                shutil.copy2(path, copy)
            self._diverted[path] = str(copy)
        return self._diverted.get(path, given)

    def call(
        self, count: int, changes: bool, usual: Callable[..., Any], *given: Any, **named: Any
    ) -> Any:
        """For a function whose first `count` arguments are paths."""
        if named.get("dir_fd") is not None:
            return usual(*given, **named)
        return usual(*(self._path(one, changes) for one in given[:count]), *given[count:], **named)

    def open(self, usual: Callable[..., Any], /, *given: Any, **named: Any) -> Any:
        how = given[1] if given[1:] else named.get("mode", named.get("flags", "r"))
        changes = how & _WRITING if isinstance(how, int) else set(how) & set("wax+")
        return self.call(1, bool(changes), usual, *given, **named)

    def connect(self, usual: Callable[..., Any], /, *given: Any, **named: Any) -> Any:
        is_file = bool(given) and not str(given[0]).startswith((":", "file:"))
        return self.call(is_file, True, usual, *given, **named)


def divert_writes(own: Path) -> None:
    """For the rest of this process's life."""
    diversion = _Diversion(own)
    (own / "tmp").mkdir()
    os.environ["TMPDIR"] = tempfile.tempdir = str(own / "tmp")
    for owner in (builtins, io, os):
        replace_function(owner, "open", diversion.open)
    replace_function(sqlite3, "connect", diversion.connect)
    for name in (*_CHANGING, *_OF_TWO_PATHS):
        replace_function(os, name, partial(diversion.call, 1 + (name in _OF_TWO_PATHS), True))
    for name in ("stat", "lstat"):
        replace_function(os, name, partial(diversion.call, 1, False))
    replace_function(shutil, "rmtree", partial(diversion.call, 1, True))
