"""Two seats and an empty pool. Nothing is hidden any more, so this is a minimax search.

Shedding points is easy. The art is to keep back the few tiles that the other needs to go out.
"""

from collections.abc import Iterator
from itertools import islice
from math import inf

from tourney import Game, Play, Tile, Turn

from .beliefs import counts_of, table_of
from .plays import points, small_plays, worth

SMALL_RACK = 6  # Up to this size, plays are simply listed.
LISTED = 8
BLOCKS = 2  # Ways of blocking that are tried in one position.


def _are_neighbours(one: Tile, other: Tile) -> bool:
    gap = abs(one.number - other.number)
    return gap == 0 or (gap <= 2 and one.colour == other.colour)


def _after(game: Game, play: Play | None) -> Game:
    game = game.copy()
    game.step(play)
    return game


class Endgame:
    """The search for one turn.

    Finding its candidates gets `searches` calls of `best_play`, and so does judging each of them.
    Once those are spent, both sides only choose between laying all and laying nothing.
    """

    def __init__(self, turn: Turn, searches: int) -> None:
        self.turn, self.game, self.allowance = turn, turn.imagine(0), searches
        self.searches = searches

    def best(self) -> Play | None:
        chosen, most = None, -inf
        for play in list(self._plays(self.turn)):
            self.searches = self.allowance
            if (value := self._value(_after(self.game, play), most, inf)) > most:
                chosen, most = play, value
        return chosen

    def wait(self) -> Play | None:
        """A small play after which the other cannot go out, and has to show its hand first.

        Unlike a pass, it gives the other no chance to end the round.
        """
        most = self._shed(self.turn)
        for play in islice(small_plays(self.turn, most), LISTED) if most else ():
            after = _after(self.game, play)
            if not (after.over or after.seen_by(1 - self.turn.seat).winning_play()):
                return play
        return None

    def _value(self, game: Game, low: float, high: float) -> float:
        """Our score, with alpha-beta pruning between `low` and `high`."""
        seat = self.turn.seat
        if (turn := game.turn) is None:
            return game.scores[seat] - self.turn.scores[seat]
        if out := turn.winning_play():
            return self._value(_after(game, out), low, high)
        for play in self._plays(turn):
            value = self._value(_after(game, play), low, high)
            if turn.seat == seat:
                low = max(low, value)
            else:
                high = min(high, value)
            if low >= high:
                break
        return low if turn.seat == seat else high

    def _shed(self, turn: Turn, keep: frozenset[Tile] = frozenset()) -> Play | None:
        self.searches -= 1
        return turn.best_play(points, keep=keep)

    def _plays(self, turn: Turn) -> Iterator[Play | None]:
        most = self._shed(turn)
        if self.searches > 0 and len(turn.rack) <= SMALL_RACK:
            self.searches -= LISTED
            yield from (play for play in turn.plays(LISTED, penalised=True) if play != most)
        elif most and turn is self.turn:
            # Looking for blocks in the replies too takes twice as long, and gains nothing.
            yield from islice(self._blocks(most), BLOCKS)
        if most and turn.opening:
            yield next(small_plays(turn, most))
        yield most
        yield None

    def _blocks(self, most: Play) -> Iterator[Play]:
        """Plays that shed much, and yet leave the other unable to go out."""
        turn = self.turn
        other, table = self.game.seen_by(1 - turn.seat), table_of(turn)
        rack = counts_of([[tile.code for tile in other.rack]])

        def is_safe(play: Play | None) -> bool:
            return not turn.could_go_out(rack, [*table, *(play.laid if play else ())])[0]

        if is_safe(most):
            return
        theirs = self._shed(other, frozenset(tile for tile in other.rack if tile.is_joker))
        stranded = sorted(
            {tile for tile in theirs.rack if not tile.is_joker} if theirs else set(other.rack)
        )
        own = frozenset(tile for tile in turn.rack if not tile.is_joker)
        near = [frozenset(tile for tile in own if _are_neighbours(tile, lone)) for lone in stranded]
        # The cheapest blocks keep only faces that the other has no copy of.
        new = own - {*other.rack, *table}
        cheapest = sorted((tiles & new for tiles in near), key=worth)
        for kept in filter(None, dict.fromkeys([*cheapest, new, frozenset().union(*near)])):
            if self.searches <= 0:
                return
            if is_safe(play := self._shed(turn, kept)):
                for tile in sorted(kept, key=lambda tile: (-tile.points, tile.code)):
                    if self.searches > 0 and is_safe(more := self._shed(turn, kept - {tile})):
                        play, kept = more, kept - {tile}
                if play:
                    yield play
