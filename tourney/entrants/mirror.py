"""A scratch copy of a working tree, which is filled as a strategy on trial asks for its files.

Native code asks nobody. So the files nearby are there as blanks, and one that has been read
all the same shows by its time of access. The strategy is then tried again with that file.
"""

import os
import posixpath
import re
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from tourney.children.watch import Use
from tourney.entrants.code import Code
from tourney.entrants.entrant import Source
from tourney.entrants.files import HELD, LINKED, Bundle, require_small, write_copy
from tourney.entrants.sealing import Plugin
from tourney.entrants.surroundings import (
    FOLDER,
    Surroundings,
    is_above,
    is_within,
    parent_of,
    path_in,
    through,
    write_blank,
    write_link,
)
from tourney.errors import InputError
from tourney.messages import nearby

NEARBY = 300  # Blanks that are there from the start.
MAX_LISTED = 20_000
_CODE = (".py", ".so", ".pyd")


@dataclass
class Uses:
    """By name, what a strategy did with the working tree."""

    read: set[str] = field(default_factory=set)
    seen: set[str] = field(default_factory=set)
    """Looked for and found, or a folder that was written in."""
    absent: set[str] = field(default_factory=set)
    listed: dict[str, list[str]] = field(default_factory=dict)
    patterns: set[str] = field(default_factory=set)
    links: dict[str, str] = field(default_factory=dict)
    absolute: set[str] = field(default_factory=set)
    """Read where they lie."""


@contextmanager
def _time_kept(folder: Path) -> Iterator[None]:
    time = folder.stat().st_mtime if folder.is_dir() else None
    yield
    if time is not None:
        os.utime(folder, (time, time))


