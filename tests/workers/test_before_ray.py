"""A comparison's first blocks, which are played before Ray is started."""

import os
from pathlib import Path

import pytest

import tourney
from tests.support.plugins import RANDOM, plugin
from tourney import RunError
from tourney.workers import dispatch, private_ray
from tourney.workers.dispatch import Workers

QUIET = {"rounds": 1, "report": False, "progress": False, "effects": False}


@pytest.fixture
def without_ray(monkeypatch):
    """However slow the machine is, there is time enough, and no Ray to fall back on."""
    monkeypatch.setattr(dispatch, "BEFORE_RAY", 600)
    monkeypatch.setattr(private_ray, "is_running", lambda: False)
    monkeypatch.delattr(Workers, "_start_ray")


@pytest.mark.slow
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
def test_ray_takes_over_where_the_driver_has_stopped(monkeypatch):
    monkeypatch.setattr(dispatch, "BEFORE_RAY", 0.001)
    entrants = (plugin("a.py", f"time.sleep(0.002)\n{RANDOM}"), "random")
    handed = tourney.compare(*entrants, max_games=40, **QUIET)
    assert handed.rounds.equals(tourney.compare(*entrants, max_games=40, workers=0, **QUIET).rounds)
