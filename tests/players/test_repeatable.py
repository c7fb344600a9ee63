"""One seed gives one result, and no death goes unsaid."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import tourney
from tests.support.plugins import plugin
from tourney import InputError, RunError

QUIET = {"workers": 0, "progress": False, "rounds": 1, "seed": 1}
DIES = {"top": "import itertools\nmoves = itertools.count()"}


def dying(move):
    return plugin(
        "a.py", f"if next(moves) == {move}:\n    os._exit(9)\nreturn turn.best_play()", **DIES
    )


@pytest.mark.slow
def test_the_order_of_a_set_is_the_same_in_every_run():
    file = plugin("a.py", "return turn.best_play(lambda tile: hash(str(tile)) % 7 - 1)")
    for seed in "12":
        options = QUIET | {"strategies": [file, "random"], "games": 40, "out": seed}
        script = [sys.executable, "-c", f"import tourney; tourney.run(report=False, **{options})"]
        subprocess.run(script, env=os.environ | {"PYTHONHASHSEED": seed}, check=True)
    assert tourney.load("1").rounds.equals(tourney.load("2").rounds)


@pytest.mark.parametrize("draw", ["random.random()", "np.random.rand()", "NOISE[tile.code]"])
def test_the_global_generators_are_seeded_for_each_game(run, cli, draw):
    top = "import numpy as np\nNOISE = np.random.rand(53)"
    file = plugin("a.py", f"return turn.best_play(lambda tile: {draw} - 0.3)", top=top)
    whole = run(file, "random", games=20)
    half = run(file, "random", games=10).path
    assert whole.repeats.empty
    assert tourney.resume(half, games=20, workers=0, report=False).rounds.equals(whole.rounds)
    stored, again = (cli("replay", half, "--game", 3, *how).stdout for how in ([], ["--rerun"]))
    assert stored == again


@pytest.mark.parametrize("in_effects", [False, True])
@pytest.mark.slow
@pytest.mark.usefixtures("blank_plots")
def test_deaths_are_shown_wherever_faults_are_and_fail_a_gate(cli, in_effects):
    late = f"Path({str(Path('c/results').resolve())!r}).exists()"
    file = dying(f"100 and {late} == {in_effects}")
    words = ["--rounds", 1, "--workers", 0, "--markdown", "m.md", "--out", "c"]
    done = cli("compare", file, "hoarder", *words, "--fail-if", "better,faults")
    (row,) = tourney.load("c").standings.query("strategy == 'mine'").itertuples()
    assert (done.exit_code, row.faults, row.deaths > 0) == (3, 0, True)
    for text in (done.stdout, Path("m.md").read_text(), Path("c/report.html").read_text()):
        assert "process death" in text


@pytest.mark.slow
def test_a_league_and_a_check_count_deaths(cli):
    found = tourney.league("l", strategies=dying(20), panel="random", max_games=32, **QUIET)
    assert found.standings["deaths"][0] > 0
    assert tourney.load("l").standings.equals(found.standings)
    assert "process death" in Path("l/report.html").read_text()
    checked = cli("check", "a.py")
    assert (checked.exit_code, "exited with status 9" in checked.stdout) == (1, True)


def test_a_limit_on_moves_is_enforced_or_refused(run):
    file = plugin("a.py", "time.sleep(9)")
    with pytest.raises(RunError, match=r"mine took more than 0.2 s"):
        run(file, move_seconds=0.2)
    with pytest.raises(RunError, match="lookahead took more than 1e-06 s"):
        run("lookahead", move_seconds=1e-6)
    with pytest.raises(InputError, match=r"none cannot enforce .*--move-seconds"):
        run(file, move_seconds=0.2, isolation="none")
