import pickle
import random
import subprocess
import sys
import warnings
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

from tests.support.brute_force import brute_force
from tests.support.masks import masks_digest
from tests.support.plugins import plugin
from tests.support.reference import in_rack, random_position, words
from tourney import Game, IllegalPlay, Turn, rl
from tourney.engine.kernel.picks import LAY
from tourney.rl.observations import Picking

BOTH = ["rummy-cube", "classic"]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("rules", BOTH)
def test_the_libraries_own_checks_pass(rules):
    api_test(rl.env(players=3, rounds=2, rules=rules), num_cycles=300)
    seed_test(lambda: rl.env(rules=rules), num_cycles=100)
    check_env(rl.gym_env(opponents=["random", "hoarder"], rules=rules, render_mode="ansi"))
    check_env(gymnasium.make("RummyCube-v0", rules=rules).unwrapped)


def test_a_pickled_copy_goes_on_alike():
    env = rl.gym_env([plugin("a.py")], rounds=2, render_mode="ansi")
    assert pickle.loads(pickle.dumps(env)).render() is None
    env.reset(seed=3)
    for _ in range(9):
        env.step(env.action_masks().argmax())
    Path("a.py").unlink()
    copy = pickle.loads(pickle.dumps(env))
    while not env.game.over:
        assert copy.render() == env.render()
        action = env.action_masks().argmax()
        assert copy.step(action)[1:3] == env.step(action)[1:3]
    assert (copy.reset()[0] == env.reset()[0]).all()


@pytest.mark.slow
def test_a_vector_of_spawned_environments_steps():
    make = partial(rl.gym_env, [plugin("a.py")], render_mode="ansi")
    vector = gymnasium.vector.AsyncVectorEnv([make, make], context="spawn")
    _, info = vector.reset(seed=1)
    rewards = []
    for _ in range(100):
        _, reward, _, _, info = vector.step(info["action_mask"].argmax(axis=1))
        rewards += list(reward)
    assert any(rewards)
    assert all(text.startswith(("Turn(", "<", "Game(")) for text in vector.render())
    vector.close()


@pytest.mark.parametrize("seed", range(24))
def test_the_mask_reaches_exactly_the_legal_plays_and_has_no_dead_end(seed):
    rng, points, free = random.Random(seed), 9 * (seed % 4 == 0), seed % 2
    rules = {"laid_joker": ["fixed", "free"][free], "lay_all": "off", "opening_points": points}
    table, rack = random_position(rng, 0 if points else 2, 6 - seed % 3, seed % 3, top=4)
    turn = Turn(rack, table, opening=bool(points), rules=rules)
    reached, waiting, seen = set(), [()], set()
    while waiting:
        picking, picked = Picking(turn), waiting.pop()
        for action in picked:
            picking.take(action)
        allowed = np.flatnonzero(picking.mask)
        assert len(allowed)
        if LAY in allowed and picked:
            assert turn.lay(picking.play.laid) == picking.play
            reached.add(tuple(sorted(map(in_rack if free else str, words(picking.play.laid)))))
        following = {
            tuple(sorted([*picked, int(action)])) for action in allowed if action != LAY
        } - seen
        seen |= following
        waiting += following
    assert reached == set(
        brute_force([tile for meld in table for tile in meld], rack, rules, points)
    )


def test_rewards_are_the_scores_of_the_same_game_stepped_directly():
    def first_allowed(observation, mask):
        return mask.argmax()

    env, totals = rl.env(rounds=2), {"player_0": 0, "player_1": 0}
    env.reset(seed=5)
    for agent in env.agent_iter():
        seen, reward, over, _, _ = env.last()
        totals[agent] += reward
        env.step(None if over else first_allowed(*seen.values()))
    game = Game(rounds=2, seed=5)
    while turn := game.turn:
        game.step(rl.play_with(turn, first_allowed))
    assert tuple(totals.values()) == game.scores != (0, 0)


def test_the_observation_says_whether_the_seat_could_go_out():
    flags = [
        Picking(Turn(rack)).observation[rl.LAYOUT["can_go_out"]] for rack in ("r1-3", "r1-3 k9")
    ]
    assert flags == [1, 0]


def test_a_forbidden_action_is_refused_or_forfeits():
    with pytest.raises(IllegalPlay, match="mask"):
        rl.play_with(Turn("r1-3"), lambda observation, mask: 20)
    env = rl.gym_env()
    _, info = env.reset(seed=1)
    with pytest.warns(UserWarning, match="mask forbids"):
        _, reward, over, _, info = env.step(info["action_mask"].argmin())
    with warnings.catch_warnings(action="error"):
        env.step(env.reset()[1]["action_mask"].argmin())
    assert (over, info["fault"], reward < -300) == (True, True, True)


@pytest.mark.parametrize(
    ("rules", "digest"),
    {
        "rummy-cube": "14667899577aefbe",
        "classic": "881c843bc1c06e3b",
        "must-lay": "ba5afcff540b36cc",
        "most-tiles": "91085bac80de392c",
        "continues": "9d7141d0ed0237ee",
    }.items(),
)
def test_the_masks_of_large_racks_are_those_that_a_search_for_each_pick_gives(rules, digest):
    """The fingerprints are from release 0.3, which searched anew for every pick."""
    assert masks_digest(rules, 80) == digest


def test_the_encoders_need_no_mask_and_lead_back_to_the_play(run):
    for seen in run("hoarder", "most-points", games=4, rules="classic").positions():
        picking = Picking(seen.turn)
        assert (picking.observation == rl.observe(seen.turn)).all()
        assert [picking.take(action) for action in rl.actions(seen.play)][-1]
        assert picking.play == seen.play


@pytest.mark.slow
def test_only_the_environments_need_the_extra():
    code = (
        "import sys; sys.modules['pettingzoo'] = sys.modules['gymnasium'] = None\n"
        "from tourney import Turn, rl\nprint(rl.observe(Turn('r1-3')).dtype)\nrl.vector_env(2)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.stdout, "Install the rl extra" in done.stderr) == ("float32\n", True)
