"""The manual's examples, run in an empty folder. The README's are run with the built wheel.

A Python or TOML block whose first line is a comment with a file name is saved under that name.
Other Python blocks are run, and so are the lines of shell blocks that use tourney, python or git.
A text block shows what the last command before it prints.
"""

import os
import re
import runpy
import shlex
import subprocess
import sys
import zipfile
from functools import partial
from pathlib import Path

import pytest

from tests.support.mock_model import mock_model
from tests.support.plugins import ROOT

pytestmark = pytest.mark.slow
WITH_EXAMPLES = ["write-a-strategy", "search-and-learn", "leagues", "other-languages", "isolation"]
WITH_EXAMPLES += [
    "grids",
    "analysis",
    "entrants",
    pytest.param("slow-players", marks=pytest.mark.xdist_group("skill")),
]
WITH_EXAMPLES += [pytest.param("exploits", marks=pytest.mark.xdist_group("pytorch"))]


@pytest.fixture(autouse=True)
def _as_a_user(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    for name in ("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME", "EMAIL"):
        monkeypatch.setenv(name, "author")


def printed_by(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, (command, done.stdout, done.stderr)
    return done.stdout


def in_a_shell(line):
    return printed_by("sh", "-c", line)


def shortened(line):
    """On new deals a gate would fail now and then, and near twins would play for minutes."""
    limit = "" if "--games" in line else "--games 200 "
    return line.replace("tourney compare ", f"tourney compare --seed 0 {limit}")


def follow(page, shell, python):
    printed = []
    text = (ROOT / page).read_text("utf-8")
    for language, block in re.findall(r"(?ms)^```(python|toml|sh|yaml|text)\n(.*?)^```", text):
        if language in ("sh", "yaml"):
            lines = re.findall(r"(?m)^(?:\.venv/bin/| *- run: )?((?:tourney|python|git) .*)", block)
            printed += [shell(shortened(line)) for line in lines]
        elif language == "text" and page != "docs/other-languages.md":  # That one is a dialogue.
            said = [line.split() for line in printed[-1].splitlines()]
            assert [line for line in block.splitlines() if line.split() not in said] == []
        elif named := re.match(r"# (\S+\.(?:py|toml))\n", block):
            Path(named[1]).write_text(block)
        elif language == "python":
            printed.append(python(block))
    assert printed


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_every_example_runs(cli, capsys, monkeypatch, blank_plots, name):
    """Our command and the Python blocks run in this process, which has loaded its libraries."""
    monkeypatch.setattr("tourney.effects.planner.SHORT_MOVES", 0)

    def python(block):
        Path("example.py").write_text(block)
        runpy.run_path("example.py", run_name="__main__")
        return capsys.readouterr().out

    def shell(line):
        if not line.startswith("tourney "):
            return in_a_shell(line)
        done = cli(*shlex.split(os.path.expandvars(line), comments=True)[1:])
        assert done.exit_code == 0, (line, done.output)
        return done.stdout

    with mock_model(illegal=0.04) as mock:
        monkeypatch.setenv("MODEL_URL", mock.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        follow(f"docs/{name}.md", shell, python)


def test_the_wheel_has_every_file_and_runs_the_readme(tmp_path_factory, monkeypatch):
    scratch = tmp_path_factory.mktemp("wheel")
    printed_by(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", scratch, ROOT)
    wheel, site = next(scratch.glob("*.whl")), scratch / "site"
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert packed == {
        "tourney/" + file.relative_to(ROOT).as_posix().removeprefix("tourney/")
        for folder in ("tourney", "strategies", "configs")
        for file in (ROOT / folder).rglob("*")
        if file.is_file() and "__pycache__" not in file.parts and not file.name.startswith(".")
    }
    printed_by(sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "-t", site, wheel)
    before = set(site.rglob("*"))
    monkeypatch.setenv("PATH", str(site / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    assert str(site) in in_a_shell("python -c 'import tourney; print(tourney.__file__)'")
    follow("README.md", in_a_shell, partial(printed_by, sys.executable, "-c"))
    # Nothing is written into the installation, so it may be read-only.
    assert set(site.rglob("*")) == before
