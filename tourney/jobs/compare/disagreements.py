"""Where two strategies part ways.

The games of a comparison's block share their deals, so a round is the same in both until one turn
in which the two play differently. That turn is charged with the round's whole difference in score.
"""

import operator
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from tourney.effects.sums import sums_by_kind
from tourney.engine.decisions import FIELD, Decision, kind_of
from tourney.engine.history import read_log
from tourney.engine.kernel.state import DRAWN, TURN
from tourney.engine.replay import turn_at
from tourney.engine.scoreboard import Scoreboard
from tourney.engine.turn import Turn, make_turn
from tourney.tabletop.tiles import FACES, TILES, spell
from tourney.tournament.manifest import Manifest
from tourney.tournament.schedule import Schedule

KINDS = ["kind", "rounds", "frequency", "difference", "ci_low", "ci_high"]
_ONE_TURN = re.compile(rb"[\x00-\x7f]*[\x80-\xff]")


class Parting(NamedTuple):
    block: int
    round: int
    turn: int
    kind: str
    position: Callable[[], Turn]
    a_play: str
    b_play: str
    difference: float
    a_game: int
    """The game in which `a_play` was made, and whose scores the position has."""
    b_game: int


def can_part(manifest: Manifest) -> bool:
    """At a larger table without a field, no two games differ in just one seat."""
    config = manifest.config
    return bool(config.record_moves and (config.players == 2 or len(manifest.entrants) > 2))


def _position(manifest: Manifest, board: Scoreboard, *where: Any) -> Turn:
    turn = turn_at(manifest.rules, manifest.config.players, manifest.config.seed, *where)
    return make_turn(turn._view, board, turn._dice)


def _pool_and_opening(before: list[bytes], again: bool, manifest: Manifest) -> tuple[int, bool]:
    """From the turns `before`, which is much faster than from the position."""
    players = manifest.config.players
    pool = 2 * FACES + manifest.rules.jokers - players * manifest.rules.rack_size
    own = before[len(before) % players :: players]
    opened = again or any(turn[0] < TURN for turn in own)
    return pool - sum(turn[-1] & DRAWN for turn in before), not opened


def partings(results: pa.Table, moves: pa.Table, manifest: Manifest) -> Iterator[Parting]:
    """One for each round of some whole blocks that went differently in two games."""
    players = manifest.config.players
    rounds = manifest.config.rounds
    with_field = len(manifest.entrants) > 2
    shape = (-1, rounds, players)
    names = ("score", "won", "started", "block", "game")
    score, won, started, blocks, number = (results[one].to_numpy().reshape(shape) for one in names)
    so_far = [one.cumsum(axis=1) - one for one in (score, won)]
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
            count = list(map(operator.eq, *split)).index(False)
            is_own = (started[game, round_].argmax() + count) % players == seat
            # Against each other, one's gain is the other's loss, and so counts twice.
            gained = int(score[game, round_, seat] - score[game + step, round_, seat])
            if not (is_own or with_field):
                games, split, pair = games[::-1], split[::-1], pair[::-1]
            turns = [read_log(one[count], 0, 1, TILES)[0] for one in split]
            # They may part only when asked again after the same opening.
            again = bool(turns[0].opened_with) and turns[0].opened_with == turns[1].opened_with
            a, b = (Decision(turn.plays[again], turn.penalty, turn.fault) for turn in turns)
            scores, wins = (tuple(one[games[0], round_].tolist()) for one in so_far)
            board = Scoreboard(manifest.rules, round_, rounds, scores, wins)
            block = int(blocks[game, 0, 0])
            position = partial(_position, manifest, board, block, round_, pair[0], count, again)
            kind = FIELD
            if is_own or not with_field:
                pool, opening = _pool_and_opening(split[0][:count], again, manifest)
                kind = kind_of(a, b, pool, opening, position)
            deeds = (position, spell(a.laid), spell(b.laid), gained / step)
            yield Parting(block, round_, count, kind, *deeds, *number[games, 0, 0].tolist())


def kinds_of(
    parted: Iterable[Parting], blocks: "pd.Series[int]", manifest: Manifest
) -> pd.DataFrame:
    rows = [(one.block, one.kind, one.difference) for one in parted]
    found = pd.DataFrame(rows, columns=["block", "kind", "difference"])
    kinds = sums_by_kind(found, "difference", pd.Index(blocks), manifest.with_settings(by="points"))
    compared = len(blocks) * (manifest.config.rounds * Schedule.of(manifest).games_per_block // 2)
    return kinds.assign(rounds=kinds["count"], frequency=kinds["count"] / compared)[KINDS]
