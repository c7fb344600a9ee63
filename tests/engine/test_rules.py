"""Each rule of the game, by name."""

import re
from collections import Counter

import pandas as pd
import pytest

from tests.support.plugins import ROOT
from tests.support.reference import FACES, words
from tests.support.tables import Staged
from tourney import IllegalPlay, InputError, Rules, Turn, solve
from tourney.analysis.games import games_of

POOL = "o1 o3 o5 o7 o9 o11 o13 k1 k3 k5"


@pytest.fixture
def deals(run):
    results = run("most-tiles", players=4, games=120)
    return [played for game in range(0, 120, 4) for played in results.replay(game)["rounds"]]


def test_the_box_has_each_face_twice_and_two_jokers_and_each_player_draws_fourteen(deals):
    for played in deals:
        assert Counter(played["pool"]) + sum(
            map(Counter, played["racks"]), Counter()
        ) == dict.fromkeys([*FACES, "j"], 2)
        assert list(map(len, played["racks"])) == [14] * 4


def test_the_highest_draw_starts_a_joker_is_highest_and_ties_draw_again(deals):
    assert any(len(played["start_draws"]) > 1 for played in deals)
    assert any("j" in played["start_draws"][0] for played in deals)
    for played in deals:
        tied = [0, 1, 2, 3]
        for draw in played["start_draws"]:
            assert [seat for seat, tile in enumerate(draw) if tile] == tied
            heights = {seat: 14 if draw[seat] == "j" else int(draw[seat][1:]) for seat in tied}
            tied = [seat for seat in tied if heights[seat] == max(heights.values())]
        assert tied == [played["starter"]] == [played["turns"][0]["seat"]]


def test_the_tiles_drawn_for_the_start_go_back_and_the_pool_is_shuffled(deals):
    assert all(set(played["start_draws"][0]) <= set(played["pool"]) for played in deals)
    assert not any(played["start_draws"][0] == played["pool"][:4] for played in deals)


def test_the_start_is_drawn_anew_every_round(deals):
    assert any(
        first["starter"] != second["starter"]
        for first, second in zip(deals[::2], deals[1::2], strict=True)
    )


def test_a_run_is_three_or_more_consecutive_numbers_of_one_colour():
    assert [len(solve(rack=rack).laid) for rack in ("r1-13", "r1 r2", "r1 r2 r4", "r1 r2 b3")] == [
        13,
        0,
        0,
        0,
    ]


def test_thirteen_does_not_lead_on_to_one():
    assert not solve(rack="r12 r13 r1").laid


def test_a_group_is_three_or_four_different_colours_of_one_number():
    assert [len(solve(rack=rack).laid) for rack in ("r5 b5 k5", "r5 b5 k5 o5 r5", "r5 r5 b5")] == [
        3,
        4,
        0,
    ]


def test_play_goes_counterclockwise_by_rising_seat_numbers():
    staged = Staged("r1", "r5", "r9", pool="b1 b5", starter=2)
    assert [turn.seat for turn in staged.history] == [2, 0, 1, 2, 0]
    assert staged.state["racks"][2][13] == 1


def test_a_player_who_cannot_lay_draws_one_and_does_not_play_it_in_that_turn():
    staged = Staged("r1 r2", "b9", pool="r3 k5")
    assert [(turn.laid, turn.drawn) for turn in staged.history] == [((), 1), ((), 1)]
    assert staged.asked == 0


def test_an_opening_must_be_worth_thirty():
    assert not solve(rack="r9 b9 k9", opening=True).laid
    assert solve(rack="r9 r10 r11", opening=True).laid
    assert not Staged("r9 b9 k9 r1-3", "o1", opened=False).lay("r9 b9 k9")


def test_a_joker_in_an_opening_counts_as_its_face():
    assert str(Turn("r9 r10 j", opening=True).best_play()) == "r9 r10 j=r11"
    assert not Staged("r9 r10 j", "o1", opened=False, preset="classic").lay("j=r8 r9 r10")


def test_the_table_stays_untouched_for_the_whole_opening_turn():
    staged = Staged("r12 k12 o12 b7", "o1", table="b4-6", opened=False, pool=POOL)
    assert not staged.lay("r12 k12 o12 b7")
    assert staged.lay("r12 k12 o12")
    assert not staged.history[0].penalty


def test_after_opening_melds_may_be_split_and_used_up_entirely():
    assert words(solve("r1-5", "r3").laid) == ["r3"]
    assert words(solve("r1-3, b1-3, k1-3", "o2").laid) == ["o2"]


def test_every_tile_of_the_table_must_stay_in_a_meld():
    assert not solve("r4 r5 r6", "b6 k6").laid


def test_a_play_needs_a_tile_from_the_rack():
    with pytest.raises(IllegalPlay, match="at least one tile"):
        Turn("r7", "r4-6").lay("")


def test_a_laid_joker_has_a_colour_even_in_a_group():
    assert not solve("b7 o7 j=r7", "r7").laid


def test_a_laid_joker_moves_wherever_its_face_could():
    assert words(solve("b7 o7 k7 j=r7", "r8 r9").laid) == ["r8", "r9"]


def test_a_laid_joker_cannot_be_swapped_out():
    assert not solve(table="o8 o9 j=o10", rack="o10 b2 b3").laid


def test_one_face_can_lie_on_the_table_four_times():
    turn = Turn("j r5", "r3-5, r4 j=r5 r6, b5 k5 o5, b5 k5 o5")
    assert sum(str(tile.face) == "r5" for meld in turn.lay("r5 j=r5").table for tile in meld) == 4


def test_a_free_joker_may_be_renamed_by_any_later_play():
    staged = Staged("o8 o9 j k1", "o10 b2 b3 k13", preset="classic")
    assert staged.lay("o8 o9 j=o10")
    assert staged.lay("o10 b2 b3")


