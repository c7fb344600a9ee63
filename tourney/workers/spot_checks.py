"""Playing a few games again, to notice a strategy whose games do not repeat."""

from collections import Counter
from collections.abc import Sequence
from time import monotonic
from typing import Any

from tourney.engine.history import read_log
from tourney.tabletop.tiles import TILES, spell
from tourney.tournament.schedule import Block

EARLY_BLOCKS = (0, 7)
QUOTA_SECONDS = 2.0  # After so long, a process's first blocks are too dear to play twice.
EVERY = 128  # Blocks.
FOR_EACH_ENTRANT = 4  # Of its first blocks in each process, unless the checks are sparing.


class SpotChecks:
    """Chooses the blocks that one process plays again, and holds what they first gave."""

    def __init__(self, sparing: bool) -> None:
        self._quota = 0 if sparing else FOR_EACH_ENTRANT
        self._until = monotonic() + QUOTA_SECONDS
        self._checked: Counter[int] = Counter()
        self._oldest: tuple[int, list[bytes]] | None = None

    def wants(self, span: range) -> bool:
        """Whether a flight of these blocks is flown again."""
        return span.start == 0 or span.stop % (EVERY * len(span)) == 0

    def after(self, number: int, block: Block, logs: list[bytes]) -> tuple[int, list[bytes]] | None:
        """The block to play again now, if any, and the logs that it should give."""
        self._oldest = self._oldest or (number, logs)
        if number % EVERY == EVERY - 1:
            # Every other time it is an old block, which shows what is learnt slowly.
            return self._oldest if number // EVERY % 2 else (number, logs)
        members = block.members
        is_due = monotonic() < self._until and any(
            self._checked[one] < self._quota for one in members
        )
        if number in EARLY_BLOCKS or is_due:
            self._checked.update(members)
            return number, logs
        return None


def first_difference(
    before: Sequence[bytes], again: Sequence[bytes], starters: Sequence[int], players: int
) -> tuple[int, dict[str, Any]] | None:
    """The seat that first played otherwise in a game, and where."""
    for number, logs in enumerate(zip(before, again, strict=True)):
        if logs[0] == logs[1]:
            continue
        histories = (read_log(log, starters[number], players, TILES) for log in logs)
        for count, turns in enumerate(zip(*histories, strict=False)):
            if turns[0] != turns[1]:
                first, then = (
                    "a fault" if turn.fault else spell(turn.laid) or "nothing" for turn in turns
                )
                return turns[0].seat, {
                    "round": number,
                    "turn": count,
                    "first": first,
                    "again": then,
                }
    return None
