from pydantic import Field

from tourney import Play, Strategy, Tile, Turn

# A tile's code is 13 times its colour, plus its number less 1. Sets of faces are bits here.
GROUP = [
    sum(1 << other for other in range(code % 13, 52, 13) if other != code) for code in range(52)
]
# For each face, the two that make a run of three with it.
RUNS = [
    [
        (1 << code + one) | (1 << code + other)
        for one, other in ((-2, -1), (-1, 1), (1, 2))
        if code % 13 + one >= 0 and code % 13 + other < 13
    ]
    for code in range(52)
]


class KeepPairs(Strategy):
    """Given a choice, keeps the tiles that the most unseen ones would turn into a meld."""

    name = "keep-pairs"
    hope: float = Field(
        1.0, ge=0, le=10, description="how much each unseen tile that fits is worth"
    )

    def play(self, turn: Turn) -> Play | None:
        held = once = twice = 0
        for tile in turn.rack:
            held |= 1 << tile.code
        for tile in turn.unseen:
            bit = 1 << tile.code
            twice |= once & bit
            once |= bit

        def weight(tile: Tile) -> float:
            if tile.is_joker:
                return 1
            wanted = GROUP[tile.code] & ~held if GROUP[tile.code] & held else 0
            for pair in RUNS[tile.code]:
                if have := pair & held:
                    wanted |= pair ^ have or pair
            # Every weight stays positive, so that nothing is held back at the price of the penalty.
            return 1 / (
                1 + self.hope * ((wanted & once).bit_count() + (wanted & twice).bit_count())
            )

        return turn.best_play(weight)
