"""Each shortcut gives what the full search gives."""

import pickle
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest

from tests.support.reference import random_position
from tourney import Game, Rules, Turn, Turns
from tourney.engine.games import Games, orders_of
from tourney.engine.kernel.many import WEIGHED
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


def hoarded(preset, block):
    """The turns of a seat that opens and then only draws."""
    game, turns = Game(2, 1, preset, 3, block), []
    while (turn := game.turn) and len(turn.rack) < 42:
        hoards = turn.seat == 0 and not turn.opening
        turns += [turn] * hoards
        game.step(None if hoards else turn.best_play(keep="j" if turn.seat == 0 else ""))
    return turns


@pytest.mark.parametrize("preset", ["rummy-cube", "classic"])
def test_a_growing_rack_gets_the_plays_that_each_position_gets_alone(preset):
    def weight(tile):
        return -1 if tile.code == 5 else tile.points + 0.01

    turns = [turn for block in range(12) for turn in hoarded(preset, block)]
    with full_search():
        expected = [turn.best_play(weight) for turn in turns]
    assert sum(any(tile.is_joker for tile in play.laid) for play in expected if play) > 20
    for read in (
        lambda play: play.rack,
        lambda play: play.table,
        lambda play: (play.penalty, play.points),
        lambda play: pickle.loads(pickle.dumps(play)),
        hash,
    ):
        plays = [turn.best_play(weight) for turn in turns]
        assert [play and read(play) for play in plays] == [one and read(one) for one in expected]


def test_threads_get_their_own_melds_and_racks():
    plays = [turn.best_play() for block in range(4) for turn in hoarded("rummy-cube", block)]

    def read(play):
        return {(play.table, play.rack) for _ in range(300)}

    expected = list(map(read, plays))
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(read, plays)) == expected
    finally:
        sys.setswitchinterval(usual)


@pytest.mark.parametrize(
    "settings", [*RULES, {"preset": "classic", "opening_turn": "continues"}], ids=str
)
@pytest.mark.parametrize("players", [2, 3])
def test_weights_that_seldom_change_play_in_flight_as_they_do_alone(settings, players):
    rules, count = Rules(**settings), 12
    habits = np.random.default_rng(5).uniform(0.1, 9, (4, 53))
    habits[2, ::3], habits[3, ::2] = -1, 1e-20

    def weights(turn):
        return habits[(turn.seat + turn.number // 25 + turn.round) % len(habits)]

    games = Games(count, players, 2, rules)
    games.deal(np.arange(count), 7, range(count))
    while len(rows := np.flatnonzero(games.movers >= 0)):
        given = np.array([weights(turn) for turn in games.turns(rows)])
        assert not games.step(rows, orders_of(WEIGHED, len(rows)), given)

    alone = []
    for block in range(count):
        game = Game(players, 2, rules, 7, block)
        while turn := game.turn:
            with full_search():
                play = turn.best_play(lambda tile, turn=turn: weights(turn)[tile.code])
            game.step(play)
        alone += [(ended.log, ended.outcome) for ended in game.finished]
    outcomes = [one.tobytes() for one in games.ended["outcome"].ravel()]
    assert list(zip(games.logs(), outcomes, strict=True)) == alone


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
