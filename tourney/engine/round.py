"""The hidden state of a round, as Python holds it."""

import sys
from functools import partial

from tourney.engine import view
from tourney.engine.kernel.dealing import deal
from tourney.engine.kernel.state import OUTCOME, ROUND, VIEW
from tourney.engine.kernel.turns import advance
from tourney.jit import entry_point, fields, offset
from tourney.solver.search import MEMORY
from tourney.tabletop.rules import Rules

_OUTCOME = offset(ROUND, "outcome")


class Round:
    """Memory for one round after another. No strategy ever gets hold of it."""

    def __init__(self, rules: Rules, players: int) -> None:
        self.memory = bytearray(ROUND.itemsize)
        self.state = fields(self.memory, ROUND)
        view.set_rules(self.state["public"], rules, players)
        self.view = memoryview(self.memory)[: VIEW.itemsize]
        self.outcome = memoryview(self.memory)[_OUTCOME : _OUTCOME + OUTCOME.itemsize]
        self.deal = partial(entry_point(deal), self.memory)
        self.advance = partial(entry_point(advance), self.memory, MEMORY)

    @property
    def log(self) -> bytes:
        size = int.from_bytes(self.view[view.LOG_SIZE : view.LOG_SIZE + 2], sys.byteorder)
        return bytes(self.view[view.LOG : view.LOG + size])
