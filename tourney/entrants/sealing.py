"""A strategy's place in a tree of files, and those of its files that are known without a trial."""

import ast
import posixpath
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import find_spec
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

from tourney.entrants.entrant import Input, listing_of
from tourney.entrants.file_trees import (
    FileTree,
    expanded,
    holds_packages,
    is_installed,
    reading,
    user_path,
)
from tourney.entrants.files import HELD, Bundle, File, require_small
from tourney.entrants.importing import RESERVED
from tourney.entrants.notebooks.cells import HEADING
from tourney.entrants.parameters import MARK, with_paths
from tourney.entrants.surroundings import INPUTS, is_within, parent_of, path_at, path_in, place_of
from tourney.errors import BrokenStrategy, InputError, at
from tourney.masking import is_named_like_a_secret, known_secrets, secret_in, secrets_set_in
from tourney.messages import nearby, quoted

_SETTINGS = ("", ".txt", ".json", ".yaml", ".yml", ".toml", ".env", ".ini", ".cfg", ".pem", ".key")
_ENDINGS = ("/__init__.py", *EXTENSION_SUFFIXES, ".py")


def _nodes(node: ast.AST, guarded: bool) -> Iterator[ast.AST]:
    """All but those under the main guard, if that is `guarded`."""
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        guard = isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"
        waiting += getattr(node, "orelse", []) if guard and guarded else ast.iter_child_nodes(node)


def _imports(code: bytes) -> Iterator[str]:
    """The modules that it imports anywhere, with their leading dots. A trial may miss some."""
    # Code that cannot be parsed cannot be imported either, and that names the cause.
    # The parser gives a MemoryError for code that is nested too deeply.
    with (
        suppress(SyntaxError, ValueError, RecursionError, MemoryError),
        warnings.catch_warnings(action="ignore"),
    ):
        for node in list(_nodes(ast.parse(code), not code.startswith(HEADING))):
            match node:
                case ast.Import(names):
                    yield from (one.name for one in names)
                case ast.ImportFrom(module, names, level):
                    package = "." * level + (f"{module}." if module else "")
                    yield from (package + one.name for one in names)
                case ast.Call(function, [ast.Constant(str(name)), *_]):
                    if ast.unparse(function).endswith(("import_module", "__import__")):
                        yield name


def secret_held_by(file: File) -> str:
    """The name of its variable, if it holds one."""
    text = file.read().decode(errors="replace")
    return secret_in(text, known_secrets() | secrets_set_in(text))


