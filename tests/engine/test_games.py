"""Whole games, audited from their replays by a referee that shares no code with the engine."""

import json
import os
import random
from collections import Counter
from itertools import chain

import pytest

from tests.support.digests import digest
from tests.support.plugins import DATA
from tests.support.reference import (
    FACES,
    best_weight,
    check_solution,
    face,
    in_rack,
    is_meld,
    worth,
)
from tourney import Strategy


class Erratic(Strategy):
    """Often holds back, and sometimes lays nothing."""

    def play(self, turn):
        return turn.best_play(
            lambda _: turn.rng.uniform(-0.3, 1), joker_face=lambda _: turn.rng.random()
        )


def random_rules(rng):
    return {
        "rack_size": rng.choice([3, 14, 20]),
        "jokers": rng.choice([0, 1, 2, 2]),
        "opening_points": rng.choice([0, 30, 60]),
        "joker_points": rng.choice([0, 50, 200]),
        "laid_joker": rng.choice(["fixed", "free"]),
        "lay_all": rng.choice(["off", "nothing-left", "most-tiles"]),
        "penalty_tiles": rng.choice([1, 7, 20]),
    }


def deserves_penalty(rules, table, rack, turn, opened):
    free, points = rules.laid_joker == "free", 0 if opened else rules.opening_points
    reach = table if opened else []
    if rules.lay_all == "off":
        return False
    if rules.lay_all == "most-tiles" or not turn["laid"]:
        return best_weight(reach, rack, None, free, points) > len(turn["laid"]) + 0.5
    left = list((Counter(rack) - Counter(map(in_rack, turn["laid"]))).elements())
    return best_weight(reach + turn["laid"], left, None, free) > 0.5


def audit(played, rules, rng):
    racks, pool, table, opened = (
        [list(rack) for rack in played["racks"]],
        list(played["pool"]),
        [],
        set(),
    )
    box = Counter(dict.fromkeys(FACES, 2), j=rules.jokers)
    assert {len(rack) for rack in racks} == {rules.rack_size}
    for count, turn in enumerate(played["turns"]):
        seat, laid = turn["seat"], turn["laid"]
        assert seat == (played["starter"] + count) % len(racks)
        check_solution(table, racks[seat], laid, turn["table"], rules.laid_joker == "free")
        if laid and seat not in opened:
            assert sum(int(face(tile)[1:]) for tile in laid) >= rules.opening_points
        if rng.random() < 0.04:
            assert turn["penalty"] == deserves_penalty(
                rules, table, racks[seat], turn, seat in opened
            )
        due = rules.penalty_tiles if turn["penalty"] else int(not laid)
        assert turn["drew"] == pool[:due]
        for tile in laid:
            racks[seat].remove(in_rack(tile))
            opened.add(seat)
        racks[seat] += turn["drew"]
        pool, table = pool[due:], list(chain(*turn["table"]))
        assert all(map(is_meld, turn["table"]))
        assert Counter(map(in_rack, chain(pool, table, *racks))) == box
    worths, winner = (
        [sum(worth(tile, rules.joker_points) for tile in rack) for rack in racks],
        played["winner"],
    )
    assert (played["end"] == "out") == (not racks[winner])
    assert played["end"] == "out" or not (
        pool or any(turn["laid"] for turn in played["turns"][-len(racks) :])
    )
    assert worths[winner] == min(worths)
    assert sum(played["scores"]) == 0
    assert all(
        score == worths[winner] - worths[seat]
        for seat, score in enumerate(played["scores"])
        if seat != winner
    )


@pytest.mark.parametrize("seed", range(30))
def test_random_games_keep_every_rule_and_replay_to_their_stored_scores(run, seed):
    rng = random.Random(seed)
    results = run(
        Erratic(),
        "random",
        players=2 + seed % 3,
        games=2,
        seed=seed,
        rules=random_rules(rng),
        strict=True,
    )
    for game in (0, 1):
        rounds = results.replay(game)["rounds"]
        for played in rounds:
            audit(played, results.manifest.rules, rng)
        stored = results.rounds.query(f"game == {game}")
        assert stored["score"].tolist() == [
            score for played in rounds for score in played["scores"]
        ]
        assert stored["cumulative"].tolist() == [
            score for played in rounds for score in played["cumulative"]
        ]


@pytest.mark.parametrize("rules", ["rummy-cube", "classic"])
def test_a_round_ends_even_if_nobody_ever_lays(run, rules):
    class Idle(Strategy):
        def play(self, turn):
            return None

    assert set(run(Idle(), games=4, rules=rules).rounds["end"]) == {"blocked"}


@pytest.mark.parametrize(("rules", "players"), [("rummy-cube", 4), ("classic", 2)])
def test_seeded_games_are_unchanged(run, cli, rules, players):
    """If a change is meant to give other games, raise PLAY_VERSION and run this with RECORD=1."""
    entrants = ["random", "most-points", "novice", "most-tiles"][:players]
    results, file = (
        run(*entrants, games=1, rounds=1, seed=5, rules=rules),
        DATA / f"game-{rules}.txt",
    )
    shown = cli("replay", results.path, "--game", 0).stdout
    if os.environ.get("RECORD"):
        file.write_text(shown)
    assert shown == file.read_text()


RELEASED = json.loads((DATA / "seeded-games.json").read_text())


@pytest.mark.parametrize("case", RELEASED)
def test_the_games_of_the_first_release_are_unchanged(run, case):
    name, rules, players = case.split()
    games = 4 if name == "lookahead" else 24
    results = run(name, "most-points", games=games, rounds=1, players=players, rules=rules, seed=7)
    assert digest(results) == RELEASED[case]
