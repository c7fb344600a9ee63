import random

import pytest

from tests.support.plugins import plugin
from tests.support.tables import Staged
from tourney import Game
from tourney.report.verdict import findings

CRASHY = "if turn.rng.random() < 0.3:\n    raise RuntimeError('a bug')\nreturn turn.best_play()"


def test_a_fault_costs_the_rack_and_the_pool_and_the_others_share_it():
    staged = Staged("b13", "r1-3", "k9", "o2", pool="j o11 k1", starter=1)
    staged.game.fault()
    assert (staged.scores, staged.outcome.winner, staged.outcome.end) == (
        [22, -68, 23, 23],
        3,
        "forfeit",
    )


@pytest.mark.parametrize("seed", range(60))
def test_no_way_of_playing_on_loses_more_than_the_forfeit(seed):
    rng = random.Random(seed)
    rules = {
        "preset": rng.choice(["rummy-cube", "classic"]),
        "joker_points": rng.choice([0, 50, 200]),
    }
    game, forfeits = Game(2 + seed % 3, rules=rules, seed=seed), []
    laziness = [rng.choice([0, 0.3, 1]) for _ in range(4)]
    while turn := game.turn:
        twin = game.copy()
        twin.fault()
        assert (twin.over, sum(twin.scores)) == (True, 0)
        forfeits.append((turn.seat, twin.scores[turn.seat]))
        game.step(None if rng.random() < laziness[turn.seat] else turn.best_play())
    assert forfeits
    assert all(game.scores[seat] >= forfeit for seat, forfeit in forfeits)


@pytest.mark.parametrize("players", [2, 4])
def test_a_strategy_that_crashes_is_far_behind_and_the_verdict_says_so(run, cli, players):
    results = run(plugin("a.py", CRASHY), "most-tiles", games=120, rounds=1, players=players)
    last, fault = results.standings.iloc[-1], results.faults.iloc[0]
    assert (last.strategy, last.rank_best, last.ci_high < -50) == ("mine", 2, True)
    assert any("is better" in one and "but mine had" in one for one in findings(results.summary))
    assert "forfeit" in set(results.rounds["end"])
    assert "forfeits the round" in cli("replay", results.path, "--game", fault.game).stdout
