"""The vector environment: one agent in many games at once."""

from collections.abc import Sequence
from importlib.util import find_spec
from itertools import groupby
from typing import Any, NoReturn

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from tourney.engine.answers import ManyPlayer, OneByOne
from tourney.engine.games import Games, Rows
from tourney.engine.kernel.menu import MENU
from tourney.engine.kernel.observing import SIZE
from tourney.engine.kernel.turns import FAULTED, MOVE
from tourney.engine.play import packed_answer
from tourney.engine.referee import Fault, Referee
from tourney.entrants.roster import StrategyLike
from tourney.errors import InputError
from tourney.rl.episodes import Episodes, warn_of_fault
from tourney.rl.observations import ACTIONS, Picking
from tourney.rl.opponents import Opponents, playing
from tourney.rl.spaces import observation_space
from tourney.spelling import spelt_as
from tourney.tabletop.rules import RulesLike

Observations = NDArray[np.float32]
Flags = NDArray[np.bool_]
_AGENT = -1  # In place of an opponent's number.
_MODES = {mode.name.lower().replace("_", "-"): mode for mode in AutoresetMode}


def _pass_on(fault: Fault) -> NoReturn:
    raise fault.error


def _for_games(info: dict[str, Any], which: Flags) -> dict[str, Any]:
    """Gymnasium pairs each key with a mask of the games that have it."""
    return info | {f"_{key}": which.copy() for key in info}


