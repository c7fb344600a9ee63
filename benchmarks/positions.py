"""Positions to time the search on."""

import json
import random
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path

from tourney import Play, Rules, Strategy, Tile, Turn
from tourney.engine.referee import Fault, Referee
from tourney.engine.replay import replay_round
from tourney.tabletop.tiles import FACES, TILES

RECORDED = Path(__file__).parents[1] / "tests" / "data" / "positions.jsonl"


def recorded(preset: str) -> list[Turn]:
    rows = map(json.loads, RECORDED.read_text().splitlines())
    return [
        Turn(row["rack"], row["table"], rules=preset)
        for row in rows
        if row["rules"] == preset and not row["opening"]
    ]


class _Eager(Strategy):
    def play(self, turn: Turn) -> Play | None:
        return turn.best_play(lambda _: 1 + turn.rng.random())


def _fail(fault: Fault) -> None:
    raise fault.error


def fresh(preset: str, seed: int, count: int) -> list[Turn]:
    """Opened positions from new rounds at two to four seats, forced draws included."""
    rules = Rules.of(preset)
    turns = []
    for block in range(count // 6):
        players = 2 + block % 3
        referee = Referee(rules, players, 1, seed, _fail)
        referee.play_game([_Eager()] * players, referee.deal(block))
        played = replay_round(rules, players, seed, block, 0, referee.logs[0]).turns
        opened = set()
        for before, turn in pairwise(played):
            opened |= {before.seen.seat} if before.seen.laid else set()
            if turn.seen.seat in opened:
                turns.append(Turn(before.racks[turn.seen.seat], before.table, rules=rules))
    return random.Random(seed).sample(turns, count)


def hard(preset: str, seed: int, count: int) -> list[Turn]:
    """Racks of 50 tiles with both jokers. Every second one has a table."""
    rng = random.Random(seed)
    tables = [
        [meld for meld in turn.melds if not any(tile.is_joker for tile in meld)]
        for turn in fresh(preset, seed, 120)
    ]
    tables = [table for table in tables if 0 < sum(map(len, table)) <= 56]
    turns = []
    for number in range(count):
        table = rng.choice(tables) if number % 2 else []
        spare = [tile for tile in Turn("j j", table).unseen if not tile.is_joker]
        turns.append(Turn([*rng.sample(spare, 48), "j", "j"], table, rules=preset))
    return turns


def huge(seed: int, count: int) -> Iterator[tuple[Turn, Callable[[Tile], float]]]:
    """Racks of 30 to 92 tiles with both jokers and weights of both signs, half of them openings."""
    rng = random.Random(seed)
    box = [str(tile) for tile in TILES[:FACES]] * 2
    for number in range(count):
        rack = [*rng.sample(box, rng.randint(28, 90)), "j", "j"]
        low = rng.choice([-3, -1, -0.3])
        high = rng.choice([0.3, 1])
        weights = {tile: rng.uniform(low, high) for tile in TILES}
        yield Turn(rack, opening=number % 2 == 0, opponents=[3]), weights.__getitem__
