"""The Gymnasium environment: one agent against strategies."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from tourney.children.limits import Limits
from tourney.engine.player import Player
from tourney.entrants.files import File
from tourney.entrants.importing import Namespace
from tourney.entrants.roster import Roster, StrategyLike
from tourney.errors import InputError
from tourney.messages import quoted
from tourney.players.seating import Players
from tourney.players.supervision import Sitting
from tourney.rl.episodes import Episodes, opponents_from
from tourney.rl.observations import ACTIONS, Mask, Observation, Picking, observe
from tourney.rl.spaces import observation_space
from tourney.tabletop.rules import RulesLike


class RummyGymEnv(gymnasium.Env[Observation, Any]):
    """The agent takes the next seat in each episode. An opponent's exception is passed on.

    A pickled copy gets new opponents, and plays the episode so far again.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012

    def __init__(self, roster: Roster, episodes: Episodes, render_mode: str | None) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(f'render_mode: give "ansi" or None, not {quoted(render_mode)}')
        self.render_mode = render_mode
        self.observation_space = observation_space()
        self.action_space = spaces.Discrete(ACTIONS)
        self._episodes = episodes
        self._entrants = roster.entrants
        # In memory, since a pickled copy may outlive the scratch files.
        self._bundles = {
            folder: {name: File.of(file.read(), file.runnable) for name, file in bundle.items()}
            for folder, bundle in roster.bundles.items()
        }
        self._actions: list[int] | None = None
        self._load_opponents()

    def _load_opponents(self) -> None:
        self._players = Players()
        self._players.provide(self._bundles)
        self._makers = [
            self._players.maker(one, self._players.processes(one, Limits("none"), lambda _: None))
            for one in self._entrants
        ]
        Namespace.leave()
        self._picking: Picking | None = None

    def __getstate__(self) -> dict[str, Any]:
        living = ("_players", "_makers", "_opponents", "_picking", "game")
        return {key: value for key, value in vars(self).items() if key not in living}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._load_opponents()
        if (actions := self._actions) is not None:
            self._episodes.block -= 1
            self.reset()
            for action in actions:
                self.step(action)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        players = self._episodes.players
        self._picking = None
        self._actions = []
        while self._picking is None:  # A game in which the agent is never asked is passed over.
            self.game = self._episodes.deal(seed)
            seed = None
            self.seat = self._episodes.block % players
            self._paid = 0
            self._told = 0
            self._opponents: dict[int, Player] = {
                (self.seat + step) % players: self._makers[(step - 1) % len(self._makers)](
                    Sitting(step)
                )
                for step in range(1, players)
            }
            self._let_others_play()
        return self._picking.observation, self._info()

    def _let_others_play(self) -> None:
        try:
            self._play_to_the_agent()
        finally:
            Namespace.leave()

    def _play_to_the_agent(self) -> None:
        while True:
            for number in range(self._told, len(self.game.finished)):
                for opponent in self._opponents.values():
                    opponent.round_over(self.game.result(number))
            self._told = len(self.game.finished)
            turn = self.game.turn
            if turn is None or turn.seat == self.seat:
                self._picking = Picking(turn) if turn else None
                return
            self.game.step(self._opponents[turn.seat].play(turn))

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
        self._players.close()


def gym_env(
    opponents: Sequence[StrategyLike] = ("most-points",),
    players: int | None = None,
    rounds: int = 1,
    rules: RulesLike = "rummy-cube",
    plugins: Sequence[str] = (),
    render_mode: str | None = None,
) -> RummyGymEnv:
    """A Gymnasium environment. The opponents follow the agent, repeated to fill the seats."""
    roster = opponents_from(opponents, players, plugins)
    return RummyGymEnv(
        roster, Episodes(players or len(roster.entrants) + 1, rounds, rules), render_mode
    )


gymnasium.register("RummyCube-v0", f"{__name__}:gym_env")
