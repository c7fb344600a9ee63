"""What `play_many` is given: turns from many games, and ways to answer all of them at once."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from struct import Struct
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tourney.engine.dice import Dice
from tourney.engine.kernel.many import ASKED, BOARD, FROM_MENU, WEIGHED, study_turns
from tourney.engine.kernel.menu import MENU
from tourney.engine.kernel.observing import LAYOUT, SIZE
from tourney.engine.kernel.state import SEATS, VIEW
from tourney.engine.play import Play, make_play
from tourney.engine.scoreboard import Scoreboard
from tourney.engine.turn import Turn, make_turn
from tourney.engine.view import PLAYERS
from tourney.errors import InputError
from tourney.jit import entry_point, flat, span
from tourney.solver.records import KINDS
from tourney.solver.search import MEMORY
from tourney.tabletop.rules import Rules
from tourney.tabletop.tiles import tile_set

Orders = NDArray[np.int64]  # An ORDER for each turn.
Weights = NDArray[np.float64]
NO_WEIGHTS: Weights = np.zeros((0, KINDS))
HEAVIEST = 1e300
_BOARD = Struct(f"=16sq{SEATS}q{SEATS}qqq")
_ENTRIES = np.arange(len(MENU))
_CHAIR = span(BOARD, "chair")
_LOG_SIZE, _LOG = (span(ASKED, "seen", name) for name in ("log_size", "log"))
_VIEW = slice(BOARD.itemsize, BOARD.itemsize + VIEW.itemsize)


class WrongShape(InputError):
    """An answer is not one for each turn. That is wrong for all of them."""


@cache
def _points(joker_points: int) -> Weights:
    return np.array([[tile.points for tile in tile_set(joker_points)[:KINDS]]], np.float64)


def _row(turn: Turn, chair: int) -> bytes:
    board = turn._board
    blank = (0,) * (SEATS - len(board.scores))
    standing = (*board.scores, *blank, *board.rounds_won, *blank, board.round, board.rounds)
    return (_BOARD.pack(turn._dice._key, chair, *standing) + turn._view).ljust(ASKED.itemsize)


class Turns(Sequence[Turn]):
    """Turns from different games under the same rules. Its arrays have a row for each."""

    rules: Rules
    _asked: NDArray[np.uint8]
    _dice: dict[int, Dice]
    """By chair. They last from one call to the next, as a game's `rng` does."""
    _made: dict[int, Turn]

    def __init__(self, turns: Iterable[Turn]) -> None:
        """For trying a `play_many` on positions of your own."""
        self._made = dict(enumerate(turns))
        if len({(one.rules, one.players) for one in self._made.values()}) != 1:
            raise InputError("turns: give at least one, all with the same rules and seats")
        self.rules = self._made[0].rules
        self._dice = {}
        rows = b"".join(_row(turn, chair) for chair, turn in self._made.items())
        self._asked = np.frombuffer(rows, np.uint8).reshape(-1, ASKED.itemsize)

    def __len__(self) -> int:
        return len(self._asked)

    @overload
    def __getitem__(self, place: int) -> Turn: ...
    @overload
    def __getitem__(self, place: slice) -> list[Turn]: ...
    def __getitem__(self, place: int | slice) -> Turn | list[Turn]:
        if isinstance(place, slice):
            return [self[one] for one in range(len(self))[place]]
        if (place := range(len(self))[place]) not in self._made:
            row = self._asked[place].tobytes()
            key, chair, *standing, number, rounds = _BOARD.unpack_from(row)
            seen = row[_VIEW]
            scores, won = (tuple(standing[at : at + seen[PLAYERS]]) for at in (0, SEATS))
            dice = self._dice.get(chair) or self._dice.setdefault(chair, Dice.from_key(key))
            board = Scoreboard(self.rules, number, rounds, scores, won)
            self._made[place] = make_turn(seen, board, dice)
        return self._made[place]

    def __iter__(self) -> Iterator[Turn]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        return f"<{len(self)} turns under {self.rules}>"

    @cached_property
    def observations(self) -> NDArray[np.float32]:
        """What each seat may know, laid out as `rl.LAYOUT`."""
        out = np.zeros((len(self), SIZE), np.float32)
        entry_point(study_turns)(flat(self._asked), MEMORY, b"", b"", flat(out), len(self))
        return out

    @property
    def can_go_out(self) -> NDArray[np.bool_]:
        """Whether the whole rack can be laid."""
        return self.observations[:, LAYOUT["can_go_out"].start] > 0

    @property
    def opening(self) -> NDArray[np.bool_]:
        """Whether the player has yet to open."""
        return np.logical_not(self.observations[:, LAYOUT["opened"].start])

    @property
    def pool_size(self) -> NDArray[np.int64]:
        """How many tiles are left to draw."""
        return self.observations[:, LAYOUT["pool_size"].start].astype(np.int64)

    @property
    def opponents(self) -> NDArray[np.int64]:
        """The other players' rack sizes, in playing order from the next player."""
        players = self._asked[0, _VIEW][PLAYERS]
        return self.observations[:, LAYOUT["rack_sizes"]][:, 1:players].astype(np.int64)

    @property
    def points(self) -> Weights:
        """The points of each tile, as weights for `best_plays`."""
        return _points(self.rules.joker_points).repeat(len(self), axis=0)

    def best_plays(self, weights: ArrayLike) -> "Plays":
        """`best_play` for each turn, given a row of 53 weights by `tile.code`.

        A tile whose weight is minus infinity is kept.
        """
        given = np.array(weights, np.float64, order="C")
        if given.shape != (len(self), KINDS):
            raise WrongShape(f"weights must have the shape {(len(self), KINDS)}, not {given.shape}")
        if not given.max(initial=0) < HEAVIEST:
            raise ValueError("weights must not be nan or positive infinity")
        return Plays(self, WEIGHED, given)

    def from_menu(self, choices: ArrayLike) -> "Plays":
        """`from_menu` for each turn, given an index into `tourney.MENU`."""
        given = np.asarray(choices)
        if given.shape != (len(self),):
            raise WrongShape(f"choices must have the shape {(len(self),)}, not {given.shape}")
        if not (known := (given[:, None] == _ENTRIES).any(axis=1)).all():
            wrong = given[~known][0]
            raise ValueError(
                f"a choice must be a whole number from 0 to {len(MENU) - 1}, not {wrong}"
            )
        return Plays(self, FROM_MENU + given.astype(np.int64), NO_WEIGHTS)


