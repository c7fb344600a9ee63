"""Entrants that were written once the stand-ins were fixed."""

from tourney import Play, Strategy, Turn


class Edges(Strategy):
    """Sheds the tiles that fit fewest runs first."""

    def play(self, turn: Turn) -> Play | None:
        return turn.best_play(lambda tile: 1 if tile.is_joker else 2 + abs(tile.number - 7))


class Sampler(Strategy):
    """Takes one of its first few plays at random, as a model at some temperature would."""

    def play(self, turn: Turn) -> Play | None:
        plays = list(turn.plays(4))
        return turn.rng.choices(plays, [27, 9, 3, 1][: len(plays)])[0]


class Thrifty(Strategy):
    """Keeps its jokers until its own rack is small."""

    def play(self, turn: Turn) -> Play | None:
        if len(turn.rack) <= 5:
            return turn.best_play()
        return turn.winning_play() or turn.best_play(keep="j")


class Searcher(Strategy):
    """Plays out its first few plays, and takes the best."""

    def play(self, turn: Turn) -> Play | None:
        plays = list(turn.plays(3))
        if len(plays) < 2 or turn.rules.lay_all == "off":
            plays = [turn.best_play(), turn.best_play(keep="j")]
        scores = turn.simulate(plays, 8) if plays[0] != plays[-1] else [0]
        return plays[scores.index(max(scores))]


class Gatherer(Strategy):
    """Draws until it has 22 tiles, and then lays what it can."""

    full = False

    def play(self, turn: Turn) -> Play | None:
        self.full = len(turn.rack) >= 22 or (self.full and not turn.opening)
        return turn.best_play() if self.full or not turn.pool_size else turn.winning_play()


class Sleepy(Strategy):
    """Lays nothing in one turn of twenty."""

    salt: int = 0

    def play(self, turn: Turn) -> Play | None:
        is_asleep = (turn.rng.randrange(20) + self.salt) % 20 == 0
        return None if is_asleep else turn.best_play(lambda tile: tile.points)
