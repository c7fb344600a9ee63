"""Files as git would check a revision out. It changes nothing there, and never fetches."""

import os
import re
import subprocess
from collections.abc import Iterable
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import unquote

from tourney.entrants.file_trees import FileTree, Status, expanded, folders_of
from tourney.entrants.files import File
from tourney.entrants.surroundings import FOLDER
from tourney.errors import InputError
from tourney.machine import Scratch
from tourney.messages import nearby, printable, quoted

# A git hook is given these, and they only hold in the folder where it starts.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")
_NO_FETCHING = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none", "GIT_LFS_SKIP_SMUDGE": "1"}
_LINK, _SUBMODULE = "120000", "160000"
_POINTER = re.compile(rb"version https://git-lfs\.github\.com/spec/v1\s+oid sha256:([0-9a-f]{64})")
_MOST_LINKS = 20


def split_revision(text: str, base: Path | None) -> tuple[str, str | None]:
    """The path and the revision. An @ that is part of a real file's or folder's name stays so."""
    for sign in re.finditer(r"(?<=.)@(?=([^/\\]*))", text):
        if not os.path.lexists((base or Path()) / expanded(text[: sign.end(1)])):
            return text[: sign.start()], text[sign.end() :].strip()
    return text, None


def _git(folder: Path, *words: str, failure: str = "", **variables: str) -> str:
    """Without a `failure`, it gives nothing if git fails."""
    own = {key: value for key, value in os.environ.items() if key not in _HOOK_VARIABLES}
    command = ["git", "-C", str(folder), *words]
    try:
        done = subprocess.run(
            command, input=b"", capture_output=True, env=own | _NO_FETCHING | variables
        )
    except FileNotFoundError:
        raise InputError("a revision needs git, which is not installed") from None
    # A filter that is not marked as required can fail, and git then only says so.
    if failure and (done.returncode or b"external filter" in done.stderr):
        said = printable(done.stderr.decode(errors="replace").strip().partition("\n")[0])
        raise InputError(f"{failure} Git says: {said}" if said else failure)
    return os.fsdecode(done.stdout)


