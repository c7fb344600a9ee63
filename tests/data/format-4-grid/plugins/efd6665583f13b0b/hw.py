import tourney

KEEP = []

KEEP.append('j')

class Homework(tourney.Strategy):

    def play(self, turn):
        return turn.best_play(keep=KEEP)

