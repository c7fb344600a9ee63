"""One student's work: the files that matter, and the one strategy among them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from tourney.children.terms import Terms
from tourney.errors import BrokenStrategy, InputError
from tourney.messages import printable, quoted
from tourney.plugins.bundle import MAX_BYTES, MAX_FILES, Bundle, working_copies
from tourney.plugins.candidates import Candidate, in_bot_file, in_file
from tourney.plugins.catalogue import NoStrategy
from tourney.plugins.programs.bot_file import BOT_FILE
from tourney.plugins.submissions.archives import ARCHIVE, Item, in_archive, unpacking
from tourney.plugins.submissions.notebooks import as_module
from tourney.plugins.tracebacks import MissingFile

MAX_NESTING = 3  # Archives within archives.
MAX_TRIED = 10  # Files that are imported.
_FOLDERS = re.compile(r"\..*|__MACOSX|__pycache__|tests?|site-packages|.*:.*", re.IGNORECASE)
_FILES = re.compile(
    r"\..*|.*:.*|Thumbs\.db|desktop\.ini|(test_.*|.*_test|conftest|tests?)\.py"
    r"|.*\.(pyc|pdf|docx?|pptx?|odt|mp4|mov)",
    re.IGNORECASE,
)
_CODE = re.compile(r"(?i).*(\.py|\.ipynb|(^|/)bot\.toml)")


def _wanted(items: list[Item]) -> list[Item]:
    environments = {one.parts[:-1] for one in items if one.parts[-1] == "pyvenv.cfg"}
    environments |= {one.parts[:-2] for one in items if one.parts[-2:-1] == ("conda-meta",)}
    return [
        one
        for one in items
        if one.escapes
        or not (
            _FILES.fullmatch(one.parts[-1])
            or any(map(_FOLDERS.fullmatch, one.parts[:-1]))
            or any(one.parts[:depth] in environments for depth in range(1, len(one.parts)))
        )
    ]


class Work:
    """Reads the items, with inner archives opened and notebooks made into modules."""

    def __init__(self, items: list[Item]) -> None:
        self.files: dict[str, bytes] = {}
        self._runnable: set[str] = set()
        self._unreadable: dict[str, str] = {}  # Notebooks, with the cause.
        self._bytes = self._count = 0
        self._handed_in = [one.name for one in items if not one.parts[-1].startswith(".")]
        self._read(items, "", 0)

    def _read(self, items: list[Item], above: str, nesting: int) -> None:
        wanted = _wanted(items)
        self._count += len(wanted)
        self._bytes += sum(item.size for item in wanted)
        for item in wanted:
            if item.flaw:
                raise InputError(f"{quoted(above + item.name)} {item.flaw}.")
        if self._count > MAX_FILES or self._bytes > MAX_BYTES:
            raise InputError(
                f"the work has more than {MAX_FILES:,} files or {MAX_BYTES // 10**6} MB, with its "
                "archives. Hand in only what the strategy needs."
            )
        for item in sorted(wanted, key=lambda item: item.name.lower().endswith(".ipynb")):
            name = above + item.name
            with unpacking(name):
                content = item.read()
            if ARCHIVE.search(name):
                self._open(name, content, nesting + 1)
            elif name.lower().endswith(".ipynb"):
                self._convert(name, content)
            else:
                name = re.sub(r"(?i)\.py$|(?<![^/])bot\.toml$", lambda end: end[0].lower(), name)
                self.files[name] = content
                self._runnable |= {name} if item.runnable else set()

    def _open(self, name: str, content: bytes, nesting: int) -> None:
        if nesting > MAX_NESTING:
            raise InputError(f"archives lie within each other more than {MAX_NESTING} deep.")
        before = dict(self.files)
        self._read(in_archive(name, content), f"{ARCHIVE.sub('', name)}/", nesting)
        if not any(map(_CODE.fullmatch, self.files.keys() - before)):
            self.files = before | {name: content}  # It is data, such as a trained model.

    def _convert(self, name: str, content: bytes) -> None:
        module = f"{name[:-6]}.py"
        try:
            self.files[f"{name[:-6]}_ipynb.py" if module in self.files else module] = as_module(
                content
            )
        except InputError as error:
            self._unreadable[name] = f"{name}: {error}."

    def _bundle(self, folder: PurePosixPath) -> Bundle:
        inside = {
            name: PurePosixPath(name).relative_to(folder).as_posix()
            for name in self.files
            if folder in PurePosixPath(name).parents
        }
        runnable = frozenset(inside[name] for name in self._runnable & inside.keys())
        return Bundle({inside[name]: self.files[name] for name in inside}, runnable)

    def _suspects(self) -> list[PurePosixPath]:
        """The files that may hold a strategy, the shallowest first, and copies only once."""
        paths = sorted(map(PurePosixPath, self.files), key=lambda path: (len(path.parts), path))
        programs = {path.parent for path in paths if path.name == BOT_FILE}
        found: dict[object, PurePosixPath] = {}
        for path in (path for path in paths if "node_modules" not in path.parts):
            text = self.files[str(path)]
            if path.name == BOT_FILE:
                found[path] = path
            elif path.suffix == ".py" and not programs.intersection(path.parents):
                speaks_of_one = b"Strategy" in text or b"def play" in text or b"bundled" in text
                if _is_main(path) or (speaks_of_one and re.search(rb"\bclass\s+\w+\s*\(", text)):
                    same = (text, _is_main(path), self._bundle(path.parent).sha256)
                    found.setdefault(same, path)
        return list(found.values())

    def _program(self, path: PurePosixPath) -> Candidate:
        with working_copies({"plugin": self._bundle(path.parent)}) as scratch:
            try:
                found = in_bot_file(scratch / "plugin" / BOT_FILE)
            except InputError as error:
                cause = str(error).replace(str(scratch / "plugin" / BOT_FILE), str(path))
                raise BrokenStrategy(cause) from None
        return replace(found, origin=printable(str(path)), root=Path(path.parent))

    def _in_file(self, path: PurePosixPath, terms: Terms) -> list[Candidate]:
        """Its plugin is its own folder, or the nearest above it that has all that it imports."""
        if path.name == BOT_FILE:
            return [self._program(path)]
        missing = []
        for folder in path.parents[:3]:
            try:
                file = Path(path.relative_to(folder))
                origin = printable(str(path))
                return in_file(file, Path(), self._bundle(folder), terms, None, origin, True)
            except MissingFile as error:
                missing.append(error)
        raise missing[0]

    def _tried(
        self, paths: list[PurePosixPath], terms: Terms
    ) -> Iterator[tuple[str, Candidate | str]]:
        """What each strategy is called, and the strategy or why it cannot be had."""
        for path in paths:
            try:
                for found in self._in_file(path, terms):
                    yield " in ".join(filter(None, [found.source.attribute, str(path)])), found
            except InputError as error:
                yield str(path), str(error)
            except (OSError, ValueError) as error:
                cause = getattr(error, "strerror", error)
                yield str(path), f"the files beside {path} cannot be unpacked: {cause}."

    def strategy(self, terms: Terms) -> Candidate:
        suspects = self._suspects()
        mains = list(filter(_is_main, suspects))
        first = [path for path in mains if len(path.parts) == len(mains[0].parts)]
        others = [path for path in suspects if path not in first]
        found = list(self._tried(first[:MAX_TRIED], terms))
        found = found or [*self._tried(others[:MAX_TRIED], terms), *self._unreadable.items()]
        if len(found) > 1 or (not found and len(others) > MAX_TRIED):
            names = ", ".join([name for name, _ in found] or map(str, others[:MAX_TRIED]))
            raise BrokenStrategy(
                printable(f"there are several strategies: {names}. Keep one, in a file bot.py.")
            )
        if not found:
            names = ", ".join(self._handed_in[:5]) + ", ..." * (len(self._handed_in) > 5)
            raise NoStrategy(
                printable(f"there is no strategy in {names or 'the empty folder'}. ")
                + "Hand in a bot.py that defines a Strategy subclass with a play method, or a "
                "program with its bot.toml."
            )
        if isinstance(only := found[0][1], str):
            raise BrokenStrategy(printable(only, keep="\n"))
        return replace(only, unpacked=True)


def _is_main(path: PurePosixPath) -> bool:
    return path.name.lower() == "bot.py"
