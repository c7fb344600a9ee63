"""Do intervals and rank ranges hold on the real engine? python -m benchmarks.coverage

Every line-up of a small field plays many blocks. Runs of awkward lengths are then made up from
those blocks, by the real schedule. Larger fields enter the same strategies several times, and so
have twins.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations, combinations_with_replacement, permutations

import numpy as np
import pandas as pd

import tourney
from tourney import Game
from tourney.analysis.games import ranks_and_shares
from tourney.analysis.standings import standings_of, with_ranks
from tourney.engine.warmup import ready_engine
from tourney.report.terminal import show_table
from tourney.tournament.schedule import Schedule

STYLES = ["novice", "hoarder", "joker-saver", "most-points"]
RUNS = [(6, 100), (6, 200), (6, 400), (12, 1000), (20, 1000)]
BLOCKS = {2: 400, 4: 60}  # Of each line-up.
# By the styles at a table: block, place, and points or wins.
Pool = dict[tuple[int, ...], np.ndarray]


def styles_of(entrants: int) -> np.ndarray:
    """One novice, and the others in turn."""
    return np.array([0, *(1 + place % 3 for place in range(entrants - 1))])


def real_blocks(styles: tuple[int, ...]) -> np.ndarray:
    """Games have one round, which makes the tails heaviest and the novice's wins rare but real."""
    kinds = [tourney.bundled(STYLES[style]) for style in styles]
    players = len(styles)
    rng = np.random.default_rng(styles)
    sums = np.zeros((BLOCKS[players], players, 2))
    for block in range(len(sums)):
        order = rng.permutation(players)
        for shift in range(players):
            seating = np.roll(order, shift)
            game = Game(players, block=block)
            strategies = [kinds[place]() for place in seating]
            while turn := game.turn:
                game.step(strategies[turn.seat].play(turn))
            share = ranks_and_shares(
                np.array([game.scores]), np.array([game.rounds_won]), game.rules
            )[1][0]
            sums[block, seating] += np.column_stack([game.scores, share]) / players
    # Twins are exactly equal in the long run, so each block also counts with them exchanged.
    twins = [
        order
        for order in permutations(range(players))
        if tuple(styles[place] for place in order) == styles
    ]
    return np.concatenate([sums[:, order] for order in twins])


def simulate(pool: Pool, entrants: int, players: int, games: int, replications: int) -> list[str]:
    style = styles_of(entrants)
    labels = [f"s{number:02}" for number in range(entrants)]

    def sorted_by_style(members: tuple[int, ...]) -> tuple[list[int], np.ndarray]:
        seated = sorted(members, key=style.__getitem__)
        return seated, pool[tuple(style[seated].tolist())]

    truth = np.zeros((entrants, 2))
    for seated, blocks in map(
        sorted_by_style, lineups := list(combinations(range(entrants), players))
    ):
        truth[seated] += blocks.mean(axis=0) * entrants / (players * len(lineups))
    points = truth[:, 0].round(6)
    rng = np.random.default_rng(games)
    found = []
    for seed in range(replications):
        schedule = Schedule(entrants, players, seed)
        rows = []
        for number in range(games // players):
            block = schedule.block(number)
            seated, blocks = sorted_by_style(block.seatings[0])
            drawn = blocks[rng.integers(len(blocks))].tolist()
            rows += [
                (number, block.lineup, one, *own) for one, own in zip(seated, drawn, strict=True)
            ]
        frame = pd.DataFrame(rows, columns=["block", "lineup", "strategy", "score", "win_share"])
        frame = frame.assign(
            strategy=pd.Categorical.from_codes(frame["strategy"], labels),
            seats=1,
            games=1,
            faults=0,
            rounds_won=0,
            rank=1,
        )
        table = (
            with_ranks(*standings_of(frame, players, 1), entrants).set_index("strategy").loc[labels]
        )
        best = 1 + (points[:, None] < points).sum(axis=1)
        worst = (points[:, None] <= points).sum(axis=1)
        covered = (table["ci_low"] <= points) & (points <= table["ci_high"])
        rates = (table["win_rate_low"] <= truth[:, 1]) & (truth[:, 1] <= table["win_rate_high"])
        found.append(
            [
                *covered,
                *rates,
                ((table["rank_best"] <= best) & (worst <= table["rank_worst"])).all(),
            ]
        )
    shares = np.mean(found, axis=0)
    by_style = np.bincount(style, shares[:entrants]) / np.bincount(style)
    figures = [
        shares[:entrants].mean(),
        by_style.min(),
        shares[entrants:-1].mean(),
        shares[entrants],
        truth[0, 1],
        shares[-1],
    ]
    return [str(players), str(entrants), f"{games:,}", *(f"{figure:.1%}" for figure in figures)]


def main(replications: int) -> None:
    ready_engine()
    tables = [
        one
        for players in BLOCKS
        for one in combinations_with_replacement(range(len(STYLES)), players)
        if one.count(0) < 2
    ]
    with ProcessPoolExecutor() as processes:
        pool = dict(zip(tables, processes.map(real_blocks, tables), strict=True))
        runs = [
            processes.submit(simulate, pool, entrants, players, games, replications)
            for players in BLOCKS
            for entrants, games in RUNS
        ]
        header = [
            "Seats",
            "Entrants",
            "Games",
            "Mean score",
            "Worst style",
            "Win rate",
            "Novice's",
            "Its rate",
            "All ranks",
        ]
        show_table(header, [run.result() for run in runs], ())


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
