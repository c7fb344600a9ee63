"""The luck of stored rounds: fitting a stand-in to a player, and playing out where they part."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tourney.engine.game import dealt_round, write_script
from tourney.engine.kernel.skill import DECISION, STATES, WEIGHING, study_round, weigh_round
from tourney.engine.kernel.stand_ins import (
    GOES_OUT,
    LAYS_NOTHING,
    LEAF,
    MOST_NODES,
    NODE,
    POOL,
    QUESTIONS,
    STAND_IN,
)
from tourney.engine.kernel.state import LOG_SIZE, ROUND
from tourney.engine.kernel.turns import OVER
from tourney.errors import InputError
from tourney.jit import entry_point, fields, flat
from tourney.solver.search import MEMORY
from tourney.tabletop.rules import Rules

DEEPEST = 5  # Questions in a row. With one more about the pool, that makes at most MOST_NODES.
LEAST_GAIN = 2  # Decisions that a question must explain. One that takes a search needs one more.

Decisions = NDArray[Any]


class Table(NamedTuple):
    """All that decides the deals of a tournament."""

    rules: Rules
    players: int
    seed: int

    def _states(self, block: int, number: int, log: bytes) -> bytearray:
        memory = dealt_round(*self, block, number)
        write_script(memory, log)
        return memory * STATES

    def decisions(self, block: int, number: int, log: bytes) -> Decisions:
        """For each play of a round, the answers to every question, and the plays that it equals."""
        found = np.zeros(LOG_SIZE, DECISION)
        count = entry_point(study_round)(MEMORY, self._states(block, number, log), flat(found))
        return found[:count].copy()

    def lucks(
        self, block: int, games: Sequence[tuple[Sequence[bytes], Sequence[bytes]]], playouts: int
    ) -> NDArray[np.float64]:
        """By game, round and seat. Each game has its seats' stand-ins, and its rounds' logs."""
        task = np.zeros(1, WEIGHING)
        task["seed"], task["block"], task["playouts"] = self.seed, block, playouts
        known: dict[object, Any] = {}

        def weighed(seated: Sequence[bytes], number: int, log: bytes | None) -> Any:
            """Without a log, the worth before the deal. With one, the score less the steps."""
            if (key := (*seated, number, log)) not in known:
                states = self._states(block, number, log or b"")
                task["round"] = number
                task["stand_ins"][0, : self.players] = np.frombuffer(b"".join(seated), STAND_IN)
                if entry_point(weigh_round)(MEMORY, states, flat(task), log is None) != OVER:
                    raise InputError(f"the stored moves of block {block} do not fit its deals")
                mean = task["sums"][0] / playouts
                known[key] = (
                    mean if log is None else fields(states, ROUND)["outcome"]["score"] - mean
                )
            return known[key][: self.players]

        return np.array(
            [
                [
                    weighed(seated, number, log)
                    - (weighed(seated, number, None) if len(set(seated)) > 1 else 0)
                    for number, log in enumerate(logs)
                ]
                for seated, logs in games
            ]
        )


def _best_question(decisions: Decisions) -> tuple[int, int] | None:
    """The one that lets two plays explain most, and where it parts the answers."""
    best, found = decisions["agrees"].sum(axis=0, dtype=int).max() + LEAST_GAIN, None
    for question in range(QUESTIONS):
        answers = decisions["answers"][:, question]
        values = np.unique(answers)
        low = (answers <= values[:-1, None]).astype(np.float32) @ decisions["agrees"]
        explained = low.max(axis=1) + (decisions["agrees"].sum(axis=0, dtype=int) - low).max(axis=1)
        if len(explained) and (most := explained.max() - (question >= GOES_OUT)) >= best:
            place = explained.argmax()
            best, found = most + 1, (question, (int(values[place]) + int(values[place + 1])) // 2)
    return found


def stand_in_for(decisions: Decisions) -> bytes:
    """A STAND_IN that agrees with many of these, grown a question at a time."""
    nodes: list[tuple[int, ...]] = []

    def grown(own: Decisions, depth: int) -> int:
        number = len(nodes)
        play = int(own["agrees"].sum(axis=0, dtype=int).argmax())
        nodes.append((LEAF, 0, play, 0))
        asked = _best_question(own) if depth < DEEPEST else None
        # Nobody waits for a tile from an empty pool, though the first blocks may not show that.
        if (
            not asked
            and depth <= DEEPEST
            and play == LAYS_NOTHING
            and own["answers"][:, POOL].all()
        ):
            asked, depth = (POOL, 0), DEEPEST
        if asked:
            is_low = own["answers"][:, asked[0]] <= asked[1]
            nodes[number] = (*asked, grown(own[is_low], depth + 1), grown(own[~is_low], depth + 1))
        return number

    grown(decisions, 0)
    return np.array(nodes, NODE).tobytes().ljust(MOST_NODES * NODE.itemsize, b"\0")