class Mirror:
    """It begins with the plugin's modules, and the files that parameters have `named`."""

    def __init__(self, plugin: Plugin, top: Path, named: Bundle) -> None:
        self._plugin = plugin
        self.root = top / plugin.place
        self.uses = Uses()
        self._given = plugin.files | named
        self._shown: dict[str, bool] = {}
        self._blanks: set[str] = set()
        self._links: dict[str, str] = {}
        self._own: set[str] = set()
        self._relative: set[str] = set()
        self._filled: Bundle = {}
        self.root.mkdir(parents=True)
        write_blank(probe := top / ".probe", 1)
        os.utime(probe, (0, 1))
        probe.read_bytes()
        # On Windows a virus scanner reads every new file.
        self._shows_reading = probe.stat().st_atime > 0 and sys.platform != "win32"
        probe.unlink()
        code = [name for name in plugin.files if name.endswith((".py", ".pickle"))]
        for name in (*code, *named):
            self._show(name)
            self._fill(name)
        for name in plugin.read_natively:
            self.serve(Use.READ, name, is_relative=False, is_incidental=False)
        self._show_nearby()

    def code(self, source: Source) -> Code:
        plugin = self._plugin
        imports = [plugin.name(one) for one in (*plugin.folders, *plugin.import_folders())]
        for name in imports:
            self._show(name)
        around = Surroundings(place=plugin.place, home=plugin.name(plugin.home), imports=imports)
        source = source.model_copy(update={"surroundings": around})
        return Code(source, self.root, names=list(plugin.files), is_mirror=True)

    def _path(self, name: str) -> Path:
        return path_in(self.root, name)

    def _status(self, name: str) -> tuple[int, float] | None:
        given = self._given.get(name)
        found = self._plugin.tree.status(self._plugin.path(name))
        return (given.size, found.time if found else 0) if given else found and found[:2]

    def _show(self, name: str) -> bool:
        """Puts it there, once. Returns whether there is such a thing."""
        if name not in self._shown and not is_above(name):
            self._show(parent_of(name))
            if (target := through(self._links, name)) != name:
                return self._show(target)
            path = self._path(name)
            status = None if os.path.lexists(path) else self._status(name)
            self._shown[name] = bool(status) or os.path.lexists(path)
            with suppress(FileExistsError, NotADirectoryError):
                if status and not self._write_link(name):
                    with _time_kept(path.parent):
                        self._write_blank(name, path, *status)
        return self._shown.get(name, True)

    def _write_link(self, name: str) -> bool:
        """One into a hidden cache stands for the file itself, which would not be stored there."""
        plugin = self._plugin
        path = plugin.path(name)
        is_given = any(is_within(one, name) for one in self._given)
        if is_given or sys.platform == "win32" or not (end := plugin.tree.link(path)):
            return False
        if re.search(r"(^|/)\.(?!\.)", target := plugin.name(end)) or is_above(target):
            return False
        self._links[name] = target
        self._show(target)
        write_link(self.root, name, target)
        return True

    def _write_blank(self, name: str, path: Path, size: int, time: float) -> None:
        write_blank(path, size)
        os.utime(path, (0, time))
        if size != FOLDER:
            path.chmod(0o755)
            self._blanks.add(name)
            # Otherwise its use shows when the strategy plays differently without it.
            if size <= HELD and not self._shows_reading:
                with suppress(InputError):
                    self._fill(name)

    def _entries(self, folder: str) -> list[str]:
        plugin = self._plugin
        names = plugin.tree.entries(path := plugin.path(folder))
        return [plugin.name(path / one) if is_above(folder) else f"{folder}/{one}" for one in names]

    def _show_nearby(self) -> None:
        plugin = self._plugin
        waiting = deque(dict.fromkeys([plugin.name(plugin.home), ".", *plugin.mounts]))
        self._show(waiting[0])
        while waiting and len(self._shown) < NEARBY:
            for name in self._entries(waiting.popleft())[:NEARBY]:
                if self._show(name) and plugin.tree.is_searched(plugin.path(name)):
                    waiting.append(name)

    def _fill(self, name: str) -> None:
        if name in self._blanks and (path := self._path(name)).exists():
            self._blanks.remove(name)
            file = self._given.get(name) or self._plugin.tree.file(self._plugin.path(name))
            self._filled[name] = file
            require_small(nearby(self._plugin.root), self._filled, MAX_LISTED)
            time = path.stat().st_mtime
            if file.size > LINKED:
                file.seal()  # So the link leads to no file of the user's.
            with _time_kept(path.parent):
                path.unlink()
                write_copy({name: file}, self.root)
            os.utime(path, (time, time))

    def serve(self, use: Use, text: str, is_relative: bool, is_incidental: bool) -> None:
        """Is told of each use before it happens. `text` is a name, or a pattern."""
        uses = self.uses
        if use == Use.MATCH:
            uses.patterns.add(posixpath.basename(text.replace("\\", "/")))
            return
        if use == Use.READ_OUTSIDE:
            uses.absolute.add(text)
            return
        self._plugin.tree.require_known(self._plugin.path(text))
        is_there = self._show(text)
        if (name := through(self._links, text)) != text:
            uses.links |= {one: to for one, to in self._links.items() if is_within(text, one)}
        if name in self._own or (is_incidental and not (is_there and use != Use.LOOK)):
            return
        if is_relative and use in (Use.READ, Use.LOOK, Use.LIST):
            self._relative.add(text)
        if use in (Use.WRITE, Use.APPEND):
            uses.seen.add(parent_of(name))
            if use == Use.WRITE and not self._path(name).is_dir():
                self._own.add(name)
                self._blanks.discard(name)
            self._fill(name)
        elif not is_there:
            uses.absent.add(name)
        elif use == Use.LIST:
            self._list(name, is_incidental)
        else:
            (uses.seen if use == Use.LOOK else uses.read).add(name)
            if use == Use.READ:
                self._fill(name)

    def _list(self, folder: str, for_modules: bool) -> None:
        names = self._entries(folder)
        if not for_modules:
            self.uses.listed[folder] = names
            if sum(map(len, self.uses.listed.values())) > MAX_LISTED:
                place = nearby(self._plugin.path(folder))
                raise InputError(f"{place}: a strategy may list {MAX_LISTED:,} files in all")
        for name in names:
            if not for_modules or name.endswith(_CODE):
                self._show(name)
            elif posixpath.basename(name).isidentifier() and self._show(name):
                self._show(f"{name}/__init__.py")

    def has_learned(self) -> bool:
        """Whether the strategy has to be tried again, since it did not find what it might have."""
        plugin = self._plugin
        read = set()
        for name in self._blanks if self._shows_reading else ():
            with suppress(OSError):
                if self._path(name).stat().st_atime:
                    read |= {name, *(through({to: link}, name) for link, to in self._links.items())}
        is_news = not read <= plugin.read_natively
        plugin.read_natively |= read
        return is_news or plugin.moves_home(self._relative, self.uses.read)
