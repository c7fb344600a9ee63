import weights
from tourney import Strategy
class Bot(Strategy):
    def play(self, turn):
        return turn.best_play(weights.weight)
