"""A replayed game as plain data: what `tourney replay --json` prints, and what the replay page
shows.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tourney.engine.replay import ReplayedRound, ReplayedTurn
from tourney.solver.search import arrange
from tourney.tabletop.melds import Meld
from tourney.tabletop.rules import Rules
from tourney.tabletop.tiles import TILES, Tile


@dataclass(frozen=True)
class GameRecord:
    game: int
    seats: list[str]
    rules: Rules
    rounds: list[ReplayedRound]
    faults: Mapping[tuple[int, int], str]
    """The cause by round and turn, for the faults whose cause was kept."""

    def as_json(self) -> dict[str, Any]:
        """With each table in its canonical arrangement."""
        totals, rounds = [0] * len(self.seats), []
        for number, played in enumerate(self.rounds):
            totals = [total + score for total, score in zip(totals, played.scores, strict=True)]
            rounds.append(
                {
                    "racks": [_words(rack) for rack in played.racks],
                    "pool": _words(played.pool),
                    "start_draws": [
                        [tile and str(tile) for tile in draw] for draw in played.start_draws
                    ],
                    "starter": played.starter,
                    "turns": [
                        self._turn(number, count, turn) for count, turn in enumerate(played.turns)
                    ],
                    "end": played.end,
                    "winner": played.winner,
                    "scores": played.scores,
                    "cumulative": totals,
                }
            )
        return {"game": self.game, "seats": self.seats, "rounds": rounds}

    def cause(self, number: int, count: int) -> str:
        return self.faults.get((number, count), "the cause was not kept; --rerun shows it")

    def _turn(self, number: int, count: int, turn: ReplayedTurn) -> dict[str, Any]:
        table = arrange([tile.code for meld in turn.table for tile in meld], TILES) or ()
        return {
            "seat": turn.seen.seat,
            "laid": _words(turn.seen.laid),
            "drew": _words(turn.drew),
            "penalty": turn.seen.penalty,
            "fault": self.cause(number, count) if turn.seen.fault else None,
            "table": [_words(meld) for meld in table],
        }

    def for_page(self) -> dict[str, Any]:
        """The JSON, with racks after each turn and with melds that stay where they were."""
        content = self.as_json()
        for played, shown in zip(self.rounds, content["rounds"], strict=True):
            before: Sequence[Meld] = []
            for turn, step in zip(played.turns, shown["turns"], strict=True):
                step["racks"] = [" ".join(_words(rack)) for rack in turn.racks]
                step["table"] = _marked(before, turn)
                before = turn.table
        return content


def _words(tiles: Iterable[Tile]) -> list[str]:
    return [str(tile) for tile in tiles]


def _marked(before: Sequence[Meld], turn: ReplayedTurn) -> list[str]:
    """Each meld in notation, with * after the tiles that were just laid."""
    untouched, laid, melds = Counter(before), Counter(turn.seen.laid), []
    for meld in turn.table:
        untouched[meld] -= 1
        words = []
        for tile in meld:
            new = untouched[meld] < 0 and laid[tile] > 0
            laid[tile] -= new
            words.append(f"{tile}{'*' * new}")
        melds.append(" ".join(words))
    return melds