class Revision(FileTree):
    """The repository around `path`, as it was. What git ignores is as the disk has it."""

    def __init__(self, path: Path, revision: str) -> None:
        super().__init__()
        folder = next(place for place in (path, *path.parents) if place.is_dir())
        nowhere = (
            f"{nearby(path)} is in no git repository that can be read, so it has no revisions."
        )
        asked = ["--is-shallow-repository", "--show-toplevel", "--git-common-dir"]
        shallow, top, objects = _git(folder, "rev-parse", *asked, failure=nowhere).splitlines()
        unknown = f"the repository of {nearby(path)} has no revision {quoted(revision)}."
        if shallow == "true":
            unknown += (
                " It is a shallow clone, and nothing is fetched. Run `git fetch --unshallow`, or "
                "in GitHub Actions set `fetch-depth: 0`."
            )
        words = ["rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"]
        self.revision = revision
        self.commit = _git(folder, *words, failure=unknown).strip()
        self._top = top_folder = Path(top).resolve()
        storage = _git(folder, "config", "--default", "lfs", "lfs.storage")
        self._large_files = (folder / objects / storage.strip() / "objects").resolve()
        listing = _git(top_folder, "ls-tree", "-rlz", self.commit, failure=self._lacking(path))
        lines = (line.split("\t", 1) for line in listing.split("\0") if line)
        self._entries = {top_folder / name: about.split() for about, name in lines}
        self._folders = folders_of(self._entries)
        others = _git(top_folder, "ls-files", "-oiz", "--exclude-standard", "--directory")
        self._ignored = {top_folder / name for name in others.split("\0") if name}
        self._ignored.add(top_folder / ".git")
        self._around_ignored = folders_of(self._ignored)
        self._submodules: dict[Path, Revision] = {}
        self._scratch = Scratch()

    def _lacking(self, path: Path) -> str:
        return f"this clone lacks {nearby(path)} of {self.commit[:12]}, and nothing is fetched."

    def _followed(self, path: Path) -> tuple["Revision", Path]:
        """With the revision's own links resolved, and the repository that it then lies in."""
        for _ in range(_MOST_LINKS):
            entry = next((one for one in (path, *path.parents) if one in self._entries), path)
            mode, _, identity, _ = self._entries.get(entry, [""] * 4)
            if mode == _SUBMODULE and (entry / ".git").exists():
                if entry not in self._submodules:
                    self._submodules[entry] = Revision(entry, identity)
                return self._submodules[entry]._followed(path)
            if mode != _LINK:
                break
            target = _git(self._top, "cat-file", "blob", identity, failure=self._lacking(entry))
            path = Path(os.path.normpath(entry.parent / target / path.relative_to(entry)))
        return self, path

    def link(self, path: Path) -> Path | None:
        return self._followed(path)[1] if self._entries.get(path, [""])[0] == _LINK else None

    def is_ignored(self, path: Path) -> bool:
        tree, path = self._followed(path)
        return path not in tree._entries and not tree._ignored.isdisjoint((path, *path.parents))

    def status(self, path: Path) -> Status | None:
        tree, path = self._followed(path)
        on_disk = super().status(path)
        if path in tree._entries:
            size = tree._entries[path][3]
            return (on_disk or Status(0))._replace(size=int(size) if size.isdigit() else FOLDER)
        if path in tree._folders or path in tree._around_ignored:
            return Status(FOLDER)
        return on_disk if tree._top not in path.parents or tree.is_ignored(path) else None

    def entries(self, folder: Path) -> list[str]:
        tree, folder = self._followed(folder)
        names = {*super().entries(folder), *tree._folders.get(folder, ())}
        return sorted(name for name in names if self.status(folder / name))

    def require_known(self, path: Path) -> None:
        tree, path = self._followed(path)
        for entry in (one for one in (path, *path.parents) if one in tree._entries):
            if tree._entries[entry][0] == _SUBMODULE:
                advice = "It is a submodule: run `git submodule update --init --recursive`."
                raise InputError(f"{tree._lacking(entry)} {advice}")

    def require_not_installed(self, packages: Iterable[str]) -> None:
        """Both sides would import the one copy that pip has made."""
        for name in set(packages) - {"rummy-tourney"}:
            source = unquote(distribution(name).read_text("direct_url.json") or "")
            spelt = re.sub(r"[-_.]", "[-_.]", name)
            named = f"(^|[ (,])name *= *[\"']?{spelt}([\"']| *$)"
            projects = ("*pyproject.toml", "*setup.cfg", "*setup.py")
            if re.search(re.escape(self._top.as_posix()) + r'("|/(?!\.))', source) or _git(
                self._top, "grep", "-liE", named, self.commit, "--", *projects
            ):
                raise InputError(
                    f"{name} was installed from this repository, so every revision would play with "
                    "that one copy of it. Install it with `pip install -e`, or uninstall it."
                )

    def file(self, path: Path) -> File:
        tree, path = self._followed(path)
        if path in tree._entries and path not in self._files:
            self._files[path] = tree._checked_out(path)
        return super().file(path)

    def _checked_out(self, path: Path) -> File:
        """Through an index of our own, with the filters that the revision's attributes name."""
        failure = self._lacking(path)
        index = {"GIT_INDEX_FILE": str(self._scratch.path / "index")}
        if not (files := self._scratch.path / "files").exists():
            _git(self._top, "read-tree", self.commit, failure=failure, **index)
            files.mkdir()
        # A filter may be a script in the working tree, but git would take its attributes too.
        changed = _git(self._top, "diff-index", self.commit, "--", "*.gitattributes")
        where = ["--work-tree", str(files)] if changed else []
        name = path.relative_to(self._top).as_posix()
        words = ["checkout-index", "-f", f"--prefix={files}/"]
        _git(self._top, *where, *words, "--", name, failure=failure, **index)
        found = File.at(files / name)
        if pointer := _POINTER.match(next(found.chunks(), b"")):
            sha256 = pointer[1].decode()
            if not (stored := self._large_files / sha256[:2] / sha256[2:4] / sha256).is_file():
                advice = f"It is in Git LFS: run `git lfs fetch origin {self.commit[:12]}`."
                raise InputError(f"{failure} {advice}")
            found = File.at(stored)
        return found.with_run_bit(self._entries[path][0].endswith("755"))
