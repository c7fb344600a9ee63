import numpy as np
import pytest

import tourney
from tourney import Game, InputError, Turn


def counts(*racks):
    return [np.bincount([tile.code for tile in Turn(rack).rack], minlength=53) for rack in racks]


@pytest.mark.parametrize("rules", ["rummy-cube", "classic"])
def test_could_go_out_agrees_with_winning_play(rules):
    answers = []
    for block in range(40):
        game = Game(rules=rules, block=block)
        seats = [tourney.bundled(name)() for name in ("hoarder", "most-points")]
        while turn := game.turn:
            if not turn.opening:
                answers.append(turn.could_go_out(counts(turn.rack))[0])
                assert answers[-1] == bool(turn.winning_play())
            game.step(seats[game.mover].play(turn))
    assert 30 < sum(answers) < len(answers) / 2


def test_could_go_out_takes_another_table_and_renames_only_free_jokers():
    racks = counts("r7", "r3 k9", "b1-3")
    assert Turn("o1", "r4-6").could_go_out(racks).tolist() == [True, False, True]
    assert Turn("o1", "r4-6").could_go_out(racks, ()).tolist() == [False, False, True]
    found = [
        Turn("o1", rules=rules).could_go_out(counts("r8"), "r4 r5 r6 j=r3")[0]
        for rules in ("rummy-cube", "classic")
    ]
    assert found == [False, True]


@pytest.mark.parametrize(
    ("racks", "cause"),
    [
        ([1, 2], "rows of 53"),
        (np.zeros((1, 53)), "whole numbers"),
        (np.full((1, 53), -1), "negative"),
        (np.full((1, 53), 2), "more of r4 than the box has"),
        (np.full((1, 53), 256), "more of r1 than the box has"),
    ],
)
def test_impossible_racks_are_refused(racks, cause):
    with pytest.raises(InputError, match=cause):
        Turn("o1", "r4-6").could_go_out(racks)


def test_imagine_deals_the_racks_that_are_given_and_the_rest_at_random():
    turn = Turn("r7 o1", "r4-6", opponents=[2, 9])
    games = [turn.imagine(seed, racks={1: "k13 j"}) for seed in (1, 1, 2)]
    assert {str(game.seen_by(1).rack) for game in games} == {"(k13, j)"}
    first, again, other = (game.seen_by(2).rack for game in games)
    assert first == again != other
    game = games[0]
    while game.turn:
        game.step(None)
    held = sorted(tile for rack in game.results[0].racks for tile in rack)
    assert held == sorted([*turn.rack, *turn.unseen])


@pytest.mark.parametrize(
    ("racks", "cause"),
    [
        ({0: "r1 r2"}, "not another player's seat"),
        ({1: "r1"}, "seat 1: it holds 2 tiles, not 1"),
        ({1: "r4 r4"}, "no further r4 is unseen"),
    ],
)
def test_imagine_refuses_racks_that_cannot_be(racks, cause):
    with pytest.raises(InputError, match=cause):
        Turn("r7 o1", "r4-6", opponents=[2]).imagine(racks=racks)


def test_a_bundled_class_is_found_by_name():
    assert tourney.bundled("Most Points").name == "most-points"
    with pytest.raises(InputError, match="hoarder"):
        tourney.bundled("horder")
