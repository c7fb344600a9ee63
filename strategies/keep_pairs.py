from collections import Counter

from pydantic import Field

from tourney import Play, Strategy, Tile, Turn

COLOURS = ("red", "blue", "black", "orange")


class KeepPairs(Strategy):
    """Given a choice, keeps the tiles that the most unseen ones would turn into a meld."""

    name = "keep-pairs"
    hope: float = Field(
        1.0, ge=0, le=10, description="how much each unseen tile that fits is worth"
    )

    def play(self, turn: Turn) -> Play | None:
        held = {(tile.colour, tile.number) for tile in turn.rack}
        unseen = Counter((tile.colour, tile.number) for tile in turn.unseen)

        def outs(tile: Tile) -> int:
            """The unseen tiles that make a meld of this one and another in the rack."""
            colour, number = tile.colour, tile.number
            wanted = set()
            for steps in ((-2, -1), (-1, 1), (1, 2)):
                for have, lack in (steps, steps[::-1]):
                    if (colour, number + have) in held:
                        wanted.add((colour, number + lack))
            others = {(other, number) for other in COLOURS if other != colour}
            if others & held:
                wanted |= others - held
            return sum(unseen[face] for face in wanted)

        # Every weight stays positive, so that nothing is held back at the price of the penalty.
        return turn.best_play(lambda tile: 1 if tile.is_joker else 1 / (1 + self.hope * outs(tile)))
