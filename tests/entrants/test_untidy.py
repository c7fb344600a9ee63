"""Plugins as people really write them."""

import os
import shlex
import signal
from pathlib import Path

import numpy as np
import pytest

import tourney
from tests.support import processes
from tests.support.exports import POINTS, export, moodle
from tests.support.plugins import RANDOM, plugin
from tourney import InputError

FOREVER = "while True: time.sleep(0.1)"


@pytest.mark.usefixtures("impatient")
@pytest.mark.slow
def test_a_strategy_that_hangs_when_built_is_named_with_its_line(run):
    with pytest.raises(InputError, match=r"cannot be built \(a.py, line 8\): it was still running"):
        run(plugin("a.py", fields=f"def __init__(self):\n    {FOREVER}"), move_seconds=2)


@pytest.mark.parametrize(
    "body", [FOREVER, "while True:\n    try: time.sleep(9)\n    except: pass", "os.abort()"]
)
@pytest.mark.slow
def test_check_ends_whatever_a_move_does(cli, body):
    checked = cli("check", plugin("a.py", body), "--move-seconds", 1)
    assert (checked.exit_code, "(a.py, line" in checked.stdout) == (1, True)


@pytest.mark.slow
def test_ctrl_c_says_whose_line_was_running():
    mark = Path("mark").resolve()
    with processes.started(
        "run", "-s", plugin("a.py", top=f"os.mkfifo({str(mark)!r}); time.sleep(999)")
    ) as command:
        processes.wait_for(mark.exists)
        os.killpg(command.process.pid, signal.SIGINT)
        assert (command.process.wait(60), "(a.py, line 4)" in command.output) == (130, True)
        processes.wait_for(lambda: not command.family())


@pytest.mark.parametrize(
    "top",
    [
        FOREVER,
        "os._exit(0)",
        "sys.exit()",
        "class Twin(Strategy):\n    name = 'mine'\n    play = id",
    ],
)
@pytest.mark.parametrize("folder", ["strategies", "more"])
@pytest.mark.usefixtures("impatient")
@pytest.mark.slow
def test_a_file_that_is_not_entered_stops_no_run(run, caplog, top, folder):
    plugin(f"{folder}/scratch.py", top=top)
    assert run(
        "most-tiles", plugins=[folder] * (folder == "more"), move_seconds=1, games=2
    ).finished
    assert "Skipped" in caplog.text
    assert "scratch.py" in caplog.text


@pytest.mark.slow
@pytest.mark.parametrize(
    "words", [["strategies"], ["run", "-s", "mine", "--games", 2, "--workers", 0]]
)
def test_a_background_thread_does_not_keep_the_command_from_ending(words):
    plugin(
        "strategies/a.py",
        top="import threading\nthreading.Thread(target=time.sleep, args=[999]).start()",
    )
    done = processes.tourney(*words)
    assert (done.returncode, "mine" in done.stdout) == (0, True)


@pytest.mark.parametrize("entered", ["most-tiles", "mine"])
def test_a_change_of_folder_at_import_moves_nothing(run, entered):
    plugin("strategies/a.py", top="os.chdir(os.path.dirname(__file__))")
    run(entered, out="x")
    assert Path("x/run.json").exists()


@pytest.mark.slow
def test_what_a_plugin_writes_changes_no_stored_copy_and_run_bits_are_kept(run, cli):
    body = (
        "assert os.access(HERE / 'engine', os.X_OK)\n(HERE / 'debug.log').write_text('x')\n"
        f"{RANDOM}"
    )
    plugin("kit/a.py", body, top="HERE = Path(__file__).parent")
    Path("kit/engine").touch(0o755)
    path = run("mine", plugins="kit", strict=True).path
    assert cli("replay", path, "--game", 0, "--rerun").exit_code == 0
    assert tourney.resume(path, games=30, workers=0, report=False).rounds["faults"].sum() == 0
    assert not list(Path().rglob("debug.log"))


def test_our_own_output_is_no_part_of_a_plugin():
    plugin("a.py", fields="idle: bool = False")
    options = {"plugins": ".", "trials": 2, "games": 2, "rounds": 1, "workers": 0, "report": False}
    first = tourney.tune("mine", "random", out="t", **options)
    tourney.league("l", strategies="novice", max_games=8, rounds=1, workers=0, report=False)
    assert tourney.tune("mine", "random", out="t", **options) == first
    assert not Path("t/plots").exists()


@pytest.mark.parametrize("how", ["", "(frozen=True)", "(slots=True)", "(kw_only=True)"])
def test_a_dataclass_is_a_strategy_like_any_other(run, how):
    Path("a.py").write_text(
        "from dataclasses import dataclass, field\nfrom tourney import Strategy\n"
        f"@dataclass{how}\nclass Dc(Strategy):\n    joker: float = 50.0\n    other: int = 3\n"
        "    seen: list = field(default_factory=list)\n    def play(self, turn):\n"
        "        self.seen.append(turn.round)\n"
        "        assert (self.joker, self.other, sorted(self.seen)) == (5, 3, self.seen)\n"
        "        return turn.best_play()\n"
    )
    assert run("a.py:joker=5", strict=True).manifest.labels == ["dc:joker=5"]


