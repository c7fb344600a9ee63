"""Many games in flight, held in arrays and stepped together."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tourney.engine.dice import Dice
from tourney.engine.game import FinishedRound, blank_round
from tourney.engine.kernel.many import ASKED, DEAL, ENDED, GAME, LOOK, step_games
from tourney.engine.kernel.state import LOG_SIZE, ROUND, TURN
from tourney.engine.kernel.turns import REFUSED
from tourney.engine.scoreboard import RoundResult, Scoreboard
from tourney.engine.turns import NO_WEIGHTS, Orders, Turns, Weights, make_turns
from tourney.jit import entry_point, flat
from tourney.solver.search import MEMORY
from tourney.tabletop.rules import Rules

Rows = NDArray[np.int64]  # Which of the games, by their places.
MOST_ROUNDS = 2**16  # That a flight should have in all, since each is kept until it lands.


def orders_of(kind: int, count: int) -> Orders:
    orders = np.zeros((count, 3), np.int64)
    orders[:, 0] = kind
    return orders


class Games:
    """A seat of one of them is a chair, numbered `row * players + seat`."""

    def __init__(self, count: int, players: int, rounds: int, rules: Rules) -> None:
        self.players = players
        self.rules = rules
        self._games = np.zeros(count, GAME)
        self._games["state"] = np.frombuffer(blank_round(rules, players), ROUND)
        self._games["board"]["rounds"] = rounds
        self._keys = self._games["keys"][:, :players]
        self._memory = flat(self._games)
        self._asked = np.ndarray(count, (np.void, ASKED.itemsize), self._memory, 0, GAME.itemsize)
        self._scripted = False
        self.ended = np.zeros((count, rounds), ENDED)
        """The last state of each finished round."""
        self._archive = flat(self.ended)
        self.dice: dict[int, Dice] = {}
        self.movers = self._games["mover"]
        """The seat that is to play in each. Negative if it is over."""
        self.movers[:] = -1
        self.scores = self._games["board"]["scores"]
        self.finished = self._games["board"]["round"]
        """How many rounds each has finished."""
        self.told = np.zeros(count, np.int64)
        """How many of those its players have been told of."""

    def __len__(self) -> int:
        return len(self._games)

    def script(self, logs: Sequence[bytes]) -> None:
        """Gives the stored moves of every round of every game, for FOLLOW to make."""
        padded = b"".join(log.ljust(LOG_SIZE, bytes([TURN]))[:LOG_SIZE] for log in logs)
        self.ended["public"]["log"] = np.frombuffer(padded, np.uint8).reshape(
            len(self), -1, LOG_SIZE
        )
        self._scripted = True

    def deal(self, rows: Rows, seed: int, blocks: Sequence[int]) -> None:
        """Starts these games, each with the deals of its block."""
        board = self._games["board"]
        for standing in (board["scores"], board["won"], board["round"], self.told):
            standing[rows] = 0
        self._games["seed"][rows] = seed
        self._games["block"][rows] = blocks
        seats = range(self.players)
        keys = {one: b"".join(Dice(seed, one, seat)._key for seat in seats) for one in set(blocks)}
        joined = b"".join(map(keys.__getitem__, blocks))
        self._keys[rows] = np.frombuffer(joined, np.uint8).reshape(len(rows), self.players, 16)
        for chair in self.chairs(rows) if self.dice else ():
            self.dice.pop(chair, None)
        self.step(rows, orders_of(DEAL, len(rows)))

    def chairs(self, rows: Rows) -> list[int]:
        return [row * self.players + seat for row in rows.tolist() for seat in range(self.players)]

    def turns(self, rows: Rows) -> Turns:
        """What the movers of these games see. It is a copy, with no hidden tile."""
        asked = self._asked[rows].view(np.uint8).reshape(-1, ASKED.itemsize)
        return make_turns(asked, self.rules, self.dice)

    def step(self, rows: Rows, orders: Orders, weights: Weights = NO_WEIGHTS) -> list[int]:
        """Gives the places of the orders that were illegal, and have changed nothing."""
        held = (self._memory, self._archive, MEMORY)
        given = (flat(rows), flat(orders), flat(weights), len(rows), self._scripted)
        refused = entry_point(step_games)(*held, *given)
        return np.flatnonzero(orders[:, 0] == REFUSED).tolist() if refused else []

    def next_plays(self, rows: Rows) -> NDArray[np.int64]:
        """The halves of the packed plays that FOLLOW would make, and of what completes them."""
        state = self._games["state"]
        return np.hstack([state["next_play"][rows], state["next_added"][rows]])

    def _board(self, row: int) -> Scoreboard:
        board: Any = self._games["board"][row]
        scores, won = (tuple(board[name][: self.players].tolist()) for name in ("scores", "won"))
        rounds = int(board["rounds"])
        return Scoreboard(self.rules, min(int(board["round"]), rounds - 1), rounds, scores, won)

    def result(self, row: int, number: int) -> RoundResult:
        return FinishedRound(self.ended[row, number].tobytes()).result(self._board(row))

    def look_back(self, rows: Rows, seats: NDArray[np.int64]) -> None:
        """Makes `turns` give what these seats see at the end of games that are over."""
        orders = orders_of(LOOK, len(rows))
        orders[:, 1] = seats
        self.step(rows, orders)

    def logs(self) -> list[bytes]:
        """Of every round of every game, once all are over."""
        public = self.ended["public"].ravel()
        every = public["log"].tobytes()
        sizes = public["log_size"].tolist()
        return [
            every[start : start + size]
            for start, size in zip(range(0, len(every), LOG_SIZE), sizes, strict=True)
        ]
