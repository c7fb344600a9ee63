"""Environments for reinforcement learning. They need the extra `rl`."""

from importlib.util import find_spec

if not (find_spec("pettingzoo") and find_spec("gymnasium")):
    raise ImportError(
        "tourney.rl needs PettingZoo and Gymnasium. Install the rl extra: "
        'pip install ".[rl]" in a clone, or pip install pettingzoo gymnasium.'
    )

from tourney.rl.multi_agent import env
from tourney.rl.observations import LAYOUT, play_with
from tourney.rl.single_agent import gym_env

__all__ = ["LAYOUT", "env", "gym_env", "play_with"]
