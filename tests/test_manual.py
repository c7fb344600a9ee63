"""The manual's examples, run as a new user would: with the built wheel, in an empty folder.

A Python or TOML block whose first line is a comment with a file name is saved under that name.
Other Python blocks are run, and so are the lines of shell blocks that use tourney, python or git.
A text block shows what the last command before it prints.
"""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.plugins import ROOT

WITH_EXAMPLES = ["write-a-strategy", "search-and-learn", "leagues", "other-languages", "isolation"]
WITH_EXAMPLES += ["grids", "analysis", "entrants", "exploits"]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """An environment in which `tourney` is the wheel's."""
    scratch = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", scratch, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    wheel, site = next(scratch.glob("*.whl")), scratch / "site"
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"tourney"}
    assert "tourney/py.typed" in names
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--target",
        site,
        wheel,
    ]
    subprocess.run(install, check=True, capture_output=True)
    before = set(site.rglob("*"))
    paths = os.pathsep.join(
        [str(site / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]
    )
    yield os.environ | {
        "PATH": paths,
        "PYTHONPATH": str(site),
        "PYTHONDONTWRITEBYTECODE": "1",
        "GITHUB_STEP_SUMMARY": "summary.md",
        **dict.fromkeys(("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME", "EMAIL"), "author"),
    }
    # Nothing is written into the installation, so it may be read-only.
    assert set(site.rglob("*")) == before


def shortened(line):
    """On new deals a gate would fail now and then, and near twins would play for minutes."""
    limit = "" if "--games" in line else "--games 300 "
    return line.replace("tourney compare ", f"tourney compare --seed 0 {limit}")


@pytest.mark.slow
@pytest.mark.xdist_group("wheel")
@pytest.mark.parametrize("page", ["README.md", *(f"docs/{name}.md" for name in WITH_EXAMPLES)])
def test_every_example_runs(installed, page):
    printed = []

    def run(*command):
        done = subprocess.run(command, env=installed, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, (command, done.stdout, done.stderr)
        printed.append([line.split() for line in done.stdout.splitlines()])

    run(
        sys.executable,
        "-c",
        f"import tourney; assert tourney.__file__.startswith({installed['PYTHONPATH']!r})",
    )
    blocks = re.findall(
        r"(?ms)^```(python|toml|sh|yaml|text)\n(.*?)^```", (ROOT / page).read_text("utf-8")
    )
    for language, block in blocks:
        if language in ("sh", "yaml"):
            lines = r"(?m)^(?:\.venv/bin/| *- run: )?((?:tourney|python|git) .*)"
            for line in re.findall(lines, block):
                run("sh", "-c", shortened(line))
        elif language == "text" and page != "docs/other-languages.md":  # That one is a dialogue.
            assert [line for line in block.splitlines() if line.split() not in printed[-1]] == []
        elif named := re.match(r"# (\S+\.(?:py|toml))\n", block):
            Path(named[1]).write_text(block)
        elif language == "python":
            run(sys.executable, "-c", block)
    assert len(printed) > 1
