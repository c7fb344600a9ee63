"""A game that can be stepped and copied. Everything that plays drives the engine through it."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from operator import add, index
from struct import Struct
from typing import Any

from tourney.engine import view
from tourney.engine.dice import Dice
from tourney.engine.kernel.dealing import deal
from tourney.engine.kernel.state import ENDS, LOG_SIZE, ROUND, VIEW
from tourney.engine.kernel.turns import BEGIN, FAULTED, FOLLOW, MOVE, OVER, REFUSED, advance
from tourney.engine.play import Play, make_play, packed_answer
from tourney.engine.scoreboard import RoundResult, Scoreboard
from tourney.engine.turn import Turn, make_turn
from tourney.engine.warmup import ready_engine
from tourney.errors import IllegalPlay, InputError
from tourney.jit import entry_point, fields, offset, reader, span
from tourney.messages import quoted
from tourney.solver.packing import pack, unpack
from tourney.solver.search import MEMORY
from tourney.tabletop.rules import Rules, RulesLike
from tourney.tabletop.tiles import CODES

_read_view = Struct(f"{VIEW.itemsize}s").unpack_from
_OUTCOME, _SCRIPT = span(ROUND, "outcome"), span(ROUND, "script")
_SCRIPTED = offset(ROUND, "scripted")
_read_scores, _read_winner = reader(ROUND, "outcome", "score"), reader(ROUND, "outcome", "winner")
_read_next_play = reader(ROUND, "next_play")
_read_next_added = reader(ROUND, "next_added")


@cache
def blank_round(rules: Rules, players: int) -> bytes:
    ready_engine()
    memory = bytearray(ROUND.itemsize)
    view.set_rules(fields(memory, ROUND)["public"], rules, players)
    return bytes(memory)


def _whole(name: str, value: int, least: int, most: int) -> int:
    if not (hasattr(value, "__index__") and least <= value <= most):
        raise InputError(f"{name}: {quoted(value)} must be a whole number from {least} to {most}")
    return index(value)


def illegal_play(play: Play | None) -> IllegalPlay:
    with suppress(IndexError):  # A forged play may have no tiles to name.
        return IllegalPlay(f"{play} is not a legal play in this turn")
    return IllegalPlay("this is no play")


class FinishedRound(bytes):
    """The state in which a round ended."""

    __slots__ = ()

    @property
    def outcome(self) -> bytes:
        """An OUTCOME record."""
        return self[_OUTCOME]

    @property
    def log(self) -> bytes:
        return view.log(self)

    def result(self, board: Scoreboard) -> RoundResult:
        state = fields(self.ljust(ROUND.itemsize, b"\0"), ROUND)
        players = len(board.scores)
        racks = (
            view.tiles_of(bytes(rack), board.tiles) for rack in state["racks"][:players].tolist()
        )
        end = ENDS[state["outcome"]["end"]]
        return RoundResult(_read_scores(self)[:players], _read_winner(self)[0], end, tuple(racks))


class Game:
    """The deals of one block of a tournament, to be played turn by turn.

    A Game holds every hidden tile, so a strategy only ever gets one from `turn.imagine()`.
    """

    __slots__ = ("_board", "_deals", "_dice", "_memory", "_scripts", "finished", "mover")
    mover: int
    """The seat of `turn`. Negative when the game is over."""
    finished: tuple[FinishedRound, ...]

    def __init__(
        self,
        players: int = 2,
        rounds: int = 1,
        rules: RulesLike = "rummy-cube",
        seed: int = 0,
        block: int = 0,
        *,
        logs: Sequence[bytes] = (),
    ) -> None:
        """`logs` are the stored moves of each round, for a game that is to `follow` them."""
        rules = Rules.of(rules)
        players = _whole("players", players, 2, 4)
        seed, block = _whole("seed", seed, 0, 2**63 - 1), _whole("block", block, 0, 2**63 - 1)
        zeros = (0,) * players
        self._memory = bytearray(blank_round(rules, players))
        self._board = Scoreboard(rules, 0, _whole("rounds", rounds, 1, 10**9), zeros, zeros)
        self._dice = [Dice(seed, block, seat) for seat in range(players)]
        self._deals: tuple[int, int] | None = (seed, block)
        self._scripts = logs
        self.finished = ()
        self._deal()
        self._advance(BEGIN)

    @classmethod
    def midway(cls, memory: bytearray, board: Scoreboard, seed: int, block: int = 0) -> "Game":
        """The rest of the round whose ROUND record is `memory`. The seed is for `turn.rng`."""
        game = object.__new__(cls)
        game._memory = memory
        game._board = board
        game._deals = None
        game._dice = [Dice(seed, block, seat) for seat in range(len(board.scores))]
        game._scripts = ()
        game.finished = ()
        game._advance(BEGIN)
        return game

    @property
    def turn(self) -> Turn | None:
        """What the next seat that can lay something sees. None when the game is over."""
        if self.mover < 0:
            return None
        return make_turn(_read_view(self._memory)[0], self._board, self._dice[self.mover])

    def seen_by(self, seat: int) -> Turn:
        """What any seat knows now. After the game, that is its last round."""
        state = fields(self._memory, ROUND)
        board = self._board
        rack = view.expand(state["racks"][seat].tolist(), range(CODES))
        seen = view.for_seat(_read_view(self._memory)[0], seat, rack, board.rules)
        number = min(board.round, board.rounds - 1)
        board = Scoreboard(board.rules, number, board.rounds, board.scores, board.rounds_won)
        return make_turn(seen, board, self._dice[seat])

    @property
    def over(self) -> bool:
        """Whether the last round has ended."""
        return self.mover < 0

    @property
    def scores(self) -> tuple[int, ...]:
        """The cumulative scores of the finished rounds, by seat."""
        return self._board.scores

    @property
    def rounds_won(self) -> tuple[int, ...]:
        """How many of the finished rounds each seat has won."""
        return self._board.rounds_won

    @property
    def players(self) -> int:
        """The number of seats."""
        return len(self._dice)

    @property
    def rules(self) -> Rules:
        """The rules that it is played under."""
        return self._board.rules

    @property
    def results(self) -> tuple[RoundResult, ...]:
        """How each finished round ended."""
        return tuple(self.result(number) for number in range(len(self.finished)))

    def result(self, number: int = -1) -> RoundResult:
        """One of `results`, by default the last."""
        return self.finished[number].result(self._board)

    def step(self, play: Play | None) -> None:
        """Makes a play, or lays nothing, and then takes all forced draws.

        An IllegalPlay leaves the game as it was.
        """
        first, second = packed_answer(play)
        if not self._advance(MOVE, first, second):
            raise illegal_play(play)

    def fault(self) -> None:
        """Counts the turn as a fault, with what follows under `rules.on_fault`."""
        self._advance(FAULTED)

    def summon(self, seat: int) -> None:
        """From now on the seat is asked in each of its turns, so that it can forfeit at once."""
        summon(self._memory, seat)

    def follow(self, turn: Turn) -> Play | None:
        """Makes the next play of `logs` in the current `turn`, and returns it."""
        packed: Any = _read_next_play(self._memory)
        if (added := _read_next_added(self._memory))[0]:
            packed = pack(unpack(packed) + unpack((added[0], added[1])))
        if not self._advance(FOLLOW):
            raise InputError(
                f"the stored moves of round {turn.round} do not fit its deal and rules"
            )
        return make_play(turn, (packed[0], packed[1])) if packed[0] else None

    def copy(self) -> "Game":
        """An independent game in the same state, each seat's `rng` included."""
        twin = object.__new__(Game)
        twin._memory = self._memory[:]
        twin._dice = [dice.copy() for dice in self._dice]
        twin._board = self._board
        twin._deals = self._deals
        twin._scripts = self._scripts
        twin.mover = self.mover
        twin.finished = self.finished
        return twin

    __copy__ = copy

    def rest_of_round(self) -> "Game":
        """A copy that ends with this round, and whose seats have not yet used their `rng`."""
        twin = self.copy()
        twin._dice = [Dice.from_key(dice._key) for dice in self._dice]
        twin._deals = None
        twin.finished = ()
        return twin

    def __deepcopy__(self, _: Any) -> "Game":
        return self.copy()

    def __setstate__(self, state: tuple[None, dict[str, Any]]) -> None:
        for name, value in state[1].items():
            setattr(self, name, value)
        # An earlier release's record may be shorter.
        self._memory = self._memory.ljust(ROUND.itemsize, b"\0")

    def __repr__(self) -> str:
        state = "over" if self.over else f"round {self._board.round}, seat {self.mover} to play"
        return f"<Game, {self.rules}: {state}, scores {list(self.scores)}>"

    def _deal(self) -> None:
        assert self._deals is not None
        entry_point(deal)(self._memory, *self._deals, self._board.round)
        if self._scripts:
            write_script(self._memory, self._scripts[self._board.round])

    def _advance(self, action: int, first: int = 0, second: int = 0) -> bool:
        """Returns whether the play was legal."""
        if action != BEGIN and self.mover < 0:
            raise IllegalPlay("the game is over")
        mover = entry_point(advance)(self._memory, MEMORY, action, first, second)
        if mover == REFUSED:
            return False
        while mover == OVER and self._next_round():
            mover = entry_point(advance)(self._memory, MEMORY, BEGIN, 0, 0)
        self.mover = mover
        return True

    def _next_round(self) -> bool:
        """Scores the round. Returns whether another has been dealt."""
        board = self._board
        ended = FinishedRound(self._memory)
        self.finished += (ended,)
        won = list(board.rounds_won)
        won[_read_winner(ended)[0]] += 1
        scores = tuple(map(add, board.scores, _read_scores(ended)))
        self._board = Scoreboard(board.rules, board.round + 1, board.rounds, scores, tuple(won))
        if self._deals is None or self._board.round == board.rounds:
            return False
        self._deal()
        return True


def dealt_round(rules: Rules, players: int, seed: int, block: int, number: int) -> bytearray:
    """A ROUND record, before its first turn."""
    memory = bytearray(blank_round(rules, players))
    entry_point(deal)(memory, seed, block, number)
    return memory


def summon(memory: bytearray, seat: int) -> None:
    fields(memory, ROUND)["summoned"][seat] = True


def write_script(memory: bytearray, log: bytes) -> None:
    """Gives a round that has just been dealt the stored moves to follow."""
    memory[_SCRIPT] = log.ljust(LOG_SIZE, b"\x80")[:LOG_SIZE]
    memory[_SCRIPTED] = True
