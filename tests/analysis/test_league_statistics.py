import numpy as np
import pytest

from tests.support.simulations import REPLICATIONS
from tourney.analysis.league.final import best_mixture, final_of, final_yardstick, match_needs
from tourney.analysis.league.ratings import blocks_needed, pair_yardstick, surely_above
from tourney.analysis.ranks import rank_ranges

MOST = 256
TRUTH = np.array([0.0, 0, 0, 2, 5, 5, 30, 34, 200, -500, 0, 5, 1, 30, 0, 0, 2, 5])


def field(rng):
    """Luck that all share, heavy tails, and near twins that differ rarely, but then by much."""
    size = (len(TRUTH), MOST)
    own = 25 * rng.standard_t(3, size)
    own[::3] = ((rng.random(size) < 0.05) * 120 * (rng.standard_exponential(size) - 1))[::3]
    return TRUTH[:, None] + 60 * rng.standard_t(3, MOST) + own


@pytest.mark.slow
def test_rank_ranges_hold_at_every_look_while_a_league_is_extended_and_added_to():
    rng, failures, ordered = np.random.default_rng(1), 0, 0
    for _ in range(REPLICATIONS):
        scores, depths, wrong = field(rng), np.zeros(len(TRUTH), int), False
        for entered, most in [(10, 40), (10, MOST), (13, MOST), (16, MOST), (18, MOST)]:
            yardstick, truth = pair_yardstick("points", 2, entered, panel=4), TRUTH[:entered]
            while True:
                played = [own[:depth] for own, depth in zip(scores[:entered], depths, strict=False)]
                best, worst = rank_ranges(above := surely_above(played, yardstick)).values()
                wrong |= (best > 1 + (truth[:, None] < truth).sum(axis=1)).any()
                wrong |= (worst < (truth[:, None] <= truth).sum(axis=1)).any()
                needed = np.maximum(blocks_needed(played, most, yardstick), depths[:entered])
                if (needed == depths[:entered]).all():
                    break
                depths[:entered] = needed
        failures, ordered = failures + wrong, ordered + above.sum()
    print(f"false rank ranges {failures / REPLICATIONS:.4f}")
    assert failures / REPLICATIONS <= 0.05
    assert ordered / REPLICATIONS > 60


def test_the_games_played_do_not_depend_on_the_order_in_which_they_arrive():
    scores, yardstick, ends = (
        field(np.random.default_rng(2)),
        pair_yardstick("points", 2, 18, 4),
        set(),
    )
    for seed in range(4):
        rng, depths = np.random.default_rng(seed), np.zeros(len(TRUTH), int)
        while True:
            needed = blocks_needed(
                [own[:depth] for own, depth in zip(scores, depths, strict=True)], MOST, yardstick
            )
            if not len(behind := np.flatnonzero(needed > depths)):
                break
            depths[one] = needed[one := rng.choice(behind)]
        ends.add(tuple(depths))
    assert len(ends) == 1
    assert max(depths[8], depths[9]) <= 32 < depths[0] == MOST


def played_final(rng, payoffs):
    yardstick, gains = final_yardstick("points", 2, len(payoffs), 2), {}
    for a, b in zip(*np.triu_indices(len(payoffs), 1), strict=True):
        blocks = payoffs[a][b] + 40 * rng.standard_t(3, 1024)
        gains[a, b] = blocks[: match_needs(blocks, 1024, yardstick)]
        gains[b, a] = -gains[a, b]
    return gains, yardstick


def test_a_planted_cycle_is_found_with_its_mixture():
    payoffs = np.array([[0, 20, -20, 90], [-20, 0, 20, 90], [20, -20, 0, 90], [-90, -90, -90, 0]])
    gains, yardstick = played_final(np.random.default_rng(3), payoffs)
    final = final_of(["rock", "scissors", "paper", "weak"], gains, 2, yardstick)
    assert (final.cycles, final.unbeaten) == ([["rock", "scissors", "paper"]], [])
    assert final.equilibrium["weight"].tolist() == pytest.approx([1 / 3, 1 / 3, 1 / 3, 0], abs=0.12)
    assert final.equilibrium["in_mixture"].tolist() == [1, 1, 1, 0]


@pytest.mark.slow
def test_a_transitive_field_with_twins_shows_no_cycle():
    rng, strength, beaten = np.random.default_rng(4), np.array([10.0, 10, 10, 6, 0]), 0
    for _ in range(REPLICATIONS):
        gains, yardstick = played_final(rng, strength[:, None] - strength)
        final = final_of(list("abcde"), gains, 3, yardstick)  # Three seats spare it the mixture.
        assert final.cycles == []
        beaten += not set("abc") <= set(final.unbeaten)
    assert beaten / REPLICATIONS <= 0.05


def test_twins_share_their_weight():
    assert best_mixture(np.array([[0.0, 0, 5], [0, 0, 5], [-5, -5, 0]])).tolist() == pytest.approx(
        [0.5, 0.5, 0]
    )
