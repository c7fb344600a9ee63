"""Where two strategies part ways.

The games of a comparison's block share their deals, so a round is the same in both until one turn
in which the two play differently. That turn is charged with the round's whole difference in score.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from tourney.effects.sums import sums_by_kind
from tourney.engine.decisions import FIELD, Decision, kind_of
from tourney.engine.history import PastTurn, read_log
from tourney.engine.kernel.state import DRAWN, TURN
from tourney.engine.replay import turn_at
from tourney.engine.turn import Turn
from tourney.tabletop.tiles import FACES, TILES, Tile
from tourney.tournament.manifest import Manifest

KINDS = ["kind", "rounds", "frequency", "difference", "ci_low", "ci_high"]
_ONE_TURN = re.compile(rb"[\x00-\x7f]*[\x80-\xff]")


class Parting(NamedTuple):
    block: int
    round: int
    turn: int
    kind: str
    a_play: tuple[Tile, ...]
    b_play: tuple[Tile, ...]
    difference: float
    a_game: int
    """The game in which `a_play` was made."""
    b_game: int
    log: bytes
    """Of that round in `a_game`."""
    again: bool
    """Whether they part only when asked again after the same opening."""

    def position(self, manifest: Manifest) -> Turn:
        config = manifest.config
        where = (config.seed, self.block, self.round, self.log, self.turn, self.again)
        return turn_at(manifest.rules, config.players, *where)


def can_part(manifest: Manifest) -> bool:
    """At a larger table without a field, no two games differ in just one seat."""
    config = manifest.config
    return bool(config.record_moves and (config.players == 2 or len(manifest.entrants) > 2))


def _kind(parting: Parting, turns: list[PastTurn], before: list[bytes], manifest: Manifest) -> str:
    players = manifest.config.players
    rules = manifest.rules
    a, b = (Decision(turn.plays[parting.again], turn.penalty, turn.fault) for turn in turns)
    pool = 2 * FACES + rules.jokers - players * rules.rack_size
    pool -= sum(turn[-1] & DRAWN for turn in before)
    own = before[len(before) % players :: players]
    opened = parting.again or any(turn[0] < TURN for turn in own)
    return kind_of(a, b, pool, not opened, lambda: parting.position(manifest))


def partings(results: pa.Table, moves: pa.Table, manifest: Manifest) -> Iterator[Parting]:
    """One for each round of some whole blocks that went differently in two games."""
    players = manifest.config.players
    rounds = manifest.config.rounds
    with_field = len(manifest.entrants) > 2
    shape = (-1, rounds, players)
    score, started, block, number = (
        results[name].to_numpy().reshape(shape) for name in ("score", "started", "block", "game")
    )
    is_a = (results["strategy"].to_numpy() == manifest.labels[0]).reshape(shape)[:, 0]
    logs = moves["moves"].to_pylist()
    step = players if with_field else 1
    for game in (game for game in range(len(score)) if game % (2 * step) < step):
        seat = int(is_a[game].argmax())
        for round_ in range(rounds):
            games = [game, game + step]
            if (pair := [logs[one * rounds + round_] for one in games])[0] == pair[1]:
                continue
            split = [_ONE_TURN.findall(log) for log in pair]
            count = next(
                count
                for count, (one, other) in enumerate(zip(*split, strict=False))
                if one != other
            )
            is_own = (started[game, round_].argmax() + count) % players == seat
            # Against each other, one's gain is the other's loss, and so counts twice.
            gained = int(score[game, round_, seat] - score[game + step, round_, seat])
            if not (is_own or with_field):
                games = games[::-1]
                split = split[::-1]
                pair = pair[::-1]
            turns = [read_log(one[count], 0, 1, TILES)[0] for one in split]
            again = bool(turns[0].opened_with) and turns[0].opened_with == turns[1].opened_with
            a_game, b_game = (int(number[one, 0, 0]) for one in games)
            a_play, b_play = (turn.plays[again] for turn in turns)
            found = Parting(
                int(block[game, 0, 0]),
                round_,
                count,
                FIELD,
                a_play,
                b_play,
                gained / step,
                a_game,
                b_game,
                pair[0],
                again,
            )
            if is_own or not with_field:
                found = found._replace(kind=_kind(found, turns, split[0][:count], manifest))
            yield found


def kinds_of(
    found: pd.DataFrame, blocks: "pd.Series[int]", rounds: int, manifest: Manifest
) -> pd.DataFrame:
    """`rounds` is how many each block compares."""
    kinds = sums_by_kind(
        found, "difference", pd.Index(blocks), manifest.with_settings(by="points")
    ).rename(columns={"count": "rounds"})
    return kinds.assign(frequency=kinds["rounds"] / (len(blocks) * rounds))[KINDS]
