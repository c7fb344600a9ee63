"""Three or four seats as the pool runs dry: who lays all first, and who is caught?

One large play feeds the next player, whose play feeds the next, until somebody goes out.
"""

from functools import cache

import numpy as np

from tourney import Game, Play, Turn

from .beliefs import Deals, Rival

FEW = 8  # Playouts that are enough for laying all, which leaves little to chance.
NEARLY_OUT = 3


def _play_out(game: Game, play: Play | None, seat: int, rivals: dict[int, Rival]) -> int:
    """Hoarders lay all once the pool is empty. From our next turn on, everybody does."""
    game = game.copy()
    game.step(play)
    lapped = False
    while turn := game.turn:
        lapped |= turn.seat == seat
        if lapped or rivals[turn.seat].prompt:
            lays = True
        else:
            ending = not turn.pool_size or min(turn.opponents) <= NEARLY_OUT
            lays = ending and not rivals[turn.seat].patient
        game.step(turn.best_play() if lays else turn.winning_play())
    return game.scores[seat]


def gains(
    turn: Turn, rivals: list[Rival], plays: list[Play | None], most: Play, playouts: int
) -> list[float]:
    """How much more than `most` each play scores. One whose gain or loss is plain stops early."""
    tiles, by_seat = (
        {tile.code: tile for tile in turn.unseen},
        {rival.seat: rival for rival in rivals},
    )
    deals = Deals(turn, rivals, playouts)

    @cache
    def dealt(number: int) -> Game:
        racks = {
            seat: [tiles[code] for code in rack[number].tolist()]
            for seat, rack in deals.racks.items()
        }
        return turn.imagine(racks=racks)

    def mean_score(play: Play | None, limit: int, baseline: float) -> float:
        scores = []
        for number in range(min(limit, len(deals.pools))):
            scores.append(_play_out(dealt(number), play, turn.seat, by_seat) - baseline)
            if number > FEW and abs(np.mean(scores)) > 2 * np.std(scores) / np.sqrt(number):
                break
        return float(np.mean(scores)) if scores else 0.0

    baseline = mean_score(most, FEW, 0)
    return [mean_score(play, playouts, baseline) for play in plays]
