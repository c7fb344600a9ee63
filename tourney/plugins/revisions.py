"""Plugins as they stood in a git revision. Git only reads its objects, and never fetches."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

from tourney.errors import InputError
from tourney.messages import nearby, notify, printable, quoted
from tourney.plugins.bundle import Bundle, require_small, write_bundles

# A git hook is given these, and they only hold in the folder where it starts.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")
_NO_FETCHING = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_RUNNABLE, _LINK = "100755", "120000"


def split_revision(text: str, base: Path | None) -> tuple[str, str | None]:
    """The path and the revision. An @ that is part of a real file's or folder's name stays so."""
    for sign in re.finditer(r"(?<=.)@(?=([^/\\]*))", text):
        if not os.path.lexists((base or Path()) / os.path.expanduser(text[: sign.end(1)])):  # noqa: PTH111
            return text[: sign.start()], text[sign.end() :].strip()
    return text, None


def _git(folder: Path, *words: str, given: bytes = b"", failure: str = "") -> bytes:
    own = {key: value for key, value in os.environ.items() if key not in _HOOK_VARIABLES}
    command = ["git", "--literal-pathspecs", "-C", str(folder), *words]
    try:
        done = subprocess.run(command, input=given, capture_output=True, env=own | _NO_FETCHING)
    except FileNotFoundError:
        raise InputError("a revision needs git, which is not installed") from None
    if done.returncode:
        said = printable(done.stderr.decode(errors="replace").strip().partition("\n")[0])
        raise InputError(failure + f" Git says: {said}" * bool(said))
    return done.stdout


def _commit(folder: Path, revision: str, shown: Path) -> str:
    nowhere = f"{shown} is in no git repository that can be read, so it has no revisions."
    shallow = _git(folder, "rev-parse", "--is-shallow-repository", failure=nowhere)
    unknown = f"the repository of {shown} has no revision {quoted(revision)}."
    if shallow.strip() == b"true":
        unknown += (
            " It is a shallow clone, and nothing is fetched. Run `git fetch --unshallow`, or in "
            "GitHub Actions set `fetch-depth: 0`."
        )
    words = ["rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"]
    return _git(folder, *words, failure=unknown).decode().strip()


def _files(folder: Path, plugin: Path, commit: str) -> Bundle:
    """The plugin's files, by their paths from `folder`."""
    lacking = (
        f"this clone lacks files of {nearby(plugin)} in {commit[:12]}, and nothing is fetched."
    )
    inner = plugin.relative_to(folder).as_posix()
    listing = _git(folder, "ls-tree", "-r", "-z", "-l", commit, "--", inner, failure=lacking)
    entries = {}
    for line in filter(None, os.fsdecode(listing).split("\0")):
        about, name = line.split("\t", 1)
        if not any(part.startswith(".") for part in Path(name).relative_to(inner).parts):
            entries[name] = about.split()
    sizes = [int(size) for *_, size in entries.values() if size.isdigit()]
    require_small(nearby(plugin), len(sizes), sum(sizes))
    prefix = os.fsdecode(_git(folder, "rev-parse", "--show-prefix")).rstrip("\n")
    asked = "".join(
        f"{commit}:{prefix}{name}\n" if mode == _LINK else f"{identity}\n"
        for name, (mode, _, identity, _) in entries.items()
    )
    words = ["cat-file", "--batch", "--follow-symlinks"]
    answers = BytesIO(_git(folder, *words, given=os.fsencode(asked), failure=lacking))
    files = {}
    for name in entries:
        *_, kind, size = answers.readline().split()
        content = answers.read(int(size) + 1)[:-1] if size.isdigit() else b""
        if kind == b"blob":
            files[name] = content
        else:
            notify(f"{printable(name)} is no file of revision {commit[:12]}, and is left out.")
    return Bundle(files, frozenset(name for name in files if entries[name][0] == _RUNNABLE))


@contextmanager
def copy_at(plugin: Path, revision: str) -> Iterator[tuple[Path, str]]:
    """A scratch copy of a file or folder as it was then, if it was there at all, and the commit."""
    folder = next(place for place in (plugin, *plugin.parents) if place.is_dir())
    commit = _commit(folder, revision, nearby(plugin))
    with tempfile.TemporaryDirectory(prefix="tourney-") as scratch:
        home = Path(scratch).resolve()
        write_bundles({folder.name: _files(folder, plugin, commit)}, home)
        yield home / folder.name / plugin.relative_to(folder), commit
