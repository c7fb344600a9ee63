"""What each kind of decision was worth, by handing the seat over."""

import shutil
from pathlib import Path

import pytest

import tourney
from tests.support.plugins import plugin
from tourney.analysis.sequential import first_less_second
from tourney.workers.backlog import Backlog

QUIET = {"workers": 0, "report": False, "progress": False, "max_games": 40, "rounds": 1}
TWO_HABITS = """
    if turn.opening or turn.pool_size > 55 or not turn.pool_size or min(turn.opponents) <= 1:
        return turn.best_play(lambda tile: 15 - tile.number)
    return turn.winning_play()
"""
COUNTING = """
    self.seen = getattr(self, "seen", 0) + 1
    return turn.best_play(lambda tile: 1 + (tile.number * self.seen) % 5)
"""


def one_block_at_a_time(backlog, workers, seconds, take=Backlog.take):
    return take(backlog, workers, 0)


def sampled_difference(found):
    return first_less_second(found.rounds, found.manifest)[: found.sample.blocks].mean()


@pytest.mark.slow
@pytest.mark.usefixtures("blank_plots")
def test_a_harmless_early_habit_is_not_charged_with_a_later_one(cli):
    words = ["--games", 200, "--rounds", 1, "--workers", 0, "--out", "c"]
    shown = cli("compare", plugin("a.py", TWO_HABITS), "most-points", *words).stdout
    assert 'the largest clear effect is "holding back", which gives mine' in shown
    shutil.rmtree("c/plugins")  # So that no strategy can be run.
    found = tourney.load("c")
    effects = found.effects.set_index("kind")
    assert effects["effect"]["holding back"] > 0.8 * sampled_difference(found)
    assert effects["ci_low"]["other tiles"] < 0 < effects["ci_high"]["other tiles"]
    assert found.kinds["kind"][0] == "other tiles"
    assert "holding back" in cli("report", "c").stdout


@pytest.mark.parametrize("isolation", ["none", "process"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"field": ["random", "novice"]},
        {"by": "wins", "rules": "must-lay", "field": ["hoarder"]},
        {"rule": ["opening_turn=continues"]},
    ],
)
@pytest.mark.slow
def test_the_steps_add_up_exactly_even_when_the_heir_has_a_memory(options, isolation):
    options = QUIET | options | {"max_games": 12, "isolation": isolation}
    found = tourney.compare("random", plugin("a.py", COUNTING), **options)
    assert found.steps["effect"].sum() / found.sample.blocks == pytest.approx(found.difference)
    assert "earlier rounds" not in found.effects["kind"].tolist()


def test_what_carries_over_from_round_to_round_is_a_kind_of_its_own():
    found = tourney.compare("score-aware:lead=0", plugin("a.py", COUNTING), **QUIET | {"rounds": 3})
    assert "earlier rounds" in found.effects["kind"].tolist()
    forgetful = tourney.compare("joker-saver", "most-points", **QUIET | {"rounds": 3})
    assert "earlier rounds" not in forgetful.effects["kind"].tolist()
    stepped = forgetful.steps["effect"].sum() / forgetful.sample.blocks
    assert stepped == pytest.approx(forgetful.difference)


def test_the_effects_end_at_a_count_of_moves_however_the_blocks_are_batched(monkeypatch):
    monkeypatch.setattr("tourney.effects.planner.FEWEST_MOVES", 1)
    found = tourney.compare("hoarder", "most-points", **QUIET)
    assert 1 < found.sample.blocks < found.summary.blocks
    assert found.steps["effect"].sum() / found.sample.blocks == pytest.approx(
        sampled_difference(found)
    )
    monkeypatch.setattr("tourney.workers.backlog.Backlog.take", one_block_at_a_time)
    again = tourney.compare("hoarder", "most-points", **QUIET)
    assert (again.sample.blocks, again.steps.equals(found.steps)) == (found.sample.blocks, True)
    monkeypatch.setattr("tourney.effects.planner.SHORT_SHARE", 0)
    monkeypatch.setattr("tourney.effects.planner.SHARE_OF_MOVES", 0)
    assert "differ too often" in tourney.compare("hoarder", "most-points", **QUIET).sample.hindrance


@pytest.mark.parametrize(
    ("body", "options", "cause"),
    [
        ("return turn.best_play()", {"clock": 5}, "games with a clock"),
        ("return turn.best_play(lambda _: 1 + random.Random().random())", {}, "do not repeat"),
    ],
)
@pytest.mark.slow
def test_it_says_why_there_are_no_effects(body, options, cause):
    found = tourney.compare(plugin("a.py", body), "most-points", **QUIET | options)
    assert found.effects.empty
    assert cause in repr(found).rpartition("There are no effects")[2]


@pytest.mark.slow
def test_effects_that_were_left_out_or_damaged_are_played_by_resume():
    whole = tourney.compare("joker-saver", "most-points", **QUIET).effects
    assert tourney.compare(
        "joker-saver", "most-points", effects=False, out="c", **QUIET
    ).steps.empty
    quiet = {"workers": 0, "report": False, "effects": True}
    assert tourney.resume("c", **quiet).effects.equals(whole)
    Path("c/steps.parquet").write_text("torn")
    assert tourney.resume("c", **quiet).effects.equals(whole)