def make_turns(asked: NDArray[np.uint8], rules: Rules, dice: dict[int, Dice]) -> Turns:
    turns = object.__new__(Turns)
    turns._asked = asked
    turns.rules = rules
    turns._dice = dice
    turns._made = {}
    return turns


def chairs_of(turns: Turns) -> list[int]:
    chairs: list[int] = turns._asked[:, _CHAIR].view(np.int64).ravel().tolist()
    return chairs


def in_other_games(turns: Turns) -> Turns:
    """The same positions in chairs that no game has, so that no real `rng` is used."""
    asked = turns._asked.copy()
    asked[:, _CHAIR] = (-1 - np.arange(len(turns))).reshape(-1, 1).view(np.uint8)
    return make_turns(asked, turns.rules, {})


def trimmed(turns: Turns) -> NDArray[np.uint8]:
    """Its rows without the end of the log, which is most of their size and is seldom used."""
    longest = turns._asked[:, _LOG_SIZE].view(np.int16).max()
    return turns._asked[:, : _LOG.start + int(longest)]


def untrimmed(rows: bytes, count: int) -> NDArray[np.uint8]:
    asked = np.zeros((count, ASKED.itemsize), np.uint8)
    asked[:, : len(rows) // count] = np.frombuffer(rows, np.uint8).reshape(count, -1)
    return asked


class Plays(Sequence[Play | None]):
    """A play or None for each turn. They are searched for only when they are made, or looked at."""

    def __init__(self, turns: Turns, kinds: ArrayLike, weights: Weights) -> None:
        self._turns = turns
        self._orders: Orders = np.zeros((len(turns), 3), np.int64)
        self._orders[:, 0] = kinds
        self._weights = weights

    def __len__(self) -> int:
        return len(self._orders)

    @cached_property
    def _plays(self) -> list[Play | None]:
        turns = self._turns
        orders = self._orders.copy()
        given = (flat(orders), flat(self._weights))
        entry_point(study_turns)(flat(turns._asked), MEMORY, *given, b"", len(turns))
        return [
            make_play(turns[place], (first, second)) if first else None
            for place, (_, first, second) in enumerate(orders.tolist())
        ]

    @overload
    def __getitem__(self, place: int) -> Play | None: ...
    @overload
    def __getitem__(self, place: slice) -> list[Play | None]: ...
    def __getitem__(self, place: int | slice) -> Any:
        return self._plays[place]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._plays == list(other)

    def __repr__(self) -> str:
        return repr(self._plays)
