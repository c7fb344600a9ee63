"""Stepping, positions, the environment and bots, each beside what it is measured against."""

import os
import shutil
import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from typing import Any

import numpy as np
from pettingzoo.classic import connect_four_v3

from benchmarks.timing import Row, played, timed
from tourney import Game, rl
from tourney.tools.new import new_strategy


def copies(seed: int) -> Row:
    stepping = copying = 0.0
    count = 0
    for block in range(200):
        game = Game(seed=seed, block=block)
        while turn := game.turn:
            play = turn.best_play()
            copying += timed(game.copy)
            stepping += timed(lambda game=game, play=play: game.step(play))
            count += 1
    ours, theirs = (f"{1e6 * seconds / count:.1f} µs" for seconds in (copying, stepping))
    return Row("Game.copy, in steps", ours, theirs, copying / stepping)


def positions(seed: int, first: str, rules: str) -> Row:
    with played(first, "most-points", games=1000, seed=seed, rules=rules) as (results, playing):
        reading = timed(lambda: deque(results.positions(), 0))
    return Row(
        f"positions() against playing, {first}",
        f"{reading:.2f} s",
        f"{playing:.2f} s",
        playing / reading,
    )


def _steps_a_second(env: Any, seed: int, steps: int = 20_000) -> float:
    draws = iter(np.random.default_rng(seed).random(steps).tolist())

    def play() -> None:
        env.reset(seed=seed)
        for draw in draws:
            seen, _, over, _, _ = env.last()
            if over:
                env.reset()
            else:
                allowed = np.flatnonzero(seen["action_mask"])
                env.step(int(allowed[int(draw * len(allowed))]))

    return steps / timed(play)


def environment(seed: int, rules: str) -> Row:
    _steps_a_second(rl.env(rules=rules), seed, 10)
    ours, theirs = (
        _steps_a_second(env, seed) for env in (rl.env(rules=rules), connect_four_v3.env())
    )
    return Row(
        f"environment against connect_four_v3, {rules}",
        f"{ours:,.0f} /s",
        f"{theirs:,.0f} /s",
        ours / theirs,
    )


@contextmanager
def _on_one_core() -> Iterator[None]:
    """Processes that start meanwhile share it."""
    usual = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(usual)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, usual)


def bots(seed: int, language: str) -> Iterator[Row]:
    """A bot on another core, which is idle between its turns, has to wait for that to wake."""
    if hasattr(os, "sched_setaffinity"):
        with _on_one_core():
            row = bot(seed, language, "on one core")
        yield row
    yield bot(seed, language, "with a core to spare")


def bot(seed: int, language: str, where: str) -> Row:
    rates = []
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for name, games in ((new_strategy("twin", language)[0], 600), ("most-points", 1500)):
            with played(name, "most-tiles", games=2):
                pass  # It is built now.
            with played(name, "most-tiles", games=games, seed=seed) as (_, seconds):
                rates.append(4 * games / seconds)
    return Row(
        f"a bot in {language} against its Python twin, {where}",
        *(f"{rate:,.0f} /s" for rate in rates),
        rates[0] / rates[1],
    )


def rows(seed: int) -> list[Row]:
    return [
        copies(seed),
        positions(seed, "most-tiles", "rummy-cube"),
        positions(seed, "hoarder", "classic"),
        *(environment(seed, rules) for rules in ("rummy-cube", "classic")),
        *(
            row
            for language, tool in (("javascript", "node"), ("c", "cc"))
            if shutil.which(tool)
            for row in bots(seed, language)
        ),
    ]
