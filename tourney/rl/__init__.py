"""For learning: turns and plays as arrays, and environments, which need the extra `rl`."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, NoReturn

from tourney.engine.kernel.observing import LAYOUT
from tourney.rl.observations import actions, observe, play_with

if TYPE_CHECKING or (find_spec("pettingzoo") and find_spec("gymnasium")):
    from tourney.rl.multi_agent import env
    from tourney.rl.single_agent import gym_env
    from tourney.rl.vector import sb3_env, vector_env
else:

    def env(*_: object, **__: object) -> NoReturn:
        raise ImportError(
            "The environments need PettingZoo and Gymnasium. Install the rl extra: "
            'pip install ".[rl]" in a clone, or pip install pettingzoo gymnasium.'
        )

    gym_env = sb3_env = vector_env = env

__all__ = ["LAYOUT", "actions", "env", "gym_env", "observe", "play_with", "sb3_env", "vector_env"]
