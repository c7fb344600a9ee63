from pathlib import Path

from tourney import Strategy


class Net(Strategy):
    file: Path

    def play(self, turn):
        power = int(self.file.read_text()) * int(open("sign.txt").read())
        return turn.best_play(lambda tile: tile.points**power)
