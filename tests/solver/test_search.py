import json
import random
import re
import shutil

import pytest

from tests.support.plugins import DATA
from tests.support.reference import best_weight, check_solution, in_rack, random_position, words
from tourney import Rules, Turn, solve
from tourney.jit import PACKAGE, fingerprint
from tourney.solver.rearrangement import rearrange
from tourney.tabletop.notation import parse_melds, parse_tiles

POSITIONS = [json.loads(line) for line in (DATA / "positions.jsonl").read_text().splitlines()]
BOTH = ("rummy-cube", "classic")


def test_every_recorded_position_gets_both_exact_answers():
    assert len(POSITIONS) == 758
    for given in POSITIONS:
        asked = {key: given[key] for key in ("table", "rack", "rules", "opening")}
        tiles, points = solve(**asked), solve(**asked, maximize="points")
        assert (len(tiles.laid), points.points) == (given["most_tiles"], given["most_points"]), (
            given
        )
        table = given["table"].replace(",", "").split()
        for best in (tiles, points):
            check_solution(
                table, given["rack"].split(), best.laid, best.table, given["rules"] == "classic"
            )


TRAPS = {
    "the joker counts towards the thirty": (BOTH, True, "", "r11 o11 j", 3),
    "melds add up": (BOTH, True, "", "r1 r2 r3 r4 b12 b13 j", 7),
    "a long run may be worth too little": (BOTH, True, "", "r1 r2 r4 r5 b13 k13 j", 3),
    "the table is out of reach in an opening": (BOTH, True, "b4 b5 b6", "r12 k12 o12 b7", 3),
    "the same meld twice": (BOTH, False, "", "r8 b8 o8 r8 b8 o8", 6),
    "two jokers in one meld": (BOTH, False, "", "b6 j j", 3),
    "no wrapping": (BOTH, False, "r11 r12 r13", "r1 r2", 0),
    "a fixed joker has a colour": (BOTH[:1], False, "b7 o7 j=r7", "r7", 0),
    "a free joker changes colour": (BOTH[1:], False, "b7 o7 j=r7", "r7", 1),
    "a fixed joker is not swapped out": (BOTH[:1], False, "o8 o9 j=o10", "o10 b2 b3", 0),
    "a free joker is used again": (BOTH[1:], False, "o8 o9 j=o10", "o10 b2 b3", 3),
    "three runs of one colour cross": (BOTH[:1], False, "r3 r4 r5, r4 j=r5 r6, r5 r6 r7", "r8", 1),
    "a free joker must still have a place": (BOTH, False, "r7 b7 k7 j=o7", "o7", 0),
    "a full group has no room for a joker": (BOTH, False, "r7 b7 k7 o7", "j", 0),
    "a full run is split for a joker": (BOTH, False, "r1-13", "j j", 2),
}


@pytest.mark.parametrize("trap", TRAPS)
def test_trap(trap):
    presets, opening, table, rack, most = TRAPS[trap]
    for rules in presets:
        assert len(solve(table, rack, rules, opening).laid) == most


@pytest.mark.parametrize("seed", range(240))
def test_random_weights_agree_with_an_integer_program(seed):
    rng = random.Random(seed)
    rules, points = rng.choice(BOTH), rng.choice([0, 0, 0, 12, 30, 60])
    table, rack = random_position(
        rng,
        rng.randrange(9) * (not points),
        rng.randint(1, 22),
        rng.randrange(3),
        rng.choice([5, 8, 13]),
    )
    draw = rng.choice(
        [lambda: rng.randint(-4, 9), lambda: rng.uniform(-1, 2), lambda: rng.randint(0, 2)]
    )
    weights = {tile: draw() for tile in rack}
    turn = Turn(
        rack, table, opening=bool(points), rules={"preset": rules, "opening_points": points}
    )
    ranking = rng.choice([None, lambda face: rng.random()])
    play = turn.best_play(lambda tile: weights[str(tile)], joker_face=ranking)
    flat = [tile for meld in table for tile in meld]
    total = sum(weights[in_rack(tile)] for tile in words(play.laid)) if play else 0
    assert total == pytest.approx(
        best_weight(flat, rack, weights, rules == "classic", points), abs=1e-5
    )
    if play:
        check_solution(flat, rack, play.laid, play.table, rules == "classic")
        assert sum(tile.number for tile in play.laid) >= points


@pytest.mark.parametrize("seed", range(24))
def test_a_huge_rack_with_weights_of_both_signs_is_exact(seed):
    rng, rules, opening = random.Random(seed), BOTH[seed % 2], seed % 3 == 0
    table, rack = random_position(rng, 0 if opening else seed % 5, rng.randint(28, 90), 2)
    lowest = rng.choice([-3, -1, -0.3, 0])
    weights = {tile: rng.uniform(lowest, 1) for tile in rack}
    play = Turn(rack, table, rules=rules, opening=opening).best_play(
        lambda tile: weights[str(tile)]
    )
    flat = [tile for meld in table for tile in meld]
    best = best_weight(flat, rack, weights, rules == "classic", 30 * opening)
    assert sum(
        weights[in_rack(tile)] for tile in words(play.laid if play else ())
    ) == pytest.approx(best, abs=1e-5)


