"""From a fault or a slow strategy to the user's own line."""

import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

import tourney
from tests.support.plugins import batched, plugin
from tourney.cli.app import app

RARE = """
self.calls += 1
luck = random.random()
if luck < 0.02:
    print(f"calls={self.calls}")
    %s
return turn.best_play()
"""


def debugged(command, typed):
    words = shlex.split(command)[1:] if isinstance(command, str) else list(map(str, command))
    return CliRunner().invoke(app, words, input=typed, catch_exceptions=False)


def pasted(results):
    return results.troubles[0].detail.splitlines()[-1]


def line_of(text, file="mine.py"):
    lines = Path(file).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


@pytest.mark.parametrize("record_moves", [True, False])
def test_the_command_of_a_fault_stands_at_the_line_with_the_state_that_it_had(run, record_moves):
    mine = plugin("mine.py", RARE % 'turn.lay("r1 b2")', fields="calls: int = 0")
    results = run(mine, "hoarder", "novice", record_moves=record_moves)
    calls = re.search(r"calls=(\d+)", (results.path / "logs/mine.log").read_text())[1]
    said = debugged(pasted(results), "p f'seen {self.calls} {luck < 0.02}'\nq\n").stdout
    assert f"mine.py({line_of('turn.lay')})play()" in said
    assert f"seen {calls} True" in said


@pytest.mark.parametrize("deed", ["return 5", "os._exit(3)"])
def test_a_fault_without_a_line_stops_at_the_start_of_the_call(run, deed):
    results = run(plugin("mine.py", RARE % deed, fields="calls: int = 0"), "novice", games=4)
    said = debugged(pasted(results), "p turn.number\nq\n").stdout
    assert f"mine.py({line_of('self.calls += 1')})play()" in said
    assert f"(Pdb) {results.faults['turn'][0]}\n" in said


def test_play_many_and_round_over_are_debugged_too(run):
    body = "assert turns[0].round == 0\nreturn turns.from_menu([3] * len(turns))"
    many = run(batched("many.py", body), "novice", games=2)
    assert "play_many()" in debugged(["replay", many.path, "--game", 0, "--debug"], "q\n").stdout
    after = run(plugin("mine.py", fields="def round_over(self, result): 1 / 0"), "novice", games=2)
    assert "round_over()" in debugged(pasted(after), "q\n").stdout


def test_without_a_fault_it_stops_at_a_turn_or_says_why_not(run):
    results = run("hoarder", "most-tiles")
    asked = results.turns.query("game == 0 and round == 1 and strategy == 'hoarder' and asked")
    command = ["replay", results.path, "--game", 0, "--debug"]
    said = debugged([*command, "--round", 1, "--turn", asked["turn"].iloc[0]], "c\n").stdout
    assert re.search(r"hoarder.py\(\d+\)play.*It returns ", said, re.DOTALL)
    assert "nobody faulted" in debugged(command, "").stderr
    assert "numbered 0 to" in debugged([*command, "--turn", 999], "").stderr
    assert "go with --debug" in debugged([*command[:-1], "--turn", 1], "").stderr


@pytest.mark.slow
@pytest.mark.usefixtures("with_a_sandbox")
def test_a_sandboxed_strategy_gets_the_users_rights_only_when_that_is_said():
    mine = plugin("mine.py", "assert turn.number < 40\nreturn turn.best_play()")
    small = {"max_games": 8, "panel": "novice", "workers": 0, "progress": False}
    tourney.league("l", strategies=mine, isolation="sandbox", **small)
    command = re.search("tourney replay l .*--debug.*?(?=<)", Path("l/report.html").read_text())[0]
    assert "add --isolation none" in debugged(command, "").stderr
    assert "-> assert turn.number" in debugged(f"{command} --isolation none", "q\n").stdout


def test_an_overdue_move_shows_only_the_users_frames(run):
    with pytest.raises(tourney.RunError):
        run(plugin("mine.py", "time.sleep(99)"), "novice", move_seconds=0.2, out="o")
    frames = re.findall(r'File "(.*)"', Path("o/logs/mine.log").read_text())
    assert frames == ["mine.py"]


@pytest.mark.slow
def test_a_profile_names_each_plugins_own_functions(cli):
    for name in ("one", "two"):
        top = f"def ponder_{name}():\n    return sum(range(100_000))"
        plugin(f"{name}.py", f"ponder_{name}()\nreturn turn.best_play()", name=name, top=top)
    said = cli("check", "one.py", "two.py", "--profile").stdout
    for name in ("one", "two"):
        assert re.search(rf"ponder_{name} +{name}.py, line \d+ +1.0 +\d+%", said)
    assert "turn.best_play" in said