class Plugin:
    """A strategy's files, by their names from `root`. Its working folder is one of `homes`.

    One that is `confined` is not trusted, so its code cannot have any other file brought in.
    """

    def __init__(
        self, tree: FileTree, root: Path, files: Bundle, confined: bool, homes: Iterable[Path] = ()
    ) -> None:
        self.tree = tree
        self.root = root
        self.place = place_of(root)
        self.files = dict(files)
        self.confined = confined
        self.home, *self._other_homes = dict.fromkeys([*homes, root])
        self.imported: set[str] = set()
        """The top-level names of what it imports from installed packages."""
        self.mounts: dict[str, Path] = {}
        """For each name in INPUTS, the folder that it stands for."""
        self.folders: list[Path] = []
        """Those that its modules are known to come from."""
        self.read_natively: set[str] = set()
        self.readers = 0o044
        """The bits that let others read the strategy's own file."""

    def name(self, path: Path) -> str:
        return posixpath.relpath(f"/{place_of(path)}", f"/{self.place}")

    def path(self, name: str) -> Path:
        for mount, folder in self.mounts.items():
            if is_within(name, mount):
                return folder / name[len(mount) + 1 :]
        place = posixpath.normpath(posixpath.join(self.place, name))
        return path_at(place) if self.root.is_absolute() else Path(place)

    def is_private(self, name: str) -> bool:
        """Whether a file is hidden, or for fewer readers than the strategy, or holds a secret."""
        parts = name.split("/")[3 * name.startswith(INPUTS) :]
        if not (status := self.tree.status(path := self.path(name))):
            return False
        if any(one[0] == "." and one != ".." for one in parts) or self.readers & ~status.readers:
            return True
        is_small = 0 <= status.size <= HELD
        if is_small and path.suffix in _SETTINGS and is_named_like_a_secret(path.name):
            return True
        return is_small and bool(secret_held_by(self.tree.file(path)))

    def moves_home(self, names: Iterable[str], read: set[str]) -> bool:
        """Takes the other working folder, if that alone has what relative paths asked for."""
        paths = {
            posixpath.relpath(f"/{place_of(self.path(one))}", f"/{place_of(self.home)}")
            for one in names
        }
        for other in self._other_homes[:1]:
            here, there = (
                {one for one in paths if self.tree.is_file(home / one)}
                for home in (self.home, other)
            )
            there -= {one for one in there - here if self.name(other / one) in read}
            if there - here and here - there:
                raise InputError(
                    f"{nearby(other / min(there - here))} and "
                    f"{nearby(self.home / min(here - there))} "
                    "are both opened by relative names, which no one working folder allows. Start "
                    "one of them from Path(__file__).parent."
                )
            if there - here:
                self.home = self._other_homes.pop(0)
                return True
        return False

    def import_folders(self) -> list[Path]:
        """The user's own, apart from the root: those of the import path, and packages around it."""
        folders = [Path(entry).resolve() for entry in sys.path]
        packages = [
            one for one in (self.root, *self.root.parents) if self.tree.is_file(one / "__init__.py")
        ]
        own = [one for one in folders if not holds_packages(one)]
        return [] if self.confined else [*own, Path.cwd(), *(one.parent for one in packages)]

    def follow(self, name: str, files: Bundle, folders: list[Path], seen: set[str]) -> None:
        """Adds to `files` all that a module imports, and to `folders` where that lies."""
        if name not in files and not self.confined:
            files[name] = self.tree.file(self.path(name))
        if name in seen or name not in files or not name.endswith(".py"):
            return
        seen.add(name)
        code = files[name].read()
        if b"\0" in code[:4]:
            raise BrokenStrategy(
                f"{name} is saved as UTF-16, which Python cannot read. Save it as UTF-8."
            )
        for module in _imports(code):
            for found in self.modules(module, name, folders):
                self.follow(found, files, folders, seen)

    def modules(self, module: str, importer: str, folders: list[Path]) -> list[str]:
        """The files of a module of the user's, and of its packages."""
        parts = module.lstrip(".").split(".")
        homes = list(self.path(importer).parents[: len(module) - len(module.lstrip("."))][-1:])
        if not homes and parts[0] not in RESERVED and parts[0].isidentifier():
            homes = [*folders, self.root, *self._homes_of(parts[0])]
        for home in homes:
            if found := [self.name(path) for path in self._in_folder(parts, home)]:
                folders += [home] if home not in folders and module[0] != "." else []
                return found
        self.imported.add(parts[0])
        return []

    def _homes_of(self, name: str) -> list[Path]:
        with suppress(ImportError, ValueError):
            if (
                not self.confined
                and (spec := find_spec(name))
                and spec.origin
                and spec.has_location
            ):
                if is_installed(file := Path(spec.origin)):
                    return []
                editable = file.resolve().parents[file.stem == "__init__"]
                return [*self.import_folders(), editable]
        return self.import_folders()

    def _in_folder(self, parts: list[str], home: Path) -> Iterator[Path]:
        for depth in range(1, len(parts) + 1):
            paths = (home / ("/".join(parts[:depth]) + ending) for ending in _ENDINGS)
            yield from islice(filter(self.tree.is_file, paths), 1)
        if parts[-1] == "*":  # Its `__all__` may name any of them.
            folder = home.joinpath(*parts[:-1])
            yield from (folder / one for one in self.tree.entries(folder) if one.endswith(".py"))

    def input(
        self, parameter: str, marked: Any, base: Path | None, given: bool
    ) -> tuple[Input | None, Bundle]:
        """A parameter's files.

        A default needs no Input if it finds them as it is, or finds none.
        """
        files: Bundle = {}
        moved = given

        def seal(text: str) -> str:
            nonlocal moved
            starts = (
                [base or Path.cwd(), self.root] if given else [self.home, self.root, Path.cwd()]
            )
            is_anchored = text.startswith("./") and not given
            paths = [self._resolved(text, one) for one in ([self.root] if is_anchored else starts)]
            tree = self.tree
            path = next(filter(tree.status, paths), None)
            if path is None and (given or (tree.revision and any(map(Path.exists, paths)))):
                where = f" in revision {quoted(tree.revision)}" if tree.revision else ""
                raise InputError(f"there is no file {nearby(paths[0])}{where}")
            own = any(Path(text) in (Path(name), *Path(name).parents) for name in self.files)
            if path is None or (not given and (self.confined or (own and path == paths[0]))):
                return MARK + text
            name = f"{INPUTS}/{parameter}/{len(files)}/{path.name}"
            if path.is_relative_to(self.root):  # It keeps its place among the files beside it.
                name = self.name(path)
            else:
                self.mounts[parent_of(name)] = path.parent
            inner = tree.below(path) if tree.is_folder(path) else {"": tree.file(path)}
            require_small(nearby(path), inner)
            named = {str(PurePosixPath(name, one)): file for one, file in inner.items()}
            files.update(
                {one: named[one] for one in named if one == name or not self.is_private(one)}
            )
            stays = path == paths[0] and not (Path(text).anchor or name.startswith(INPUTS))
            moved |= not stays or name not in named or self.is_private(name)
            return MARK + name

        with at(parameter), reading():
            value = with_paths(marked, seal)
            return Input(value=value, files=listing_of(files)) if moved else None, files

    @staticmethod
    def _resolved(text: str, base: Path) -> Path:
        """A link keeps its own name, which may tell the kind of file."""
        path = path_in(base, str(expanded(text)))
        return user_path(path.parent) / path.name if path.is_absolute() else path

    def without_alternatives(self, chosen: Iterable[str], unused: Iterable[str]) -> Bundle:
        """Its files, less those that parameters name, and the others that they could have named.

        So one more checkpoint in a folder changes no entrant that plays another.
        """
        paths = [PurePosixPath(Path(name).as_posix()) for name in (*chosen, *unused)]

        def is_alternative(file: PurePosixPath, path: PurePosixPath) -> bool:
            if path in (file, *file.parents):
                return bool(path.parts)
            alike = (file, *file.parents[:-1])
            beside = any((one.parent, one.suffix) == (path.parent, path.suffix) for one in alike)
            return beside and bool(path.suffix or path.parent.parts)

        return {
            name: file
            for name, file in self.files.items()
            if name.endswith(".py")
            or not any(is_alternative(PurePosixPath(name), path) for path in paths)
        }
