"""A replayed game as plain data, for `tourney replay --json` and for the replay page."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from tourney.analysis.games import ranks_and_shares
from tourney.engine.notes import Note
from tourney.engine.replay import ReplayedRound, ReplayedTurn
from tourney.engine.written_turn import NAMES
from tourney.report.numerals import counted, listed, signed
from tourney.solver.search import arrange
from tourney.tabletop.melds import Meld
from tourney.tabletop.rules import Rules
from tourney.tabletop.tiles import TILES, Tile, rack_code

NOT_KEPT = "the cause is not given here"


@dataclass(frozen=True)
class GameRecord:
    game: int
    seats: list[str]
    rules: Rules
    rounds: list[ReplayedRound]
    faults: Mapping[tuple[int, int], str]
    """The cause by round and turn, for the faults whose cause was kept."""
    notes: Mapping[tuple[int, int], Note]

    def as_json(self) -> dict[str, Any]:
        """With each table in its canonical arrangement."""
        rounds = [
            {
                "racks": [_words(rack) for rack in played.racks],
                "pool": _words(played.pool),
                "start_draws": _draws(played),
                "starter": played.starter,
                "turns": [self._turn(number, *turn) for turn in enumerate(played.turns)],
                "end": played.end,
                "winner": played.winner,
                "scores": played.scores,
                "cumulative": self.cumulative[number],
            }
            for number, played in enumerate(self.rounds)
        ]
        return {"game": self.game, "seats": self.seats, "rounds": rounds}

    @cached_property
    def cumulative(self) -> list[list[int]]:
        """By seat, the scores after each round."""
        return list(np.cumsum([played.scores for played in self.rounds], axis=0).tolist())

    @property
    def result(self) -> str:
        """Who has won the game, and how."""
        totals = self.cumulative[-1]
        won = np.bincount([played.winner for played in self.rounds], minlength=len(self.seats))
        ranks = ranks_and_shares(np.array([totals]), won[None], self.rules)[0][0]
        winners = np.flatnonzero(ranks == 1).tolist()
        names = listed([f"{self.seats[seat]} (seat {seat})" for seat in winners])
        merit = f"{signed(totals[winners[0]], 0)} points"
        if self.rules.game_winner == "rounds":
            rounds = counted(len(self.rounds), "round")
            merit = f"{won[winners[0]]} of {rounds} and {merit}. Rounds won count first"
        return f"{names} {'wins' if len(winners) == 1 else 'share'} the game, with {merit}."

    def cause(self, number: int, count: int) -> str:
        return self.faults.get((number, count), NOT_KEPT)

    def _turn(self, number: int, count: int, turn: ReplayedTurn) -> dict[str, Any]:
        # The stored faces of free jokers, which the eye-friendly table may have exchanged.
        kept = Counter(chain(*turn.table)) - Counter(turn.laid)
        codes = [tile.code for tile in kept.elements()]
        laid = [tile.code for tile in turn.seen.laid]
        table = arrange(codes + laid, TILES) or arrange([*map(rack_code, codes), *laid], TILES)
        more = {"completed": True, "added": _words(turn.seen.added)} if turn.seen.completed else {}
        if note := self.notes.get((number, count)):
            more["note"] = note
        return {
            "seat": turn.seen.seat,
            "laid": _words(turn.seen.laid),
            "drew": _words(turn.drew),
            "penalty": turn.seen.penalty,
            "fault": self.cause(number, count) if turn.seen.fault else None,
            "table": [_words(meld) for meld in table or ()],
        } | more

    def for_page(self) -> dict[str, Any]:
        """What viewer.js shows. It is small, since a turn has only what it changed."""
        rounds = [
            {
                "racks": [_text(rack) for rack in played.racks],
                "pool": _text(played.pool),
                "draws": _draws(played),
                "turns": list(self._changes(number, played)),
                **{name: getattr(played, name) for name in ("starter", "end", "winner", "scores")},
            }
            for number, played in enumerate(self.rounds)
        ]
        about = {"title": f"Game {self.game}", "rules": str(self.rules), "result": self.result}
        return about | {"seats": self.seats, "rounds": rounds}

    def _changes(self, number: int, played: ReplayedRound) -> Iterator[int | dict[str, Any]]:
        """A turn that only draws is the number of its tiles."""
        before = Counter[Meld]()
        for count, turn in enumerate(played.turns):
            seen = turn.seen
            note = self.notes.get((number, count))
            if not (seen.laid or seen.penalty or seen.fault or note):
                yield seen.drawn
                continue
            after = Counter(turn.table)
            change = {
                "drawn": seen.drawn,
                "laid": _text(turn.laid),
                "gone": [_text(meld) for meld in (before - after).elements()],
                "made": _marked((after - before).elements(), turn.laid),
                "renamed": [_words(faces) for faces in turn.renamed],
                "penalty": seen.penalty,
                "added": _text(seen.added),
                "fault": seen.fault and self.cause(number, count),
                "note": note and spell_note(note),
            }
            yield {key: value for key, value in change.items() if value}
            before = after


def spell_note(note: Note) -> str:
    return ", ".join(
        f"{key} = {f'{value:.6g}' if isinstance(value, float) else value}"
        for key, value in note.items()
    )


def _draws(played: ReplayedRound) -> list[list[str | None]]:
    return [[str(tile) if tile else None for tile in draw] for draw in played.start_draws]


def _text(tiles: Iterable[Tile]) -> str:
    return " ".join(_words(tiles))


def _words(tiles: Iterable[Tile]) -> list[str]:
    return [NAMES[tile.code] for tile in tiles]


def _marked(made: Iterable[Meld], laid: Sequence[Tile]) -> list[str]:
    """Each meld in notation, with * after the tiles that were just laid."""
    left = _words(laid)
    melds = []
    for meld in made:
        words = _words(meld)
        for place, word in enumerate(words):
            if word in left:
                left.remove(word)
                words[place] += "*"
        melds.append(" ".join(words))
    return melds
