"""Where nobody may hold back, by a referee that knows only the integer program."""

import random
from collections import Counter

import pytest

from tests.support.digests import digest
from tests.support.plugins import plugin
from tests.support.reference import best_weight, in_rack, words
from tourney import Game, InputError, Rules, Turn, rl
from tourney.engine.kernel.picks import LAY
from tourney.engine.replay import replay_round
from tourney.rl.observations import Picking

VARIANTS = [
    {},
    {"laid_joker": "free"},
    {"lay_all": "most-tiles"},
    {"opening_turn": "continues"},
    {"laid_joker": "free", "lay_all": "most-tiles", "opening_turn": "continues"},
]


def chosen_play(turn, rng):
    if rng.random() < 0.3:
        return None
    return turn.best_play(lambda _: rng.uniform(-1, 1), joker_face=lambda _: rng.random())


def referee(game, rng):
    """Plays a round, and returns how many turns it has judged."""
    rules = game.rules
    free = rules.laid_joker == "free"
    same = in_rack if free else str
    chosen = {}
    while turn := game.turn:
        play = chosen_play(turn, rng)
        chosen.setdefault(turn.number, []).extend(words(play.laid) if play else [])
        game.step(play)
    played = replay_round(rules, game.players, *game._deals, 0, game.finished[0].log)
    racks = [words(rack) for rack in played.racks]
    table, opened = [], set()
    for number, turn in enumerate(played.turns):
        seat, laid = turn.seen.seat, words(turn.seen.laid)
        reach = table if seat in opened else []
        points = 0 if seat in opened else rules.opening_points
        assert not turn.seen.penalty
        assert not (laid and turn.drew)
        goes_on = rules.opening_turn == "continues" and seat not in opened
        if not laid or (rules.lay_all == "most-tiles" and not goes_on):
            assert round(best_weight(reach, racks[seat], None, free, points)) == len(laid)
        elif left := words(turn.racks[seat]):
            assert best_weight((table if goes_on else reach) + laid, left, None, free) < 0.5
        if rules.lay_all != "most-tiles":
            assert not Counter(map(same, chosen.get(number, []))) - Counter(map(same, laid))
            assert len(turn.seen.added) >= len(laid) - len(chosen.get(number, []))
        table = table + laid
        opened |= {seat} if laid else set()
        racks[seat] = words(turn.racks[seat])
    return len(played.turns)


@pytest.mark.slow
@pytest.mark.parametrize("settings", VARIANTS, ids=str)
def test_nothing_layable_is_ever_left_and_the_chosen_tiles_are_laid(settings):
    rng, rules, judged, block = random.Random(1), Rules(preset="must-lay", **settings), 0, 0
    while judged < 450:
        judged += referee(Game(2 + block % 3, 1, rules, 5, block), rng)
        block += 1


def test_strategies_that_never_hold_back_play_as_under_the_penalty(run):
    prompt = ("most-points", "most-tiles", "random", "leftovers")
    usual, forced = (run(*prompt, rules=rules, games=8) for rules in ("rummy-cube", "must-lay"))
    assert digest(usual) == digest(forced)
    assert forced.rounds["completed"].sum() == 0


def test_completed_plays_are_counted_replayed_and_reported(run, cli):
    results = run("hoarder", "novice", rules="must-lay", games=4)
    assert results.rounds["penalties"].sum() == 0
    turns = [
        turn for game in range(4) for one in results.replay(game)["rounds"] for turn in one["turns"]
    ]
    assert sum(turn.get("completed", False) for turn in turns) == results.rounds["completed"].sum()
    assert "the engine completed plays" in repr(results)
    assert "COMPLETED" in cli("replay", results.path, "--game", 0).stdout
    assert sum(1 for _ in results.positions()) == results.rounds["moves"].sum()


@pytest.mark.parametrize("on_fault", ["pass", "forfeit"])
def test_a_fault_buys_no_way_out(run, on_fault):
    body = "assert turn.rng.random() > 0.1\nreturn turn.best_play()"
    rules = {"preset": "must-lay", "on_fault": on_fault, "opening_turn": "continues"}
    results = run(plugin("a.py", body), "random", rules=rules, games=6)
    rounds = [one for game in range(6) for one in results.replay(game)["rounds"]]
    faults = [turn for one in rounds for turn in one["turns"] if turn["fault"]]
    assert faults
    assert not any(turn["drew"] for turn in faults)
    assert on_fault == "forfeit" or all(turn["laid"] for turn in faults)


@pytest.mark.parametrize("stuck", [False, True])
def test_a_playout_completes_the_play_from_the_movers_own_rack(stuck):
    turn = Turn("r1-4 k9 b12", "o1-3", rules="must-lay", history="o1 o2 o3 +0", opponents=[9])
    plays = [turn.lay("r1-4"), turn.lay("r1-3"), None]
    whole, *others = turn.simulate(plays, 20, stuck_opponents=stuck)
    assert [other.scores for other in others] == [whole.scores] * 2


def test_the_mask_allows_laying_only_once_the_play_is_complete():
    picking = Picking(Turn("r1-4 k9", rules="must-lay"))
    for action in range(4):
        assert not picking.allows(LAY)
        picking.take(action)
    assert picking.mask.nonzero()[0].tolist() == [LAY]


@pytest.mark.parametrize("settings", VARIANTS, ids=str)
def test_no_play_that_the_mask_allows_has_to_be_completed(settings):
    rng = random.Random(2)
    game = Game(3, 2, {"preset": "must-lay", **settings}, 3)
    while turn := game.turn:
        assert not any(past.completed for past in turn.history)
        game.step(rl.play_with(turn, lambda _, mask: rng.choice(mask.nonzero()[0])))


def test_forbidding_needs_a_rule_to_lay():
    with pytest.raises(InputError, match='cannot go with lay_all = "off"'):
        Rules.of({"preset": "classic", "holding_back": "forbidden"})