class RummyVectorEnv(VectorEnv[Any, Any, Any]):
    """Episodes are a run's blocks, in order. In block `b` the agent has seat `b % players`."""

    def __init__(
        self,
        count: int,
        opponents: Opponents,
        plugins: Sequence[str],
        episodes: Episodes,
        by_tiles: bool,
        mode: AutoresetMode,
    ) -> None:
        self.metadata = {"autoreset_mode": mode}
        self._mode = mode
        self.num_envs = count
        self.single_observation_space = observation_space()
        self.single_action_space = spaces.Discrete(ACTIONS if by_tiles else len(MENU))
        self.observation_space = batch_space(self.single_observation_space, count)
        self.action_space = batch_space(self.single_action_space, count)
        self._episodes = [episodes] * count
        """Where each game gets its next. Those that were seeded together share one."""
        table = (episodes.players, episodes.rounds)
        self._games = Games(count, *table, episodes.rules)
        self._referee = Referee(episodes.rules, *table, 0, _pass_on)
        self._plugins = plugins
        self._opponents: list[Opponents] = []
        """The newest, and before it those that may still have a game to finish."""
        self._players: list[ManyPlayer] = []
        """Of all those, in order."""
        self._admit(opponents)
        self._has_warned = False
        self._pickings: dict[int, Picking] | None = {} if by_tiles else None
        self._owners = np.full((count, episodes.players), _AGENT)
        self._blocks = np.full(count, -1)
        self._paid = np.zeros(count, np.int64)
        self._every = np.arange(count)

    @property
    def _seats(self) -> NDArray[np.int64]:
        seats: NDArray[np.int64] = self._blocks % self._games.players
        return seats

    def set_opponents(self, opponents: Sequence[StrategyLike]) -> None:
        """Copies these as they are now. They play from each game's next episode on."""
        self._admit(Opponents.of(opponents, self._games.players, self._plugins, quiet=True))
        self._retire()

    def _admit(self, opponents: Opponents) -> None:
        keys = self._games._keys

        def key_of(chair: int) -> bytes:
            return bytes(keys[divmod(chair, keys.shape[1])])

        self._players += [opponents.many(number, key_of) for number in range(len(opponents))]
        self._opponents.append(opponents)

    def _retire(self) -> None:
        """Closes the earlier opponents that no game has any more."""
        while len(self._opponents) > 1:
            count = len(self._opponents[0])
            taken = self._owners != _AGENT
            if (self._owners[taken] < count).any():
                return
            self._owners[taken] -= count
            del self._players[:count]
            self._opponents.pop(0).close()

    def _let_others_play(self) -> None:
        self._referee.notes.clear()
        with playing(any(one.any_users for one in self._opponents)):
            self._referee.play_games(self._players, self._owners, self._games)

    def _start(self, rows: Rows) -> None:
        """A game in which the agent is never asked is passed over."""
        players = self._games.players
        while len(rows):
            for episodes, alike in groupby(rows.tolist(), self._episodes.__getitem__):
                dealt = np.array(list(alike))
                self._blocks[dealt] = blocks = episodes.next_blocks(len(dealt))
                self._games.deal(dealt, episodes.seed, blocks)
            newest = len(self._opponents[-1])
            steps = (np.arange(players) - self._seats[rows, None]) % players
            numbers = len(self._players) - newest + (steps - 1) % newest
            self._owners[rows] = np.where(steps, numbers, _AGENT)
            self._retire()
            self._paid[rows] = 0
            for plain in (one for one in self._players if isinstance(one, OneByOne)):
                for chair in self._games.chairs(rows):
                    plain.players.pop(chair, None)
            self._let_others_play()
            rows = rows[self._games.movers[rows] < 0]

    def _observe(self) -> Observations:
        games = self._games
        over = np.flatnonzero(games.movers < 0)
        games.look_back(over, self._seats[over])
        if self._pickings is None:
            seen = games.turns(self._every).observations
        else:
            seen = np.empty((self.num_envs, SIZE), np.float32)
            seen[over] = games.turns(over).observations
            fresh = np.setdiff1d(self._every, [*self._pickings, *over])
            self._pickings |= zip(fresh.tolist(), map(Picking, games.turns(fresh)), strict=True)
            for row, picking in self._pickings.items():
                seen[row] = picking.observation
        return seen

    def _info(self, which: Flags, **more: Any) -> dict[str, Any]:
        info = {"seat": self._seats, "block": self._blocks.copy(), **more}
        if self._pickings is not None:
            info["action_mask"] = self.action_masks()
        return _for_games(info, which)

    def _final(self, over: Flags, faults: Flags) -> dict[str, Any]:
        """The end of the episodes that are about to be replaced."""
        rows = np.flatnonzero(over)
        self._games.look_back(rows, self._seats[rows])
        last = np.full(self.num_envs, None)
        for row, seen in zip(rows, self._games.turns(rows).observations, strict=True):
            last[row] = seen
        info = self._info(over, fault=faults.copy())
        return _for_games({"final_obs": last, "final_info": info}, over)

    def action_masks(self) -> NDArray[np.int8]:
        """For a finished episode, and from the menu, every action is allowed."""
        masks = np.ones((self.num_envs, len(MENU) if self._pickings is None else ACTIONS), np.int8)
        for row, picking in (self._pickings or {}).items():
            masks[row] = picking.mask
        return masks

    def _rows_to_reset(self, mask: Any) -> Rows:
        if mask is None:
            return self._every
        mask = np.asarray(mask)
        if mask.shape != (self.num_envs,) or mask.dtype != bool:
            raise InputError(f"reset_mask: give True or False for each of {self.num_envs} games")
        if self._blocks[0] < 0 and not mask.all():
            raise InputError("reset_mask: no episode has begun, so the first reset is of all games")
        return np.flatnonzero(mask)

    def _seeded(self, seed: Any) -> Sequence[Episodes]:
        """For each game, where it would get its episodes after a reset with this seed."""
        if not np.ndim(seed):
            return (
                self._episodes if seed is None else [self._episodes[0].fork(seed)] * self.num_envs
            )
        if len(seed) != self.num_envs:
            raise InputError(f"seed: give one, or a list of {self.num_envs}, not {len(seed)}")
        pairs = zip(self._episodes, seed, strict=True)
        return [episodes if own is None else episodes.fork(own) for episodes, own in pairs]

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observations, dict[str, Any]]:
        """With a list of seeds, each game has the episodes of a single environment with its own.

        `options["reset_mask"]` says which games to reset. The others go on as they were.
        """
        rows = self._rows_to_reset((options or {}).get("reset_mask"))
        seeded = self._seeded(seed)
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
        for row in rows.tolist():
            self._episodes[row] = seeded[row]
            (self._pickings or {}).pop(row, None)
        self._start(rows)
        return self._observe(), self._info(np.ones(self.num_envs, bool))

    def _pick(self, pickings: dict[int, Picking], actions: NDArray[Any], faults: Flags) -> None:
        """An action that the mask forbids is a fault, with what follows under the rules."""
        rows = []
        orders = []
        for row, picking in list(pickings.items()):
            fault = not picking.allows(action := int(actions[row]))
            if fault or picking.take(action):
                faults[row] = fault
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
        if self._mode is AutoresetMode.DISABLED and not live.all():
            raise InputError('an episode is over: call reset(options={"reset_mask": over})')
        faults = np.zeros_like(live)
        if self._pickings is None:
            rows = np.flatnonzero(live)
            games.step(rows, games.turns(rows).from_menu(actions[live])._orders)
        else:
            self._pick(self._pickings, actions, faults)
        if live.all():
            self._let_others_play()
        self._start(np.flatnonzero(~live))
        rewards = np.where(live, games.scores[self._every, self._seats] - self._paid, 0)
        self._paid += rewards
        over = games.movers < 0
        final = {}
        if self._mode is AutoresetMode.SAME_STEP and over.any():
            final = self._final(over, faults)
            self._start(np.flatnonzero(over))
        seen = self._observe()
        info = self._info(np.ones_like(live), fault=faults) | final
        if not self._has_warned and faults.any():
            self._has_warned = True
            warn_of_fault()
        return seen, rewards.astype(np.float64), over, np.zeros_like(live), info

    def close_extras(self, **_: Any) -> None:
        for opponents in self._opponents:
            opponents.close()


