"""Strategies as a newcomer writes them, on small and large racks: python -m benchmarks.newcomers"""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import combinations
from operator import attrgetter
from statistics import median
from time import process_time

from benchmarks import peer
from benchmarks.timing import Row, side_by_side
from tourney import Game, IllegalPlay, Play, Turn
from tourney.entrants.catalogue import bundled
from tourney.report.terminal import show_table


def most_points(turn: Turn) -> Play | None:
    return max(turn.plays(), key=lambda play: play.points)


def longest_runs(turn: Turn) -> Play | None:
    return max(turn.plays(100), key=lambda play: sum(len(meld) > 4 for meld in play.table))


def fewest_pairs_left(turn: Turn) -> Play | None:
    return min(turn.plays(100), key=lambda play: len(set(play.rack)) + len(play.laid) / 100)


def tries_each_tile(turn: Turn) -> Play | None:
    for tiles in [*combinations(turn.rack, 1), *combinations(turn.rack[:12], 3)]:
        with suppress(IllegalPlay):
            return turn.lay(tiles)
    return None


def adds_to_a_meld(turn: Turn) -> Play | None:
    melds = [list(meld) for meld in turn.melds]
    for tile in turn.rack[:5]:
        for place, meld in enumerate(melds):
            with suppress(IllegalPlay):
                return turn.lay_table([*melds[:place], [*meld, tile], *melds[place + 1 :]])
    return None


def counts_cards(turn: Turn) -> Play | None:
    seen = Counter(tile.number for past in turn.history for tile in past.laid)
    return turn.best_play(lambda tile: 1 + seen[tile.number] + turn.unseen.count(tile))


CALLS: dict[str, Callable[[Turn], object]] = {
    "list(turn.plays())": lambda turn: list(turn.plays()),
    "turn.melds": lambda turn: turn.melds,
    "turn.history": lambda turn: turn.history,
    "turn.best_play()": lambda turn: turn.best_play(),
    "turn.best_play().table": lambda turn: turn.best_play().table,  # type: ignore[union-attr]
}
STRATEGIES = [most_points, longest_runs, fewest_pairs_left, tries_each_tile, adds_to_a_meld]
CALLS |= {one.__name__: one for one in [*STRATEGIES, counts_cards]}


def turns_of(name: str, rules: str, rounds: int) -> list[Turn]:
    found = []
    for block in range(rounds):
        game = Game(2, 1, rules, 5, block)
        players = [bundled(name)(), bundled("most-points")()]
        while turn := game.turn:
            found += [turn] * (turn.seat == 0)
            game.step(players[turn.seat].play(turn))
    return found


def seconds_a_turn(call: Callable[[Turn], object], turns: list[Turn]) -> float:
    began = process_time()
    for turn in turns:
        call(turn)
    return (process_time() - began) / len(turns)


def rows() -> list[Row]:
    """How many of each fit into one call of the peer."""
    found = []
    for rules in ("rummy-cube", "classic"):
        hoards = turns_of("hoarder", rules, 6)
        plays = sum(len(list(turn.plays())) for turn in hoards) / len(hoards)
        turns = turns_of("hoarder", rules, 100) + turns_of("most-points", rules, 100)
        best = [turn.best_play() for turn in turns]
        measures = {
            "a play of list(turn.plays()), for a hoarder": (
                CALLS["list(turn.plays())"],
                hoards,
                plays,
            ),
            "turn.melds": (attrgetter("melds"), turns, 1),
            "play.table": (attrgetter("table"), best, 1),
            "turn.history": (attrgetter("history"), turns, 1),
        }
        for name, (call, subjects, each) in measures.items():
            ours, theirs = side_by_side(
                partial(seconds_a_turn, call, subjects), partial(peer.seconds_a_call, rules)
            )
            ours /= each
            found.append(
                Row(
                    f"{name}, {rules}",
                    f"{ours * 1e6:.1f} µs",
                    f"{theirs * 1e3:.1f} ms",
                    theirs / ours,
                )
            )
    return found


if __name__ == "__main__":
    racks = {
        f"{size}, {rules}": turns_of(name, rules, rounds)
        for size, name, rounds in (("Small", "most-points", 30), ("Large", "hoarder", 3))
        for rules in ("rummy-cube", "classic")
    }
    cells = [
        [name]
        + [
            f"{1e6 * median(seconds_a_turn(call, turns) for _ in range(3)):,.0f}"
            for turns in racks.values()
        ]
        for name, call in CALLS.items()
    ]
    show_table(["µs a turn", *racks], cells)
