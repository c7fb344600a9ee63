"""Gathering all of a user's files that a strategy needs. No code is run for that."""

import ast
import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import Any

from tourney.entrants.entrant import Input, listing_of
from tourney.entrants.file_trees import FileTree, holds_packages, is_installed, user_path
from tourney.entrants.files import Bundle, require_small
from tourney.entrants.importing import RESERVED
from tourney.entrants.parameters import MARK, with_paths
from tourney.errors import BrokenStrategy, InputError
from tourney.messages import nearby, notify, quoted

_ENDINGS = ("/__init__.py", *EXTENSION_SUFFIXES, ".py")


def _nodes(node: ast.AST) -> Iterator[ast.AST]:
    """All but those under the main guard."""
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        guard = isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"
        waiting += getattr(node, "orelse", []) if guard else ast.iter_child_nodes(node)


def _mentions(code: bytes) -> tuple[list[str], list[str]]:
    """The modules that it imports anywhere, with their leading dots, and its short texts."""
    modules = []
    texts = []
    # Code that cannot be parsed cannot be imported either, and that names the cause.
    with (
        suppress(SyntaxError, ValueError, RecursionError),
        warnings.catch_warnings(action="ignore"),
    ):
        for node in _nodes(ast.parse(code)):
            match node:
                case ast.Import(names):
                    modules += [one.name for one in names]
                case ast.ImportFrom(module, names, level):
                    package = "." * level + (f"{module}." if module else "")
                    modules += [package + one.name for one in names]
                case ast.Call(function, [ast.Constant(str(name)), *_]):
                    if ast.unparse(function).endswith(("import_module", "__import__")):
                        modules.append(name)
                case ast.Constant(str(text)):
                    texts.append(text)
    return modules, texts


def _own_homes(name: str) -> list[Path] | None:
    """The user's folders that Python would take a module from. None if it is an installed one."""
    homes = [Path(entry).resolve() for entry in sys.path]
    with suppress(ImportError, ValueError):
        if (spec := find_spec(name)) and spec.origin and spec.has_location:
            if is_installed(file := Path(spec.origin)):
                return None
            homes.append(file.resolve().parents[file.stem == "__init__"])  # An editable install.
    return [home for home in homes if not holds_packages(home)] + [Path.cwd()]


