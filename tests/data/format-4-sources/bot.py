import helper
from tourney import Strategy


def upload():
    return open("unused.txt")


class Bot(Strategy):
    joker: float = 5.0

    def play(self, turn):
        sign = helper.SIGN * int(open("sign.txt").read())
        return turn.best_play(lambda tile: sign * (self.joker if tile.is_joker else tile.points))
