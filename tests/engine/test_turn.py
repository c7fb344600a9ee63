import gc
import random
import re
from collections import Counter
from itertools import islice
from types import ModuleType

import pytest

import tourney
from tests.support import plain_listing
from tests.support.brute_force import brute_force
from tests.support.plugins import plugin
from tests.support.reference import FACES, in_rack, random_position, words
from tests.support.tables import Staged
from tourney import IllegalPlay, Strategy, Turn
from tourney.engine.kernel.state import VIEW
from tourney.rl.observations import observe


@pytest.mark.parametrize("seed", range(72))
def test_plays_equal_a_brute_force_listing(seed):
    rng, points = random.Random(seed), 9 * (seed % 4 == 0)
    rules = {
        "laid_joker": ["fixed", "free"][seed // 36],
        "lay_all": ["nothing-left", "most-tiles", "off"][seed % 3],
    }
    jokers = rng.randrange(3)
    table, rack = random_position(rng, 0 if points else 2, 7 - 2 * jokers, jokers, top=4)
    turn = Turn(rack, table, opening=bool(points), rules=rules | {"opening_points": points})
    expected = brute_force([tile for meld in table for tile in meld], rack, rules, points)

    def key(play):
        return tuple(
            sorted(map(in_rack if rules["laid_joker"] == "free" else str, words(play.laid)))
        )

    assert sorted((key(play), play.penalty) for play in turn.plays(None, penalised=True)) == sorted(
        expected.items()
    )
    listed = list(turn.plays(None))
    assert sorted(map(key, listed)) == sorted(
        play for play, penalised in expected.items() if not penalised
    )
    assert [len(play.laid) for play in listed] == sorted(
        (len(play.laid) for play in listed), reverse=True
    )
    for penalised in (False, True):
        rising = list(turn.plays(None, penalised=penalised, smallest_first=True))
        wanted = [play for play, draws in expected.items() if penalised or not draws]
        assert sorted(map(key, rising)) == sorted(wanted)
        assert [len(play.laid) for play in rising] == sorted(map(len, wanted))


@pytest.mark.parametrize("seed", range(48))
def test_plays_come_in_the_order_of_a_plain_listing(seed):
    rng = random.Random(seed)
    rules = {
        "laid_joker": ["fixed", "free"][seed % 2],
        "lay_all": ["nothing-left", "most-tiles", "off"][seed % 3],
    }
    opening = rng.random() < 0.3
    table, rack = random_position(rng, 0 if opening else 5, rng.randrange(6, 32), rng.randrange(3))
    turn = Turn(rack, table, opening=opening, rules=rules)
    for penalised in (False, True):
        plain = islice(plain_listing.list_plays(turn._view, turn.rules, penalised), 150)
        assert [play._packed for play in turn.plays(150, penalised=penalised)] == list(plain)


@pytest.mark.parametrize("rules", ["rummy-cube", "classic"])
@pytest.mark.parametrize("smallest_first", [False, True])
def test_the_first_plays_of_a_huge_rack_come_without_building_the_rest(rules, smallest_first):
    rack = [*random_position(random.Random(1), 0, 38, 0)[1], "j", "j"]
    turn = Turn(rack, rules=rules)
    plays = list(turn.plays(100, penalised=smallest_first, smallest_first=smallest_first))
    assert len(set(plays)) == 100
    assert (len(plays[0].laid) == 3) == smallest_first


def test_a_list_that_was_read_to_its_default_limit_is_reported_but_is_no_note(run, cli):
    body = "return min(turn.plays({}penalised=True), key=lambda play: len(play.laid))"
    waits = "if len(turn.rack) < 25 and turn.pool_size:\n    return None\n"
    cut = run(plugin("cut.py", waits + body.format("")), "most-points", games=4, rounds=1)
    assert "to its default limit of 1,000" in str(cut)
    assert cut.notes.empty
    chosen = run(plugin("own.py", waits + body.format("1000, ")), "most-points", games=4, rounds=1)
    assert "default limit" not in str(chosen)
    checked = cli("check", "cut.py", "--profile").stdout
    assert "default limit" in checked
    assert int(re.search(r"turn\.plays .* (\d+)%", checked)[1]) > 5


def test_a_play_tells_what_it_leaves():
    play = Turn("r7 r8 b2", "r4-6").lay("r7")
    assert (words(play.rack), words(play.table), play.points, play.penalty) == (
        ["r8", "b2"],
        ["r4 r5 r6 r7"],
        7,
        True,
    )


@pytest.mark.parametrize(
    ("tiles", "cause"),
    [
        ("b9", "holds no b9"),
        ("r1 r1 r2 r3", "only 1 of r1"),
        ("r1 r2", "runs and groups"),
        ("r1-3", "30 points"),
    ],
)
def test_an_illegal_play_is_explained(tiles, cause):
    with pytest.raises(IllegalPlay, match=cause):
        Turn("r1-3 k11-13", opening=True).lay(tiles)


def test_weight_is_called_once_for_each_distinct_tile_and_a_joker_has_its_points():
    seen = []
    Turn("r1 r1 b9 j j", rules={"joker_points": 17}).best_play(
        lambda tile: seen.append((str(tile), tile.points)) or 1
    )
    assert seen == [("r1", 1), ("b9", 9), ("j", 17)]


def test_kept_tiles_are_not_laid_and_a_play_needs_a_positive_total():
    turn = Turn("r1-4 j")
    assert str(turn.best_play(keep="j r4")) == "r1 r2 r3"
    assert turn.best_play(lambda _: 0) is None


def test_a_turn_is_read_only():
    turn = Turn("r1-3")
    for thing, name in [
        (turn, "rack"),
        (turn, "other"),
        (turn.rack[0], "points"),
        (turn.best_play(), "laid"),
    ]:
        with pytest.raises(AttributeError):
            setattr(thing, name, 1)


def test_a_turn_shows_what_a_person_at_the_table_knows(run):
    class Watcher(Strategy):
        def play(self, turn):
            laid = Counter(in_rack(str(tile)) for past in turn.history for tile in past.laid)
            assert laid == Counter(in_rack(str(tile)) for meld in turn.melds for tile in meld)
            assert laid + Counter(words(turn.rack + turn.unseen)) == dict.fromkeys([*FACES, "j"], 2)
            assert len(turn.unseen) == turn.pool_size + sum(turn.opponents)
            for seat in range(turn.players):
                own = [past for past in turn.history if past.seat == seat]
                assert turn.rack_sizes[seat] == 14 + sum(
                    past.drawn - len(past.laid) for past in own
                )
                assert turn.opened[seat] == any(past.laid for past in own)
            assert (sum(turn.scores), sum(turn.rounds_won), turn.round + turn.rounds_left) == (
                0,
                turn.round,
                1,
            )
            return turn.best_play()

    for rules in ("rummy-cube", "classic"):
        assert (
            run(Watcher(), "random", players=3, games=6, strict=True, rules=rules)
            .rounds["moves"]
            .sum()
            > 100
        )


@pytest.mark.parametrize("preset", ["rummy-cube", "classic"])
def test_states_that_differ_only_in_hidden_tiles_give_the_same_turn_simulation_and_lookahead(
    preset,
):
    rack, table = "r1 r2 k8 k9 j", "b4-6"
    hidden = words(Turn(rack, table).unseen)
    answers = []
    for seed in (1, 2):
        random.Random(seed).shuffle(hidden)
        turn = Staged(rack, hidden[:4], pool=hidden[4:], table=table, preset=preset).game.turn
        estimates = turn.simulate([*turn.plays(3), None], playouts=40)
        choice = tourney.bundled("lookahead")().play(turn)
        policy = turn.simulate([None], playouts=3, policy=tourney.bundled("hoarder")())
        scores = [estimate.scores for estimate in estimates + policy]
        answers.append(
            (turn._view, scores, choice, bytes(turn.imagine()._memory), observe(turn).tolist())
        )
    assert answers[0] == answers[1]
    assert len(set(answers[0][1][0])) > 1


def test_nothing_reachable_from_a_turn_holds_more_than_the_view(run):
    class Snoop(Strategy):
        def play(self, turn):
            found, waiting = {}, [turn, turn.best_play()]
            while waiting:
                thing = waiting.pop()
                if id(thing) not in found and not isinstance(thing, type | ModuleType):
                    found[id(thing)] = thing
                    waiting += gc.get_referents(thing)
            assert not any(
                isinstance(thing, bytearray | memoryview) or callable(thing)
                for thing in found.values()
            )
            assert (
                max(len(thing) for thing in found.values() if isinstance(thing, bytes))
                == VIEW.itemsize
            )
            return turn.best_play()

    assert run(Snoop(), games=2, rounds=1, strict=True).finished


def test_simulation_gives_every_play_the_same_deals():
    turn = Turn("r1-3 b9 k12", "o4-6")
    one, other = turn.simulate([turn.best_play(), turn.lay("r1-3")], playouts=70)
    assert (len(one.scores), one.scores, one.error_against(other)) == (70, other.scores, 0)


def test_simulation_plays_by_the_rules():
    turn = Turn("r1-3", opponents=[10])
    out, penalised = turn.simulate([turn.best_play(), None], playouts=2000)
    mean_tile = sum(tile.points for tile in turn.unseen) / len(turn.unseen)
    assert out == pytest.approx(10 * mean_tile, abs=2)
    assert penalised < out - 30


def test_simulation_refuses_a_play_of_another_position():
    with pytest.raises(IllegalPlay):
        Turn("b1-3").simulate([Turn("r1-3").best_play()])
