"""Stepping, copying and imagining games, and what a strategy can learn from."""

import copy
import json
import pickle
import random

import pandas as pd
import pytest

import tourney
from tests.support.plugins import plugin, rarely
from tourney import Game, IllegalPlay, InputError, Strategy, Turn

BOTH = ["rummy-cube", "classic"]


def bundled(name):
    return tourney.bundled(name)()


def finish(game, *strategies):
    while not game.over:
        turn = game.turn
        game.step(strategies[turn.seat].play(turn))
    return game.scores


@pytest.mark.parametrize("rules", BOTH)
def test_stepping_a_game_with_a_runs_strategies_gives_its_scores(run, rules):
    results = run("random", "hoarder", "novice", games=6, seed=3, rules=rules)
    for (block, _), rows in results.games.groupby(["block", "game"]):
        game = Game(3, 2, rules, seed=3, block=block)
        assert finish(game, *map(bundled, rows["strategy"])) == tuple(rows["score"])
        assert (game.turn, len(game.results)) == (None, 2)


@pytest.mark.parametrize(
    "clone", [Game.copy, copy.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))]
)
def test_a_copy_is_independent_and_goes_on_alike(clone):
    game, player = Game(rounds=2, seed=1), bundled("random")
    for _ in range(5):
        game.step(player.play(game.turn))
    twin, before = clone(game), game.turn.to_dict()
    scores = finish(twin, player, player)
    assert game.turn.to_dict() == before
    assert finish(game, player, player) == scores


def test_an_illegal_play_leaves_the_game_as_it_was():
    game = Game()
    before = pickle.dumps(game)
    with pytest.raises(IllegalPlay):
        game.step(Turn("r1-13").best_play())
    assert pickle.dumps(game) == before
    finish(game, *[bundled("most-tiles")] * 2)
    with pytest.raises(IllegalPlay, match="over"):
        game.step(None)


@pytest.mark.parametrize("bad", [{"players": 5}, {"rounds": 0}, {"seed": -1}, {"block": "x"}])
def test_bad_settings_are_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        Game(**bad)


@pytest.mark.parametrize("rules", BOTH)
def test_every_turn_survives_json_and_its_repr_and_agrees_with_its_imagined_game(run, rules):
    results = run("hoarder", "random", "late-opener", games=3, rules=rules)
    for seen in list(results.positions())[::3]:
        turn, written = seen.turn, seen.turn.to_dict()
        for again in (
            Turn.from_dict(json.loads(json.dumps(written))),
            eval(repr(turn)),
            turn.imagine().turn,
        ):
            assert (again.to_dict(), again.history, again.best_play()) == (
                written,
                turn.history,
                turn.best_play(),
            )
        assert (
            Turn.from_dict(written).simulate([None], 2)[0].scores
            == eval(repr(turn)).simulate([None], 2)[0].scores
        )


def test_the_position_of_a_fault_rebuilds_the_turn(run):
    results = run(plugin("a.py", rarely("1 / 0")), "random", "most-tiles", games=90)
    fault = results.faults.iloc[0]
    seen = next(
        one
        for one in results.positions("mine")
        if (one.game, one.turn.round, one.turn.number) == (fault.game, fault["round"], fault.turn)
    )
    assert eval(fault.position).to_dict() == seen.turn.to_dict()


def test_an_imagined_game_ends_with_its_round_and_its_deal_follows_the_generator():
    turn, player = Game(rounds=3).turn, bundled("most-tiles")
    scores = [finish(turn.imagine(random.Random(seed)), player, player) for seed in (1, 1, 2, 3, 4)]
    assert scores[0] == scores[1]
    assert len(set(scores)) > 2
    finish(game := turn.imagine(), player, player)
    assert len(game.results) == 1


def test_a_policy_plays_out_the_same_deals_and_sees_what_hoarding_is_worth():
    turn = Turn("r1-3 b5 b9 k2 k12 o7 o9", "o10-12", opponents=[12])
    play, policy = turn.best_play(), [bundled("hoarder"), bundled("most-points")]
    hold, lay, again = turn.simulate([None, play, play], playouts=40, policy=policy)
    assert lay.scores == again.scores
    assert hold > turn.simulate([None], playouts=200)[0] + 40
    with pytest.raises(InputError, match="one for each of the 2 seats"):
        turn.simulate([None], policy=policy[:1])


def test_round_over_tells_each_result_and_a_fault_in_it_changes_no_score(run):
    class Learner(Strategy):
        def __init__(self):
            self.totals = [0, 0]

        def play(self, turn):
            assert list(turn.scores) == self.totals
            return turn.best_play()

        def round_over(self, result):
            self.totals = [
                total + score for total, score in zip(self.totals, result.scores, strict=True)
            ]
            assert (result.end == "out") == (not result.racks[result.winner])
            raise ValueError("oops")

    results, plain = run(Learner(), "random"), run("most-tiles", "random")
    assert results.rounds["score"].equals(plain.rounds["score"])
    assert results.faults["error"].tolist() == ["in round_over: ValueError: oops"]
    assert results.standings["faults"].sum() == 40


@pytest.mark.parametrize(
    ("rules", "table", "laid"),
    [
        ("rummy-cube", [["r4", "r5", "r6", "r7"], ["b1", "b2", "j=b3"]], "r7"),
        ("rummy-cube", "r4-7, j b1 b2", "r7"),
        ("rummy-cube", "r4-7 j, b1 b2 j", "r7 j=r8"),
        ("rummy-cube", "b1 b2 j, r4-6", "None"),
        ("classic", "r4-6 j, b1-3", "b3"),
    ],
)
def test_a_play_may_be_given_as_the_whole_new_table(rules, table, laid):
    assert str(Turn("r7 b3 j", "r4-6, b1 b2 j=b3", rules=rules).lay_table(table)) == laid


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("r5-7, b1 b2 j", "r4 is missing"),
        ("r4-8, b1 b2 j", "holds no r8"),
        ("r4-6, b1 b2 j, r7 b3", '"r7 b3" is not a meld'),
        ("r4-6 j, b1-3", "j=b3 is missing"),
    ],
)
def test_a_wrong_table_gets_the_reason(table, cause):
    with pytest.raises(IllegalPlay, match=cause):
        Turn("r7 b3 j", "r4-6, b1 b2 j=b3").lay_table(table)


@pytest.mark.parametrize("rules", BOTH)
def test_positions_are_the_turns_that_were_asked_and_export_writes_them(run, cli, rules):
    results, player = run("hoarder", "most-points", games=6, rules=rules), bundled("hoarder")
    own = list(results.positions("hoarder"))
    rounds = results.rounds.query("strategy == 'hoarder'").set_index(["game", "round"])
    assert len(own) == rounds["moves"].sum()
    assert all(seen.play == player.play(seen.turn) for seen in own)
    assert all(seen.round_score == rounds["score"][seen.game, seen.turn.round] for seen in own)
    assert cli("export", results.path, "--out", "p.parquet", "-s", "hoarder").exit_code == 0
    assert pd.read_parquet("p.parquet")["play"].tolist() == [str(seen.play or "") for seen in own]
