"""opening_turn = "continues"."""

import pytest

from tests.support.tables import Staged
from tourney import Turn

POOL = "o1 o3 o5 o7 o9 o11 o13 k1 k3 k5"


def opened(rack, **rules):
    staged = Staged(
        rack,
        "r13 b13 k13",
        table="b4-6",
        opened=False,
        pool=POOL,
        opening_turn="continues",
        **rules,
    )
    assert staged.lay("r12 k12 o12")
    return staged


def test_the_same_seat_is_asked_again_with_the_table():
    staged = opened("r12 k12 o12 b7 r1")
    turn = staged.game.turn
    assert (turn.seat, turn.number, turn.opening, str(turn.opened_with)) == (
        0,
        0,
        False,
        "(r12, k12, o12)",
    )

    assert staged.lay("b7")
    assert (list(map(str, staged.history)), staged.asked) == (["r12 k12 o12 / b7 +0"], 1)


def test_it_is_not_asked_again_if_nothing_more_fits():
    assert list(map(str, opened("r12 k12 o12 r1").history)) == ["r12 k12 o12 +0"]


@pytest.mark.parametrize(("lay_all", "drawn"), [("off", 0), ("nothing-left", 7), ("most-tiles", 7)])
def test_laying_nothing_more_draws_only_the_penalty_and_only_once(lay_all, drawn):
    staged = opened("r12 k12 o12 b12 b7 r1", lay_all=lay_all)
    staged.lay()
    assert [(turn.drawn, turn.penalty) for turn in staged.history] == [(drawn, bool(drawn))]


@pytest.mark.parametrize("preset", ["rummy-cube", "classic"])
def test_stored_moves_replay_and_playouts_follow_the_rule(run, preset):
    results = run(
        "random",
        "lookahead:playouts=24",
        games=6,
        rules={"preset": preset, "opening_turn": "continues"},
    )
    seen = list(results.positions())
    turn = next(one.turn for one in seen if one.turn.opened_with)
    for again in (eval(repr(turn)), Turn.from_dict(turn.to_dict()), turn.imagine().turn):
        assert again.to_dict() == turn.to_dict()
    assert len(seen) == results.rounds["moves"].sum()
    for game, rows in results.games.groupby("game"):
        assert results.replay(game)["rounds"][-1]["cumulative"] == rows["score"].tolist()


def test_a_playout_goes_on_from_an_opening():
    turn = Turn("r12 k12 o12 b7", "b4-6", opening=True, rules={"opening_turn": "continues"})
    assert min(turn.simulate([turn.best_play()], playouts=20)[0].scores) > 0
