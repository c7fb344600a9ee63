"""The vector environment: one agent in many games at once."""

from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from tourney.children.limits import Limits
from tourney.engine.answers import OneByOne
from tourney.engine.games import Games, Rows
from tourney.engine.kernel.menu import MENU
from tourney.engine.kernel.observing import SIZE
from tourney.engine.kernel.turns import FAULTED, MOVE
from tourney.engine.play import packed_answer
from tourney.engine.referee import Fault, Referee
from tourney.entrants.importing import Namespace
from tourney.entrants.roster import Roster, StrategyLike
from tourney.errors import InputError
from tourney.players.seating import Players
from tourney.players.supervision import Sitting
from tourney.rl.episodes import Episodes, opponents_from
from tourney.rl.observations import ACTIONS, Picking
from tourney.rl.spaces import observation_space
from tourney.spelling import spelt_as
from tourney.tabletop.rules import RulesLike

Observations = NDArray[np.float32]
_AGENT = -1  # In place of an opponent's number.


def _pass_on(fault: Fault) -> NoReturn:
    raise fault.error


class RummyVectorEnv(VectorEnv[Any, Any, Any]):
    """Episodes are a run's blocks, in order. In block `b` the agent has seat `b % players`.

    A finished episode is reset at the next step, whose action is ignored.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(self, count: int, roster: Roster, episodes: Episodes, by_tiles: bool) -> None:
        self.num_envs = count
        self.single_observation_space = observation_space()
        self.single_action_space = spaces.Discrete(ACTIONS if by_tiles else len(MENU))
        self.observation_space = batch_space(self.single_observation_space, count)
        self.action_space = batch_space(self.single_action_space, count)
        self._episodes = episodes
        table = (episodes.players, episodes.rounds)
        self._games = Games(count, *table, episodes.rules)
        self._referee = Referee(episodes.rules, *table, 0, _pass_on)
        self._players = Players()
        self._players.provide(roster.bundles)
        self._opponents = [
            self._players.many(
                one, self._players.processes(one, Limits("none"), lambda _: None), Sitting()
            )
            for one in roster.entrants
        ]
        Namespace.leave()
        self._pickings: dict[int, Picking] | None = {} if by_tiles else None
        self._owners = np.zeros((count, episodes.players), np.int64)
        self._blocks = np.full(count, -1)
        self._paid = np.zeros(count, np.int64)
        self._every = np.arange(count)

    @property
    def _seats(self) -> NDArray[np.int64]:
        seats: NDArray[np.int64] = self._blocks % self._episodes.players
        return seats

    def _let_others_play(self) -> None:
        try:
            self._referee.play_games(self._opponents, self._owners, self._games)
        finally:
            self._referee.notes.clear()
            Namespace.leave()

    def _start(self, rows: Rows) -> None:
        """A game in which the agent is never asked is passed over."""
        players = self._episodes.players
        while len(rows):
            self._blocks[rows] = self._episodes.next_blocks(len(rows))
            steps = (np.arange(players) - self._seats[rows, None]) % players
            self._owners[rows] = np.where(steps, (steps - 1) % len(self._opponents), _AGENT)
            self._paid[rows] = 0
            for plain in (one for one in self._opponents if isinstance(one, OneByOne)):
                for chair in self._games.chairs(rows):
                    plain.players.pop(chair, None)
            self._games.deal(rows, self._episodes.seed, self._blocks[rows].tolist())
            self._let_others_play()
            rows = rows[self._games.movers[rows] < 0]

    def _observe(self) -> tuple[Observations, dict[str, Any]]:
        games = self._games
        seats = self._seats
        over = np.flatnonzero(games.movers < 0)
        games.look_back(over, seats[over])
        if self._pickings is None:
            seen = games.turns(self._every).observations
        else:
            seen = np.empty((self.num_envs, SIZE), np.float32)
            seen[over] = games.turns(over).observations
            fresh = np.setdiff1d(self._every, [*self._pickings, *over])
            self._pickings |= zip(fresh.tolist(), map(Picking, games.turns(fresh)), strict=True)
            for row, picking in self._pickings.items():
                seen[row] = picking.observation
        info = {"seat": seats, "block": self._blocks.copy()}
        if self._pickings is not None:
            info["action_mask"] = self.action_masks()
        return seen, info | {f"_{key}": np.ones(self.num_envs, bool) for key in info}

    def action_masks(self) -> NDArray[np.int8]:
        """For a finished episode, and from the menu, every action is allowed."""
        masks = np.ones((self.num_envs, len(MENU) if self._pickings is None else ACTIONS), np.int8)
        for row, picking in (self._pickings or {}).items():
            masks[row] = picking.mask
        return masks

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        super().reset(seed=seed)
        self._episodes.restart(seed)
        if self._pickings:
            self._pickings.clear()
        self._start(self._every)
        return self._observe()

    def _pick(self, pickings: dict[int, Picking], actions: NDArray[Any]) -> None:
        """An action that the mask forbids is a fault, with what follows under the rules."""
        rows = []
        orders = []
        for row, picking in list(pickings.items()):
            fault = not picking.allows(action := int(actions[row]))
            if fault or picking.take(action):
                rows.append(row)
                orders.append((FAULTED, 0, 0) if fault else (MOVE, *packed_answer(picking.play)))
                del pickings[row]
        if rows:
            self._games.step(np.array(rows), np.array(orders, np.int64))

    def step(
        self, actions: Any
    ) -> tuple[Observations, NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]:
        actions = np.asarray(actions)
        if self._blocks[0] < 0:
            raise InputError("no episode has begun: call reset()")
        if actions.shape != (self.num_envs,):
            raise InputError(f"actions must have the shape {(self.num_envs,)}, not {actions.shape}")
        games = self._games
        live = games.movers >= 0
        if self._pickings is None:
            rows = np.flatnonzero(live)
            games.step(rows, games.turns(rows).from_menu(actions[live])._orders)
        else:
            self._pick(self._pickings, actions)
        if live.all():
            self._let_others_play()
        self._start(np.flatnonzero(~live))
        rewards = np.where(live, games.scores[self._every, self._seats] - self._paid, 0)
        self._paid += rewards
        seen, info = self._observe()
        return seen, rewards.astype(np.float64), games.movers < 0, np.zeros_like(live), info

    def close_extras(self, **_: Any) -> None:
        self._players.close()


def vector_env(
    n: int,
    opponents: Sequence[StrategyLike] = ("most-points",),
    actions: str = "menu",
    players: int | None = None,
    rounds: int = 1,
    rules: RulesLike = "rummy-cube",
    plugins: Sequence[str] = (),
) -> RummyVectorEnv:
    """A Gymnasium VectorEnv of `n` games, with `actions` from the `menu` or by `tiles`.

    The opponents follow the agent, repeated to fill the seats. Their exceptions are passed on.
    """
    if not (isinstance(n, int | np.integer) and n >= 1):
        raise InputError(f"n: {n!r} must be a whole number of at least 1")
    by_tiles = spelt_as(actions, ("menu", "tiles"), "kind of actions") == "tiles"
    roster = opponents_from(opponents, players, plugins)
    episodes = Episodes(players or len(roster.entrants) + 1, rounds, rules)
    return RummyVectorEnv(int(n), roster, episodes, by_tiles)