def test_the_winning_play_is_the_best_one_exactly_when_the_whole_rack_can_be_laid():
    outcomes = set()
    for seed in range(40):
        rng, rules = random.Random(seed), BOTH[seed % 2]
        table, rack = random_position(rng, seed % 4, rng.choice([3, 40, 75, 90]), seed % 3)
        turn, flat = Turn(rack, table, rules=rules), [tile for meld in table for tile in meld]
        possible = best_weight(flat, rack, None, rules == "classic") > len(rack) - 0.5
        assert turn.winning_play() == (turn.best_play() if possible else None)
        outcomes.add(possible)
    assert outcomes == {True, False}


@pytest.mark.parametrize("seed", range(60))
def test_ties_follow_the_documented_order(seed):
    rng = random.Random(seed)
    table, rack = random_position(rng, 2, 7, seed % 2, top=5)
    turn, weights = Turn(rack, table), {tile: rng.choice([0, 0.1, 0.2, 0.3]) for tile in rack}

    def merit(play):
        laid = [in_rack(tile) for tile in words(play.laid)]
        order = [laid.count(tile) for tile in words(sorted(set(turn.rack)))]
        faces = [-tile.face.code for tile in play.laid if tile.is_joker]
        return round(sum(weights[tile] for tile in laid), 9), len(laid), order, faces

    expected = max(
        (play for play in turn.plays(None, penalised=True) if merit(play)[0] > 0),
        key=merit,
        default=None,
    )
    assert turn.best_play(lambda tile: weights[str(tile)]) == expected


def test_a_strategy_can_prefer_a_face_for_the_joker():
    turn = Turn("r5 r6 j")
    assert str(turn.best_play(joker_face=lambda face: face.number)) == "r5 r6 j=r7"
    assert str(turn.best_play(joker_face=lambda face: -face.number)) == "j=r4 r5 r6"


def test_a_preferred_face_outranks_the_order_of_tiles_but_not_the_weight():
    prefers_black = {"joker_face": lambda face: (face.colour == "black") + face.number / 100}
    assert str(Turn("r1 r2 k8 k9 j").best_play(**prefers_black)) == "k8 k9 j=k10"
    assert str(Turn("r1 r2 r4 k8 k9 j").best_play(**prefers_black)) == "r1 r2 j=r3 r4"


def test_an_enormous_negative_weight_leaves_the_others_their_precision():
    play = Turn("r1 r2 r3 j").best_play(lambda tile: -1e300 if tile.is_joker else 1e-9)
    assert str(play) == "r1 r2 r3"


@pytest.mark.parametrize(
    ("weight", "error"), [(float("nan"), ValueError), (float("inf"), ValueError), (None, TypeError)]
)
def test_a_weight_that_is_no_finite_number_is_refused(weight, error):
    with pytest.raises(error, match="weight must"):
        Turn("r1 r2 r3").best_play(lambda _: weight)


def test_the_arrangement_depends_on_the_tiles_alone():
    assert Turn("j", "r1-3, b1-3, k1-3").melds == Turn("o9", "r3 b3 k3, r1 b1 k1, r2 b2 k2").melds


def test_a_solution_leaves_alone_the_melds_that_it_need_not_touch():
    best = solve("r3 b3 k3, o7-9, r1 b1 k1, r2 b2 k2", "o10")
    assert list(map(str, best.table)) == ["r3 b3 k3", "o7 o8 o9 o10", "r1 b1 k1", "r2 b2 k2"]


def test_the_fingerprint_covers_every_file_with_compiled_code(tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / "tourney")
    files = [
        file
        for file in copy.rglob("*.py")
        if re.search(r"@compiled|as_record\(", file.read_text("utf-8"))
    ]
    assert len(files) > 10
    for file in files:
        before = fingerprint(copy)
        file.write_bytes(file.read_bytes() + b"\n")
        assert fingerprint(copy) != before, file


@pytest.mark.parametrize(
    "file", ["solver/lanes.py", "engine/kernel/scoring.py", "tabletop/tiles.py"]
)
def test_editing_any_callee_changes_the_cache_folder(tmp_path, file):
    copy = shutil.copytree(PACKAGE, tmp_path / "tourney")
    before = fingerprint(copy)
    (copy / file).write_text((copy / file).read_text() + "\n")
    assert fingerprint(copy) != before


def test_a_free_joker_is_named_as_the_table_shows_it():
    rules = Rules.of("classic")
    table, laid = parse_melds("b10 b11 j=b12, k7 r7 o7", rules), parse_tiles("j=b12 k6 k8 k9")
    after = rearrange(table, laid, rules)
    assert (words(after.laid), after.renamed, after.table[:2]) == (
        ["k6", "j=k7", "k8", "k9"],
        [],
        table,
    )
    freed = rearrange(table, parse_tiles("b12 k1 k2"), rules)
    assert [words(faces) for faces in freed.renamed] == [["j=b12", "j=k3"]]
