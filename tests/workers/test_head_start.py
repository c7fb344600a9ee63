"""A comparison's first blocks, which are played before Ray is started."""

import os
from pathlib import Path

import pytest

import tourney
from tests.support import processes
from tests.support.plugins import plugin, rarely
from tourney import RunError
from tourney.workers import head_start, private_ray
from tourney.workers.dispatch import Workers

QUIET = {"rounds": 1, "report": False, "progress": False}


@pytest.fixture
def without_ray(monkeypatch):
    """However slow the machine is, the head start lasts, and there is no Ray to fall back on."""
    monkeypatch.setattr(head_start, "SECONDS", 600)
    monkeypatch.setattr(private_ray, "is_running", lambda: False)
    monkeypatch.delattr(Workers, "_start_ray")


def test_a_small_comparison_needs_no_ray_and_runs_no_strategy_in_the_driver(without_ray):
    mark = Path("played-by").resolve()
    file = plugin("a.py", top=f"print(os.getpid(), file=open({str(mark)!r}, 'a'))")
    found = tourney.compare(file, "novice", **QUIET)
    assert (found.verdict, str(os.getpid()) in mark.read_text().split()) == ("better", False)
    assert found.rounds.equals(tourney.compare(file, "novice", workers=0, **QUIET).rounds)


def test_a_broken_strategy_is_named_without_ray(without_ray):
    with pytest.raises(RunError, match=r"(?s)mine is broken.*NameError"):
        tourney.compare(plugin("a.py", "return best_play()"), "random", **QUIET)


@pytest.mark.slow
def test_ray_takes_over_from_a_child_that_dies():
    mark = Path("died").resolve()
    once = f"if not Path({str(mark)!r}).exists():\n    Path({str(mark)!r}).touch(); os._exit(1)"
    file = plugin("a.py", rarely(once))
    words = ["--games", 160, "--rounds", 1, "--json", "--out", "r"]
    done = processes.tourney("compare", file, "random", *words)
    assert (done.returncode, mark.exists()) == (0, True), done.stderr
    unbroken = tourney.compare(file, "random", max_games=160, workers=0, **QUIET)
    assert tourney.load("r").rounds.equals(unbroken.rounds)
