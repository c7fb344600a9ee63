import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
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
    with pytest.warns(UserWarning, match="mask forbids") as warned:
        scores = scores_by_block(env, lambda info: info["action_mask"].argmin(axis=1), 3)
    assert (max(scores) < -300, len(warned)) == (True, 1)


def assert_alike(ours, theirs):
    """In all that Gymnasium's environment says."""
    assert all(map(np.array_equal, ours[:-1], theirs[:-1]))
    assert_same_info(ours[-1], theirs[-1])


def assert_same_info(ours, theirs):
    for key in (key for key in theirs if key[0] != "_"):
        if key == "final_info":
            assert np.array_equal(ours["_final_info"], theirs["_final_info"])
            assert_same_info(
                ours[key], {"fault": theirs[key]["fault"], "_fault": theirs[key]["_fault"]}
            )
            continue
        for row in np.flatnonzero(theirs[f"_{key}"]):
            # A finished game allows any action here, and none there.
            if key != "action_mask" or theirs[key][row].any():
                assert np.array_equal(ours[key][row], theirs[key][row]), key


@pytest.mark.filterwarnings("ignore:An action that the mask forbids")
@pytest.mark.parametrize("mode", AutoresetMode)
def test_it_behaves_as_gymnasiums_own_vector_of_single_environments(mode):
    ours = gymnasium.make_vec("RummyCube-v0", 3, opponents=["novice"], autoreset_mode=mode)
    theirs = gymnasium.make_vec(
        "RummyCube-v0", 3, "sync", {"autoreset_mode": mode}, opponents=["novice"]
    )
    assert (type(ours), ours.action_space) == (type(rl.vector_env(1)), theirs.action_space)

    def reset(mask, seed=None):
        both = (env.reset(seed=seed, options={"reset_mask": mask}) for env in (ours, theirs))
        assert_alike(*both)

    reset(np.ones(3, bool), [7, 7, 9])
    faults = 0
    for step in range(200):
        actions = ours.action_masks().argmax(axis=1)
        if step % 45 == 44:
            actions[0] = ours.action_masks()[0].argmin()
        assert_alike(found := ours.step(actions), theirs.step(actions))
        faults += found[-1]["fault"].sum()
        if mode is AutoresetMode.DISABLED and found[2].any():
            reset(found[2])
        if step == 100:
            reset(np.array([False, True, True]), [1, None, 2])
    assert faults == 4


def test_a_reset_mask_deals_the_next_blocks_to_those_games_alone():
    env = rl.vector_env(3)
    env.reset(seed=1)
    before = env.step([3, 3, 3])[0]
    seen, info = env.reset(options={"reset_mask": [False, True, False]})
    assert info["block"].tolist() == [0, 3, 2]
    assert (seen == before).all(axis=1).tolist() == [True, False, True]


def test_bad_input_names_its_cause():
    with pytest.raises(InputError, match="n: 0"):
        rl.vector_env(0)
    with pytest.raises(InputError, match="tiles"):
        rl.vector_env(2, actions="tile")
    env = rl.vector_env(2)
    with pytest.raises(InputError, match="reset"):
        env.step([0, 0])
    with pytest.raises(InputError, match='Did you mean "same-step"'):
        rl.vector_env(2, autoreset_mode="samestep")
    with pytest.raises(InputError, match="first reset"):
        env.reset(options={"reset_mask": [True, False]})
    with pytest.raises(InputError, match="True or False for each of 2"):
        env.reset(options={"reset_mask": [0, 1]})
    with pytest.raises(InputError, match="list of 2, not 3"):
        env.reset(seed=[1, 2, 3])
    with pytest.raises(InputError, match="seed: -1"):
        env.reset(seed=[1, -1])
    with pytest.raises(InputError, match="reset_mask"):
        scores_by_block(rl.vector_env(1, autoreset_mode="disabled"), lambda _: [3], 2)
    env.reset(seed=1)
    with pytest.raises(InputError, match=r"shape \(2,\)"):
        env.step([0])
    with pytest.raises(ValueError, match="0 to 3, not 4"):
        env.step([0, 4])
