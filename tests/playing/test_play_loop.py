"""Every planner meets the same hang, crash, unrepeatable strategy and Ctrl-C."""

import os
import re
from pathlib import Path

import pytest

import tourney
from tests.support.plugins import RANDOM, plugin
from tourney import RunError

QUIET = {"rounds": 1, "workers": 0, "isolation": "process", "report": False, "progress": False}


def run(file, **options):
    if Path("out").exists():
        return tourney.resume("out", workers=0, report=False)
    return tourney.run(strategies=[file, "novice"], games=100, out="out", **QUIET | options)


def compare(file, **options):
    if Path("out").exists():
        return tourney.resume("out", workers=0, report=False)
    return tourney.compare(file, "novice", out="out", effects=False, **QUIET | options)


def league(file, **options):
    found = tourney.league(
        "out", strategies=file, panel="novice", max_games=100, seed=0, **QUIET | options
    )
    return "".join(found.standings["reason"]) or found


def tune(file, **options):
    return tourney.tune(file, "novice", trials=2, games=40, out="out", **QUIET | options).score


def grid(file, **options):
    strategies = [file, "novice"]
    return tourney.grid(
        "out", strategies=strategies, vary="jokers=1,2", games=50, **QUIET | options
    )


def told(job, body, **options):
    """What the user reads in the end, whether or not play was stopped."""
    try:
        found = job(plugin("a.py", body, fields="idle: bool = False"), **options)
        return f"{found} {getattr(found, 'troubles', '')}"
    except RunError as error:
        return str(error)


pytestmark = pytest.mark.parametrize("job", [run, compare, league, tune, grid])


@pytest.mark.slow
def test_a_hang_is_named_with_its_line(job):
    said = told(job, "while True: pass", move_seconds=0.5)
    assert re.search(r"took more than 0.5 s over one move.*\(a.py, line 9\)", said)


@pytest.mark.slow
def test_a_crash_at_every_turn_is_named_with_its_line(job, monkeypatch):
    monkeypatch.setattr("tourney.workers.faults.FEWEST_MOVES", 5)  # Each takes two processes.
    said = told(job, "import ctypes; ctypes.string_at(0)")
    assert re.search(r"(?s)faulted on.*died \(Segmentation fault\) \(a.py, line 9\)", said)


@pytest.mark.slow
def test_games_that_do_not_repeat_are_named(job):
    """It tosses a coin at every turn, so that no game repeats by chance."""
    assert "not repeat" in told(job, "return random.Random().choice([turn.best_play(), None])")


@pytest.mark.slow
def test_after_ctrl_c_the_same_call_ends_as_an_unbroken_one(job):
    armed = Path("armed").resolve()
    body = f"""
        COUNT.append(1)
        if len(COUNT) == 200 and os.path.exists({str(armed)!r}):
            os.remove({str(armed)!r})
            os.kill({os.getpid()}, signal.SIGINT)
        {RANDOM}
    """
    file = plugin("a.py", body, top="COUNT = []", fields="idle: bool = False")
    whole = str(job(file))
    Path("out").rename("whole")
    armed.touch()
    with pytest.raises(KeyboardInterrupt, match=r"Interrupted.*saved.*go on"):
        job(file)
    assert str(job(file)) == whole
