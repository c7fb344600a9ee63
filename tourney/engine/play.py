"""A play: the tiles that one turn lays."""

from collections.abc import Awaitable
from typing import TYPE_CHECKING, Any

from tourney.engine import view
from tourney.engine.kernel.judging import PENALISED, judge
from tourney.errors import TourneyError
from tourney.jit import entry_point
from tourney.messages import quoted
from tourney.solver.packing import REAL, Packed, Unnamed, unpack
from tourney.solver.search import MEMORY, melds_of, named
from tourney.tabletop.melds import Meld
from tourney.tabletop.tiles import Tile, face_code, spell

if TYPE_CHECKING:
    from tourney.engine.turn import Turn


class Play:
    """A legal play, from `turn.best_play`, `plays` or `lay`. Plays of the same tiles are equal."""

    __slots__ = ("_packed", "_turn")
    _packed: Packed
    _turn: "Turn"

    def __init__(self, *_: Any, **__: Any) -> None:
        raise TypeError("plays come from turn.best_play(), turn.plays() or turn.lay(tiles)")

    def _named(self) -> Packed:
        """Finding its jokers' faces can take as long as finding its tiles, so it waits till now."""
        if type(self._packed) is Unnamed:
            self._packed = named(self._turn._view, self._packed)
        return self._packed

    @property
    def laid(self) -> tuple[Tile, ...]:
        """The tiles that leave the rack, jokers with their faces."""
        tiles = self._turn._tiles
        codes = unpack(self._named())
        if max(self._packed) > REAL:
            codes.sort(key=face_code)
        return tuple([tiles[code] for code in codes])

    @property
    def points(self) -> int:
        """By how much the rack's worth falls."""
        return sum([tile.points for tile in self.laid])

    @property
    def rack(self) -> tuple[Tile, ...]:
        """The rack that the play leaves, before any penalty."""
        return view.tiles_of(self._turn._view, self._turn._board.tiles, self._packed)

    @property
    def table(self) -> tuple[Meld, ...]:
        """The melds that the play leaves."""
        return melds_of(view.arranged(self._turn._view, self._named()), self._turn._board.tiles)

    @property
    def penalty(self) -> bool:
        """Whether the play draws the penalty for holding tiles back."""
        return bool(entry_point(judge)(MEMORY, self._turn._view, *self._named()) == PENALISED)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Play) and unpack(self._named()) == unpack(other._named())

    def __hash__(self) -> int:
        return hash(tuple(unpack(self._named())))

    def __repr__(self) -> str:
        return spell(self.laid)


def packed_answer(answer: object) -> Packed:
    """What a strategy has returned, as the engine takes it."""
    if type(answer) is Play:
        return packed if type(packed := answer._packed) is tuple else answer._named()
    if answer is None:
        return 0, 0
    if isinstance(answer, Awaitable):
        return packed_answer(settled(answer))
    raise TypeError(
        f"play() must return a Play or None, not {type(answer).__name__} {quoted(answer)}"
    )


def settled(answer: Any) -> Any:
    """What a method has returned, once that has been awaited if it is async."""
    if answer is None or type(answer) is Play or not isinstance(answer, Awaitable):
        return answer
    from tourney.engine.awaiting import awaited  # Loads asyncio.

    return awaited(answer)


def is_bad_play(error: BaseException) -> bool:
    """Whether it comes of an illegal or unreadable play, or of the clock."""
    return isinstance(error, TourneyError) or getattr(error, "is_bad_play", False)


_new = object.__new__


def make_play(turn: "Turn", packed: Packed) -> Play:
    play = _new(Play)
    play._turn = turn
    play._packed = packed
    return play
