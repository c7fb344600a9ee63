"""Trains MaskablePPO and compares it with its untrained self: python -m benchmarks.learn

It needs the rl extra and sb3-contrib, which is no dependency of the project.
"""

import sys
import tempfile

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO

import tourney
from tourney import rl

RULES = "classic"


def squashed(observation: np.ndarray) -> np.ndarray:
    return np.sign(observation) * np.log1p(np.abs(observation))


class Learnt(tourney.Strategy):
    """A policy network as plain arrays, so that the stored strategy needs no PyTorch."""

    def __init__(self, model: MaskablePPO, name: str) -> None:
        layers = [*model.policy.mlp_extractor.policy_net[::2], model.policy.action_net]
        self.layers = [
            (one.weight.detach().numpy().copy(), one.bias.detach().numpy().copy()) for one in layers
        ]
        self.name = name

    def play(self, turn: tourney.Turn) -> tourney.Play | None:
        def choose(observation: np.ndarray, mask: np.ndarray) -> int:
            values = squashed(observation)
            for weight, bias in self.layers[:-1]:
                values = np.tanh(weight @ values + bias)
            liking = np.exp(self.layers[-1][0] @ values + self.layers[-1][1])
            return turn.rng.choices(range(len(mask)), (liking * mask).tolist())[0]

        return rl.play_with(turn, choose)


def main(steps: int) -> None:
    torch.set_num_threads(1)
    env = rl.gym_env(opponents=["most-points"], rules=RULES)
    env = gymnasium.wrappers.TransformObservation(env, squashed, env.observation_space)
    env = gymnasium.wrappers.TransformReward(env, lambda score: score / 50)
    model = MaskablePPO(
        "MlpPolicy", env, seed=0, gamma=1.0, learning_rate=1e-3, batch_size=256, n_epochs=5
    )
    untrained = Learnt(model, "untrained")
    trained = Learnt(model.learn(steps), "trained")
    with tempfile.TemporaryDirectory() as out:
        print(
            tourney.compare(
                trained, untrained, rules=RULES, rounds=1, seed=1, workers=0, out=out, report=False
            )
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200_000)
