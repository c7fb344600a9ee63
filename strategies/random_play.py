from tourney import Play, Strategy, Turn


class RandomPlay(Strategy):
    """Makes a random play that leaves nothing layable."""

    name = "random"

    def play(self, turn: Turn) -> Play | None:
        # Any positive weights give a play to which nothing can be added. Widely spread ones let a
        # short play beat a long one, except where the rules demand the most tiles.
        spread = 0.001 if turn.rules.lay_all == "most-tiles" else 1000
        chance = turn.rng.random
        return turn.best_play(lambda _: 1 + spread * chance() ** 4, joker_face=lambda _: chance())
