import pytest
from hypothesis import given
from hypothesis import strategies as st

from tourney import InputError, Rules, Turn, solve
from tourney.tabletop.notation import parse_melds, parse_tiles
from tourney.tabletop.tiles import TILES, spell

PIECES = [
    *"rbkoyjRJ=-,;| \n0123456789[]",
    "13",
    "red",
    "joker",
    "j=",
    "r5 r6 r7",
    "r9 b9 ",
    "–",
    "\uff15",
]
TEXTS = st.text() | st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("R5", "r5"),
        ("5r 6 b", "r5 b6"),
        ("red 5 Black 13", "r5 k13"),
        ("5 red, 6 blue", "r5 b6"),
        ("r3-7", "r3 r4 r5 r6 r7"),
        ("r3 - r5 9-10k", "r3 r4 r5 k9 k10"),
        ("y2 yellow 3 orange4", "o2 o3 o4"),
        ("J joker J=R5 joker = 5 red", "j j j=r5 j=r5"),
        ("r1r2 j 3b", "r1 r2 j b3"),
    ],
)
def test_tiles_are_read_as_people_type_them(typed, meant):
    assert spell(parse_tiles(typed)) == meant


@pytest.mark.parametrize("between", [",", ";", " | ", "\n", "\r\n"])
def test_melds_may_be_separated_in_several_ways(between):
    assert list(map(str, parse_melds(f"r3 r1 r2{between}b9 k9 o9{between}", Rules()))) == [
        "r1 r2 r3",
        "b9 k9 o9",
    ]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("r4 j r6", "r4 j=r5 r6"), ("r12 r13 j", "j=r11 r12 r13"), ("r7 b7 k7 j", "r7 b7 k7 j=o7")],
)
def test_a_bare_joker_is_inferred_where_it_can_be_only_one_tile(typed, meant):
    assert str(parse_melds(typed, Rules())[0]) == meant


def test_a_free_joker_needs_no_face_and_keeps_its_place():
    assert str(parse_melds("r5 r6 j", Rules.of("classic"))[0]) == "r5 r6 j=r7"


@pytest.mark.parametrize(
    ("table", "rack", "message"),
    [
        ("r5 r6 j", "b1", '"j=r4 r5 r6" or "r5 r6 j=r7"'),
        ("r1 r2 r4", "b1", 'table: "r1 r2 r4" is not a meld'),
        ("r1 r2", "b1", "three tiles"),
        ("r1 r2 r3", "r1 r1", "3 copies of r1"),
        ("", "j j j", "too many jokers"),
        ("", "p5", 'rack: "p5" is not a tile'),
        ("g2 g3 g4", "o5 r1 b1 k1", "four colours, not five"),
        ("r5 r6 j b1 b2 b3", "k1", "say which tile the joker is"),
        ("r1 r2 r3 b9 k9", "b1", "is not a meld"),
        ("", "r14", "from 1 to 13"),
        ("", "j=r5", "no face until it is laid"),
    ],
)
def test_a_bad_position_is_named(table, rack, message):
    with pytest.raises(InputError, match=message):
        solve(table, rack)


@given(TEXTS)
def test_any_text_is_tiles_that_print_back_or_a_clear_error(text):
    try:
        tiles = parse_tiles(text)
    except InputError:
        return
    assert parse_tiles(spell(tiles)) == tiles


@given(TEXTS, TEXTS, st.sampled_from(["rummy-cube", "classic"]))
def test_any_text_is_a_position_that_prints_back_or_a_clear_error(rack, table, rules):
    try:
        turn = Turn(rack, table, rules=rules)
    except InputError:
        return
    assert repr(eval(repr(turn))) == repr(turn)


def test_every_tile_prints_as_it_is_read():
    assert parse_tiles(spell(TILES)) == list(TILES)


@pytest.mark.parametrize(
    ("table", "rack", "laid"),
    [
        ("b2, b3, b4\nr7, k7, o7", "b5, b7, k1", "b5 b7"),
        ("o3, o4, o5", "o6", "o6"),
        ("[k2 k3 k4] [b9 r9 o9]", "k5", "k5"),
        ("(k2, k3, k4), (b9, r9, o9)", "k5", "k5"),
        ("[['b2','b3','b4'],[\"r9\",'k9','o9']]", "['b5']", "b5"),
        ("k2 k3 k4 b8 r8 o8", "k5", "k5"),
        ("k2, b8, k3, r8, k4, o8", "k5", "k5"),
        ("bko5", "r5", "r5"),
        ("b2 w b4", "b5", "b5"),
        ("g6 g7 green 8", "g9", "o9"),
    ],
)
@pytest.mark.parametrize("rules", ["rummy-cube", "classic"])
def test_positions_are_read_as_people_type_them(table, rack, laid, rules):
    assert (
        spell(solve(table, rack, rules).laid)
        == spell(Turn(rack, table, rules=rules).best_play().laid)
        == laid
    )
