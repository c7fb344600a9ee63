import numpy as np
import pytest
from gymnasium.wrappers.vector import RecordEpisodeStatistics

from tests.support.plugins import batched, plugin
from tourney import MENU, InputError, rl

ALL = "return turns.from_menu([3] * len(turns))"


def scores_by_block(env, choose, count, seed=0):
    env = RecordEpisodeStatistics(env)
    seen, info = env.reset(seed=seed)
    scores = {}
    while not scores.keys() >= set(range(count)):
        assert env.observation_space.contains(seen)
        seen, _, over, _, info = env.step(choose(info))
        if over.any():
            scores |= zip(info["block"][over].tolist(), info["episode"]["r"][over], strict=True)
    env.close()
    return [scores[block] for block in range(count)]


@pytest.mark.parametrize("opponent", ["hoarder", "novice", "file"])
def test_it_plays_the_games_of_a_run(run, opponent):
    opponent = plugin("b.py", name="other") if opponent == "file" else opponent
    rounds = run(batched("a.py", ALL), opponent, games=40, seed=7).rounds
    own = rounds[(rounds["strategy"] == "mine") & (rounds["seat"] == rounds["block"] % 2)]
    env = rl.vector_env(6, [opponent], rounds=2)
    found = scores_by_block(env, lambda _: np.full(6, MENU.index("all")), 20, seed=7)
    assert found == own.groupby("block")["score"].sum().tolist()


def test_by_tiles_it_plays_the_games_of_the_single_environment():
    env = rl.vector_env(4, ["hoarder", "random"], "tiles", rules="classic")
    found = scores_by_block(env, lambda info: info["action_mask"].argmax(axis=1), 6)
    single = rl.gym_env(["hoarder", "random"], rules="classic")
    for block, score in enumerate(found):
        single.reset(seed=None if block else 0)
        total, over = 0, False
        while not over:
            _, reward, over, _, _ = single.step(single.action_masks().argmax())
            total += reward
        assert total == score


def test_its_last_observation_is_that_of_the_single_environment():
    vector, single = rl.vector_env(1, actions="tiles"), rl.gym_env()
    vector.reset(seed=4)
    single.reset(seed=4)
    over = False
    while not over:
        seen, _, over, _, _ = single.step(action := single.action_masks().argmax())
        assert (vector.step([action])[0] == seen).all()


def test_one_environment_goes_on_after_its_episode_and_a_forbidden_pick_forfeits():
    assert len(scores_by_block(rl.vector_env(1), lambda _: [3], 3)) == 3
    env = rl.vector_env(1, actions="tiles")
    scores = scores_by_block(env, lambda info: info["action_mask"].argmin(axis=1), 3)
    assert max(scores) < -300


def test_bad_input_names_its_cause():
    with pytest.raises(InputError, match="n: 0"):
        rl.vector_env(0)
    with pytest.raises(InputError, match="tiles"):
        rl.vector_env(2, actions="tile")
    env = rl.vector_env(2)
    with pytest.raises(InputError, match="reset"):
        env.step([0, 0])
    env.reset(seed=1)
    with pytest.raises(InputError, match=r"shape \(2,\)"):
        env.step([0])
    with pytest.raises(ValueError, match="0 to 3, not 4"):
        env.step([0, 4])