class Plugin:
    """A strategy's files, by their paths from `root`.

    One that is `confined` is not trusted, so its code cannot have any other file brought in.
    """

    def __init__(self, tree: FileTree, root: Path, files: Bundle, confined: bool) -> None:
        self.tree = tree
        self.root = root
        self.files = dict(files)
        self.confined = confined
        self.imported: set[str] = set()
        """The top-level names of all that it imports."""
        self._homes = [root]
        self._named: set[str] = set()  # The files whose names its code spells.
        self._seen: set[str] = set()

    def _add(self, name: str, path: Path) -> None:
        if name not in self.files and not self.confined:
            self.files[name] = self.tree.file(path)

    def follow(self, name: str, path: Path) -> None:
        """Adds a module, with all that it imports and the files that it names."""
        self._add(name, path)
        if name in self._seen or name not in self.files or not name.endswith(".py"):
            return
        self._seen.add(name)
        code = self.files[name].read()
        if b"\0" in code[:4]:
            raise BrokenStrategy(
                f"{name} is saved as UTF-16, which Python cannot read. Save it as UTF-8."
            )
        modules, texts = _mentions(code)
        here = PurePosixPath(name).parent
        folders = [(here, path.parent), (PurePosixPath(), Path.cwd())]
        named = self.add_named(texts, folders if b"__file__" in code else folders[::-1])
        self._homes += [path.parent, *named, path.parent.parent] if b"sys.path" in code else []
        for module in modules:
            parts = module.lstrip(".").split(".")
            if level := len(module) - len(module.lstrip(".")):
                if level <= len(here.parts) + 1:
                    inner = PurePosixPath(name).parents[level - 1]
                    self._add_parts(parts, inner, path.parents[level - 1])
            else:
                self.add_module(module)

    def add_named(
        self, texts: Iterable[str], folders: list[tuple[PurePosixPath, Path]]
    ) -> list[Path]:
        """Adds the files that the texts name, each folder being given with its place in the seal.

        Returns the folders that they name.
        """
        paths = [Path(text) for text in dict.fromkeys(texts) if 0 < len(text) < 200]
        inner = [
            (above / text.as_posix(), Path(os.path.normpath(folder / text)))
            for above, folder in ([] if self.confined else folders)
            for text in paths
            if text.parts and self.tree.is_folder(folder / text)
        ]
        for above, folder in [*folders, *inner]:
            for text in paths:
                name = PurePosixPath(os.path.normpath(above / text.as_posix()).replace("\\", "/"))
                if name.is_absolute() or text.anchor or ".." in name.parts:
                    continue
                if self.tree.is_file(file := Path(os.path.normpath(folder / text))):
                    self._add(str(name), file)
                    self._named.add(str(name))
                elif self.tree.revision and FileTree().is_file(file):
                    notify(
                        f"{nearby(file)} is not in {self.tree.revision}, which plays without it."
                    )
        return [folder for _, folder in inner]

    def add_module(self, module: str, also: Iterable[Path] = ()) -> bool:
        """Whether that has brought in another file."""
        parts = module.split(".")
        before = len(self.files)
        self.imported.add(parts[0])
        if parts[0] not in RESERVED and parts[0].isidentifier():
            others = [] if self.confined else _own_homes(parts[0])
            packages = (one for one in self.root.parents if self._is_package(one / parts[0]))
            for home in [*self._homes, *also, *([] if others is None else [*others, *packages])]:
                if self._add_parts(parts, PurePosixPath(), home):
                    break
        return len(self.files) > before

    def _is_package(self, folder: Path) -> bool:
        """Whether the root lies in this package."""
        return self.root.is_relative_to(folder) and self.tree.is_file(folder / "__init__.py")

    def _add_parts(self, parts: list[str], above: PurePosixPath, home: Path) -> bool:
        found = False
        for depth in range(1, len(parts) + 1):
            names = ("/".join(parts[:depth]) + ending for ending in _ENDINGS)
            if name := next((one for one in names if self.tree.is_file(home / one)), None):
                self.follow(str(above / name), home / name)
                found = True
        if parts[-1] == "*" and found and self.tree.is_folder(folder := home.joinpath(*parts[:-1])):
            for name in self.tree.below(folder):  # Its `__all__` may name any of them.
                if name.endswith(".py") and "/" not in name:
                    self.follow(str(above.joinpath(*parts[:-1], name)), folder / name)
        return found

    def input(
        self, parameter: str, marked: Any, base: Path | None, given: bool
    ) -> tuple[Input | None, Bundle]:
        """A parameter's files. A default needs none if they are the plugin's own, or not there."""
        files: Bundle = {}

        def seal(text: str) -> str:
            paths = [self._resolved(text, base or Path.cwd()), self._resolved(text, self.root)]
            paths = paths if given else paths[::-1]
            tree = self.tree
            path = next((one for one in paths if tree.is_file(one) or tree.is_folder(one)), None)
            if path is None and (given or (tree.revision and any(map(Path.exists, paths)))):
                where = f" in revision {quoted(tree.revision)}" if tree.revision else ""
                raise InputError(f"there is no file {nearby(paths[0])}{where}")
            own = any(Path(text) in (Path(name), *Path(name).parents) for name in self.files)
            if path is None or (not given and (own or self.confined)):
                return MARK + text
            inner = tree.below(path) if tree.is_folder(path) else {"": tree.file(path)}
            require_small(nearby(path), {one or "it": file.size for one, file in inner.items()})
            name = f".inputs/{parameter}/{len(files)}/{path.name}"
            if path.is_relative_to(self.root):  # It keeps its place among the files beside it.
                name = path.relative_to(self.root).as_posix()
            files.update({str(PurePosixPath(name, one)): file for one, file in inner.items()})
            return MARK + name

        value = with_paths(marked, seal)
        if not (files or given):
            return None, {}
        return Input(value=value, files=listing_of(files)), files

    @staticmethod
    def _resolved(text: str, base: Path) -> Path:
        """A link keeps its own name, which may tell the kind of file."""
        path = Path(os.path.normpath(base / Path(text).expanduser()))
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
            return (
                beside and bool(path.suffix or path.parent.parts) and str(file) not in self._named
            )

        return {
            name: file
            for name, file in self.files.items()
            if name.endswith(".py")
            or not any(is_alternative(PurePosixPath(name), path) for path in paths)
        }
