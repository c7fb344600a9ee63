"""Bots that are programs, as real processes."""

import json
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tourney
from tests.support.plugins import plugin
from tests.support.processes import started, wait_for
from tourney import InputError, Play, RunError, TourneyError, Turn
from tourney.players.protocol import Question, read_answer, turn_line

SOURCE = """
import json, os, subprocess, sys, time
say = lambda answer: print(json.dumps(answer), flush=True)
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "game":
        params = message["params"]
    elif message["type"] == "answer":
        say(dict(lay=message["laid"]))
    elif message["type"] == "turn":
        print("thinking hard", file=sys.stderr, flush=True)
        {}
"""
ASK = "say(dict(ask='best_play'))"


def program(folder, on_turn=ASK, more=""):
    Path(folder).mkdir()
    Path(folder, "bot.py").write_text(SOURCE.format(on_turn))
    command = [sys.executable, "-S", "bot.py", str(Path.cwd())]
    Path(folder, "bot.toml").write_text(f"command = {json.dumps(command)}\n{more}")
    return folder


def living():
    """The processes whose command names this test's folder."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            found += [process] * (str(Path.cwd()) in process.cmdline())
    return found


@pytest.fixture(autouse=True)
def _no_process_is_left(_in_empty_folder):
    yield
    wait_for(lambda: not living(), 30)


def starter(cli, language):
    if not shutil.which(tool := {"javascript": "node", "c": "cc"}[language]):
        pytest.skip(f"{tool} is not installed")
    assert cli("new", f"in-{language}", "--language", language).exit_code == 0
    return f"in-{language}"


@pytest.mark.parametrize("language", ["javascript", "c"])
@pytest.mark.parametrize(
    "rules", [{"preset": "rummy-cube"}, {"preset": "classic", "opening_turn": "continues"}]
)
@pytest.mark.slow
def test_a_new_bot_plays_exactly_as_most_points(cli, run, language, rules):
    results, twin = (
        run(name, "random", rules=rules, players=3)
        for name in (starter(cli, language), "most-points")
    )
    assert results.rounds.drop(columns="strategy").equals(twin.rounds.drop(columns="strategy"))
    assert results.replay(5)["rounds"] == twin.replay(5)["rounds"]
    assert (
        cli("replay", results.path, "--game", 5, "--rerun").stdout
        == cli("replay", results.path, "--game", 5).stdout
    )


@pytest.mark.thorough
def test_bots_play_the_same_on_ray_and_resume(cli, run):
    names = [starter(cli, language) for language in ("javascript", "c")]
    path = run(*names, "random", games=30).path
    shutil.rmtree("strategies")
    rounds = tourney.resume(path, games=120, workers=2, report=False).rounds
    assert rounds["score"].equals(
        run("most-points", "most-points", "random", games=120).rounds["score"]
    )


def test_a_bot_is_started_once_for_each_seat_and_is_told_all_that_a_turn_shows(run):
    log = Path("log").resolve()
    bot = program("bot", f"print(os.getpid(), line, end='', file=open({str(log)!r}, 'a')); {ASK}")
    results = run(bot, "hoarder", games=4)
    lines = [line.split(" ", 1) for line in log.read_text().splitlines()]
    assert len({process for process, _ in lines}) == 2
    history = []
    for seen, (_, line) in zip(results.positions("bot"), lines, strict=False):
        if seen.game == 0:
            told, known = json.loads(line), seen.turn.to_dict()
            history = history[: told["number"] - len(told["history"])] + told["history"]
            assert told | {"history": history} == {"type": "turn"} | {
                key: known[key] for key in told.keys() - {"type"}
            }


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("rules", ["rummy-cube", "classic", {"opening_turn": "continues"}])
@pytest.mark.slow
def test_a_turns_line_is_its_dict(players, rules):
    for block in range(4):
        game = tourney.Game(players, 2, rules, block=block)
        while turn := game.turn:
            expected = {"type": "turn"} | turn.to_dict()
            del expected["rules"], expected["table_in_reach"]
            written = json.dumps(expected, separators=(",", ":")) + "\n"
            assert turn_line(turn, 0)[0].decode() == written
            game.step(turn.best_play())


@pytest.mark.slow
def test_params_reach_a_bot_and_can_be_tuned():
    bot = program(
        "bot", f"{ASK} if params['keen'] == 1 else say(dict(lay=[]))", "[Params]\nkeen = 0"
    )
    found = tourney.tune(
        bot, "most-tiles", ranges=["keen=0,1"], trials=4, games=8, rounds=1, workers=0, report=False
    )
    assert (found.parameters, found.spec) == ({"keen": 1}, "bot/bot.toml:keen=1")


@pytest.mark.parametrize(
    ("on_turn", "cause"),
    [
        ("print('{hello', flush=True)", 'it wrote "{hello": this is not JSON'),
        (f"{ASK}; input(); print('hello', flush=True)", 'it wrote "hello": this is not JSON'),
        ("say(dict(lay=['r1'] * 3))", "cannot lay r1 r1 r1"),
        ("say(dict(table=[['r1', 'r2']]))", "is not a meld"),
        ("say(dict(play=[]))", 'needs "lay", "table" or "ask"'),
        ("os.write(1, b'x' * 10**6)", "at most 65,536 bytes"),
        ("os.write(1, b'{\"lay\":[]}\\n' * 2)", "had already answered"),
        (f"[({ASK}, input()) for _ in range(2000)]", "more than 1,000 questions"),
    ],
)
@pytest.mark.slow
def test_a_bad_line_is_a_fault_that_quotes_it_and_the_log(run, on_turn, cause):
    fault = run(program("bot", on_turn), "random", games=2, rounds=1).faults.iloc[0]
    assert (cause in fault.traceback, "thinking hard" in fault.traceback) == (True, True)


def test_a_banner_before_the_first_answer_goes_to_the_log(run):
    script = Path(program("bot"), "bot.py")
    script.write_text("print('> bot@1.0 start\\n[INFO] ready', flush=True)" + script.read_text())
    results = run("bot", "random", strict=True)
    assert "[INFO] ready" in (results.path / "logs/bot.log").read_text()
    assert results.rounds["score"].equals(run("most-tiles", "random").rounds["score"])


def test_a_flood_on_standard_error_blocks_nothing(run):
    assert run(
        program("bot", f"os.write(2, b'x' * 10**6); {ASK}"), "random", games=2, strict=True
    ).finished


LINGER = (
    "subprocess.Popen([sys.executable, '-S', '-c', 'import time; time.sleep(999)', sys.argv[1]])"
)


@pytest.mark.parametrize(
    ("on_turn", "message"),
    [
        ("sys.exit(7)", "exited with status 7"),
        (f"{LINGER}; os.abort()", "died (Aborted)"),
        pytest.param("os.close(1); time.sleep(999)", "closed its output", marks=pytest.mark.slow),
    ],
)
@pytest.mark.slow
def test_a_bot_that_ends_twice_in_one_turn_has_faulted(run, on_turn, message):
    results = run(program("bot", on_turn), "random", games=2, rounds=1)
    fault = results.faults.iloc[0]
    assert (message in fault.error, "thinking hard" in fault.traceback) == (True, True)
    assert set(results.rounds["end"]) == {"forfeit"}


@pytest.mark.slow
def test_a_rare_crash_forfeits_the_rounds_that_an_exception_does(run):
    bot = program(
        "bot", f"sys.exit(1) if 'j' in message['rack'][-1:] and 'r1' in message['rack'] else {ASK}"
    )
    twin = plugin(
        "a.py", "assert not {'j', 'r1'} <= set(map(str, turn.rack))\nreturn turn.best_play()"
    )
    crashed, raised = (run(one, "random", games=80).rounds for one in (bot, twin))
    assert crashed["faults"].sum() > 0
    assert crashed.drop(columns="strategy").equals(raised.drop(columns="strategy"))


@pytest.mark.slow
def test_a_bot_that_hangs_ends_a_run(run):
    with pytest.raises(RunError, match=r"(?s)bot took more than 2 s over one move.*thinking hard"):
        run(program("bot", f"{LINGER}; time.sleep(999)"), "random", move_seconds=2)


@pytest.mark.parametrize("line", ["round done", '{"lay": []}'])
@pytest.mark.parametrize("rounds", [1, 3])
def test_a_stray_line_after_a_round_is_named_as_that(run, line, rounds):
    stray = f"{ASK}\n    elif message['type'] == 'round_over':\n        print({line!r}, flush=True)"
    with pytest.raises(RunError, match=r"bot wrote a stray line.*no answer was due"):
        run(program("bot", stray), "random", rounds=rounds)


def test_a_script_that_was_saved_on_windows_plays(run):
    script = f"\ufeff#!{sys.executable} -S{SOURCE.format(ASK)}"
    Path(program("bot"), "run").write_bytes(script.replace("\n", "\r\n").encode())
    Path("bot/bot.toml").write_text('command = ["./run"]')
    assert run("bot/bot.toml", "random", strict=True).finished


def test_a_bot_that_exits_is_out_of_a_league():
    found = tourney.league(
        "l",
        strategies=[program("a", "sys.exit(7)"), program("b")],
        max_games=8,
        rounds=1,
        workers=0,
        report=False,
    )
    assert found.standings[["strategy", "status"]].to_numpy().tolist() == [
        ["b", "ranked"],
        ["a", "out"],
    ]


@pytest.mark.slow
@pytest.mark.parametrize("workers", [0, pytest.param(1, marks=pytest.mark.thorough)])
def test_no_program_outlives_a_run_that_is_killed(workers):
    mark = Path("hanging").resolve()
    bot = program("bot", f"{LINGER}; open({str(mark)!r}, 'w'); time.sleep(999)")
    with started("run", "-s", bot, "--workers", workers, "--move-seconds", 999) as command:
        wait_for(mark.exists)
        wait_for(lambda: len(living()) == 2)  # With its child.
        command.family()
        command.process.kill()
        wait_for(lambda: not living())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('command = ["no-such-program"]', 'there is no program "no-such-program"'),
        ('command = "node bot.js"', "must be a list of words"),
        ('comand = ["x"]', 'Did you mean "command"'),
        ('command = ["x"]\nbuild = ["sh", "-c", "echo oops; exit 4"]', "status 4\n.*\noops"),
        ("command = [", "not valid TOML"),
    ],
)
def test_a_mistake_in_bot_toml_is_named_before_any_game(run, content, message):
    Path(program("bot"), "bot.toml").write_text(content)
    with pytest.raises(InputError, match=f"bot.toml: .*{message}"):
        run("bot/bot.toml", out="r")
    assert not Path("r").exists()


@pytest.mark.slow
def test_check_shows_the_lines_exchanged(cli):
    shown = cli("check", program("bot"), "--lines")
    assert (
        shown.exit_code,
        '> {"type":"game"' in shown.stdout,
        '< {"ask": "best_play"}' in shown.stdout,
    ) == (0, True, True)


TILES = st.sampled_from(["r7", "j", "j=r8", "r4-7", "rbk6", "x", ""])
VALUES = st.recursive(
    st.none() | st.floats() | st.integers() | st.just("best_play") | TILES,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TILES, inner, max_size=3),
)
OBJECTS = st.dictionaries(st.sampled_from(["lay", "table", "ask", "weights", "keep"]), VALUES)


@given(
    st.binary()
    | (OBJECTS | OBJECTS.map(lambda one: one | {"ask": "best_play"})).map(
        lambda one: json.dumps(one).encode()
    )
)
@pytest.mark.slow
def test_any_line_is_a_play_a_question_or_an_error_of_ours(line):
    with suppress(TourneyError):
        assert isinstance(read_answer(line, Turn("r7 b6 k6 j", "r4-6")), Play | Question | None)
