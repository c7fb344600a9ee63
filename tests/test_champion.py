import random

import pytest

import tourney
from tourney import Game, Turn

Champion, Hoarder = tourney.bundled("champion"), tourney.bundled("hoarder")


@pytest.mark.parametrize(("players", "rules"), [(2, "rummy-cube"), (2, "classic"), (4, "classic")])
def test_it_plays_alike_in_states_that_differ_only_in_hidden_tiles(players, rules):
    game, compared = Game(players, rules=rules, seed=4), 0
    while turn := game.turn:
        if game.mover == 0 and turn.pool_size < 25:
            twins = [turn.imagine(deal) for deal in (1, 2)]
            plays = []
            for twin in twins:
                twin.turn.rng.seed(0)
                plays.append(Champion().play(twin.turn))
            assert plays[0] == plays[1]
            other = [twin.seen_by(1).rack for twin in twins]
            compared += other[0] != other[1]
        game.step((Hoarder if game.mover else Champion)().play(turn))
    assert compared


def test_it_keeps_back_what_the_other_needs_to_go_out():
    blocked = 0
    for block in range(12):
        game = Game(rules="classic", seed=1, block=block)
        while (turn := game.turn) and turn.pool_size:
            game.step(Hoarder().play(turn))
        if turn and not turn.winning_play():
            hasty, careful = game.copy(), game.copy()
            hasty.step(turn.best_play())
            careful.step(Champion().play(turn))
            if hasty.turn and hasty.turn.winning_play():
                blocked += 1
                assert not careful.seen_by(1 - turn.seat).winning_play()
    assert blocked > 3


def test_it_lays_all_when_a_rival_is_likely_to_go_out_and_holds_when_none_is():
    rack, table = "r7-13 r7-13 b10-13 o1", "k1-13, k1-13, b1-9, o3-13"
    assert len(Champion().play(Turn(rack, table, opponents=[1])).laid) >= 18
    assert Champion().play(Turn(rack, "k1-3", opponents=[14])) is None


@pytest.mark.parametrize("seed", range(12))
def test_it_never_faults_under_odd_rules_or_in_a_turn_without_its_history(seed):
    choose = random.Random(seed).choice
    rules = {
        "jokers": choose([0, 1, 2]),
        "rack_size": choose([3, 14, 20]),
        "opening_points": choose([0, 30, 60]),
        "laid_joker": choose(["fixed", "free"]),
        "lay_all": choose(["off", "nothing-left", "most-tiles"]),
        "penalty_tiles": choose([1, 7, 20]),
        "opening_turn": choose(["ends", "continues"]),
    }
    seats = [
        Champion(playouts=2, searches=4),
        tourney.bundled(choose(["hoarder", "most-points"]))(),
    ]
    game = Game(2 + seed % 3, rules=rules, seed=seed)
    while turn := game.turn:
        if turn.number % 5 == 0:
            bare = Turn.from_dict(turn.to_dict() | {"history": []})
            bare.imagine().step(seats[0].play(bare))
        game.step(seats[game.mover % 2].play(turn))
    assert game.results[0].end != "forfeit"


def test_it_is_far_ahead_of_hoarder(run):
    pair = run("champion", "hoarder", games=100, rounds=1, seed=3).pairs.iloc[0]
    assert (pair["a"], pair["ci_low"] > 40) == ("champion", True)


@pytest.mark.slow
def test_master_differs_from_it_only_in_the_duels_that_it_has_learned(run):
    def differs(**table):
        own, usual = (
            run(f"{name}:label=x", "champion", games=6, rounds=1, **table)
            for name in ("master", "champion")
        )
        return not own.rounds.equals(usual.rounds)

    assert (differs(), differs(players=3), differs(rules="must-lay")) == (True, False, False)