def vector_env(
    n: int,
    opponents: Sequence[StrategyLike] = ("most-points",),
    actions: str = "menu",
    players: int | None = None,
    rounds: int = 1,
    rules: RulesLike = "rummy-cube",
    plugins: Sequence[str] = (),
    autoreset_mode: AutoresetMode | str = "next-step",
) -> RummyVectorEnv:
    """A Gymnasium VectorEnv of `n` games, with `actions` from the `menu` or by `tiles`.

    The opponents follow the agent, repeated to fill the seats. Their exceptions are passed on.
    """
    if not (isinstance(n, int | np.integer) and n >= 1):
        raise InputError(f"n: {n!r} must be a whole number of at least 1")
    by_tiles = spelt_as(actions, ("menu", "tiles"), "kind of actions") == "tiles"
    try:
        mode = AutoresetMode(autoreset_mode)
    except ValueError:
        mode = _MODES[spelt_as(str(autoreset_mode), _MODES, "autoreset mode")]
    given = Opponents.of(opponents, players, plugins)
    episodes = Episodes(players or len(given) + 1, rounds, rules)
    return RummyVectorEnv(int(n), given, plugins, episodes, by_tiles, mode)


def for_make_vec(num_envs: int, actions: str = "tiles", **settings: Any) -> RummyVectorEnv:
    """By default it has the actions of the single environment of the same name."""
    return vector_env(num_envs, actions=actions, **settings)


def sb3_env(n: int, *args: Any, **settings: Any) -> Any:
    """The games of `vector_env`, with its arguments, as a Stable-Baselines3 VecEnv.

    It is in a VecMonitor, so that a learner logs the episodes' scores.
    """
    if not find_spec("stable_baselines3"):
        raise ImportError(
            "sb3_env needs Stable-Baselines3. Install the learn extra: "
            'pip install ".[learn]" in a clone, or pip install stable-baselines3.'
        )
    if "autoreset_mode" in settings:
        raise InputError("autoreset_mode: Stable-Baselines3 always resets in the same step")
    from stable_baselines3.common.vec_env import VecMonitor

    from tourney.rl.sb3 import RummyVecEnv

    settings["autoreset_mode"] = AutoresetMode.SAME_STEP
    return VecMonitor(RummyVecEnv(vector_env(n, *args, **settings)))
