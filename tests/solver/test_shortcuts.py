"""Each shortcut gives what the full search gives."""

import random
from contextlib import contextmanager

import pytest

from tests.support.reference import random_position
from tourney import Game, Rules, Turn, Turns
from tourney.engine.replay import replay_round
from tourney.jit import fields
from tourney.solver.records import SEARCH
from tourney.solver.search import MEMORY

RULES = [
    {"preset": "rummy-cube"},
    {"preset": "classic"},
    {"preset": "must-lay"},
    {"preset": "rummy-cube", "laid_joker": "free", "penalty_tiles": 1},
    {"preset": "rummy-cube", "lay_all": "most-tiles"},
]


@contextmanager
def full_search():
    fields(MEMORY, SEARCH)["without_shortcuts"] = True
    try:
        yield
    finally:
        fields(MEMORY, SEARCH)["without_shortcuts"] = False


@pytest.mark.parametrize("preset", ["rummy-cube", "classic"])
@pytest.mark.parametrize("jokers", range(3))
def test_the_scan_finds_the_same_plays(preset, jokers):
    rng = random.Random(jokers)
    found = 0
    for _ in range(150):
        points = rng.choice([0, 0, 0, 30])
        melds = rng.randrange(12) * (not points)
        table, rack = random_position(rng, melds, rng.randint(1, 24), jokers, rng.choice([6, 13]))
        turn = Turn(rack, table, opening=bool(points), rules=preset)
        weights = {tile: rng.randint(-2, 4) for tile in turn.rack}

        def plays(turn=turn, weight=weights.get):
            ranked = turn.best_play(weight, joker_face=lambda face: face.number)
            kept = turn.best_play(weight, keep=[turn.rack[0], turn.rack[-1]])
            return turn.best_play(), turn.best_play(weight), ranked, kept, turn.winning_play()

        with full_search():
            expected = plays()
        assert plays() == expected, turn
        found += bool(expected[0])
    assert found > 50


@pytest.mark.parametrize("preset", ["rummy-cube", "classic"])
def test_asking_who_can_go_out_changes_no_play(preset):
    rng = random.Random(preset)
    turns = []
    for _ in range(60):
        table, rack = random_position(
            rng, rng.randrange(4), rng.randint(22, 34), rng.randrange(3), 6
        )
        # The same tiles again as an opening, where the answer can be another.
        turns += [Turn(rack, table, opening=opening, rules=preset) for opening in (False, True)]

    def plays():
        return [(turn.winning_play(), turn.best_play(), turn.from_menu("all")) for turn in turns]

    expected = plays()
    goes_out = [out is not None for out, _, _ in expected]
    for _ in range(2):
        assert Turns(turns).can_go_out.tolist() == goes_out
        assert plays() == expected
    assert 20 < sum(goes_out) < 100


def untidy_round(rules, players, block):
    """Its replay, and the numbers of the turns in which somebody was asked."""
    rng, game, asked = random.Random(block), Game(players, 1, rules, 7, block), set()
    while turn := game.turn:
        asked.add(turn.number)
        least = rng.choice([-1, 1, 1, 1])
        game.step(turn.best_play(lambda _, least=least: rng.uniform(least, 2)))
    return replay_round(rules, players, 7, block, 0, game.finished[0].log), asked


@pytest.mark.parametrize("settings", RULES, ids=str)
def test_a_seat_is_asked_and_penalised_just_when_the_full_search_finds_a_play(settings):
    rules, forced = Rules(**settings), 0

    def can_lay(rack, table, opening=False):
        with full_search():
            turn = rack and Turn(rack, table, opening=opening, rules=rules, opponents=[1])
            return bool(turn and turn.best_play())

    for block in range(6):
        played, asked = untidy_round(rules, 2 + block % 3, block)
        racks, table, opened = played.racks, [], set()
        for number, turn in enumerate(played.turns):
            seat = turn.seen.seat
            assert (number in asked) == can_lay(racks[seat], table, seat not in opened)
            if turn.laid and seat in opened and rules.lay_all == "nothing-left":
                left = list(turn.racks[seat])
                for tile in turn.drew:
                    left.remove(tile)
                assert turn.seen.penalty == can_lay(left, turn.table)
            forced += number not in asked
            racks, table = turn.racks, turn.table
            opened |= {seat} if turn.laid else set()
    assert forced > 60
