import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.plugins import plugin


def python(code):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout


def test_help_loads_no_heavy_library():
    code = "import sys; from tourney.cli.app import app; app(['--help'], standalone_mode=False)\n"
    shown = python(
        code
        + "print({'numpy', 'numba', 'pandas', 'ray', 'matplotlib', 'pydantic'} & set(sys.modules))"
    )
    assert shown.endswith("set()\n")


@pytest.mark.slow
def test_using_the_package_changes_no_global_setting():
    code = """
import gc, os, sys, logging, random, numba, matplotlib as mpl
import rich.style  # Importing it draws one random number.
from signal import getsignal
def settings():
    plotting = {key: str(mpl.rcParams._get(key)) for key in mpl.rcParams}
    process = dict(os.environ), sys.path[:], logging.root.handlers[:], getsignal(15)
    return process, random.getstate(), plotting, numba.config.CACHE_DIR, gc.isenabled()
before = settings()
from tourney import *
run(strategies=["random"], games=2, workers=0).plot()
print(before == settings(), "ray" in sys.modules, "matplotlib.pyplot" in sys.modules)
"""
    assert python(code) == "True False False\n"


def test_solve_shows_before_and_after(cli):
    words = ["solve", "--rack", "Red 7, 2y", "--table", "r4-6 | b1 j b3"]
    assert cli(*words).stdout.splitlines() == [
        "Before",
        "  table  r4 r5 r6, b1 j=b2 b3",
        "  rack   r7 o2",
        "Lay 1 tile, worth 7: r7",
        "After",
        "  table  r4 r5 r6 r7   <- changed",
        "         b1 j=b2 b3",
        "  rack   o2",
    ]
    assert json.loads(cli(*words, "--json").stdout)["table"] == [
        ["r4", "r5", "r6", "r7"],
        ["b1", "j=b2", "b3"],
    ]


def test_strategies_lists_summaries_parameters_and_origins(cli):
    plugin("strategies/a.py", fields="depth: float = 2")
    shown = cli("strategies").stdout
    assert f"mine  ({Path('strategies/a.py')})\n    depth=2\n" in shown
    assert "most-tiles  (bundled)\n    Lays as many tiles as it can.\n" in shown


def test_rerun_plays_the_stored_strategies_again_even_without_stored_moves(cli, run):
    recorded, bare = (
        run(plugin("a.py"), "random", record_moves=record).path for record in (True, False)
    )
    plugin("a.py", "return None")
    assert "--rerun" in cli("replay", bare, "--game", 3).stderr
    assert (
        cli("replay", bare, "--game", 3, "--rerun").stdout
        == cli("replay", recorded, "--game", 3).stdout
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["run", "dual"], 'Did you mean "duel"?'),
        (["run", "-s", "nowhere.py"], "there is no file"),
        (["run", "-s", "random", "--games", "many"], 'games: "many" must be a whole number'),
        (["run", "-s", "random", "--plugins", "nowhere"], "there is no file or folder"),
        (["run", "-s", "random", "--workers", "0", "--address", "auto"], "Give one of them"),
        (["compare", "random", "novice", "--margin", "-1"], "margin:"),
        (["report", "nowhere"], "is not a run folder"),
        (["resume", "."], "is not a run folder"),
        (["replay", "r", "--game", "20"], "numbered 0 to 19"),
        (["solve", "--rack", "r1", "--maximize", "point"], 'Did you mean "points"?'),
    ],
)
def test_bad_input_exits_with_2(cli, run, words, message):
    run("random", out="r")
    done = cli(*words)
    assert (done.exit_code, done.stdout, message in done.stderr) == (2, "", True), done.stderr
