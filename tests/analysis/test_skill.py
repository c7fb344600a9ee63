"""Points with the luck of the draw taken out."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

import tourney
from tests.support.plugins import plugin
from tourney.analysis.skill import steady_skill
from tourney.errors import InputError

pytestmark = pytest.mark.xdist_group("skill")
QUIET = {"report": False, "progress": False, "workers": 0}
FEW = {"by": "skill", "playouts": 4}
OVERLOOKS = """
    if turn.rng.random() < 0.25:
        own = turn.without_table().best_play()
        return own and turn.lay(own.laid)
    return turn.best_play(lambda tile: tile.points)
"""


def width(results, low, high):
    return (results.standings[high] - results.standings[low]).iloc[0]


def test_skill_has_a_narrower_interval_and_the_scores_stay(run):
    bot = plugin("bot.py", OVERLOOKS)
    by_points = run(bot, "most-points", games=600, rules="must-lay", out="r")
    assert "luck" not in by_points.rounds
    by_skill = tourney.load("r", by="skill")
    assert by_skill.rounds.drop(columns="luck").equals(by_points.rounds)
    assert width(by_skill, "skill_low", "skill_high") < 0.6 * width(by_points, "ci_low", "ci_high")
    assert np.allclose(by_skill.rounds.groupby(["game", "round"])["luck"].sum(), 0)
    assert f"removed {by_skill.summary.luck_removed:.0%} of the variance" in by_skill.methods


@pytest.mark.parametrize(
    ("rules", "players"),
    [("rummy-cube", 2), ("classic", 3), ({"preset": "must-lay", "opening_turn": "continues"}, 4)],
)
def test_luck_is_nothing_on_average_even_for_a_poor_stand_in(run, rules, players):
    faults = plugin("bot.py", "assert turn.rng.random() > 0.02\nreturn turn.best_play()")
    options = {"rules": rules, "players": players, "rounds": 1, "games": 200 * players}
    rounds = run(faults, "novice", "hoarder", by="skill", playouts=1, **options).rounds
    luck = rounds.groupby(["strategy", "block"])["luck"].sum().groupby("strategy")
    assert (luck.mean().abs() < 3.5 * luck.sem()).all()


def test_a_player_that_is_its_stand_in_has_only_luck_against_its_twin(run):
    results = run("most-tiles", "most-tiles:label=twin", games=40, **FEW)
    assert (results.rounds["luck"] == results.rounds["score"]).all()
    assert not results.pairs["decided"].any()


@pytest.mark.slow
def test_it_is_the_same_on_workers_after_a_stop_and_afterwards(run, shared_ray):
    field = ("hoarder", "novice", "joker-saver")
    here = run(*field, games=120, rounds=1, out="here", **FEW)
    on_ray = run(*field, games=120, rounds=1, workers=2, **FEW)
    run(*field, games=120, rounds=1, playouts=4, out="later")
    shutil.rmtree("here/luck")
    for other in (on_ray, tourney.load("later", by="skill"), tourney.resume("here", **QUIET)):
        pd.testing.assert_frame_equal(other.standings, here.standings)
        assert other.rounds.equals(here.rounds)


def test_a_report_by_skill_takes_other_playouts(run, cli):
    luck = run("hoarder", "novice", games=8, rounds=1, out="r", **FEW).rounds["luck"]
    assert cli("report", "r", "--playouts", 2).exit_code == 0
    assert not tourney.load("r").rounds["luck"].equals(luck)


def test_a_comparison_has_one_figure_and_goes_on_to_the_same_verdict():
    options = {"rounds": 1, "effects": False, "rules": "classic", **FEW, **QUIET}
    found = tourney.compare("joker-saver", "most-points", out="c", **options)
    assert found.verdict == "better"
    assert found.difference == pytest.approx(np.ptp(found.standings["skill"]))
    tourney.compare("joker-saver", "most-points", out="short", max_games=60, **options)
    again = tourney.resume("short", games=200_000, **QUIET)
    assert (again.summary.games, again.difference) == pytest.approx(
        (found.summary.games, found.difference)
    )
    with pytest.raises(InputError, match="stays by skill"):
        tourney.load("c", by="points")


def test_a_league_a_grid_and_a_tuning_go_by_skill_and_verify(blank_plots):
    options = {"rounds": 1, "workers": 0, "progress": False, **FEW}
    field = ["hoarder", "joker-saver", "most-points"]
    league = tourney.league("l", strategies=field, panel="most-tiles", max_games=64, **options)
    assert list(league.standings["strategy"]) == field
    assert league.finished
    assert league.standings.equals(tourney.load("l").standings)
    assert not league.standings.equals(tourney.load("l", by="points").standings)
    grid = tourney.grid("g", strategies=field[1:], vary={"players": [2, 3]}, games=48, **options)
    assert grid.standings["skill"].notna().all()
    tuned = tourney.tune("joker-saver", "most-points", trials=4, games=80, out="t", **options)
    assert tuned.by == "skill"
    for folder in "lgt":
        assert not tourney.verify(folder, progress=False).difference


def test_verify_works_out_the_luck_again(run):
    run("joker-saver", "most-points", out="r", **FEW)
    run("joker-saver", "most-points", out="other", seed=1, **FEW)
    folder, other = tourney.load("r").folder, tourney.load("other").folder
    luck = pd.concat(other.luck(part).to_pandas() for part in other.parts())
    for file in Path("r/luck").iterdir():
        stored = pd.read_parquet(file)
        table = folder.luck(range(stored["block"].min(), stored["block"].max() + 1))
        forged = table.set_column(1, "luck", [luck["luck"][: len(table)].to_numpy()])
        pq.write_table(forged.replace_schema_metadata({"tourney.run": folder.manifest.id}), file)
    assert "has another luck" in tourney.verify("r", progress=False).difference


def test_skill_needs_moves(run):
    with pytest.raises(InputError, match="stored moves"):
        run("hoarder", "novice", record_moves=False, **FEW)
    run("hoarder", "novice", record_moves=False, out="r")
    with pytest.raises(InputError, match="stored moves"):
        tourney.load("r", by="skill")


def test_an_undecided_verdict_about_a_slow_entrant_says_what_skill_would_save(run):
    bot = plugin("bot.py", OVERLOOKS, fields="repeatable = False")
    found = run(bot, "most-points", games=80, rules="must-lay")
    assert not found.pairs["decided"].any()
    assert "--by skill" in str(found)


def test_later_blocks_do_not_move_a_steady_skill():
    rng = np.random.default_rng(0)
    luck = rng.normal(0, 100, 200)
    score = 0.5 * luck + rng.normal(0, 10, 200)
    whole = steady_skill(score, luck)
    assert all((steady_skill(score[:n], luck[:n]) == whole[:n]).all() for n in (16, 17, 64, 100))
    assert whole.std() < 0.3 * score.std()
