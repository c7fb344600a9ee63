"""Intervals and rank ranges in awkward runs: partial cycles, a far-off entrant, tails and twins."""

import numpy as np
import pandas as pd
import pytest

from tests.support.simulations import REPLICATIONS
from tourney.analysis.standings import standings_of, with_ranks
from tourney.tournament.schedule import Schedule


@pytest.mark.slow
@pytest.mark.parametrize(
    ("entrants", "players", "games"), [(6, 2, 100), (12, 2, 90), (12, 2, 200), (12, 4, 1000)]
)
def test_intervals_and_rank_ranges_hold(entrants, players, games):
    rng, labels = np.random.default_rng(games), [f"s{number}" for number in range(entrants)]
    strength = np.array([*(3.0 * (np.arange(entrants - 1) // 2)), -600])
    truth = (strength - strength.mean()) * entrants / (entrants - 1) * (players - 1) / players
    covered, held = [], []
    for seed in range(REPLICATIONS):
        schedule = Schedule(entrants, players, seed)
        blocks = [schedule.block(number) for number in range(games // players)]
        seated = np.sort([block.seatings[0] for block in blocks])
        scores = strength[seated] + 20 * rng.standard_t(4, seated.shape)
        frame = pd.DataFrame(
            {
                "block": np.repeat(np.arange(len(blocks)), players),
                "lineup": np.repeat([block.lineup for block in blocks], players),
                "strategy": pd.Categorical.from_codes(seated.ravel(), labels),
                "score": (scores - scores.mean(axis=1, keepdims=True)).ravel(),
                **dict.fromkeys(["seats", "games", "rounds_won", "rank"], 1),
                "faults": 0,
                "win_share": 0.5,
            }
        )
        found = (
            with_ranks(*standings_of(frame, players, 4), entrants)
            .set_index("strategy")
            .reindex(labels)
        )
        covered.append((found["ci_low"] < truth) & (truth < found["ci_high"]))
        # Twins may come in either order, so a range must allow both.
        best, worst = (
            1 + (truth[:, None] < truth).sum(axis=1),
            (truth[:, None] <= truth).sum(axis=1),
        )
        held.append(((found["rank_best"] <= best) & (worst <= found["rank_worst"])).all())
    print(f"coverage {np.mean(covered):.3f}, all ranks {np.mean(held):.3f}")
    assert np.mean(covered) >= 0.93
    assert np.mean(held) >= 0.95
