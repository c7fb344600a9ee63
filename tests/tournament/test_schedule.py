from collections import Counter
from itertools import combinations

import pytest

from tourney.tournament.schedule import Schedule


def lineups(schedule, blocks):
    return [tuple(sorted(schedule.block(number).seatings[0])) for number in blocks]


@pytest.mark.parametrize(("entrants", "players"), [(6, 4), (9, 2), (4, 4), (12, 3)])
def test_every_lineup_plays_once_in_each_cycle(entrants, players):
    schedule = Schedule(entrants, players, seed=3)
    for cycle in (0, 1, 10**9):
        blocks = range(cycle * schedule.lineups, (cycle + 1) * schedule.lineups)
        assert sorted(lineups(schedule, blocks)) == list(combinations(range(entrants), players))


def test_each_entrant_holds_each_hand_and_who_follows_whom_evens_out():
    blocks = [Schedule(4, 4, seed=0).block(number) for number in range(3000)]
    assert all(
        sorted(seat) == [0, 1, 2, 3]
        for block in blocks
        for seat in zip(*block.seatings, strict=True)
    )
    follows = Counter(seating[:2] for block in blocks for seating in block.seatings)
    assert (len(follows), max(follows.values()) < 1.15 * min(follows.values())) == (12, True)


def test_fewer_entrants_than_seats_share_them_evenly():
    assert sorted(lineups(Schedule(2, 3, seed=0), range(2))) == [(0, 0, 1), (0, 1, 1)]
    assert lineups(Schedule(2, 4, seed=0), range(1)) == [(0, 0, 1, 1)]


def test_a_challenger_meets_copies_of_one_other():
    assert sorted(lineups(Schedule(3, 4, seed=0, challenger=1), range(2))) == [
        (0, 0, 0, 1),
        (1, 2, 2, 2),
    ]


def test_against_a_field_both_take_the_same_seats():
    seatings = Schedule(4, 3, seed=0, against_field=True).block(5).seatings
    assert [seating.index(0) for seating in seatings[:3]] == [
        seating.index(1) for seating in seatings[3:]
    ]


def test_a_longer_run_begins_with_the_shorter_one(run):
    short, long = (
        run("random", "novice", "most-tiles", players=2, games=games).rounds for games in (9, 30)
    )
    assert short["game"].nunique() == 10
    assert short.equals(long[: len(short)])


@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_strategy_entered_twice_against_itself_scores_exactly_zero(run, players):
    assert run("random", "random", players=players).standings["mean_score"].tolist() == [0, 0]
