"""Where two strategies part ways."""

import pytest

import tourney
from tests.support.plugins import plugin
from tourney import Turn

QUIET = {"workers": 0, "report": False, "progress": False, "max_games": 120, "rounds": 2}
QUIET |= {"effects": False}


@pytest.mark.parametrize("field", [[], ["most-tiles"], ["score-aware:lead=0", "random"]])
@pytest.mark.parametrize("rules", ["rummy-cube", "classic"])
@pytest.mark.slow
def test_the_disagreements_add_up_and_a_joker_saver_parts_over_jokers(field, rules):
    found = tourney.compare("joker-saver", "most-points", field=field, rules=rules, **QUIET)
    rows = found.disagreements
    assert rows["difference"].sum() / found.summary.blocks == pytest.approx(found.difference)
    assert found.kinds["difference"].sum() == pytest.approx(found.difference)
    own = rows[rows["kind"] != "the field parts first"]
    assert (own["kind"] == "keeping a joker").mean() > 0.95
    assert (len(own) < len(rows)) == (len(field) == 2)
    asked = {
        (seen.game, seen.turn.round, seen.turn.number): seen
        for seen in found.positions("joker-saver")
    }
    for row in own[:20].itertuples():
        seen = asked[row.a_game, row.round, row.turn]
        assert (eval(row.position, {"Turn": Turn}).to_dict(), row.a_play) == (
            seen.turn.to_dict(),
            str(seen.play or ""),
        )


@pytest.mark.parametrize(
    ("flaw", "kind"),
    [
        ("if turn.opening and turn.number < 40: return None", "opening or waiting"),
        ("if not turn.opening and turn.rng.random() < 0.3: return None", "holding back"),
        (
            "left = set(turn.rack) - set(turn.best_play().laid) - {turn.rack[-1]}\nreturn "
            "turn.best_play(keep=left, joker_face=lambda face: face.code)",
            "another joker face",
        ),
        ("if turn.number > 20: 1 / 0", "a fault"),
    ],
)
@pytest.mark.slow
def test_a_planted_flaw_is_the_largest_kind(flaw, kind):
    found = tourney.compare(
        plugin("a.py", f"{flaw}\nreturn turn.best_play()"), "most-tiles", **QUIET
    )
    assert found.kinds["kind"][0] == kind


def test_play_on_an_empty_pool_is_a_kind():
    never = plugin("a.py", "return None", name="a")
    late = plugin("b.py", "return None if turn.pool_size else turn.best_play()", name="b")
    found = tourney.compare(never, late, **QUIET | {"max_games": 8})
    assert found.kinds["kind"][0] == "play on an empty pool"
