import json

import pytest

from tests.support.plugins import plugin

POSITION = ["solve", "--rack", "r7 r8 k2 b9", "--table", "r4 r5 r6"]


def plays(cli, *words):
    return json.loads(cli(*POSITION, "--json", *words).stdout)["plays"]


def test_each_strategy_is_asked_with_what_it_needs_to_know(cli):
    body = "print('hm')\nreturn turn.best_play() if turn.pool_size < 90 else None"
    file = plugin("mine.py", body, name="mine")
    found = plays(cli, "--ask", "hoarder", "--ask", file, "--ask", "one-at-a-time")
    assert [one["laid"] for one in found.values()] == [[], ["r7", "r8"], ["r7"]]
    assert [one["penalty"] for one in found.values()] == [True, False, True]
    assert plays(cli, "--ask", file, "--pool", 95)["mine"]["laid"] == []
    assert plays(cli, "--ask", "hoarder", "--opponents", "9,1")["hoarder"]["rack"] == ["b9", "k2"]
    shown = cli(*POSITION, "--ask", file, "--opponents", 9, "--opponents", 12).stdout
    assert "others hold 9 and 12, and the pool has 78" in shown
    assert "mine lays 2 tiles, worth 15: r7 r8" in shown


def test_the_engine_completes_a_play_and_a_fault_is_shown(cli):
    found = plays(cli, "--ask", "hoarder", "--ask", plugin("a.py", "1 / 0"), "--rules", "must-lay")
    hoarder, faulty = found.values()
    assert (hoarder["laid"], hoarder["completed"]) == (["r7", "r8"], True)
    assert "ZeroDivisionError" in faulty["fault"]


def test_an_opening_that_goes_on_is_shown_whole(cli):
    words = ["solve", "--rack", "k10-12 r7 b1", "--table", "r4-6", "--opening", "--json"]
    done = cli(*words, "--ask", "most-tiles", "--rule", "opening_turn=continues")
    assert json.loads(done.stdout)["plays"]["most-tiles"]["rack"] == ["b1"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--opponents", "3", "--pool", "0"], "so the pool has 96"),
        (["--opponents", "few"], "is not rack sizes"),
        (["--pool", "200"], "give 0 to 98"),
    ],
)
def test_an_impossible_position_is_explained(cli, words, message):
    done = cli(*POSITION, "--ask", "hoarder", *words)
    assert (done.exit_code, message in done.stderr) == (2, True)
