"""Files as they stood in a git revision. Git only reads its objects, and never fetches."""

import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from tourney.entrants.file_trees import FileTree
from tourney.entrants.files import File
from tourney.errors import InputError
from tourney.messages import nearby, printable, quoted

# A git hook is given these, and they only hold in the folder where it starts.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")
_NO_FETCHING = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_RUNNABLE, _LINK, _SUBMODULE = "100755", "120000", "160000"
_POINTER = re.compile(rb"version https://git-lfs\.github\.com/spec/v1\s+oid sha256:([0-9a-f]{64})")
_MOST_LINKS = 20


def split_revision(text: str, base: Path | None) -> tuple[str, str | None]:
    """The path and the revision. An @ that is part of a real file's or folder's name stays so."""
    for sign in re.finditer(r"(?<=.)@(?=([^/\\]*))", text):
        if not os.path.lexists((base or Path()) / os.path.expanduser(text[: sign.end(1)])):  # noqa: PTH111
            return text[: sign.start()], text[sign.end() :].strip()
    return text, None


def _git(folder: Path, *words: str, failure: str = "") -> bytes:
    own = {key: value for key, value in os.environ.items() if key not in _HOOK_VARIABLES}
    command = ["git", "-C", str(folder), *words]
    try:
        done = subprocess.run(command, input=b"", capture_output=True, env=own | _NO_FETCHING)
    except FileNotFoundError:
        raise InputError("a revision needs git, which is not installed") from None
    if done.returncode:
        said = printable(done.stderr.decode(errors="replace").strip().partition("\n")[0])
        raise InputError(f"{failure} Git says: {said}" if said else failure)
    return done.stdout


class Revision(FileTree):
    """The repository around `path`, as it was. What lies outside it is as the disk has it."""

    def __init__(self, path: Path, revision: str) -> None:
        super().__init__()
        folder = next(place for place in (path, *path.parents) if place.is_dir())
        nowhere = (
            f"{nearby(path)} is in no git repository that can be read, so it has no revisions."
        )
        asked = ["--is-shallow-repository", "--show-toplevel", "--git-common-dir"]
        said = _git(folder, "rev-parse", *asked, failure=nowhere)
        shallow, top, objects = os.fsdecode(said).splitlines()
        unknown = f"the repository of {nearby(path)} has no revision {quoted(revision)}."
        if shallow == "true":
            unknown += (
                " It is a shallow clone, and nothing is fetched. Run `git fetch --unshallow`, or "
                "in GitHub Actions set `fetch-depth: 0`."
            )
        words = ["rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"]
        self.revision = revision
        self.commit = _git(folder, *words, failure=unknown).decode().strip()
        self._top = Path(top).resolve()
        storage = _git(folder, "config", "--default", "lfs", "lfs.storage")
        self._large_files = (folder / objects / os.fsdecode(storage).strip() / "objects").resolve()
        listing = _git(self._top, "ls-tree", "-r", "-z", self.commit, failure=self._lacking(path))
        lines = (line.split("\t", 1) for line in os.fsdecode(listing).split("\0") if line)
        self._entries = {self._top / name: about.split()[::2] for about, name in lines}
        self._folders = {parent for file in self._entries for parent in file.parents}

    def _lacking(self, path: Path) -> str:
        return f"this clone lacks {nearby(path)} of {self.commit[:12]}, and nothing is fetched."

    def _blob(self, path: Path) -> bytes:
        identity = self._entries[path][1]
        return _git(self._top, "cat-file", "blob", identity, failure=self._lacking(path))

    def _followed(self, path: Path) -> Path:
        """With the revision's own links resolved."""
        for _ in range(_MOST_LINKS):
            entry = next((one for one in (path, *path.parents) if one in self._entries), path)
            mode = self._entries.get(entry, [""])[0]
            if mode == _SUBMODULE:
                raise InputError(f"{nearby(entry)} is a submodule, which cannot be sealed")
            if mode != _LINK:
                break
            target = entry.parent / os.fsdecode(self._blob(entry)) / path.relative_to(entry)
            path = Path(os.path.normpath(target))
        return path

    def is_file(self, path: Path) -> bool:
        path = self._followed(path)
        return path in self._entries if self._top in path.parents else super().is_file(path)

    def is_folder(self, path: Path) -> bool:
        path = self._followed(path)
        return path in self._folders if self._top in path.parents else super().is_folder(path)

    def file(self, path: Path) -> File:
        if not self.is_file(path):
            raise InputError(f"{nearby(path)} is no file of revision {quoted(self.revision)}")
        path = self._followed(path)
        if path in self._entries and path not in self._files:
            content = self._blob(path)
            pointer = _POINTER.match(content)
            found = self._large(path, pointer[1].decode()) if pointer else File.of(content)
            found.runnable = self._entries[path][0] == _RUNNABLE
            self._files[path] = found
        return super().file(path)

    def _large(self, path: Path, sha256: str) -> File:
        stored = self._large_files / sha256[:2] / sha256[2:4] / sha256
        if not stored.is_file():
            advice = f"It is in Git LFS: run `git lfs fetch origin {self.commit[:12]}`."
            raise InputError(f"{self._lacking(path)} {advice}")
        return File.at(stored)

    def _sizes(self, folder: Path, depth: int = 0) -> Iterator[tuple[Path, int]]:
        real = self._followed(folder)
        if not real.is_relative_to(self._top):
            yield from super()._sizes(folder)
        for entry in (entry for entry in self._entries if real in entry.parents):
            inner = entry.relative_to(real)
            if any(part.startswith(".") or part == "__pycache__" for part in inner.parts):
                continue
            if self.is_folder(entry) and depth < _MOST_LINKS:
                yield from self._sizes(folder / inner, depth + 1)
            else:
                yield folder / inner, self.file(entry).size
