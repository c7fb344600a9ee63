"""Many games at once, each beside what it is measured against."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.timing import Row, played, side_by_side, timed
from tourney import MENU, Game, bundled, rl

GREEDY = """
import numpy as np
from tourney import Strategy

class Greedy(Strategy):
    def play_many(self, turns):
        return turns.best_plays(np.ones((len(turns), 53)))
"""
NETWORK = """
import numpy as np
from tourney import Strategy, rl

SIZES = [rl.LAYOUT["picked"].stop, 1024, 1024, 1024, 1024, 53]
random = np.random.default_rng(0)
LAYERS = [random.normal(0, a**-0.5, (a, b)).astype("f4") for a, b in zip(SIZES, SIZES[1:])]

def model(x):
    for layer in LAYERS:
        x = np.tanh(x @ layer)
    return 2 + x

class Network(Strategy):
"""
BATCHED = "    def play_many(self, turns): return turns.best_plays(model(turns.observations))"
SINGLY = """    def play(self, turn):
        weights = model(rl.observe(turn)).tolist()
        return turn.best_play(lambda tile: weights[tile.code])"""
AT_ONCE = 512


def _rate(strategy: object, games: int, **options: Any) -> Callable[[], float]:
    def measure() -> float:
        with played(strategy, "most-points", games=games, **options) as (_, seconds):
            return 4 * games / seconds

    return measure


def _rates(name: str, ours: float, theirs: float) -> Row:
    return Row(name, f"{ours:,.0f} /s", f"{theirs:,.1f} /s", ours / theirs)


def greedy(scratch: Path, seed: int, call: float) -> list[Row]:
    (file := scratch / "greedy.py").write_text(GREEDY)
    with played(file, "most-points", games=1000, seed=seed) as (results, _):
        peer = 1 / (results.rounds["turns"].mean() * call)
    here, apart = side_by_side(
        *(_rate(file, 10_000, seed=seed, isolation=one) for one in ("none", "process"))
    )
    return [
        _rates("a greedy play_many against the peer", here, peer),
        _rates("the same in its own process, against none", apart, here),
    ]


def network(scratch: Path, seed: int) -> Row:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # For its process.
    (many := scratch / "many.py").write_text(NETWORK + BATCHED)
    (single := scratch / "single.py").write_text(NETWORK + SINGLY)
    rates = side_by_side(_rate(many, 1000, seed=seed), _rate(single, 200, seed=seed))
    return _rates("four layers of 1,024, batched against singly", *rates)


def _hoarding_rate(seed: int, rounds: int = 10_000) -> float:
    env = rl.vector_env(AT_ONCE, ["most-points"])
    field = rl.LAYOUT
    entries = [MENU.index("all"), MENU.index("all-but-jokers")]
    ended = 0

    def play() -> None:
        nonlocal ended
        seen, _ = env.reset(seed=seed)
        while ended < rounds:
            nearest, pool = seen[:, field["rack_sizes"]][:, 1], seen[:, field["pool_size"]][:, 0]
            ending = (seen[:, field["can_go_out"]][:, 0] > 0) | (nearest <= 1) | (pool == 0)
            sheds = (seen[:, field["opened"]][:, 0] == 0) | (nearest <= 3)
            seen, _, over, _, _ = env.step(np.select([ending, sheds], entries, 0))
            ended += over.sum()

    seconds = timed(play)
    return ended / seconds


class PlainHoarder(bundled("hoarder")):
    """Asked turn by turn."""

    def play(self, turn: Any) -> Any:
        return super().play(turn)


def menu(seed: int) -> Row:
    tournament = _rate(PlainHoarder(), 2000, seed=seed, isolation="none")
    rates = side_by_side(lambda: _hoarding_rate(seed), tournament)
    return _rates("hoarding in vector_env, against hoarder turn by turn in a run", *rates)


def _step_seconds(name: str, seed: int, rules: str) -> Callable[[], float]:
    """Of `gym_env`, with the actions that lay this strategy's plays."""
    episodes = []
    players = [bundled(name)(), bundled("most-points")()]
    for block in range(200):
        game, actions = Game(rounds=1, rules=rules, seed=seed, block=block), []
        while turn := game.turn:
            game.step(play := players[other := turn.seat != block % 2].play(turn))
            actions += [] if other else rl.actions(play)
        episodes += [actions] if actions else []
    env = rl.gym_env(["most-points"], rules=rules)

    def play_all() -> None:
        for number, actions in enumerate(episodes):
            env.reset(seed=None if number else seed)
            assert [env.step(action)[2] for action in actions][-1]

    return lambda: timed(play_all) / sum(map(len, episodes))


def mask(seed: int, rules: str) -> Row:
    ours, theirs = side_by_side(
        *(_step_seconds(one, seed, rules) for one in ("hoarder", "most-points"))
    )
    name = f"a step with the mask, hoarder's against most-points', {rules}"
    return Row(name, f"{ours * 1e6:.0f} µs", f"{theirs * 1e6:.0f} µs", ours / theirs)


def arrays(seed: int) -> Row:
    with played("hoarder", "most-points", games=2000, seed=seed) as (results, playing):
        reading = timed(results.arrays)
    return Row(
        "time of arrays(), against playing",
        f"{reading:.2f} s",
        f"{playing:.2f} s",
        reading / playing,
    )


def rows(seed: int, call: float) -> list[Row]:
    """`call` is the peer's seconds for a turn."""
    with tempfile.TemporaryDirectory() as scratch:
        files = [*greedy(Path(scratch), seed, call), network(Path(scratch), seed)]
    return [*files, menu(seed), mask(seed, "rummy-cube"), mask(seed, "classic"), arrays(seed)]
