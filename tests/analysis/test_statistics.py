from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.support.simulations import REPLICATIONS
from tourney import Strategy
from tourney.analysis.intervals import bounded, estimate, holm
from tourney.analysis.pairs import pairs_of
from tourney.analysis.sequential import ConfidenceSequence


def skewed_tables(rng, blocks, seats):
    """Mean scores per block as the game makes them: in each round, one seat wins what the others
    lose.
    """
    losses = rng.gamma(1.2, 18, (blocks, 2, seats))
    winner = rng.integers(seats, size=(blocks, 2, 1)) == np.arange(seats)
    return np.where(winner, (losses * ~winner).sum(axis=2, keepdims=True), -losses).mean(axis=1)


def blocks_frame(lineups, scores, entrants):
    blocks, seats = scores.shape
    lineup = np.arange(blocks) % len(lineups)
    return pd.DataFrame(
        {
            "block": np.repeat(np.arange(blocks), seats),
            "lineup": np.repeat(lineup, seats),
            "strategy": pd.Categorical.from_codes(
                np.array(lineups)[lineup].ravel(), [f"s{n}" for n in range(entrants)]
            ),
            "score": scores.ravel(),
            "seats": 1,
            "games": 1,
        }
    )


@pytest.mark.slow
def test_intervals_cover_the_truth_95_times_in_100_although_lineups_differ_widely():
    rng, lineups, blocks = np.random.default_rng(1), np.array(list(combinations(range(6), 4))), 150
    strength = np.array([0.0, 2, 4, 6, 8, -300])[lineups]
    expected = strength - strength.mean(axis=1, keepdims=True)
    truth = [expected[lineups == entrant].mean() for entrant in range(6)]
    covered = []
    frame = blocks_frame(lineups, np.zeros((blocks, 4)), 6)
    for _ in range(2000):
        frame["score"] = (skewed_tables(rng, blocks, 4) + np.tile(expected, (10, 1))).ravel()
        found = estimate(frame, "score", "seats", by="strategy")
        covered.append((found["ci_low"].to_numpy() < truth) & (found["ci_high"].to_numpy() > truth))
    print(f"coverage {np.mean(covered, axis=0).round(3)}")
    assert np.all(np.abs(np.mean(covered, axis=0) - 0.95) <= 0.02)


@pytest.mark.slow
def test_twelve_equal_strategies_rarely_show_any_false_pair_and_pair_intervals_cover():
    rng, lineups = np.random.default_rng(2), list(combinations(range(12), 4))
    false, covered = [], []
    for _ in range(REPLICATIONS):
        pairs = pairs_of(blocks_frame(lineups, skewed_tables(rng, 990, 4), 12), 3960)
        false.append(pairs["decided"].any())
        covered.append(((pairs["ci_low"] < 0) & (pairs["ci_high"] > 0)).mean())
    print(f"false pairs {np.mean(false):.3f}, coverage {np.mean(covered):.3f}")
    assert np.mean(false) <= 0.055
    assert 0.93 <= np.mean(covered) <= 0.97


@pytest.mark.slow
@pytest.mark.parametrize("zeros", [0, 0.38, 0.81, 0.97])
@pytest.mark.parametrize(
    ("truth", "wrong"), [(0, {"better", "worse"}), (0.25, {"equivalent", "worse"})]
)
def test_compare_rarely_gives_a_false_verdict(zeros, truth, wrong):
    rng, false = np.random.default_rng(3), 0
    for _ in range(REPLICATIONS):
        sequence = ConfidenceSequence(margin=0.25)
        while not sequence.decided and sequence.standing.blocks < 100_000:
            differences, differ = np.zeros(20_000), rng.random(20_000) >= zeros
            differences[differ] = (rng.standard_exponential(differ.sum()) - 1) * 27 + truth / (
                1 - zeros
            )
            sequence.read(differences)
        false += sequence.standing.verdict in wrong
    print(f"false verdicts {false / REPLICATIONS:.3f}")
    assert false / REPLICATIONS <= 0.05


def test_a_duel_matches_scipys_paired_t_test(run):
    results = run("most-points", "random", games=200)
    by_block = results.games.pivot_table(index="block", columns="strategy", values="score")
    paired, alone = (
        stats.ttest_rel(by_block["most-points"], by_block["random"]),
        stats.ttest_1samp(by_block["random"], 0),
    )
    pair, standing = results.pairs.iloc[0], results.standings.set_index("strategy").loc["random"]
    assert [pair.ci_low, pair.ci_high, pair.p_holm] == pytest.approx(
        [*paired.confidence_interval(), paired.pvalue]
    )
    assert [standing.ci_low, standing.ci_high] == pytest.approx(alone.confidence_interval())


def test_two_lineups_match_scipys_welch_test():
    one, other = np.random.default_rng(4).normal([[40], [-35]], [[5], [20]], (2, 12))
    found = estimate(
        pd.DataFrame({"score": [*one, *other], "lineup": [0] * 12 + [1] * 12}), "score"
    ).iloc[0]
    # The mean of two strata is the difference between half of one and minus half of the other.
    welch = stats.ttest_ind(one / 2, -other / 2, equal_var=False)
    assert [found.ci_low, found.ci_high, found.p] == pytest.approx(
        [*welch.confidence_interval(), welch.pvalue]
    )


