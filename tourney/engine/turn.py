"""What a strategy sees when it is asked to play."""

import math
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from random import Random

from tourney.engine import view
from tourney.engine.history import PastTurn, read_log
from tourney.engine.kernel.state import VIEW
from tourney.engine.legal_plays import list_plays
from tourney.engine.named_plays import legal_play
from tourney.engine.play import Play, make_play
from tourney.engine.seat import Dice, Seat
from tourney.engine.simulation import Estimate, simulate
from tourney.engine.warmup import ready_engine
from tourney.errors import InputError, at
from tourney.jit import entry_point, fields
from tourney.solver.best_play import BAD_WEIGHT, best_play
from tourney.solver.search import MEMORY, arrange
from tourney.tabletop.melds import Meld
from tourney.tabletop.notation import (
    MeldsLike,
    TilesLike,
    check_supply,
    parse_melds,
    parse_rack,
    parse_tiles,
)
from tourney.tabletop.rules import Rules, RulesLike
from tourney.tabletop.tiles import FACES, JOKER, Tile, count, rack_code, spell


class Turn:
    """All that a person at the table knows, and no more. It is a read-only copy, which never
    changes.

    Whatever is given by seat is indexed by seat number, and `turn.seat` is the player's own.
    """

    __slots__ = ("_seat", "_view")
    _view: bytes
    _seat: Seat

    def __init__(
        self,
        rack: TilesLike,
        table: MeldsLike = "",
        *,
        opening: bool = False,
        rules: RulesLike = "rummy-cube",
        opponents: Sequence[int] | None = None,
        scores: Sequence[int] | None = None,
        rounds_left: int = 0,
        seed: int = 0,
    ) -> None:
        """A position for seat 0, from notation. `opponents` are the rack sizes of the other
        seats.
        """
        rules = Rules.of(rules)
        with at("rack"):
            held = parse_rack(rack, rules)
        with at("table"):
            laid = [tile for meld in parse_melds(table, rules) for tile in meld]
        check_supply(held + laid, rules)
        unseen = 2 * FACES + rules.jokers - len(held) - len(laid)
        if opponents is None:
            opponents = [min(rules.rack_size, unseen)]
        elif not 1 <= len(opponents) <= 3 or min(opponents) < 1 or sum(opponents) > unseen:
            raise InputError(
                f"opponents: give one to three rack sizes, from 1 up and at most {unseen} in all"
            )
        zeros = [0] * (1 + len(opponents))
        if scores is not None and len(scores) != len(zeros):
            raise InputError(f"scores: give one for each of the {len(zeros)} seats")
        ready_engine()
        self._view = view.build_view(held, laid, opening, rules, opponents)
        self._seat = Seat(rules, Dice(seed, 0, 0), 0, 1 + rounds_left, scores or zeros, zeros)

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
        seen, tiles = self._view, self._seat.tiles
        weights: Sequence[float] = b""
        ranking, flags = b"", 0
        if weight is not None or keep:
            codes = seen[view.DISTINCT : view.DISTINCT + seen[view.DISTINCT_COUNT]]
            listed = (
                [1.0] * len(codes) if weight is None else [weight(tiles[code]) for code in codes]
            )
            if keep:
                kept = {rack_code(tile.code) for tile in parse_tiles(keep)}
                listed = [
                    -math.inf if code in kept else given
                    for code, given in zip(codes, listed, strict=True)
                ]
            try:
                weights, flags = array("d", listed), 1
            except TypeError as error:
                raise TypeError(f"weight must return a number for each tile: {error}") from None
        if joker_face is not None and seen[JOKER]:
            liking = [joker_face(face) for face in tiles[:FACES]]
            ranking, flags = (
                bytes(sorted(range(FACES), key=liking.__getitem__, reverse=True)),
                flags | 2,
            )
        packed = entry_point(best_play)(MEMORY, seen, weights, ranking, flags)
        if packed[0] > 0:
            return make_play(self, packed)
        if packed[0] == BAD_WEIGHT:
            raise ValueError("weight must not return nan or positive infinity")
        return None

    def lay(self, tiles: TilesLike) -> Play:
        """The play that lays exactly these tiles, such as "r5 r6 j=r7". Raises IllegalPlay if it is
        illegal.
        """
        return make_play(self, legal_play(self._view, parse_tiles(tiles)))

    def plays(self, limit: int | None = 1000, *, penalised: bool = False) -> Iterator[Play]:
        """Up to `limit` distinct legal plays, lazily, those with the most tiles first.

        Plays that draw the penalty are left out unless `penalised` is true. Where jokers are free,
        plays that differ only in a joker's face count as one.
        """
        return (
            make_play(self, packed)
            for packed in islice(list_plays(self._view, self.rules, penalised), limit)
        )

    def simulate(
        self,
        plays: Iterable[Play | None],
        playouts: int = 100,
        *,
        hold_jokers: bool = True,
        stuck_opponents: bool = False,
    ) -> list[Estimate]:
        """For each play, or None for laying nothing, the mean round score over random playouts.

        Each playout deals the unseen tiles at random, alike for every play. All players then shed
        the most points. Where that draws no penalty and `hold_jokers` is true, they keep their
        jokers until the end is near. The deals come from `turn.rng`.

        A random rack can usually lay more than a real one, whose owner has just laid what it could.
        `stuck_opponents` favours racks that can lay nothing, apart from the tiles that they last
        drew.
        """
        packed = [(0, 0) if play is None else _packed(play) for play in plays]
        return simulate(
            self._view, packed, playouts, self.rng.getrandbits(63), hold_jokers, stuck_opponents
        )

    def without_table(self) -> "Turn":
        """The same turn with the table out of reach, so that its plays are melds from the rack
        alone.

        To judge the penalty of such a play, or to simulate it, pass its tiles to the real turn's
        `lay`.
        """
        turn = object.__new__(Turn)
        turn._view, turn._seat = view.without_table(self._view), self._seat
        return turn

    @property
    def rack(self) -> tuple[Tile, ...]:
        """The player's tiles, by colour and then number, jokers last."""
        return tuple(map(self._tiles.__getitem__, view.rack_codes(self._view)))

    @property
    def melds(self) -> tuple[Meld, ...]:
        """The table, in one canonical arrangement that depends on its tiles alone."""
        return arrange(view.table_codes(self._view), self._tiles) or ()

    table = melds

    @property
    def unseen(self) -> tuple[Tile, ...]:
        """The tiles in the pool and the other racks together, sorted."""
        seen = count(map(rack_code, view.table_codes(self._view)), JOKER + 1)
        box = [2] * FACES + [self.rules.jokers]
        left = [
            copies - laid - held for copies, laid, held in zip(box, seen, self._view, strict=False)
        ]
        return tuple(map(self._tiles.__getitem__, view.expand(left)))

    @property
    def seat(self) -> int:
        return self._view[view.SEAT]

    @property
    def players(self) -> int:
        return self._view[view.PLAYERS]

    @property
    def starter(self) -> int:
        return self._view[view.STARTER]

    @property
    def opening(self) -> bool:
        """Whether the player has yet to open."""
        return not self._view[view.OPENED + self.seat]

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
        sizes = self.rack_sizes
        return sizes[self.seat + 1 :] + sizes[: self.seat]

    @property
    def pool_size(self) -> int:
        return self._view[view.POOL_SIZE]

    @property
    def number(self) -> int:
        """How many turns the round has had so far."""
        return int(fields(self._view, VIEW)["turn"])

    @property
    def history(self) -> tuple[PastTurn, ...]:
        """This round's turns so far."""
        log = self._view[view.LOG : view.LOG + int(fields(self._view, VIEW)["log_size"])]
        return read_log(log, self.starter, self.players, self._tiles)

    @property
    def scores(self) -> tuple[int, ...]:
        """The cumulative scores before this round, by seat."""
        return self._seat.scores

    @property
    def rounds_won(self) -> tuple[int, ...]:
        return self._seat.rounds_won

    @property
    def round(self) -> int:
        return self._seat.round

    @property
    def rounds_left(self) -> int:
        """How many rounds the game has after this one."""
        return self._seat.rounds - self._seat.round - 1

    @property
    def rules(self) -> Rules:
        return self._seat.rules

    @property
    def rng(self) -> Random:
        """The only source of randomness with which a strategy's games repeat."""
        return self._seat.dice.rng

    @property
    def _tiles(self) -> tuple[Tile, ...]:
        return self._seat.tiles

    def __repr__(self) -> str:
        rules = (
            self.rules.preset if str(self.rules) == self.rules.preset else self.rules.model_dump()
        )
        return (
            f"Turn(rack={spell(self.rack)!r}, table={', '.join(map(str, self.melds))!r}, "
            f"opening={self.opening}, rules={rules!r}, opponents={list(self.opponents)})"
        )


def _packed(play: Play) -> tuple[int, int]:
    if not isinstance(play, Play):
        raise TypeError(f"simulate takes plays or None, not {type(play).__name__}")
    return play._packed
