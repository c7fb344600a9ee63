import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tourney
from tests.support.exports import POINTS, export, moodle
from tests.support.plugins import plugin
from tourney.analysis.pairs import pairs_of
from tourney.analysis.power import closest_pair, sequential_outlook
from tourney.analysis.sequential import ConfidenceSequence

QUIET = {"rounds": 1, "workers": 0, "progress": False}


@pytest.fixture(autouse=True)
def _short_pilot(monkeypatch):
    monkeypatch.setattr("tourney.playing.pilot.MOST_BLOCKS", 48)


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def duels(rng, strengths, count):
    """Blocks of a field at two seats, with heavy tails. `count` need not be whole cycles."""
    pairs = np.array(np.triu_indices(len(strengths), 1)).T
    lineup = np.arange(count) % len(pairs)
    sides = pairs[lineup]
    edge = np.subtract(*np.array(strengths)[sides.T]) / 2 + 20 * rng.standard_t(4, count)
    return pd.DataFrame(
        {
            "block": np.repeat(np.arange(count), 2),
            "lineup": np.repeat(lineup, 2),
            "strategy": pd.Categorical.from_codes(sides.ravel(), list("abcd"[: len(strengths)])),
            "score": np.c_[edge, -edge].ravel(),
            "seats": 1,
            "games": 2,
        }
    )


@pytest.mark.parametrize("others", [[], [-600], [-600, 150]])
def test_a_run_of_that_size_finds_the_detectable_difference_four_times_in_five(others):
    rng = np.random.default_rng(1)
    every = math.comb(2 + len(others), 2)
    found = closest_pair(duels(rng, [0, 0, *others], 9_001), "points", 1_000, every)
    assert found.pair == ("a", "b")
    runs = (duels(rng, [found.detectable, 0, *others], 1_000) for _ in range(120))
    assert 0.68 < np.mean([pairs_of(blocks, 2_000)["decided"][0] for blocks in runs]) < 0.92


def test_a_comparison_finds_its_detectable_difference_at_least_as_often():
    rng = np.random.default_rng(1)
    blocks, detectable = sequential_outlook(rng.normal(0, 40, 5_000), "points", 0, 2_000)
    assert blocks == 2_000
    sequences = [ConfidenceSequence(0) for _ in range(100)]
    for one in sequences:
        one.read(rng.normal(detectable, 40, 2_000))
    assert 0.75 < np.mean([one.standing.verdict == "better" for one in sequences]) < 0.97


def test_it_says_who_is_entered_and_writes_nothing(cli):
    plugin("mine.py")
    before = files()
    field = ["-s", "mine.py", "-s", "hoarder", "-s", "novice", "--games", 1000, "--rounds", 1]
    found = json.loads(cli("run", *field, "--out", "o", "--dry-run", "--json").stdout)
    assert found["entrants"] == {"mine": "mine.py", "hoarder": "bundled", "novice": "bundled"}
    assert (found["games"], found["seconds"] > 0, 1 < found["detectable"] < 50) == (
        1002,
        True,
        True,
    )
    said = cli("compare", "mine.py", "hoarder", "--markdown", "m.md", "--dry-run").stdout
    assert "This would play 200 games" in said
    assert "all 200,000 games of --max-games" in said
    said = cli("grid", "g", *field, "--vary", "players=2,4", "--dry-run").stdout
    assert "This would play 2,000 games" in said
    assert files() == before
    assert {path.name for path in Path().iterdir()} == {"mine.py"}


def test_twins_and_tiny_runs_promise_nothing():
    twins = tourney.run(strategies=["most-tiles", "most-tiles"], dry_run=True, **QUIET)
    tiny = tourney.run(strategies=["hoarder", "novice"], games=10, dry_run=True, **QUIET)
    assert twins.detectable == tiny.detectable == math.inf
    assert "No two entrants differed" in str(twins)
    assert "too few games" in str(tiny)


def test_a_one_sided_pair_by_wins_gives_no_figure_and_is_not_called_hard():
    options = {"by": "wins", "dry_run": True, **QUIET, "rounds": 4}
    run = tourney.run(strategies=["hoarder", "novice"], games=400, **options)
    comparison = tourney.compare("hoarder", "novice", max_games=400, **options)
    for found in (run, comparison):
        assert math.isnan(found.detectable)
        assert "varied too little" in str(found)
    assert comparison.games == 200
    assert "That is the most" not in str(comparison)


def test_what_is_stored_is_not_counted_again():
    field = {"strategies": ["hoarder", "novice"], **QUIET}
    tourney.grid("g", vary="jokers=1", games=10, report=False, **field)
    tourney.league("l", max_games=16, final=0, report=False, **field)
    before = files()
    assert tourney.grid("g", vary="jokers=1,2", dry_run=True, **QUIET).games == 10
    assert tourney.league("l", dry_run=True, **QUIET).games == 0
    assert tourney.league("l", strategies="random", dry_run=True, **QUIET).games == 16
    assert files() == before


@pytest.mark.parametrize(
    ("folder", "more", "cause"),
    [
        ("run", {}, "holds the results of `tourney run`"),
        ("mine", {}, "already holds matches"),
        ("league", {"seed": 5}, "seed: this folder was founded with"),
    ],
)
def test_it_refuses_a_folder_that_the_league_would_refuse(run, folder, more, cause):
    run("novice", games=2, out="run")
    Path("mine/matches").mkdir(parents=True)
    tourney.league("league", strategies="novice", max_games=8, report=False, **QUIET)
    before = files()
    with pytest.raises(tourney.InputError, match=cause):
        tourney.league(folder, strategies="hoarder", dry_run=True, **more, **QUIET)
    assert files() == before


@pytest.mark.slow
@pytest.mark.usefixtures("with_a_sandbox")
def test_a_class_is_shown_its_students(cli):
    work = [("Ana", {"bot.py": POINTS}), ("Bo", {"bot.py": "oops"})]
    said = cli("league", "l", "--submissions", export(moodle(work), "c.zip"), "--dry-run").stdout
    assert "id 4700, bot.py" in said
    assert "out: bot.py does not import" in said
    assert "This would play 512 games" in said
    assert not Path("l").exists()
