"""Setting up a round by hand, and taking its turns."""

from tourney import Game, IllegalPlay, Rules
from tourney.engine import view
from tourney.engine.game import dealt_round
from tourney.engine.history import read_log
from tourney.engine.kernel.state import ROUND
from tourney.engine.play import make_play
from tourney.engine.scoreboard import Scoreboard
from tourney.jit import fields
from tourney.solver.packing import pack
from tourney.tabletop.notation import parse_tiles
from tourney.tabletop.tiles import TILES, count


class Staged:
    """A round with the given racks and pool. The pool is drawn from the left."""

    def __init__(self, *racks, pool="", table="", opened=True, starter=0, **rules):
        self.players, self.starter, rules = len(racks), starter, Rules(**rules)
        self.memory = dealt_round(rules, self.players, 0, 0, 0)
        self.state = state = fields(self.memory, ROUND)
        public = state["public"]
        for seat, rack in enumerate(racks):
            state["racks"][seat] = count((tile.code for tile in parse_tiles(rack)), 53)
            public["rack_sizes"][seat], public["opened"][seat] = len(parse_tiles(rack)), opened
        codes = [tile.code for tile in parse_tiles(pool)]
        state["pool"][: len(codes)], public["pool_size"] = codes[::-1], len(codes)
        public["table"] = count((tile.code for tile in parse_tiles(table)), 52)
        public["seat"] = public["starter"] = starter
        zeros = (0,) * self.players
        self.game = Game.midway(self.memory, Scoreboard(rules, 0, 1, zeros, zeros), seed=1)

    def lay(self, tiles=""):
        """Returns whether the engine let the play stand."""
        play = make_play(self.game.turn, pack(tile.code for tile in parse_tiles(tiles)))
        try:
            self.game.step(play if tiles else None)
        except IllegalPlay:
            return False
        return True

    @property
    def asked(self):
        return self.game.mover

    @property
    def history(self):
        return read_log(view.log(bytes(self.memory)), self.starter, self.players, TILES)

    @property
    def outcome(self):
        return self.game.result()

    @property
    def scores(self):
        return list(self.outcome.scores)
