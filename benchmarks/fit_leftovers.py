"""Fits the weights of `leftovers`: python -m benchmarks.fit_leftovers ROUNDS SEATS...

In games between copies of most-points, each real choice is played out for every candidate, with the
true racks and a pool that is shuffled alike for all. Least squares then predicts the differences.
"""

import sys
from collections.abc import Iterator
from itertools import cycle

import numpy as np

from strategies.leftovers import candidates, features
from tourney import Game, Play, bundled

SEED = 22
PLAYOUTS = 4
RIDGE = 3.0
PROMPT = bundled("most-points")()


def played_out(dealt: Game, play: Play) -> int:
    game = dealt.copy()
    game.step(play)
    while turn := game.turn:
        game.step(PROMPT.play(turn))
    return game.scores[dealt.mover]


def choices(game: Game) -> Iterator[np.ndarray]:
    """For each, a row for each play: its features and then its score, less the mean row."""
    while turn := game.turn:
        if len(plays := candidates(turn)) > 1:
            others = set(range(game.players)) - {turn.seat}
            racks = {seat: game.seen_by(seat).rack for seat in others}
            deals = [turn.imagine(racks=racks) for _ in range(PLAYOUTS)]
            scores = [np.mean([played_out(dealt, play) for dealt in deals]) for play in plays]
            rows = np.column_stack([[features(turn, play) for play in plays], scores])
            yield (rows - rows.mean(axis=0)) / np.sqrt(len(plays))
        game.step(PROMPT.play(turn))


def main(rounds: int, *seats: int) -> None:
    games = (
        Game(players, 1, "must-lay", SEED, block)
        for block, players in zip(range(rounds), cycle(seats))
    )
    rows = np.vstack([choice for game in games for choice in choices(game)])
    x, y = rows[:, :-1], rows[:, -1]
    weights = np.linalg.solve(x.T @ x + RIDGE * np.eye(x.shape[1]), x.T @ y)
    print(weights.round(2).tolist())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
