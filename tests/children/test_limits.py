"""--clock and --memory."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import tourney
from tests.support.plugins import RANDOM, plugin
from tourney import InputError, RunError

SPIN = "import time\nwhile time.process_time() < 0.6: pass"
TOP = f"""
import subprocess, threading
def spin(seconds=0.6):
    until = time.thread_time() + seconds
    while time.thread_time() < until: pass
SPINNER = [sys.executable, "-S", "-c", {SPIN!r}]
"""
SMALL = {"games": 2, "rounds": 3}


def first_move(deed):
    """A strategy that does this at its first move of each game."""
    body = f"if not self.begun:\n    self.begun = True\n    {deed}\n{RANDOM}"
    return plugin("a.py", body, top=TOP, fields="begun = False")


@pytest.mark.parametrize(
    "deed",
    [
        "spin(99)",
        "(thread := threading.Thread(target=spin)).start(); thread.join()",
        "subprocess.run(SPINNER)",
        "subprocess.Popen(SPINNER, start_new_session=True).wait()",
    ],
)
@pytest.mark.slow
def test_spinning_anywhere_forfeits_that_round_and_all_later_ones(run, deed):
    results = run(first_move(deed), "novice", clock=0.2, **SMALL)
    assert set(results.rounds["end"]) == {"forfeit"}
    assert "used up its 0.2 s" in results.faults["error"][0]
    assert [one["end"] for one in results.replay(1)["rounds"]] == ["forfeit"] * 3


def test_later_rounds_are_forfeited_even_by_a_seat_that_could_not_have_laid(run):
    rules = {"opening_points": 60}
    results = run(first_move("spin(99)"), "novice", clock=0.05, games=2, rounds=12, rules=rules)
    for game in (0, 1):
        ends = [(one["end"], len(one["turns"])) for one in results.replay(game)["rounds"]]
        later = ends[[end for end, _ in ends].index("forfeit") + 1 :]
        assert set(later) == {("forfeit", 1), ("forfeit", 2)}
    assert len(list(results.positions())) > 0


@pytest.mark.slow
def test_the_clock_is_off_while_compiling(run):
    compiling = plugin(
        "jit.py",
        "order(np.ones(3))\nreturn turn.best_play()",
        top="import numba, numpy as np\norder = numba.njit(lambda x: np.sort(x))",
    )
    assert run(compiling, games=2, move_seconds=0.7).finished


@pytest.mark.slow
def test_sleeping_and_importing_are_free(run):
    file = first_move("time.sleep(0.5)")
    Path(file).write_text(Path(file).read_text() + "spin()\n")
    results = run(file, "novice", clock=0.3, **SMALL)
    assert results.rounds.equals(run(file, "novice", isolation="process", **SMALL).rounds)
    assert "cannot be repeated exactly" in repr(results)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs CPU affinity")
def test_waiting_for_a_busy_core_is_free(run):
    core = {min(os.sched_getaffinity(0))}
    hogs = [subprocess.Popen([sys.executable, "-S", "-c", "while True: pass"]) for _ in range(4)]
    try:
        for hog in hogs:
            os.sched_setaffinity(hog.pid, core)
        file = first_move(f"os.sched_setaffinity(0, {core}); spin(0.2)")
        assert run(file, "novice", clock=0.5, **SMALL).rounds["faults"].sum() == 0
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()


@pytest.mark.slow
def test_time_left_falls_through_a_game_and_is_reported(run):
    body = "assert 0 < turn.time_left <= self.left\nself.left = turn.time_left - 0.001\n"
    body += f"spin(0.001)\n{RANDOM}"
    results = run(
        plugin("a.py", body, top=TOP, fields="left = 9"),
        "novice",
        clock=9,
        strict=True,
        report=True,
        **SMALL,
    )
    assert results.timings.set_index("strategy")["seconds_per_move"]["mine"] >= 0.001
    assert "CPU time a game" in (results.path / "report.html").read_text()
    assert run(plugin("b.py", f"assert turn.time_left is None\n{RANDOM}"), strict=True).finished


@pytest.mark.slow
def test_a_program_is_told_its_time_and_is_not_charged_for_starting(run):
    Path("bot").mkdir()
    Path("bot/bot.toml").write_text(f"command = {json.dumps([sys.executable, '-S', 'bot.py'])}")
    Path("bot/bot.py").write_text(
        f"{SPIN}\nimport json, sys\nfor line in map(json.loads, sys.stdin):\n"
        "    if line['type'] == 'turn':\n        assert 0.2 < line['time_left'] <= 0.4\n"
        "        print(json.dumps(dict(lay=[])), flush=True)\n"
    )
    assert run("bot/bot.toml", "novice", clock=0.4, strict=True, **SMALL).finished


def test_a_league_keeps_its_clock_and_ranks_those_that_read_it():
    file = plugin(
        "a.py", "return turn.best_play(lambda tile: 1 + hash((turn.time_left, tile)) % 9)"
    )
    quiet = {"workers": 0, "report": False, "progress": False}
    found = tourney.league("l", strategies=file, clock=5, max_games=8, rounds=1, **quiet)
    assert found.standings["status"].tolist() == ["ranked"]
    with pytest.raises(InputError, match="founded with clock = 5"):
        tourney.league("l", clock=6, **quiet)


@pytest.mark.parametrize(
    "deed",
    [
        "self.kept = bytearray(300 * 10**6)",
        "import mmap; self.kept = mmap.mmap(-1, 300 * 10**6); "
        "[self.kept.write(b'x' * 10**6) for _ in range(300)]",
        "self.kept = b'x' * 6 * 10**7; "
        "subprocess.run([sys.executable, '-c', 'x = 9 * 10**7 * chr(9)\\nwhile x: pass'])",
    ],
)
def test_past_the_memory_limit_a_run_stops(run, deed):
    with pytest.raises(RunError, match=r"mine ran out of memory in game 0 \(a.py, line"):
        run(first_move(deed), "novice", memory="130 MB", out="r", **SMALL)
    assert tourney.load("r").rounds.empty


@pytest.mark.parametrize(
    "deed",
    [
        "import multiprocessing; self.pool = multiprocessing.get_context('fork').Pool(4)",
        "[threading.Thread(target=time.sleep, args=[9], daemon=True).start() for _ in range(16)]",
    ],
)
def test_idle_processes_and_threads_use_little_memory(run, deed):
    file = first_move(f"{deed}; time.sleep(0.2)")
    assert run(file, "novice", memory="100MB", strict=True, games=2, rounds=1).finished


@pytest.mark.slow
def test_a_league_marks_it_out_until_the_limit_is_raised():
    quiet = {"workers": 0, "report": False, "progress": False, "max_games": 8, "final": 0}
    entrants = [first_move("self.kept = bytearray(80 * 10**6)"), plugin("b.py", name="b")]
    found = tourney.league("l", strategies=entrants, memory="50MB", rounds=1, **quiet).standings
    assert found.set_index("strategy")["status"].to_dict() == {"b": "ranked", "mine": "out"}
    assert set(tourney.league("l", memory="1GiB", **quiet).standings["status"]) == {"ranked"}
    with pytest.raises(InputError, match="with its unit"):
        tourney.league("l", memory=500, **quiet)
