"""The usual ways to train, at a small size. Laying nothing loses, which is soon learnt."""

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector as wrappers

from tourney import MENU, InputError, rl

NOTHING = MENU.index("nothing")


def test_a_policy_gradient_learns_through_gymnasiums_wrappers():
    env = gymnasium.make_vec("RummyCube-v0", 64, actions="menu")
    env = wrappers.RecordEpisodeStatistics(env)
    env = wrappers.NormalizeObservation(wrappers.NormalizeReward(env))
    random = np.random.default_rng(0)
    liking = np.array([5.0, 0, 0, 0])
    traces = np.zeros((64, len(MENU)))
    over = np.zeros(64, bool)
    env.reset(seed=0)
    for _ in range(250):
        odds = np.exp(liking) / np.exp(liking).sum()
        actions = random.choice(len(MENU), 64, p=odds)
        traces = (traces + np.eye(len(MENU))[actions] - odds) * ~over[:, None]
        _, rewards, over, _, _ = env.step(actions)
        if over.any():
            liking += 0.02 * (rewards - rewards[over].mean())[over] @ traces[over]
    assert liking.argmax() != NOTHING


@pytest.mark.slow
@pytest.mark.xdist_group("pytorch")
def test_a_same_step_loop_in_cleanrls_style_learns():
    import torch

    torch.manual_seed(0)
    envs = gymnasium.make_vec(
        "RummyCube-v0", 64, actions="menu", autoreset_mode=AutoresetMode.SAME_STEP
    )
    envs = wrappers.RecordEpisodeStatistics(envs)
    network = torch.nn.Linear(envs.single_observation_space.shape[0], envs.single_action_space.n)
    optimizer = torch.optim.Adam(network.parameters(), lr=0.01)
    observations, _ = envs.reset(seed=0)
    scores = []
    for _ in range(10):
        chances, rewards, dones = [], [], []
        for _ in range(40):
            policy = torch.distributions.Categorical(
                logits=network(torch.tensor(observations).tanh())
            )
            actions = policy.sample()
            observations, reward, done, _, infos = envs.step(actions.numpy())
            chances.append(policy.log_prob(actions))
            rewards.append(torch.tensor(reward))
            dones.append(torch.tensor(done))
            if "final_info" in infos:
                scores += list(infos["episode"]["r"][infos["_final_info"]])
        for step in reversed(range(39)):
            rewards[step] += 0.99 * rewards[step + 1] * ~dones[step]
        returns = torch.stack(rewards)
        optimizer.zero_grad()
        (-torch.stack(chances) * (returns - returns.mean())).mean().backward()
        optimizer.step()
    assert np.mean(scores[-200:]) > np.mean(scores[:200]) + 10


@pytest.mark.slow
@pytest.mark.xdist_group("pytorch")
def test_ppo_trains_on_sb3_env():
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import VecNormalize

    env = VecNormalize(rl.sb3_env(32, ["novice"]))
    model = PPO("MlpPolicy", env, n_steps=32, batch_size=256, n_epochs=2, seed=0, device="cpu")
    before = model.policy.parameters_to_vector()
    model.learn(1024)
    env.set_opponents(["hoarder"])
    model.learn(2048, reset_num_timesteps=False)
    assert (model.policy.parameters_to_vector() != before).any()
    assert any(episode["r"] for episode in model.ep_info_buffer)


@pytest.mark.slow
@pytest.mark.xdist_group("pytorch")
def test_sb3_env_has_the_games_of_the_vector_environment():
    env = rl.sb3_env(3, ["hoarder"], "tiles")
    vector = rl.vector_env(3, ["novice"], "tiles", autoreset_mode="same-step")
    env.env_method("set_opponents", ["novice"])
    env.seed(4)
    assert np.array_equal(env.reset(), vector.reset(seed=4)[0])
    assert env.has_attr("action_masks")
    ended = 0
    while ended < 4:
        actions = np.stack(env.env_method("action_masks")).argmax(axis=1)
        *found, infos = env.step(actions)
        *expected, _, info = vector.step(actions)
        assert all(map(np.array_equal, found, expected))
        for row in np.flatnonzero(found[2]):
            assert np.array_equal(infos[row]["terminal_observation"], info["final_obs"][row])
            assert infos[row]["block"] == info["final_info"]["block"][row]
            ended += 1
    with pytest.raises(InputError, match="give all"):
        env.env_method("set_opponents", ["novice"], indices=0)
    with pytest.raises(InputError, match="same step"):
        rl.sb3_env(2, autoreset_mode="next-step")
