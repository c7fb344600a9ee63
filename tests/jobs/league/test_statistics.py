from dataclasses import replace

import numpy as np
import pytest

from tests.support.simulations import REPLICATIONS
from tourney.analysis.ranks import rank_ranges
from tourney.jobs.league.ranking.final import (
    best_mixture,
    challenge,
    final_of,
    final_yardstick,
    match_needs,
)
from tourney.jobs.league.ranking.ratings import Look, blocks_needed, pair_yardstick, surely_above
from tourney.jobs.league.ranking.yardstick import Yardstick

PLANNED = 100
MOST = 256
PANEL = 4
TRUTH = np.array([0.0, 0, 0, 2, 5, 5, 30, 34, 200, -500, 0, 5, 1, 30, 0, 0, 2, 5])


def field(rng, truth=TRUTH):
    """Luck that all share, heavy tails, and near twins that differ rarely, but then by much."""
    size = (len(truth), MOST)
    own = 25 * rng.standard_t(3, size)
    own[::3] = ((rng.random(size) < 0.05) * 120 * (rng.standard_exponential(size) - 1))[::3]
    own[1] = own[0]
    return truth[:, None] + 60 * rng.standard_t(3, MOST) + own


def shares_won(rng, truth):
    """Each entrant meets a deal with the luck that all share, or else with its own."""
    size = (len(truth), MOST, 2 * PANEL)
    apart = np.resize([0.02, 0, 0.6, 1], len(truth))[:, None, None]
    luck = np.where(rng.random(size) < apart, rng.random(size), rng.random(size[1:]))
    return (luck < truth[:, None, None]).mean(axis=2)


@pytest.fixture
def looks(monkeypatch):
    """A growing league takes the same looks again and again. Empty this for a new league."""
    taken = {}

    def remembered(scores, blocks, yardstick):
        key = (blocks, yardstick, *(len(own) >= blocks for own in scores))
        if key not in taken:
            taken[key] = Look(scores, blocks, yardstick)
        return taken[key]

    monkeypatch.setattr("tourney.jobs.league.ranking.ratings.Look", remembered)
    return taken


@pytest.mark.slow
@pytest.mark.parametrize(
    ("by", "spread"),
    [("points", 0), ("wins", 1)]
    + [pytest.param(*one, marks=pytest.mark.thorough) for one in [("points", 1), ("wins", 0)]],
)
def test_ranks_and_ratings_hold_at_every_look_while_a_league_is_added_to_and_extended(
    by, spread, looks
):
    rng = np.random.default_rng(1)
    truth = spread * TRUTH if by == "points" else (0.5 + spread * TRUTH / 400).clip(0, 1)
    # Most goes wrong where all tie, and a hundred leagues cannot tell 3% from 5%.
    leagues = REPLICATIONS if spread else max(400, REPLICATIONS)
    failures = ordered = 0
    held = np.zeros(len(truth))
    for _ in range(leagues):
        scores = field(rng, truth) if by == "points" else shares_won(rng, truth)
        looks.clear()
        depths = np.zeros(len(truth), int)
        wrong = False
        for entered, most in [(10, PLANNED), (13, PLANNED), (16, 160), (18, MOST)]:
            yardstick = pair_yardstick(by, PLANNED, 2 if by == "points" else 0.01, entered, PANEL)
            true = truth[:entered]
            while True:
                played = [own[:depth] for own, depth in zip(scores[:entered], depths, strict=False)]
                above = surely_above(played, yardstick)
                best, worst = rank_ranges(above).values()
                wrong |= (best > 1 + (true[:, None] < true).sum(axis=1)).any()
                wrong |= (worst < (true[:, None] <= true).sum(axis=1)).any()
                needed = np.maximum(blocks_needed(played, most, yardstick), depths[:entered])
                if (needed == depths[:entered]).all():
                    break
                depths[:entered] = needed
        failures += wrong
        ordered += above.sum()
        _, low, high = np.transpose(
            [replace(yardstick, alpha=0.05).interval(one) for one in played]
        )
        held += (low <= truth) & (truth <= high)
    print(f"wrong ranks {failures / leagues:.4f}, least held {held.min() / leagues:.4f}")
    assert failures / leagues <= 0.05
    assert held.min() / leagues >= 0.95
    assert ordered / leagues >= 60 * spread


def test_the_games_played_do_not_depend_on_the_order_in_which_they_arrive():
    scores = field(np.random.default_rng(2))
    yardstick = pair_yardstick("points", MOST, 2, 18, PANEL)
    ends = set()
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
    yardstick, gains = final_yardstick("points", 1024, 2, len(payoffs), 2), {}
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


def test_the_match_against_the_leader_finds_a_winner_and_is_short_for_a_loser():
    rng = np.random.default_rng(0)
    yardstick = Yardstick("points", 1024, alpha=0.05 / 37)

    def matches(edge):
        found = [
            challenge(edge + 60 * rng.standard_t(3, 1024), 1024, yardstick) for _ in range(200)
        ]
        return np.median([blocks for blocks, _ in found]), np.mean([gain > 0 for _, gain in found])

    assert matches(20)[1] > 0.9
    assert matches(0)[1] < 0.02
    assert matches(-100) == (16, 0)
