from tourney import Play, Strategy, Turn

LETTERS = {"red": "r", "blue": "b", "black": "k", "orange": "o"}
Face = tuple[str | None, int]


def additions(meld: list[Face]) -> list[Face]:
    """The faces that can be added to a meld as it lies."""
    (colour, low), (_, high) = min(meld), max(meld)
    if low == high:
        return [(other, low) for other in LETTERS if (other, low) not in meld]
    return [(colour, number) for number in (high + 1, low - 1) if 1 <= number <= 13]


class Novice(Strategy):
    """Lays new melds and adds to those on the table, but never rearranges, and pays for it."""

    name = "novice"

    def play(self, turn: Turn) -> Play | None:
        if turn.opening:
            return turn.best_play()
        own = turn.without_table().best_play()
        laid = [str(tile) for tile in own.laid] if own else []
        rack = [(tile.colour, tile.number) for tile in (own.rack if own else turn.rack)]
        joker = (None, 0)
        melds = [[(tile.colour, tile.number) for tile in meld] for meld in turn.melds]
        for wild in (False, True):
            for meld in melds:
                while fits := [
                    face for face in additions(meld) if face in rack or (wild and joker in rack)
                ]:
                    colour, number = face = next((face for face in fits if face in rack), fits[0])
                    laid.append(f"{'' if face in rack else 'j='}{LETTERS[str(colour)]}{number}")
                    rack.remove(face if face in rack else joker)
                    meld.append(face)
        return turn.lay(laid) if laid else None
