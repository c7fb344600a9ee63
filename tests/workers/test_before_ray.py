"""Work that is played in the driver, before Ray would pay."""

import os
from pathlib import Path

import pytest

import tourney
from tests.support.plugins import plugin
from tourney import RunError
from tourney.machine import usable_cpus
from tourney.workers import dispatch, private_ray
from tourney.workers.dispatch import Workers

QUIET = {"rounds": 1, "report": False, "progress": False, "effects": False}


@pytest.fixture
def without_ray(monkeypatch):
    """However slow the machine is, there is time enough, and no Ray to fall back on."""
    monkeypatch.setattr(dispatch, "RAY_SECONDS", 600)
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


def test_no_small_job_starts_ray(without_ray):
    small = {"rounds": 1, "report": False, "progress": False}
    field = ["hoarder", "novice"]
    assert tourney.run(strategies=field, games=60, **small).finished
    assert tourney.league("l", strategies=field, panel="random", max_games=8, **small).finished
    assert tourney.grid("g", strategies=field, vary="jokers=1,2", games=4, **small).finished
    assert tourney.tune("hoarder", "novice", trials=2, games=4, **small).path.is_dir()


@pytest.mark.slow
@pytest.mark.skipif(usable_cpus() < 2, reason="one core never needs Ray")
def test_the_driver_plays_on_while_ray_starts_and_workers_take_over(monkeypatch, run):
    monkeypatch.setattr(dispatch, "RAY_SECONDS", 0.001)
    monkeypatch.setattr(dispatch, "GLANCE_SECONDS", 0.001)
    monkeypatch.setattr(dispatch, "LONG_SECONDS", 600)
    start = Workers._start_ray

    def start_ray(self):
        Path("starting").touch()
        workers = start(self)
        Path("starting").unlink()
        return workers

    monkeypatch.setattr(Workers, "_start_ray", start_ray)
    # It dawdles until a second process has it, which can only be a worker's.
    top = f"HERE = Path({str(Path.cwd())!r})\n"
    top += "print(Path.home(), file=open(HERE / 'homes', 'a'))"
    body = """
        if (HERE / 'starting').exists():
            (HERE / 'played-meanwhile').touch()
        if not (HERE / 'quick').exists() and len((HERE / 'homes').read_text().split()) < 3:
            time.sleep(0.01)
        return turn.best_play()
    """
    field = (plugin("a.py", body, top=top), "random")
    handed = run(*field, games=400, rounds=1, workers=None)
    homes = Path("homes").read_text().split()
    assert (len(homes) > 2, set(homes)) == (True, {str(Path.home())})
    assert Path("played-meanwhile").exists()
    Path("quick").touch()
    assert handed.rounds.equals(run(*field, games=400, rounds=1).rounds)
