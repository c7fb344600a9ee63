"""Do the intervals keep their 5% on the real engine? python -m benchmarks.coverage

Two strategies of equal strength, randomised differently, play 500 blocks for each of 200 seeds.
"""

import tempfile
from concurrent.futures import ProcessPoolExecutor

import tourney
from tourney import Play, Strategy, Turn
from tourney.engine.warmup import ready_engine

SEEDS, BLOCKS = 200, 500


class Dicey(Strategy):
    mirrored: bool = False

    def play(self, turn: Turn) -> Play | None:
        # A uniform number and its mirror image have the same distribution.
        return turn.best_play(lambda _: 0.01 + abs(self.mirrored - turn.rng.random()) ** 4)


def misses_zero(seed: int) -> bool:
    with tempfile.TemporaryDirectory() as out:
        entrants, quiet = [Dicey(), Dicey(mirrored=True)], {"report": False, "progress": False}
        pair = tourney.run(
            strategies=entrants, games=2 * BLOCKS, rounds=1, seed=seed, workers=0, out=out, **quiet
        ).pairs
        return not pair["ci_low"][0] <= 0 <= pair["ci_high"][0]


if __name__ == "__main__":
    ready_engine()
    with ProcessPoolExecutor() as processes:
        misses = sum(processes.map(misses_zero, range(SEEDS)))
    print(
        f"The 95% interval missed zero for {misses} of {SEEDS} seeds, at {BLOCKS} blocks each. "
        "Expected: 4 to 16."
    )
