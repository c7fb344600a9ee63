"""Every command as a real process without Ray. The games must be the same on every system.

On Linux, children are started here as they are on macOS.
"""

import json
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import tourney
from tests.support import processes
from tests.support.digests import digest
from tests.support.exports import CLASS, IDLE_PROGRAM, POINTS, export, moodle
from tests.support.plugins import plugin

pytestmark = [pytest.mark.slow, pytest.mark.portable]
HERE = ["--workers", 0, "--rounds", 1, "--seed", 1]
LEAGUE = [*HERE, "--max-games", 8, "--final", 0, "--panel", "hoarder", "--panel", "novice"]


@pytest.fixture(autouse=True)
def _spawned(monkeypatch):
    monkeypatch.setenv("TOURNEY_START", "spawn")


def done(*words, status=0):
    ended = processes.tourney(*words)
    assert ended.returncode == status, ended.stderr
    return ended.stdout + ended.stderr


@pytest.mark.thorough
def test_from_a_new_strategy_to_a_comparison_and_a_replay():
    done("new", "idée")
    assert "passes" in done("check", "idée")
    done("compare", "idée", "hoarder", "--games", 20, "--isolation", "process", "--out", "c", *HERE)
    found = tourney.load("c")
    assert (digest(found), len(found.effects) > 0) == ("6bf9fd3474a758e4", True)
    assert "wins the round" in done("replay", "c", "--game", 3)


@pytest.mark.thorough
def test_a_program_plays_in_a_grid():
    export(IDLE_PROGRAM, "my bot")
    done("grid", "g", "-s", "my bot", "-s", "random", "--vary", "players=2,3", "--games", 6, *HERE)
    assert digest(tourney.load("g").cell(players=3)) == "cd5d91f35951bd1d"


@pytest.mark.thorough
def test_a_league_takes_a_pattern_and_a_zip():
    export({"Sam/bot.py": "print('hi')\n" + POINTS, "Bo/bot.py": "oops"}, "class")
    work = export(moodle({"Zoë?": CLASS["Cy"], "Flo": CLASS["Flo"]}))
    shown = done(
        "league",
        "l",
        "-s",
        "class/*/bot.py",
        "--submissions",
        work,
        "--isolation",
        "process",
        "--json",
        *LEAGUE,
    )
    found = tourney.load("l").standings.set_index("strategy")
    assert found["rating"].dropna().to_dict() == {"Sam": 11, "Zoë?": 11}
    assert "bot.py, line 1" in found["reason"]["Bo"]
    assert json.JSONDecoder().raw_decode(shown)[0]
    assert Path("l/feedback/Zoë%3F.html").is_file()


@pytest.mark.thorough
def test_a_hang_names_its_line_and_a_crash_is_a_fault():
    hanging = plugin("a.py", "while True: pass")
    words = ["-s", "novice", "--isolation", "process", "--games", 2, *HERE]
    assert "(a.py, line 9)" in done("run", "-s", hanging, "--move-seconds", 1, *words, status=1)
    crashing = plugin("b.py", "print('so far')\nturn.seat and os._exit(7)\nreturn turn.best_play()")
    assert "exited with status 7" in done("run", "-s", crashing, "--out", "r", *words)
    assert "so far" in Path("r/logs/mine.log").read_text()


@pytest.mark.thorough
def test_children_end_with_a_killed_run_which_then_goes_on():
    words = [
        "-s",
        plugin("a.py"),
        "-s",
        "hoarder",
        "--isolation",
        "process",
        "--games",
        2000,
        *HERE,
    ]
    with processes.started("run", *words, "--out", "r") as running:
        processes.wait_for(lambda: processes.parts("r"))
        family = running.family() + psutil.Process(running.process.pid).children(recursive=True)
        running.process.kill()
        assert len(set(family)) > 1
        processes.wait_for(lambda: not running.family())
    assert not tourney.load("r").finished
    done("resume", "r", "--workers", 0)
    assert digest(tourney.load("r")) == "8401140e8c5823bf"


@pytest.mark.skipif(sys.platform == "linux", reason="Linux has the sandbox")
def test_the_sandbox_is_refused():
    assert "it needs Linux" in done("run", "--isolation", "sandbox", status=2)


def test_a_printed_command_can_be_pasted_into_this_systems_shell():
    from tourney.report.commands import command

    words = ["a b", "bot.py@HEAD~1:x=1,y=2", "class/*/bot.py", 'say "hi"', "C:\\my bots\\", "a&b"]
    echo = f'"{sys.executable}" -c "import sys; print(sys.argv[2:])" {command(*words)}'
    assert subprocess.check_output(echo, shell=True, text=True).strip() == str(words)
