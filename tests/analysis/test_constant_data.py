"""Every statistic on data without any spread, and verdicts on too little of it."""

import numpy as np
import pandas as pd
import pytest

import tourney
from tests.support.plugins import plugin
from tourney.analysis.intervals import bounded, estimate, fit
from tourney.analysis.sequential import ConfidenceSequence
from tourney.jobs.league.ranking.yardstick import Yardstick
from tourney.report.numerals import with_interval


@pytest.mark.parametrize("value", [0, 0.1, 1 / 3, 1])
@pytest.mark.parametrize("lineups", [1, 3])
def test_a_constant_lies_in_its_interval_and_all_its_blocks_count(value, lineups):
    blocks = pd.DataFrame({"x": value, "lineup": np.arange(63) % lineups})
    assert fit(blocks, "x").freedom.tolist() == [63 - lineups]
    for found in (estimate(blocks, "x"), bounded(estimate(blocks, "x"), 0, 1)):
        assert found["ci_low"][0] <= found["mean"][0] <= found["ci_high"][0]
    mean, low, high = Yardstick("wins", 63).interval(np.full(63, value))
    assert low < mean < high
    (sequence := ConfidenceSequence(0.05, "wins")).read(np.full(5000, value))
    assert sequence.standing.verdict == ("better" if value else "equivalent")


@pytest.mark.slow
@pytest.mark.portable
def test_an_entrant_that_wins_no_game_is_last_by_wins(run):
    found = run("hoarder", "novice", "one-at-a-time", by="wins", games=240, seed=1, rounds=4)
    novice = found.standings.set_index("strategy").loc["novice"]
    assert (novice["win_rate"], novice["rank_best"], novice["rank_worst"]) == (0, 3, 3)


@pytest.mark.parametrize("games", [6, 42, 99])
@pytest.mark.slow
@pytest.mark.portable
def test_each_mean_lies_in_its_own_interval(run, games):
    standings = run(plugin("a.py", "return None"), "hoarder", "random", games=games).standings
    for name in ("win_rate", "rounds_won", "mean_place"):
        assert standings[name].between(standings[f"{name}_low"], standings[f"{name}_high"]).all()


def test_a_small_lead_is_never_shown_as_zero():
    assert with_interval(0.004, -3, 3).startswith("+0.004 points")


def test_too_few_games_are_called_that(run):
    assert "Too few games to name a winner" in repr(run("hoarder", "novice", games=20))
    found = tourney.compare("hoarder", "novice", games=20, rounds=1, workers=0, report=False)
    assert "but a verdict needs 200 games" in repr(found)