def test_holm_on_a_worked_case():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005])) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_the_sequence_follows_its_formula_however_it_is_batched():
    differences, whole, pieces = (
        np.tile([30.0, -30.0, 1.0], 100),
        ConfidenceSequence(0),
        ConfidenceSequence(0),
    )
    whole.read(differences)
    for piece in np.array_split(differences, 7):
        pieces.read(piece)
    n, rho = 300, 8.2 / 2000
    spread = np.sqrt((differences.var() * n + 200**2) / (n - 1))
    reach = spread * np.sqrt(
        2 * (n * rho + 1) / (n * n * rho) * np.log(np.sqrt(n * rho + 1) / 0.05)
    )
    assert whole.standing == pieces.standing
    assert whole.standing.ci_high == pytest.approx(1 / 3 + reach)


def test_a_small_real_difference_inside_the_margin_is_equivalent():
    sequence = ConfidenceSequence(margin=30)
    sequence.read(np.full(500, 15.0))
    assert (sequence.standing.verdict, sequence.standing.blocks, sequence.standing.ci_low > 0) == (
        "equivalent",
        100,
        True,
    )


def test_a_pair_with_few_differing_blocks_is_flagged_and_not_decided():
    scores = np.zeros((400, 2))
    scores[:19] = [10, -10]
    pair = pairs_of(blocks_frame([(0, 1)], scores, 2), 800).iloc[0]
    assert (pair.p_holm < 0.001, pair.trusted, pair.decided) == (True, False, False)


def test_standings_are_means_per_seat_and_rank_ranges_follow_them(run):
    results = run("most-tiles", "random", "novice", players=4, games=120)
    means = results.games.groupby("strategy")[["score", "win_share", "rounds_won", "rank"]].mean()
    standings = results.standings.set_index("strategy").loc[means.index]
    assert standings[
        ["mean_score", "win_rate", "rounds_won", "mean_place"]
    ].to_numpy() == pytest.approx(means.to_numpy())
    assert results.standings[["rank_best", "rank_worst"]].to_numpy().tolist() == [
        [1, 2],
        [1, 2],
        [3, 3],
    ]


def test_a_rate_of_none_or_all_gets_the_exact_binomial_limit(run):
    results = run("most-points", "novice", games=20, rounds=4)
    always, never = (
        results.standings[["win_rate", "win_rate_low", "win_rate_high"]].to_numpy().tolist()
    )
    assert always == pytest.approx([1, *stats.binomtest(10, 10).proportion_ci()])
    assert never == pytest.approx([0, *stats.binomtest(0, 10).proportion_ci()])
    blocked = (
        run("most-points", "most-tiles", games=20).summary.facts.set_index("measure").loc["blocked"]
    )
    assert blocked.tolist() == pytest.approx(never)


def test_the_facts_of_the_game_match_the_rounds(run):
    results = run("most-tiles", "novice", players=3, games=60)
    rounds, facts = results.rounds, results.summary.facts.set_index("measure")["mean"]
    starters = rounds[rounds["started"]]
    expected = [
        starters["score"].mean(),
        starters["won"].mean(),
        rounds["turns"].mean(),
        (rounds["end"] == "blocked").mean(),
    ]
    assert facts.tolist() == pytest.approx(expected)
    penalties = results.summary.habits.set_index("strategy")["penalties"]
    assert penalties.to_dict() == pytest.approx(
        rounds.groupby("strategy")["penalties"].mean().to_dict()
    )


def rate_limits(shares):
    found = estimate(pd.DataFrame({"won": shares, "lineup": 0}), "won")
    return found.assign(**bounded(found, 0, 1)).iloc[0]


def test_a_win_never_lowers_the_upper_limit_of_a_rate():
    limits = [rate_limits([0.25] * wins + [0] * (250 - wins)).ci_high for wins in range(30)]
    assert limits == sorted(limits)
    assert limits[0] == pytest.approx(0.0146, abs=1e-4)
    assert rate_limits([1] * 3 + [0] * 247).ci_high == pytest.approx(
        stats.binomtest(3, 250).proportion_ci().high
    )


def test_lineups_count_alike_partway_through_a_cycle():
    found = estimate(
        pd.DataFrame({"score": [1, 3, 2, 100, 104], "lineup": [0, 0, 0, 1, 1]}), "score"
    )
    assert found["mean"][0] == pytest.approx(52)


def test_by_wins_the_ranks_and_pairs_are_about_games_won(run):
    results = run(
        "most-points",
        "novice",
        "hoarder",
        games=240,
        rounds=1,
        rules="classic",
        by="wins",
        players=2,
    )
    standings, pair = results.standings, results.pairs.iloc[0]
    assert standings["win_rate"].is_monotonic_decreasing
    met = results.games.groupby("block").filter(
        lambda block: set(block["strategy"]) == {pair.a, pair.b}
    )
    shares = met.groupby("strategy")["win_share"].mean()
    assert pair.difference == pytest.approx(shares[pair.a] - shares[pair.b])
    assert "of games won" in repr(results)


@pytest.mark.slow
def test_among_24_entrants_two_that_never_lay_rank_last(run):
    class Idle(Strategy):
        def play(self, turn):
            return None

    results = run(
        Idle(),
        Idle(),
        "score-aware:lead=" + str(list(range(22))),
        games=1800,
        rounds=1,
        isolation="none",
    )
    last = results.standings[-2:]
    assert (set(last["strategy"]), list(last["rank_best"])) == ({"idle", "idle#2"}, [23, 23])
    assert results.standings["rank_worst"][:-2].max() == 22
