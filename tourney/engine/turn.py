"""What a strategy sees when it is asked to play."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from random import Random
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tourney.engine import view, written_turn
from tourney.engine.dice import Dice
from tourney.engine.history import PastTurn, by_face, parse_history, read_log
from tourney.engine.kernel.menu import MENU
from tourney.engine.legal_plays import LIMIT, list_plays
from tourney.engine.named_plays import legal_play, play_leaving
from tourney.engine.notes import with_values
from tourney.engine.other_racks import could_go_out
from tourney.engine.play import Play, make_play
from tourney.engine.preferences import ranking_of, weights_of
from tourney.engine.scoreboard import Scoreboard
from tourney.engine.simulation import Estimate, Policy, imagine, simulate, simulate_by
from tourney.engine.warmup import ready_engine
from tourney.errors import InputError, at
from tourney.jit import entry_point
from tourney.solver.best_play import BAD_WEIGHT, HURRIED, RANKED, WEIGHTED, WHOLE_RACK, best_play
from tourney.solver.packing import UNNAMED, Unnamed
from tourney.solver.search import MEMORY, melds_of
from tourney.solver.typed_table import parse_table
from tourney.spelling import spelt_as
from tourney.tabletop.melds import Meld
from tourney.tabletop.notation import (
    MeldsLike,
    TilesLike,
    check_supply,
    parse_rack,
    parse_tiles,
    require_four_colours,
)
from tourney.tabletop.rules import Rules, RulesLike
from tourney.tabletop.tiles import FACES, JOKER, Tile

if TYPE_CHECKING:
    from tourney.engine.game import Game


class Turn:
    """A read-only copy of all that a person at the table knows, and no more.

    Whatever is given by seat is indexed by seat number, and `turn.seat` is the player's own.
    """

    __slots__ = ("_board", "_dice", "_view")
    _view: bytes
    _board: Scoreboard
    _dice: Dice

    def __init__(
        self,
        rack: TilesLike,
        table: MeldsLike = "",
        *,
        opening: bool | None = None,
        rules: RulesLike = "rummy-cube",
        opponents: Sequence[int] | None = None,
        scores: Sequence[int] | None = None,
        rounds_left: int = 0,
        seed: int = 0,
        seat: int = 0,
        opened: Sequence[bool] | None = None,
        round: int = 0,
        rounds_won: Sequence[int] | None = None,
        history: str = "",
        opened_with: TilesLike = "",
    ) -> None:
        """A position from notation. `opponents` are the other rack sizes, from the next seat on.

        Everybody has opened, unless `opening` or `opened` says otherwise.
        """
        rules = Rules.of(rules)
        require_four_colours(rack, table)
        with at("rack"):
            held = parse_rack(rack, rules)
        with at("table"):
            laid = [tile for meld in parse_table(table, rules) for tile in meld]
        with at("history"):
            past = parse_history(history)
        check_supply(held + laid, rules)
        unseen = 2 * FACES + rules.jokers - len(held) - len(laid)
        if opponents is None:
            sizes = [len(held), min(rules.rack_size, unseen)][:: -1 if seat else 1]
        else:
            sizes = written_turn.seat_players(seat, len(held), opponents, unseen)
        zeros = [0] * len(sizes)
        by_seat = written_turn.by_seat
        if not 0 <= seat < len(sizes):
            raise InputError(f"seat: the seats are numbered 0 to {len(sizes) - 1}")
        usual = [other != seat or not opening for other in range(len(sizes))]
        flags = by_seat("opened", opened, usual)
        if opening is not None and bool(flags[seat]) == bool(opening):
            raise InputError(f"opening and opened disagree about seat {seat}")
        ready_engine()
        self._view = written_turn.build_view(
            held, laid, rules, seat, sizes, flags, past, parse_tiles(opened_with)
        )
        totals = by_seat("scores", scores, zeros), by_seat("rounds_won", rounds_won, zeros)
        self._board = Scoreboard(rules, round, round + 1 + rounds_left, *totals)
        self._dice = Dice(seed, 0, seat)

    @classmethod
    def from_dict(cls, given: Mapping[str, Any]) -> "Turn":
        """The turn whose `to_dict` this is."""
        turn = cls(**written_turn.keywords_from(given))
        return turn if given.get("table_in_reach", True) else turn.without_table()

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values, with nothing lost but the state of `rng`."""
        return written_turn.as_dict(self)

    def best_play(
        self,
        weight: Callable[[Tile], float] | None = None,
        *,
        keep: TilesLike = (),
        joker_face: Callable[[Tile], float] | None = None,
    ) -> Play | None:
        """The legal play of greatest total weight, or None when none has a positive total.

        `weight` is called once for each distinct rack tile, and is 1 by default. No copy of a tile
        in `keep` is laid. Ties go to more tiles, then to the higher `joker_face(face)`, then to the
        play that lays the earlier tile in the order r1..r13, b1..b13, k1..k13, o1..o13, j.
        """
        seen = self._view
        weights = ranking = b""
        flags = HURRIED
        if weight is not None or keep:
            weights = weights_of(seen, self._board.tiles, weight, keep)
            flags |= WEIGHTED
        if joker_face is not None and seen[JOKER]:
            ranking = ranking_of(self._board.tiles, joker_face)
            flags |= RANKED
        packed = entry_point(best_play)(MEMORY, seen, weights, ranking, flags)
        if packed[0] > 0:
            return make_play(self, packed if packed[0] < UNNAMED else Unnamed(packed))
        if packed[0] == BAD_WEIGHT:
            raise ValueError("weight must not return nan or positive infinity")
        return None

    def winning_play(self) -> Play | None:
        """The play that lays the whole rack, or None. On a large rack it beats `best_play`."""
        packed = entry_point(best_play)(MEMORY, self._view, b"", b"", WHOLE_RACK)
        return make_play(self, packed) if packed[0] > 0 else None

    def from_menu(self, entry: str | int) -> Play | None:
        """One of `tourney.MENU`, by its name or index: a whole play that is always legal, or None.

        `least` is a small play that keeps the jokers if it can. `all` goes out if it can, and
        otherwise sheds the most points, as `all-but-jokers` does without a joker.
        """
        from tourney.engine.turns import Turns

        choice = MENU.index(spelt_as(entry, MENU, "entry")) if isinstance(entry, str) else entry
        return Turns([self]).from_menu([choice])[0]

    def could_go_out(self, racks: ArrayLike, table: TilesLike | None = None) -> NDArray[np.bool_]:
        """For each of many racks, whether it could all be laid on the table by one who has opened.

        A rack is a row of 53 counts, indexed by `tile.code`. `table` gives other tiles to use as
        the table.
        """
        if table is None:
            return could_go_out(racks, view.table_codes(self._view), self.rules)
        return could_go_out(racks, [tile.code for tile in parse_tiles(table)], self.rules)

    def lay(self, tiles: TilesLike) -> Play:
        """The play that lays exactly these tiles, such as "r5 r6 j=r7". Raises IllegalPlay."""
        return make_play(self, legal_play(self._view, parse_tiles(tiles)))

    def lay_table(self, table: MeldsLike) -> Play | None:
        """The play that leaves this table, or None if it adds nothing. Raises IllegalPlay."""
        packed = play_leaving(self._view, table, self.rules)
        return make_play(self, packed) if packed else None

    def imagine(
        self, rng: Random | int | None = None, *, racks: Mapping[int, TilesLike] | None = None
    ) -> "Game":
        """A Game for the rest of this round, with the unseen tiles dealt at random.

        The deal comes from `rng`, a generator or a seed, or else from `turn.rng`. `racks`
        gives the tiles that some of the other seats are to hold.
        """
        source = self.rng if rng is None else rng
        if not isinstance(source, Random):
            # NumPy's generators have `bytes`.
            source = Random(source.bytes(16) if hasattr(source, "bytes") else int(source))
        return imagine(self, source.getrandbits(63), racks=racks)

    def plays(
        self, limit: int | None = LIMIT, *, penalised: bool = False, smallest_first: bool = False
    ) -> Iterator[Play]:
        """Up to `limit` distinct legal plays, lazily, those with the most tiles first.

        Plays that draw the penalty are left out unless `penalised` is true. Where jokers are free,
        plays that differ only in a joker's face count as one. A large rack has far more than the
        limit, so to find a small play, ask for the `smallest_first`. That is only lazy with
        `penalised`, or where holding back is free.
        """
        return list_plays(self, limit, penalised, smallest_first)

    def simulate(
        self,
        plays: Iterable[Play | None],
        playouts: int = 100,
        *,
        policy: Policy | None = None,
        hold_jokers: bool = True,
        stuck_opponents: bool = False,
    ) -> list[Estimate]:
        """For each play, or None for laying nothing, the mean round score over random playouts.

        Each playout deals the unseen tiles at random, alike for every play, from `turn.rng`. It is
        played by `policy`: a Strategy, or a list with one for each seat. Without one, all shed the
        most points. Where that draws no penalty and `hold_jokers` is true, they keep their jokers
        until the end is near.

        A random rack can usually lay more than a real one, whose owner has just laid what it could.
        `stuck_opponents` favours racks that can lay nothing, apart from the tiles that they last
        drew.
        """
        plays = list(plays)
        key = self.rng.getrandbits(63)
        if playouts < 1:
            raise ValueError(f"playouts must be at least 1, not {playouts}")
        packed = [(0, 0) if play is None else _packed(play) for play in plays]
        if policy is not None:
            return simulate_by(policy, self, plays, playouts, key, stuck_opponents)
        return simulate(self._view, packed, playouts, key, hold_jokers, stuck_opponents)

    def note(self, /, **values: object) -> None:
        """Records numbers or short texts about this turn, for `results.notes` and the replay.

        A turn takes 16 keys. Anything but a number becomes text, and is cut to 200 characters.
        """
        self._dice.notes = with_values(self._dice.notes, values)

    def without_table(self) -> "Turn":
        """The same turn with the table out of reach, so that plays come from the rack alone.

        To judge the penalty of such a play, or to simulate it, pass its tiles to the real turn's
        `lay`.
        """
        return make_turn(view.without_table(self._view), self._board, self._dice)

    @property
    def rack(self) -> tuple[Tile, ...]:
        """The player's tiles, by colour and then number, jokers last."""
        return view.tiles_of(self._view, self._board.tiles)

    @property
    def melds(self) -> tuple[Meld, ...]:
        """The table, in one canonical arrangement that depends on its tiles alone."""
        return melds_of(view.arranged(self._view), self._board.tiles)

    table = melds

    @property
    def unseen(self) -> tuple[Tile, ...]:
        """The tiles in the pool and the other racks together, sorted."""
        return view.tiles_of(view.unseen_counts(self._view, self.rules.jokers), self._board.tiles)

    @property
    def seat(self) -> int:
        """The player's own seat, from 0."""
        return self._view[view.SEAT]

    @property
    def players(self) -> int:
        """The number of seats."""
        return self._view[view.PLAYERS]

    @property
    def starter(self) -> int:
        """The seat that began this round."""
        return self._view[view.STARTER]

    @property
    def opening(self) -> bool:
        """Whether the player has yet to open."""
        return not view.has_opened(self._view)

    @property
    def opened_with(self) -> tuple[Tile, ...]:
        """The opening laid earlier in this same turn, under `opening_turn = "continues"`."""
        return by_face(self._tiles[code] for code in view.opening_codes(self._view))

    @property
    def opened(self) -> tuple[bool, ...]:
        """Who has opened, by seat."""
        return tuple(map(bool, self._view[view.OPENED : view.OPENED + self.players]))

    @property
    def rack_sizes(self) -> tuple[int, ...]:
        """How many tiles each rack holds, by seat."""
        return tuple(self._view[view.RACK_SIZES : view.RACK_SIZES + self.players])

    @property
    def opponents(self) -> tuple[int, ...]:
        """The other players' rack sizes, in playing order from the next player."""
        seen = self._view
        first = view.RACK_SIZES
        own = view.RACK_SIZES + seen[view.SEAT]
        return tuple(seen[own + 1 : first + seen[view.PLAYERS]] + seen[first:own])

    @property
    def pool_size(self) -> int:
        """How many tiles are left to draw."""
        return self._view[view.POOL_SIZE]

    @property
    def number(self) -> int:
        """How many turns the round has had so far."""
        return view.read_turn(self._view)[0]

    @property
    def history(self) -> tuple[PastTurn, ...]:
        """This round's turns so far."""
        return read_log(view.log(self._view), self.starter, self.players, self._tiles)

    @property
    def scores(self) -> tuple[int, ...]:
        """The cumulative scores before this round, by seat."""
        return self._board.scores

    @property
    def rounds_won(self) -> tuple[int, ...]:
        """How many of the earlier rounds each seat has won."""
        return self._board.rounds_won

    @property
    def round(self) -> int:
        """This round's number, from 0."""
        return self._board.round

    @property
    def rounds_left(self) -> int:
        """How many rounds the game has after this one."""
        return self._board.rounds - self._board.round - 1

    @property
    def rules(self) -> Rules:
        """The rules that the game is played under."""
        return self._board.rules

    @property
    def rng(self) -> Random:
        """The only source of randomness with which a strategy's games repeat."""
        return self._dice.rng

    @property
    def time_left(self) -> float | None:
        """The seat's CPU seconds for the rest of the game, or None without a clock."""
        return self._dice.time_left

    @property
    def _tiles(self) -> tuple[Tile, ...]:
        return self._board.tiles

    def __repr__(self) -> str:
        return written_turn.as_code(self)


_new = object.__new__


def make_turn(seen: bytes, board: Scoreboard, dice: Dice) -> Turn:
    turn = _new(Turn)
    turn._view = seen
    turn._board = board
    turn._dice = dice
    return turn


def _packed(play: Play) -> tuple[int, int]:
    if not isinstance(play, Play):
        raise TypeError(f"simulate takes plays or None, not {type(play).__name__}")
    return play._named()
