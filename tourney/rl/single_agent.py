"""The Gymnasium environment: one agent against strategies."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from tourney.engine.player import Player
from tourney.entrants.roster import StrategyLike
from tourney.errors import InputError
from tourney.messages import quoted
from tourney.players.supervision import Sitting
from tourney.rl.episodes import Episodes, warn_of_fault
from tourney.rl.observations import ACTIONS, Mask, Observation, Picking, observe
from tourney.rl.opponents import Opponents, playing
from tourney.rl.spaces import observation_space
from tourney.tabletop.rules import RulesLike


class RummyGymEnv(gymnasium.Env[Observation, Any]):
    """The agent takes the next seat in each episode. An opponent's exception is passed on.

    A pickled copy gets new opponents, and plays the episode so far again.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        opponents: Opponents,
        plugins: Sequence[str],
        episodes: Episodes,
        render_mode: str | None,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(f'render_mode: give "ansi" or None, not {quoted(render_mode)}')
        self.render_mode = render_mode
        self.observation_space = observation_space()
        self.action_space = spaces.Discrete(ACTIONS)
        self._episodes = episodes
        self._opponents = self._next_opponents = opponents
        self._plugins = plugins
        self._actions: list[int] | None = None
        self._picking: Picking | None = None
        self._has_warned = False

    def __getstate__(self) -> dict[str, Any]:
        living = ("_players", "_picking", "game")
        return {key: value for key, value in vars(self).items() if key not in living}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _picking=None)
        if (actions := self._actions) is not None:
            self._episodes.block -= 1
            self._start(None)
            for action in actions:
                self.step(action)

    def set_opponents(self, opponents: Sequence[StrategyLike]) -> None:
        """Copies these as they are now. They play from the next episode on."""
        given = Opponents.of(opponents, self._episodes.players, self._plugins, quiet=True)
        if self._next_opponents is not self._opponents:
            self._next_opponents.close()
        self._next_opponents = given

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        if self._opponents is not self._next_opponents:
            self._opponents.close()
            self._opponents = self._next_opponents
        return self._start(seed).observation, self._info()

    def _start(self, seed: int | None) -> Picking:
        players = self._episodes.players
        self._picking = None
        self._actions = []
        while self._picking is None:  # A game in which the agent is never asked is passed over.
            self.game = self._episodes.deal(seed)
            seed = None
            self.seat = self._episodes.block % players
            self._paid = 0
            self._told = 0
            self._players: dict[int, Player] = {}
            with playing(self._opponents.any_users):
                for step in range(1, players):
                    seat = (self.seat + step) % players
                    number = (step - 1) % len(self._opponents)
                    key = self.game._dice[seat]._key
                    self._players[seat] = self._opponents.player(number, Sitting(step), key)
                self._play_to_the_agent()
        return self._picking

    def _let_others_play(self) -> None:
        with playing(self._opponents.any_users):
            self._play_to_the_agent()

    def _play_to_the_agent(self) -> None:
        while True:
            for number in range(self._told, len(self.game.finished)):
                for opponent in self._players.values():
                    opponent.round_over(self.game.result(number))
            self._told = len(self.game.finished)
            turn = self.game.turn
            if turn is None or turn.seat == self.seat:
                self._picking = Picking(turn) if turn else None
                return
            self.game.step(self._players[turn.seat].play(turn))

    def action_masks(self) -> Mask:
        """Under the name that MaskablePPO looks for."""
        return self._picking.mask if self._picking else np.zeros(ACTIONS, np.int8)

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self.action_masks(), "seat": self.seat}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """An action that the mask forbids is a fault, with what follows under the rules."""
        if self._picking is None or self._actions is None:
            raise InputError("the episode is over: call reset()")
        self._actions.append(int(action))
        fault = not self._picking.allows(int(action))
        if fault:
            self.game.fault()
            self._let_others_play()
        elif self._picking.take(int(action)):
            self.game.step(self._picking.play)
            self._let_others_play()
        if fault and not self._has_warned:
            self._has_warned = True
            warn_of_fault()
        reward = self.game.scores[self.seat] - self._paid
        self._paid = self.game.scores[self.seat]
        seen = self._picking.observation if self._picking else observe(self.game.seen_by(self.seat))
        return seen, float(reward), self.game.over, False, self._info() | {"fault": fault}

    def render(self) -> Any:
        """With render_mode="ansi", the agent's position as Python."""
        if self.render_mode is None or self._actions is None:
            return None
        return repr(self.game.turn or self.game)

    def close(self) -> None:
        self._opponents.close()
        self._next_opponents.close()


def gym_env(
    opponents: Sequence[StrategyLike] = ("most-points",),
    players: int | None = None,
    rounds: int = 1,
    rules: RulesLike = "rummy-cube",
    plugins: Sequence[str] = (),
    render_mode: str | None = None,
) -> RummyGymEnv:
    """A Gymnasium environment. The opponents follow the agent, repeated to fill the seats."""
    given = Opponents.of(opponents, players, plugins)
    episodes = Episodes(players or len(given) + 1, rounds, rules)
    return RummyGymEnv(given, plugins, episodes, render_mode)


gymnasium.register(
    "RummyCube-v0", f"{__name__}:gym_env", vector_entry_point="tourney.rl.vector:for_make_vec"
)
