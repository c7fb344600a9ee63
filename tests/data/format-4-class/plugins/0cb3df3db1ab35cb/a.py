from tourney import Strategy

class Bot(Strategy):

    def play(self, turn):
        return turn.best_play(lambda tile: tile.points)

