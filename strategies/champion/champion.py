"""When to hold on, and when to lay all.

`beliefs` deals the unseen tiles, `playouts` plays a crowded table's last lap on those deals,
`endgame` searches a duel once nothing is hidden, and `plays` finds the smallest plays.
"""

from pydantic import Field

from tourney import Play, Strategy, Turn

from . import playouts
from .beliefs import Deals, Rival, counts_of, read_rivals, table_size
from .endgame import Endgame
from .plays import points, small_plays, worth

# A rack between these sizes hardly ever goes out. The table counts towards LARGE.
SMALL, LARGE = 8, 36
GLANCE = 24  # Deals that show whether there is any danger worth measuring.
PLAYOUT_TURNS = 2  # In one round.


def _draws(turn: Turn) -> int:
    """How many tiles holding back brings."""
    return 1 if turn.rules.lay_all == "off" else turn.rules.penalty_tiles


def _is_last_lap(turn: Turn) -> bool:
    """Whether a crowded table is drawing its last few tiles, or has only just done so.

    Where holding back draws many tiles, the racks are too uneven for one lap to decide.
    """
    pool, turns = turn.pool_size, 0
    if turn.players == 2 or pool >= turn.players or _draws(turn) > 1:
        return False
    for past in reversed(turn.history):
        pool += past.drawn
        turns += past.seat == turn.seat and pool < turn.players
    return turns < PLAYOUT_TURNS


class Champion(Strategy):
    """Hoards, gives the others as little as it can, times its exit and searches the endgame."""

    name = "champion"
    patience: float = Field(
        0.08, ge=0, le=0.5, description="what holding on is worth, as a share of the other racks"
    )
    nerve: float = Field(10, ge=-20, le=60, description="and in points on top of that")
    haste: float = Field(
        0.5, ge=0, le=1, description="the chance that hoarders lay all on an empty pool"
    )
    open_pool: int = Field(21, ge=0, le=78, description="opens once the pool is down to this")
    open_table: int = Field(12, ge=0, le=60, description="or the table has this many tiles")
    deals: int = Field(160, ge=GLANCE, le=2000, description="for the chance that a rival goes out")
    playouts: int = Field(20, ge=0, le=400, description="the most for a play in the last lap")
    searches: int = Field(24, ge=0, le=400, description="for each play of a two-seat endgame")

    def play(self, turn: Turn) -> Play | None:
        if out := turn.winning_play():
            return out
        must_lay, last_lap = self.must_lay(turn), self.playouts > 0 and _is_last_lap(turn)
        harmless = all(SMALL < size < LARGE - table_size(turn) for size in turn.opponents)
        if harmless and not (must_lay or last_lap):
            return None

        rivals = read_rivals(turn)
        hasty = any(rival.size > SMALL and not (rival.prompt or rival.patient) for rival in rivals)
        if turn.players == 2 and not turn.pool_size:
            endgame = Endgame(turn, self.searches)
            return (endgame.wait() if hasty else None) or endgame.best()

        rush, danger = last_lap and hasty, Deals(turn, rivals, GLANCE).danger > 0
        if not (rush or danger or must_lay) or (most := turn.best_play(points)) is None:
            return None
        holds = [next(small_plays(turn, most)) if must_lay else None]
        gains = [self.gain_by_holding(turn, rivals, most, danger)]
        if rush:
            if not (must_lay or turn.opening) and turn.rules.lay_all == "off":
                holds.append(next(small_plays(turn, most)))  # The pool then lasts one turn longer.
            found = playouts.gains(turn, rivals, holds, most, self.playouts)
            gains = [self.haste * gain + (1 - self.haste) * gains[0] for gain in found]
        return holds[gains.index(max(gains))] if max(gains) >= 0 else most

    def must_lay(self, turn: Turn) -> bool:
        """Whether holding on takes a small play: to open, or so that the round is not blocked."""
        if not (turn.opening and turn.pool_size):
            return not turn.pool_size
        if table_size(turn) >= self.open_table:
            return True
        if turn.rules.lay_all == "off" and turn.players == 2:
            # An opening draws nothing here, so it can wait until the next turn would go out.
            return bool(turn.could_go_out(counts_of([[tile.code for tile in turn.rack]]))[0])
        return turn.pool_size <= self.open_pool

    def gain_by_holding(self, turn: Turn, rivals: list[Rival], most: Play, danger: bool) -> float:
        """What holding on for one more turn may win, less what it may lose."""
        others = worth(turn.unseen) * sum(turn.opponents) / len(turn.unseen)
        gain = self.nerve + self.patience * others
        if not danger:
            return gain
        deals = Deals(turn, rivals, self.deals)
        gain -= deals.danger * most.points
        # Once the pool is empty, the others will not wait to be caught.
        if gain < 0 and turn.pool_size > _draws(turn) and len(deals.pools):
            rack = counts_of([[tile.code for tile in turn.rack]])
            drawn = counts_of(deals.pools[:, : _draws(turn)])
            gain += others * float(turn.could_go_out(rack + drawn).mean())
        return gain
