"""The vector environment as Stable-Baselines3 takes it. Importing this loads PyTorch."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv

from tourney.errors import InputError
from tourney.rl.vector import Observations, RummyVectorEnv


def _of_game(info: dict[str, Any], row: int) -> dict[str, Any]:
    return {key: values[row] for key, values in info.items() if not key.startswith(("_", "final"))}


class RummyVecEnv(VecEnv):  # type: ignore[misc]
    """All games are in one `env`, which resets in the same step."""

    def __init__(self, env: RummyVectorEnv) -> None:
        self.env = env
        self.set_opponents = env.set_opponents
        self.action_masks = env.action_masks
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)

    def reset(self) -> Observations:
        # The others count up from the first, so seeds 0 and 1 would share nearly all their games.
        seen, info = self.env.reset(seed=self._seeds[0])
        self._reset_seeds()
        self.reset_infos = [_of_game(info, row) for row in range(self.num_envs)]
        return seen

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Observations, NDArray[Any], NDArray[Any], list[dict[str, Any]]]:
        seen, rewards, over, _, info = self.env.step(self._actions)
        infos = [_of_game(info, row) for row in range(self.num_envs)]
        for row in np.flatnonzero(over).tolist():
            self.reset_infos[row] = infos[row]
            infos[row] = _of_game(info["final_info"], row)
            infos[row]["terminal_observation"] = info["final_obs"][row]
        return seen, rewards.astype(np.float32), over, infos

    def close(self) -> None:
        self.env.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.env, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        self._require_all(indices)
        setattr(self.env, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **more: Any) -> Any:
        """It is called once, for all games."""
        rows = self._get_indices(indices)
        if method_name == "action_masks":
            return list(self.action_masks()[list(rows)])
        self._require_all(indices)
        return [getattr(self.env, method_name)(*args, **more)] * self.num_envs

    def _require_all(self, indices: Any) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise InputError("indices: the games share one environment, so give all or None")

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