@pytest.mark.parametrize("line", ["from .helpers import W", "from . import helpers"])
def test_a_relative_import_works_in_a_folder_and_in_a_lone_file(run, line):
    file = plugin("kit/a.py", top=line)
    Path("kit/helpers.py").write_text("W = 2")
    assert run(file, strict=True).finished
    assert run(file, plugins="kit", strict=True).finished


def test_numpy_values_are_parameters_and_options(run):
    labels = run(
        {"name": "hoarder", "danger": list(np.arange(2)), "panic": np.int8(1)}, games=np.int64(2)
    ).manifest.labels
    assert labels == ["hoarder:danger=0", "hoarder:danger=1"]
    with pytest.raises(InputError, match="cannot be stored"):
        run({"name": plugin("a.py", fields="thing: object = None"), "thing": object()})


@pytest.mark.slow
@pytest.mark.usefixtures("blank_plots")
def test_check_says_that_a_strategy_never_laid_a_tile_and_its_command_works_for_an_odd_name(cli):
    plugin("-odd name.py", "turn.best_play()", name="v2:fast,ish '$x")
    shown = cli("check", "./-odd name.py").stdout
    assert "It never laid a tile" in shown
    words = shlex.split(shown.partition("Next: tourney ")[2])
    assert cli(*words, "--games", 2, "--workers", 0, "--json").exit_code == 0


@pytest.mark.slow
def test_printed_commands_work_for_a_folder_that_begins_with_a_dash(run, cli, caplog):
    results = run(plugin("a.py", "1 / 0", name="日本語"), "random", games=2, out="-r", report=True)
    words = shlex.split(results.troubles[0].detail.splitlines()[-1])
    assert "-> 1 / 0" in cli(*words[1:]).stdout
    assert all(
        "日本語" in Path("-r", file).read_text() for file in ("report.html", "plots/standings.svg")
    )
    assert "boxes in PNG and PDF files" in caplog.text


@pytest.mark.slow
def test_a_pattern_labels_each_file_by_what_differs_and_names_all_that_are_broken(run):
    for name in ("ann", "bo"):
        plugin(f"class/{name}/bot.py", top="import helper")
        Path(f"class/{name}/helper.py").write_text(f"# {name}")
        plugin(f"flat/{name}.py")
    assert (
        run("class/*/bot.py").manifest.labels
        == run("class/*/*.py").manifest.labels
        == ["ann", "bo"]
    )
    assert run("flat/*.py").manifest.labels == ["ann", "bo"]
    for name in ("cy", "di"):
        plugin(f"class/{name}/bot.py", top="import nothing")
    with pytest.raises(
        InputError, match=r"(?s)cy/bot.py does not import.*di/bot.py does not import"
    ):
        run("class/*/bot.py")
    with pytest.raises(InputError, match="finds no strategy file"):
        run("nowhere/*.py")
    with pytest.raises(InputError, match=r"no strategy is found in class.*-s 'class/\*/bot.py'"):
        tourney.run(plugins="class")


def test_a_path_may_begin_with_a_tilde_that_is_no_users_name(run):
    Path("~w.pt").write_text("1")
    file = plugin("~old/net.py", fields="file: Path")
    for spec in (file, "~old/net.py", "~old/*.py"):
        (entrant,) = run(f"{spec}:file=~w.pt", games=2).manifest.entrants
        assert ".inputs/file/0/~w.pt" in entrant.files


def test_a_programs_parameter_that_begins_with_an_underscore_is_refused(run):
    Path("bot.toml").write_text('command = ["true"]')
    with pytest.raises(InputError, match=r'"_x" must not begin with _'):
        run("bot.toml:_x=1")


@pytest.mark.usefixtures("with_a_sandbox", "impatient")
@pytest.mark.slow
def test_odd_work_costs_one_row_and_its_reason_is_for_the_student():
    branches = "".join(f"elif x == {number}: pass\n" for number in range(7000))
    work = {
        "Deep": {"bot.py": f"{POINTS}\nx = 1\nif not x: pass\n{branches}"},
        "Hidden": {"bot.toml": 'command = ["true"]\n[params]\n_x = 1'},
        "Slow": {"bot.py": f"import time\n{FOREVER}"},
        "Sound": {"bot.py": POINTS},
    }
    small = {"max_games": 8, "rounds": 1, "final": 0, "workers": 0, "report": False}
    league = tourney.league(
        "l", submissions=export(moodle(work)), panel="novice", move_seconds=3, **small
    )
    rows = league.standings.set_index("strategy")
    assert rows.query("status == 'ranked'").index.tolist() == ["Sound"]
    assert "bot.py does not import" in rows["reason"]["Deep"]
    assert '"_x" must not begin with _' in rows["reason"]["Hidden"]
    assert rows["reason"]["Slow"].endswith("still running after 3 s.")