def test_holding_back_costs_seven_tiles_and_what_was_laid_stays_laid():
    staged = Staged("r1-4", "r4 b13", pool=POOL)
    staged.lay("r1-3")
    assert (staged.history[0].penalty, staged.history[0].drawn, staged.asked) == (True, 7, 1)


def test_the_seven_replace_the_ordinary_draw():
    staged = Staged("r1-3", "b11-13", pool=POOL)
    staged.lay()
    assert staged.history[0].drawn == 7


@pytest.mark.parametrize("pool", ["o1 o5", ""])
def test_the_penalty_is_as_many_tiles_as_the_pool_has_and_counts_when_it_has_none(pool):
    staged = Staged("r1-3", "b11-13", pool=pool)
    staged.lay()
    assert (staged.history[0].penalty, staged.history[0].drawn) == (True, len(pool.split()))


def test_the_penalty_counts_what_rearranging_would_allow():
    assert Turn("b1-3 r3", "r1-5").lay("b1-3").penalty


def test_in_the_opening_turn_the_penalty_counts_only_the_melds_just_laid():
    assert not Turn("r10-12 b7", "b4-6", opening=True).lay("r10-12").penalty
    assert Turn("r10-13", opening=True).lay("r10-12").penalty
    assert Turn("r10-12 b1-3", opening=True).lay("r10-12").penalty


def test_a_free_joker_of_the_opening_may_be_renamed_for_the_penalty():
    rules = {"laid_joker": "free"}
    assert Turn("r9 r10 j r7", opening=True, rules=rules).lay("r9 r10 j=r11").penalty
    assert not Turn("r9 r10 j r7", opening=True).lay("r9 r10 j=r11").penalty


def test_a_player_who_has_not_opened_is_penalised_only_for_passing_up_an_opening():
    staged = Staged("r1-3", "b11-13", opened=False, pool=POOL)
    staged.lay()
    assert [turn.penalty for turn in staged.history[:2]] == [False, True]


def test_the_stricter_reading_penalises_any_play_that_is_not_the_largest():
    rack, play = "r1 r2 r4 k8 k9 j", "k8 k9 j=k10"
    assert not Turn(rack).lay(play).penalty
    assert Turn(rack, rules={"lay_all": "most-tiles"}).lay(play).penalty


def test_without_the_penalty_a_player_may_lay_part_or_draw_one():
    staged = Staged("r1-4", "b11-13", pool=POOL, preset="classic")
    staged.lay("r1-3")
    staged.lay()
    assert [(turn.penalty, turn.drawn) for turn in staged.history] == [(False, 0), (False, 1)]


def test_going_out_wins_the_sum_of_the_other_racks_and_a_joker_costs_fifty():
    staged = Staged("r1-3", "b13 k2", "j o4")
    staged.lay("r1-3")
    assert (staged.scores, staged.outcome.winner, staged.outcome.end) == ([69, -15, -54], 0, "out")


def test_a_blocked_round_goes_to_the_lowest_rack_and_losers_pay_the_difference():
    staged = Staged("r13", "b1 k3", "o9")
    assert (staged.scores, staged.outcome.end, len(staged.history)) == ([-9, 14, -5], "blocked", 3)


def test_a_blocked_tie_goes_to_the_fewer_tiles_and_then_to_the_earlier_from_the_starter():
    assert Staged("b1 k3", "r4").outcome.winner == 1
    assert Staged("r4", "r9", "b4", starter=1).outcome.winner == 2


def test_a_round_is_blocked_only_after_everyone_in_succession_has_passed():
    staged = Staged("b13", "r1-3 k9")
    staged.lay("r1-3")
    assert [bool(turn.laid) for turn in staged.history] == [False, True, False, False]


def two_games(**rules):
    rounds = pd.DataFrame(
        {
            "score": [5, -5, 5, -5, -40, 40, 7, -7, -3, 3, -4, 4],
            "won": [1, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0, 1],
            **dict.fromkeys(("block", "game", "seat", "strategy", "lineup"), 0),
        }
    )
    return games_of(rounds, Rules(**rules), 2, 3)


def test_the_highest_total_wins_the_game_and_a_tie_shares_the_win():
    games = two_games()
    assert games[["score", "rank", "win_share"]].to_numpy().tolist() == [
        [-30, 2, 0],
        [30, 1, 1],
        [0, 1, 0.5],
        [0, 1, 0.5],
    ]


def test_under_classic_the_most_rounds_win_the_game():
    assert two_games(preset="classic")["win_share"].tolist() == [1, 0, 0, 1]


def test_the_presets():
    """They are the columns of the manual's table, which has a row for every setting."""
    page = (ROOT / "docs/rules.md").read_text("utf-8")
    rows = re.findall(r"(?m)^\| `(\w+)` \| `?([\w-]+)[^|]*\| `?([\w-]+)", page)
    for column, preset in enumerate(["rummy-cube", "classic"], 1):
        settings = Rules.of(preset).model_dump(exclude={"preset"})
        assert {row[0]: row[column] for row in rows} == {k: str(v) for k, v in settings.items()}


@pytest.mark.parametrize(
    ("setting", "least", "most"),
    [
        ("rack_size", 3, 20),
        ("jokers", 0, 2),
        ("opening_points", 0, 60),
        ("joker_points", 0, 200),
        ("penalty_tiles", 1, 20),
    ],
)
def test_each_setting_has_its_limits(setting, least, most):
    for value in (least, most):
        assert getattr(Rules.of({setting: value}), setting) == value
    for value in (least - 1, most + 1):
        with pytest.raises(InputError, match=f"rules: {setting}: {value} must be at"):
            Rules.of({setting: value})
