"""Somebody's work as it was handed in, tidied into the files that matter."""

import re

from tourney.entrants.archives import ARCHIVE, Item, in_archive, unpacking
from tourney.entrants.files import MAX_FILES, Bundle, File
from tourney.entrants.notebooks.cells import as_module
from tourney.errors import InputError
from tourney.messages import quoted

MAX_BYTES = 50_000_000
MAX_NESTING = 3  # Archives within archives.
_FOLDERS = re.compile(r"\..*|__MACOSX|__pycache__|tests?|site-packages|.*:.*", re.IGNORECASE)
_FILES = re.compile(
    r"\..*|.*:.*|Thumbs\.db|desktop\.ini|(test_.*|.*_test|conftest|tests?)\.py"
    r"|.*\.(pyc|pdf|docx?|pptx?|odt|mp4|mov)",
    re.IGNORECASE,
)
_CODE = re.compile(r"(?i).*(\.py|\.ipynb|(^|/)bot\.toml)")


def is_notebook(name: str) -> bool:
    return name.lower().endswith(".ipynb")


def is_packed(name: str) -> bool:
    return is_notebook(name) or bool(ARCHIVE.search(name))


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
        self.files: Bundle = {}
        self.unreadable: dict[str, InputError] = {}
        """Notebooks, with the cause."""
        self.notebooks: dict[str, str] = {}
        """By the name of the module that each has become."""
        self._bytes = self._count = 0
        names = [one.name for one in items if not one.parts[-1].startswith(".")]
        self.handed_in = (
            ", ".join([*names[:5], "..."] if names[5:] else names) or "the empty folder"
        )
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
        for item in sorted(wanted, key=lambda item: is_notebook(item.name)):
            name = above + item.name
            with unpacking(name):
                content = item.read()
            if ARCHIVE.search(name):
                self._open(name, content, nesting + 1)
            elif is_notebook(name):
                self._convert(name, content)
            else:
                name = re.sub(r"(?i)\.py$|(?<![^/])bot\.toml$", lambda end: end[0].lower(), name)
                self.files[name] = File.of(content, item.runnable)

    def _open(self, name: str, content: bytes, nesting: int) -> None:
        if nesting > MAX_NESTING:
            raise InputError(f"archives lie within each other more than {MAX_NESTING} deep.")
        before = dict(self.files)
        self._read(in_archive(name, content), f"{ARCHIVE.sub('', name)}/", nesting)
        if not any(map(_CODE.fullmatch, self.files.keys() - before | self.unreadable.keys())):
            self.files = before | {name: File.of(content)}  # It is data, such as a trained model.

    def _convert(self, name: str, content: bytes) -> None:
        try:
            code, written = as_module(content)
        except InputError as error:
            self.unreadable[name] = InputError(f"{name}: {error}.")
            return
        folder = name[: name.rfind("/") + 1]
        self.files |= {folder + file: File.of(text.encode()) for file, text in written.items()}
        module = f"{name[:-6]}.py"
        module = f"{name[:-6]}_ipynb.py" if module in self.files else module
        self.files[module] = File.of(code)
        self.notebooks[module] = name
