"""Nothing passes from one game into another, or from the machine into a score."""

import resource

import pytest

import tourney
from tests.support import processes
from tests.support.plugins import plugin
from tourney.tournament.schedule import Schedule
from tourney.workers.spot_checks import SpotChecks

REMEMBERING = """
known = (turn.rack, turn.number) in SEEN
SEEN.add((turn.rack, turn.number))
return turn.best_play(lambda tile: 14 - tile.number if known else tile.points)
"""


def test_each_game_gets_its_own_deep_copy_of_the_parameters(run):
    body = (
        "assert vars(self).setdefault('start', list(self.book['tries'])) == [0]\n"
        "self.book['tries'][0] += 1\nreturn turn.best_play()"
    )
    file = plugin("a.py", body, fields="book: dict = {}")
    assert run({"name": file, "book": {"tries": [0]}}, strict=True).finished


@pytest.mark.slow
@pytest.mark.usefixtures("blank_plots")
def test_a_strategy_whose_games_do_not_repeat_is_named_above_the_standings(cli):
    file = plugin("a.py", REMEMBERING, top="SEEN = set()")
    shown = cli(
        "run", "-s", file, "-s", "random", "--games", 40, "--workers", 0, "--out", "r"
    ).stdout
    assert "The games of mine do not repeat" in shown.partition("Rank")[0]
    assert tourney.load("r").repeats["strategy"].tolist() == ["mine"]


def test_spot_checks_cost_a_large_run_under_two_percent():
    schedule, checks = Schedule(6, 2, seed=0), SpotChecks(sparing=False)
    again = [checks.after(number, schedule.block(number), []) for number in range(2500)]
    assert 0 < sum(map(bool, again)) < 0.02 * len(again)


@pytest.mark.draws_seeds
def test_a_random_seed_is_drawn_stored_and_resumed(run):
    one, other = (run("random", "most-tiles", seed="Random") for _ in range(2))
    seed = tourney.load(one.path).manifest.config.seed
    assert 2**32 < seed != other.manifest.config.seed
    longer = tourney.resume(one.path, games=30, workers=0, report=False)
    assert longer.rounds.equals(run("random", "most-tiles", seed=seed, games=30).rounds)


@pytest.mark.slow
def test_running_out_of_memory_ends_the_run_and_is_not_scored():
    file = plugin(
        "leak.py", "KEPT.append(bytes(20_000_000))\nreturn turn.best_play()", top="KEPT = []"
    )
    done = processes.tourney(
        *["run", "-s", file, "-s", "random", "--games", 1000, "--workers", 0, "--out", "r"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (6 * 2**30,) * 2),
    )
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
    assert "mine ran out of memory in game" in done.stderr
    assert tourney.load("r").rounds["faults"].sum() == 0
