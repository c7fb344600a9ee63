"""Setting up a round by hand, and taking its turns."""

from tourney import Rules
from tourney.engine.history import read_log
from tourney.engine.kernel.turns import BEGIN, MOVE, REFUSED
from tourney.engine.round import Round
from tourney.solver.packing import pack
from tourney.tabletop.notation import parse_tiles
from tourney.tabletop.tiles import TILES, count


class Staged:
    """A round with the given racks and pool. The pool is drawn from the left."""

    def __init__(self, *racks, pool="", table="", opened=True, starter=0, **rules):
        self.players, self.starter, self.rules = len(racks), starter, Rules(**rules)
        self.round = Round(self.rules, self.players)
        state, public = self.round.state, self.round.state["public"]
        for seat, rack in enumerate(racks):
            state["racks"][seat] = count((tile.code for tile in parse_tiles(rack)), 53)
            public["rack_sizes"][seat], public["opened"][seat] = len(parse_tiles(rack)), opened
        codes = [tile.code for tile in parse_tiles(pool)]
        state["pool"][: len(codes)], public["pool_size"] = codes[::-1], len(codes)
        public["table"] = count((tile.code for tile in parse_tiles(table)), 52)
        public["seat"] = public["starter"] = starter
        self.asked = self.round.advance(BEGIN, 0, 0)

    def lay(self, tiles=""):
        """Returns whether the engine let the play stand."""
        following = self.round.advance(MOVE, *pack(tile.code for tile in parse_tiles(tiles)))
        self.asked = self.asked if following == REFUSED else following
        return following != REFUSED

    @property
    def history(self):
        return read_log(self.round.log, self.starter, self.players, TILES)

    @property
    def outcome(self):
        assert self.round.state["over"]
        return self.round.state["outcome"]

    @property
    def scores(self):
        return self.outcome["score"][: self.players].tolist()
