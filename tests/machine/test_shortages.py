"""What the machine lacks is never a score."""

import errno
import os
import resource
import shutil
import socket
import tempfile
from functools import partial
from itertools import count
from pathlib import Path

import pytest

import tourney
from tests.support import processes
from tests.support.exports import IDLE_PROGRAM, POINTS
from tests.support.plugins import batched, plugin
from tourney import RunError
from tourney.children import posix
from tourney.entrants.files import File

LEAGUE = {"panel": "novice", "max_games": 4, "rounds": 1, "final": 0, "seed": 1, "workers": 0}
LEAGUE |= {"report": False, "progress": False}
LACKS = {
    "space": (OSError(errno.ENOSPC, "No space left on device"), "Make room"),
    "files": (OSError(errno.EMFILE, "Too many open files"), "ulimit -n"),
    "processes": (OSError(errno.EAGAIN, "Resource temporarily unavailable"), "ulimit -u"),
    "memory": (MemoryError(), "Free some memory"),
}
PLACES = {
    "making a scratch folder": (tempfile, "mkdtemp"),
    "reading its files": (Path, "read_bytes"),
    "writing a working copy": (File, "write"),
    "copying that for the sandbox": (shutil, "copy2"),
    "making pipes": (os, "pipe"),
    "asking for a process": (socket, "send_fds"),
    "feeding it": (posix.Process, "send"),
    "hearing it": (posix.Process, "receive"),
}

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("with_a_sandbox")]


def write_class():
    many = Path(batched("many.py", "return turns.best_plays(turns.points)")).read_text()
    works = {"plain": {"bot.py": POINTS}, "many": {"bot.py": many}, "program": IDLE_PROGRAM}
    for student, files in works.items():
        for name, text in files.items():
            Path("class", student).mkdir(parents=True, exist_ok=True)
            Path("class", student, name).write_text(text)


def marks(folder):
    return tourney.league(folder, submissions="class", **LEAGUE).standings


def lacking(patch, place, first, error):
    """From its `first` call on, the function fails. Gives a count of the calls."""
    usual = getattr(*PLACES[place])
    calls = count()

    def short(*given, **named):
        if next(calls) >= first:
            raise error
        return usual(*given, **named)

    patch.setattr(*PLACES[place], short)
    return calls


@pytest.mark.parametrize("place", PLACES)
def test_a_lack_stops_the_job_and_leaves_no_trace_in_the_marks(place, monkeypatch):
    write_class()
    marks("warm")
    with monkeypatch.context() as patch:
        calls = lacking(patch, place, float("inf"), None)
        clean = marks("clean")
    assert set(clean["status"]) == {"ranked"}
    # The lacks begin at the start, while the work is read, and early and late in play.
    last = next(calls) - 1
    for share, (name, (error, advice)) in zip((0, 0.2, 0.5, 0.8), LACKS.items(), strict=True):
        with monkeypatch.context() as patch:
            lacking(patch, place, int(share * last), error)
            with pytest.raises(RunError, match=advice):
                marks(name)
        assert marks(name).equals(clean)


def test_an_entrant_that_meets_a_full_disk_is_not_blamed_but_cannot_claim_one(run, monkeypatch):
    file = plugin("a.py", "if turn.number < 2:\n    raise OSError(28, 'No space left on device')")
    assert run(file, "novice", isolation="sandbox").rounds["faults"].any()
    usual = tempfile.TemporaryFile

    def full(**named):
        if "dir" in named:
            raise LACKS["space"][0]
        return usual(**named)

    monkeypatch.setattr(tempfile, "TemporaryFile", full)
    with pytest.raises(RunError, match="No space left"):
        run(file, "novice", isolation="sandbox", out="r")
    assert not processes.parts("r")


@pytest.mark.parametrize(
    ("limit", "size", "deed", "advice"),
    [
        ("RLIMIT_FSIZE", 200_000, "open('big', 'wb').write(bytes(300_000))", "ulimit -f"),
        ("RLIMIT_AS", 4 * 2**30, "import mmap; mmap.mmap(-1, 2**32)", "ulimit -v"),
        ("RLIMIT_AS", 2**29, "pass", "ulimit -v"),
    ],
)
def test_a_large_request_that_meets_a_limit_is_not_scored(limit, size, deed, advice):
    file = plugin("a.py", f"if turn.round:\n    {deed}")
    lower = partial(resource.setrlimit, getattr(resource, limit), (size, size))
    words = ["run", "-s", file, "-s", "novice", "--games", 8, "--out", "r"]
    done = processes.tourney(*words, preexec_fn=lower)
    assert (done.returncode, advice in done.stderr) == (1, True), done.stderr
    assert not processes.parts("r")


def limited(files):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (files, files))}


def test_a_class_is_marked_alike_after_a_real_lack_of_files():
    for number in range(4):
        Path(f"class/s{number}").mkdir(parents=True)
        Path(f"class/s{number}/bot.py").write_text(f"# {number}\n{POINTS}")
    words = ["league", "m", "--submissions", "class", "--max-games", 16, "--rounds", 1]
    done = processes.tourney(*words, **limited(24))
    assert (done.returncode, "ulimit -n" in done.stderr) == (1, True)
    standings = tourney.league("m", submissions="class", report=False).standings
    assert (standings["rating"].nunique(), set(standings["status"])) == (1, {"ranked"})
