"""The PettingZoo environment, in which every seat is an agent."""

from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from tourney.rl.episodes import Episodes
from tourney.rl.observations import ACTIONS, Picking, observe
from tourney.rl.spaces import observation_space
from tourney.tabletop.rules import RulesLike


class RummyEnv(AECEnv):  # type: ignore[misc]
    """An agent acts several times in a row, until it lays. Its reward is each round's score."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": "rummy_cube_v0",
        "render_modes": ["ansi"],
        "is_parallelizable": False,
    }

    def __init__(
        self, players: int, rounds: int, rules: RulesLike, render_mode: str | None
    ) -> None:
        super().__init__()
        self._episodes = Episodes(players, rounds, rules)
        self.render_mode = render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(players)]
        self.action_spaces = {agent: spaces.Discrete(ACTIONS) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=observation_space(), action_mask=spaces.Box(0, 1, (ACTIONS,), np.int8)
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self.game = self._episodes.deal(seed)
        while self.game.over:  # Nobody could ever lay a tile.
            self.game = self._episodes.deal()
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._paid: tuple[int, ...] = (0,) * len(self.agents)
        self._next_turn()

    def _next_turn(self) -> None:
        if turn := self.game.turn:
            self._picking = Picking(turn)
            self.agent_selection = self.possible_agents[turn.seat]
        else:
            self.terminations = dict.fromkeys(self.agents, True)

    def observe(self, agent: str) -> dict[str, Any]:
        seat = self.possible_agents.index(agent)
        if seat == self.game.mover:
            return {"observation": self._picking.observation, "action_mask": self._picking.mask}
        return {
            "observation": observe(self.game.seen_by(seat)),
            "action_mask": np.zeros(ACTIONS, np.int8),
        }

    def step(self, action: Any) -> None:
        agent = self.agent_selection
        if self.terminations[agent]:
            self._was_dead_step(action)
            return
        laid = self._picking.take(int(action))
        self._cumulative_rewards[agent] = 0
        self.rewards = dict.fromkeys(self.agents, 0)
        if laid:
            self.game.step(self._picking.play)
            for other, score, paid in zip(self.agents, self.game.scores, self._paid, strict=True):
                self.rewards[other] = score - paid
            self._paid = self.game.scores
            self._accumulate_rewards()
            self._next_turn()

    def render(self) -> str:
        return repr(self.game.turn or self.game)

    def close(self) -> None:
        """There is nothing to release."""


def env(
    players: int = 2,
    rounds: int = 1,
    rules: RulesLike = "rummy-cube",
    render_mode: str | None = None,
) -> RummyEnv:
    """A PettingZoo AEC environment. An action that the mask forbids raises IllegalPlay."""
    return RummyEnv(players, rounds, rules, render_mode)
