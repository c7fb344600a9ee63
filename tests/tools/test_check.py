import re
from pathlib import Path

import pytest

from tests.support.plugins import plugin


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "fields", "message"),
    [
        ("return turn.best_play(lambda _: 1 + random.Random().random())", "", "without a seed"),
        (
            "self.seen.append(1)\nreturn turn.best_play() if len(self.seen) % 7 else None",
            "seen = []",
            "state kept between games",
        ),
        (
            "return turn.best_play(lambda _: 1 + time.perf_counter_ns() % 997)",
            "",
            "does not repeat",
        ),
        ("return turn.best_play(lambda tile: 1 + hash(str(tile)) % 97)", "", "does not repeat"),
        ("return turn.lay([turn.unseen[0], *turn.rack])", "", "the rack holds"),
    ],
)
def test_check_catches(cli, body, fields, message):
    checked = cli("check", plugin("a.py", body, fields=fields))
    assert (checked.exit_code, message in checked.stdout) == (1, True), checked.stdout


@pytest.mark.slow
def test_a_fault_is_shown_with_its_position_and_traceback(cli):
    shown = cli("check", plugin("a.py", "return 1 / 0")).stdout
    assert "Turn(rack='" in shown
    assert "return 1 / 0" in shown


@pytest.mark.parametrize("name", ["My Idea", "play", "none", "idée"])
@pytest.mark.slow
def test_a_new_strategy_works_and_is_never_overwritten(cli, run, name):
    assert "tourney check" in cli("new", name).stdout
    assert run(name, strict=True).rounds["penalties"].sum() == 0
    (file := next(Path("strategies").iterdir())).write_text("# edited")
    assert (cli("new", name).exit_code, file.read_text()) == (2, "# edited")


@pytest.mark.parametrize("name", ["../up", "", "3rd", 'a"b', "test-one"])
def test_an_unusable_name_is_refused(cli, name):
    assert (cli("new", name).exit_code, list(Path().iterdir())) == (2, [])


@pytest.mark.slow
def test_many_are_checked_into_one_table_with_a_short_hint(cli):
    bodies = ["return turn.best_play()", "return 1 / 0", "return (", "return None"]
    for number, body in enumerate(bodies):
        plugin(f"class/s{number}/bot.py", body)
    done = cli("check", "class/*/bot.py", "novice")
    table = done.stdout.rpartition("Strategy ")[2]
    for row in ("s0 +passes", "s1 +has faults", "s2 +cannot play", "s3 +passes, but never lays"):
        assert re.search(row, table)
    assert table.endswith("Next: tourney league my-league -s 'class/*/bot.py' -s novice\n")
    assert done.exit_code == 1
