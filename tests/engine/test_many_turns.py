"""The menu, and the turns that `play_many` is given."""

import pickle
from functools import cache

import numpy as np
import pytest

import tourney
from tourney import MENU, Game, InputError, Turn, Turns, rl

RULES = {
    "rummy-cube": {},
    "classic": {"preset": "classic"},
    "must-lay": {"preset": "must-lay"},
    "continuing": {"opening_turn": "continues", "lay_all": "most-tiles"},
    "worthless-jokers": {"joker_points": 0, "opening_points": 0},
}


@cache
def turns_under(rules):
    """Of a hoarder, with its large racks, and of two others."""
    players = [tourney.bundled(name)() for name in ("hoarder", "novice", "most-points")]
    found = []
    for block in range(6):
        game = Game(3, 2, RULES[rules], seed=2, block=block)
        while turn := game.turn:
            found.append((turn, game.copy()))
            game.step(players[turn.seat].play(turn))
    return found


@pytest.mark.parametrize("rules", RULES)
def test_every_entry_of_the_menu_is_legal_and_is_what_its_name_says(rules):
    for turn, game in turns_under(rules):
        nothing, least, most, every = plays = [turn.from_menu(entry) for entry in MENU]
        for play in plays:
            game.copy().step(play)
        assert nothing is None
        assert most == turn.best_play(lambda tile: tile.points, keep="j")
        assert every == (turn.winning_play() or turn.best_play(lambda tile: tile.points + 0.01))
        assert any(tile.is_joker for tile in least.laid) == (most is None)
        assert len(least.laid) <= (len(every.laid) if turn.opening else max(3, len(every.laid)))


def test_the_least_play_of_a_large_rack_is_small():
    turn = Turn("r1-13 b1-13 k1-4 o7 j", "o4-6")
    assert [len(turn.from_menu(entry).laid) for entry in MENU[1:]] == [1, 31, 32]
    assert str(Turn("r1-13 j", opening=True).from_menu("least")) == "r11 r12 r13"


@pytest.mark.parametrize("rules", RULES)
def test_the_arrays_and_answers_are_those_of_each_turn(rules):
    singles = [turn for turn, _ in turns_under(rules)][::3]
    turns = Turns(singles)
    random = np.random.default_rng(1)
    weights = random.normal(1, 1, (len(turns), 53))
    choices = random.integers(len(MENU), size=len(turns))
    assert turns.best_plays(weights) == [
        turn.best_play(lambda tile, row=row: row[tile.code])
        for turn, row in zip(singles, weights, strict=True)
    ]
    assert turns.from_menu(choices) == list(map(Turn.from_menu, singles, choices))
    assert turns.can_go_out.tolist() == [bool(turn.winning_play()) for turn in singles]
    assert turns.opening.tolist() == [turn.opening for turn in singles]
    assert turns.pool_size.tolist() == [turn.pool_size for turn in singles]
    assert turns.opponents.tolist() == [list(turn.opponents) for turn in singles]
    for turn, row in zip(singles, turns.observations, strict=True):
        counts = [
            np.bincount([tile.code for tile in one], minlength=53)
            for one in (turn.rack, turn.unseen)
        ]
        assert [row[rl.LAYOUT[name]].tolist() for name in ("rack", "unseen")] == [
            one.tolist() for one in counts
        ]
        assert row[rl.LAYOUT["scores"]][0] == turn.scores[turn.seat]


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda turns: turns.best_plays(np.ones(53)), r"shape \(1, 53\), not \(53,\)"),
        (lambda turns: turns.best_plays(np.full((1, 53), np.nan)), "nan"),
        (lambda turns: turns.from_menu([[0, 1]]), r"shape \(1,\), not \(1, 2\)"),
        (lambda turns: turns.from_menu([0.5]), "whole number from 0 to 3, not 0.5"),
        (lambda turns: turns.from_menu([-1]), "not -1"),
        (lambda turns: turns[0].from_menu("al"), "all"),
        (lambda turns: Turns([turns[0], Turn("r1", rules="classic")]), "same rules"),
    ],
)
def test_a_wrong_answer_names_its_cause(ask, cause):
    with pytest.raises((InputError, ValueError), match=cause):
        ask(Turns([Turn("r1-3")]))


def test_a_strategy_with_only_play_many_can_be_asked_for_one_turn():
    class Least(tourney.Strategy):
        def play_many(self, turns):
            return pickle.loads(pickle.dumps(turns)).from_menu([1] * len(turns))

    assert str(Least().play(Turn("r1-5"))) == "r3 r4 r5"
