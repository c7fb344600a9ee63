"""From what a strategy did on trial to its seal: the files, and their surroundings."""

import posixpath
from collections import deque
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from tourney.entrants.file_trees import FileTree
from tourney.entrants.files import HELD, LINKED, Bundle, File
from tourney.entrants.mirror import Uses
from tourney.entrants.sealing import Plugin
from tourney.entrants.surroundings import (
    ABSENT,
    FOLDER,
    INPUTS,
    KNOWN,
    MODULE,
    PARTIAL,
    Surroundings,
    is_above,
    is_within,
    marks_of,
    parent_of,
)
from tourney.errors import InputError
from tourney.messages import nearby

MARKED = 500  # Names around a seal, or ten times as many in a folder that it plays from.


class Seal(NamedTuple):
    files: Bundle
    around: Surroundings | None = None
    unstored: tuple[str, ...] = ()
    """What tells it from other entrants by its name alone."""

    @property
    def counted(self) -> Bundle:
        return self.files | dict.fromkeys(self.unstored, File.of(b""))


def _folders_above(name: str) -> Iterator[str]:
    while not is_above(name):
        yield (name := parent_of(name))


def _facts(plugin: Plugin, held: set[str], uses: Uses, first: list[str]) -> Iterator[str]:
    """What the tree has beside the names that are `held`, as far out from them as MARKED allows."""
    tree = plugin.tree
    folders = {folder for name in held for folder in _folders_above(name)}
    folders |= {name for name in held if tree.is_folder(plugin.path(name))}
    above = ["/".join([".."] * count) for count in range(1, len(plugin.root.parts))]
    if plugin.confined and plugin.root.is_absolute():
        above = []  # Its neighbours are none of its business.
        yield f"{ABSENT}.."
    above += [] if plugin.root.is_absolute() else ["/".join([".."] * len(plugin.root.parts))]
    waiting = deque(dict.fromkeys(filter(None, [*first, *sorted(folders), *above])))
    room = MARKED
    while waiting:
        folder = waiting.popleft()
        is_inputs = folder.startswith(INPUTS) and folder.count("/") < 2
        entries = tree.entries(plugin.path(folder))
        is_known = not is_inputs and len(entries) <= (10 * MARKED if folder in first else room)
        names = [posixpath.normpath(f"{folder}/{one}") for one in entries if is_known]
        others = [one for one in names if one not in held and one not in folders]
        room -= len(others)
        yield from [KNOWN + folder, *others] if is_known else ()
        inner = [one for one in others if tree.is_searched(plugin.path(one))]
        plain = [one for one in others if not PurePosixPath(one).name.startswith(".")]
        if folder not in uses.listed and (
            not is_known or inner or any(tree.is_file(plugin.path(one)) for one in plain)
        ):
            yield PARTIAL + folder
        if room > 0 and not folder.startswith("../.."):
            waiting += [one for one in inner if plugin.path(one) != plugin.root]
    yield INPUTS
    for name in uses.absent:
        if not name.startswith(INPUTS) or name.startswith(tuple(plugin.mounts)):
            yield ABSENT + name


def _listed_on_purpose(uses: Uses, home: str) -> Iterator[str]:
    """What fits a pattern of the strategy's, or lies in a folder that it went to."""
    patterns = uses.patterns - {"*", "**", "*.*"}
    for folder, names in uses.listed.items():
        is_around = is_above(folder) or is_within(home, folder)
        if is_around or parent_of(folder) not in uses.listed:
            for name in names:
                if not is_around or any(
                    fnmatchcase(posixpath.basename(name), one) for one in patterns
                ):
                    yield name


def _is_as_on_disk(tree: FileTree, path: Path) -> bool:
    disk = FileTree()
    return disk.is_file(path) and disk.file(path).sha256 == tree.file(path).sha256


def _place(plugin: Plugin, names: Iterable[str]) -> str:
    if plugin.confined and plugin.root.is_absolute():
        return ""
    parts = PurePosixPath(plugin.place).parts
    named = max(1, *(name.split("/").count("..") for name in names))
    return "/".join(["_"] * (len(parts) - named) + list(parts[-named:]))


def seal_of(
    plugin: Plugin, main: str, files: Bundle, named: Bundle, uses: Uses, folders: list[Path]
) -> Seal:
    """`files` are known to be its own, and parameters have `named` others.

    Modules lie in `folders`.
    """
    tree = plugin.tree
    home = plugin.name(plugin.home)
    listed = {name for names in uses.listed.values() for name in names}
    shown = {
        name: status
        for name in sorted({*listed, *uses.listed, *uses.seen})
        if not is_above(name) and (status := tree.status(plugin.path(name)))
    }
    sizes = {name: one.size for name, one in shown.items() if one.size != FOLDER}
    meant = {
        one for one in _listed_on_purpose(uses, home) if one in sizes and not plugin.is_private(one)
    }
    wanted = {name for name in uses.read if tree.is_file(plugin.path(name))}
    wanted |= {name for name in meant if sizes[name] <= HELD}
    wanted |= {name for name in (uses.seen - listed) & sizes.keys() if sizes[name] <= LINKED}
    files = {name: tree.file(plugin.path(name)) for name in wanted - files.keys()} | files
    seen: set[str] = set()
    for name in [name for name in files if name in uses.read]:
        plugin.follow(name, files, folders, seen)
    files = {name: files[name] for name in sorted(files) if name == main or name not in named}
    private = [name for name in files if name != main and name not in named]
    private = [name for name in private if plugin.root.is_absolute() and plugin.is_private(name)]
    for name in private:
        del files[name]
        if tree.revision and not _is_as_on_disk(tree, path := plugin.path(name)):
            raise InputError(
                f"{nearby(path)} is private, and so is read where it lies, but {tree.revision} has "
                "another content. Name it in a Path parameter."
            )
    for path in map(plugin.path, sorted(uses.absolute) if tree.revision else ()):
        if tree.is_file(path) and not _is_as_on_disk(tree, path):
            raise InputError(
                f"{nearby(path)} is opened by its absolute path, and so {tree.revision} would play "
                "with today's content. Start the path from Path(__file__).parent."
            )
    held = {*files, *named, *private, *uses.links}
    imports = [name for name in dict.fromkeys(map(plugin.name, folders)) if name != "."]
    used = [one for one in imports if any(name.startswith(f"{one}/") for name in held)]
    blanks = {name: one.size for name, one in shown.items() if name not in held}
    facts = [*_facts(plugin, {*held, *blanks, home}, uses, [".", home, *used])]
    for folder in {*folders, *plugin.import_folders()}:
        facts += [
            MODULE + one.removesuffix(".py")
            for one in tree.entries(folder)[: 10 * MARKED]
            if one.removesuffix(".py").isidentifier()
        ]
    around = Surroundings(
        place=_place(
            plugin, [home, *used, *held, *blanks, *uses.absent, *uses.listed, *uses.links.values()]
        ),
        home=home,
        imports=used,
        blanks=blanks,
        times={name: one.time for name, one in shown.items()},
        links=uses.links,
        outside={name: str(plugin.path(name)) for name in private},
        marks=marks_of(facts),
    )
    counted = [*private, *(meant - held), *((uses.seen - listed) & sizes.keys()) - held]
    if meant - uses.read:  # Which of them it takes may hang on their times.
        by_time = sorted(meant & uses.seen, key=lambda name: shown[name].time)
        counted.append(f"it takes {sorted(meant & uses.read) or by_time}")
    return Seal(files, around, tuple(dict.fromkeys(counted)))
