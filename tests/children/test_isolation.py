"""What a strategy does to its own process stays there."""

import os
import pickle
import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tourney
from tests.support import processes
from tests.support.plugins import RANDOM, plugin, rarely
from tests.support.sandbox import ISOLATIONS
from tourney import InputError, RunError, Strategy

LEAGUE = {"panel": "most-points", "rounds": 1, "seed": 1, "max_games": 16, "final": 0}
LEAGUE |= {"report": False, "progress": False}
POINTS = "return turn.best_play(lambda tile: tile.points)"
PLANNED = "sys.path.insert(0, str(Path(__file__).parent / 'lib'))\nimport planner"
NEIGHBOURS = {
    "first-planner": {"top": PLANNED, "body": "return planner.choose(turn)"},
    "second-planner": {"top": PLANNED, "body": "return planner.choose(turn)"},
    "numpy-strict": {"top": "import numpy as np\nnp.seterr(all='raise')", "body": POINTS},
    "numpy-sloppy": {"top": "import numpy as np", "body": f"1 / np.zeros(2)\n{POINTS}"},
    "patcher": {"top": "import tourney\ntourney.Turn.best_play = lambda *_, **__: None"},
    "printer": {"body": "print('rack of', len(turn.rack))\nreturn turn.best_play()"},
    "timer": {
        "top": "signal.setitimer(signal.ITIMER_REAL, 0.3)",
        "body": f"time.sleep(0.001)\n{RANDOM}",
    },
    "wanderer": {"top": "BIAS = int(open('bias.txt').read())\nos.chdir('/')", "body": POINTS},
}


def neighbours():
    for name, source in NEIGHBOURS.items():
        plugin(f"class/{name}/bot.py", **source)
    Path("class/wanderer/bias.txt").write_text("1")
    for name, choice in (("first", "turn.winning_play()"), ("second", "turn.best_play()")):
        Path(f"class/{name}-planner/lib").mkdir()
        Path(f"class/{name}-planner/lib/planner.py").write_text(f"choose = lambda turn: {choice}")


@pytest.mark.parametrize("workers", [0, pytest.param(2, marks=pytest.mark.thorough)])
@pytest.mark.slow
def test_each_neighbour_has_the_rating_that_it_has_alone(workers, capfd):
    neighbours()
    together = tourney.league(
        "all", strategies="class/*/bot.py", workers=workers, **LEAGUE
    ).standings
    assert (set(together["status"]), together["faults"].sum()) == ({"ranked"}, 0)
    for name, rating in zip(together["strategy"], together["rating"], strict=True):
        pattern = f"class/{name}*/bot.py"
        assert (
            tourney.league(name, strategies=pattern, workers=0, **LEAGUE).standings["rating"][0]
            == rating
        )
    assert Path("all/logs/printer.log").read_text().startswith("rack of")
    assert "rack of" not in "".join(capfd.readouterr())


WHOLE_API = """
self.seen += len(turn.history) + len(turn.unseen) + len(turn.melds) + turn.scores[turn.seat]
plays = list(turn.plays(3, penalised=True))
if turn.number % 9 == 0:
    turn.imagine().turn, turn.simulate(plays, 2), turn.without_table().best_play()
    return rl.play_with(turn, lambda _, mask: mask.argmax())
return turn.lay(plays[(self.seen + turn.rng.randrange(3)) % len(plays)].laid)
"""


@pytest.mark.slow
def test_every_isolation_plays_the_same_games(run):
    fields = "seen = 0\ndef round_over(self, result):\n    self.seen += result.winner"
    files = [plugin("a.py", WHOLE_API, top="from tourney import rl", fields=fields)]
    for name in ("one", "two"):
        body = f"import helper\nassert helper.NAME == self.name\n{RANDOM}"
        plugin(f"class/{name}/bot.py", body, name=name)
        Path(f"class/{name}/helper.py").write_text(f"NAME = {name!r}")
    options = {"games": 8, "players": 4, "strict": True}
    first, *others = (
        run(*files, "class/*/bot.py", "hoarder", isolation=one, **options) for one in ISOLATIONS
    )
    for other in others:
        assert other.rounds.equals(first.rounds)
        assert other.replay(7) == first.replay(7)


@pytest.mark.parametrize("isolation", ISOLATIONS)
def test_a_model_that_was_pickled_from_a_sibling_module_loads(run, isolation):
    load = "def __init__(self):\n    self.model = pickle.loads(FILE.read_bytes())"
    top = "import pickle\nFILE = Path(__file__).with_name('model.pickle')"
    plugin("kit/bot.py", "return turn.best_play(self.model.weight)", top=top, fields=load)
    Path("kit/model.py").write_text("class Model:\n    weight = lambda self, tile: tile.points")
    Path("kit/model.pickle").write_bytes(b"cmodel\nModel\n)R.")
    assert run("kit/bot.py", plugins="kit", isolation=isolation, strict=True).finished
    assert "model" not in sys.modules


def test_a_plugin_plays_in_this_process_only_on_request(run):
    def played_here(*others, **options):
        Path("pid").unlink(missing_ok=True)
        mark = f"Path({str(Path('pid').resolve())!r}).write_text(str(os.getpid()))\n{RANDOM}"
        run(plugin("a.py", mark), *others, games=2, **options)
        return int(Path("pid").read_text()) == os.getpid()

    assert not played_here("hoarder")
    assert played_here(isolation="none")
    with pytest.raises(InputError, match="none cannot enforce"):
        played_here(clock=9, isolation="none")


def test_a_death_is_followed_by_a_process_that_has_seen_the_game_so_far(run):
    mark = Path("died").resolve()
    once = f"if not Path({str(mark)!r}).exists():\n    Path({str(mark)!r}).touch(); os._exit(1)"
    body = f"self.turns += 1\nif self.turns % 5 == 0: return None\n{rarely(once)}"
    file = plugin("a.py", body, fields="turns = 0")
    survived = run(file, "random", games=100, isolation="process").rounds
    assert mark.exists()
    assert survived.equals(run(file, "random", games=100).rounds)


@pytest.mark.slow
def test_a_death_that_repeats_forfeits_as_an_exception_does(run):
    dead, raised = (
        run(plugin("a.py", rarely(deed)), "novice", games=200, rounds=1, isolation="process")
        for deed in ("os.abort()", "1 / 0")
    )
    assert dead.rounds.equals(raised.rounds)
    assert "died (Aborted) (a.py, line" in dead.faults["error"][0]
    assert "ZeroDivisionError" in (raised.path / "logs/mine.log").read_text()


def test_input_is_told_that_there_is_no_keyboard(run):
    with pytest.raises(RunError, match="no keyboard"):
        run(plugin("a.py", "input('Your move?')"), "random", games=200, isolation="process")


@pytest.mark.slow
def test_a_log_is_bounded_and_named_safely(run):
    path = run(
        f"{plugin('a.py', f'print(chr(27) + 9999 * chr(120)){chr(10)}{RANDOM}')}:label=../a:b",
        games=2,
        isolation="process",
    ).path
    for games in range(4, 30, 2):
        tourney.resume(path, games=games, workers=0, isolation="process", report=False)
    (log,) = path.glob("logs/*")
    assert (log.name, log.stat().st_size) == ("%2E.%2Fa%3Ab.log", 1_000_000)
    assert log.read_text().startswith(r"\x1bxxx")
    assert "The log is full" in log.read_text()


@pytest.mark.slow
def test_native_libraries_get_one_thread_unless_the_user_says_more(run, monkeypatch):
    file = plugin(
        "a.py", f"assert os.environ['MKL_NUM_THREADS'] == self.most\n{RANDOM}", fields="most: str"
    )
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert run(f"{file}:most=1", games=2, isolation="process", strict=True).finished
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert run(f"{file}:most=3", games=2, isolation="process", strict=True).finished


def test_an_object_that_is_too_large_is_refused_before_play(run, monkeypatch):
    class Heavy(Strategy):
        weights = np.ones(10**6)

        def play(self, turn):
            return turn.best_play()

    monkeypatch.setattr("tourney.entrants.files.MAX_BYTES", 10**6)
    with pytest.raises(InputError, match=r"strategy.pickle alone has 8,00"):
        run(Heavy(), workers=1, out="r")
    assert not Path("r").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("limit", "held"), [(64, 0), pytest.param(4096, 1500, marks=pytest.mark.thorough)]
)
def test_few_or_high_descriptors_are_nobodys_fault(run, limit, held):
    for number in range(14):
        plugin(f"class/{number}.py", f"turn.rng.seed({number})\n{RANDOM}")
    script = (
        f"import os, tourney; held = [os.dup(0) for _ in range({held})]\n"
        "tourney.run(strategies='class/*.py', games=30, rounds=2, workers=0, out='r', seed=0,"
        " report=False)"
    )
    limited = lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit))  # noqa: E731
    subprocess.run([sys.executable, "-c", script], check=True, preexec_fn=limited)
    assert tourney.load("r").rounds.equals(run("class/*.py", games=30).rounds)


# Like PyTorch, this has a thread and a lock that a forked copy of the process could never take.
THREADED = """
import threading
LOCK = threading.Lock()
def hold():
    LOCK.acquire()
def start():
    (thread := threading.Thread(target=hold)).start()
    thread.join()
def weigh(tile):
    with LOCK:
        return tile.points
"""
USES_IT = """
import threaded, tourney
threaded.start()
quiet = dict(rounds=1, report=False, progress=False, move_seconds=5)
print(tourney.compare("a.py", "most-points", max_games=40, **quiet).difference)
print(*tourney.league("l", strategies="a.py", max_games=8, workers=0, **quiet).standings["status"])
print(tourney.run(strategies="a.py", games=4, workers=1, **quiet).rounds["faults"].sum())
"""


@pytest.mark.slow
def test_a_library_with_threads_plays_from_a_script_that_has_used_it():
    Path("threaded.py").write_text(THREADED)
    Path("script.py").write_text(USES_IT)
    plugin("a.py", "return turn.best_play(threaded.weigh)", top="import threaded")
    assert subprocess.check_output([sys.executable, "script.py"], text=True).split() == [
        "0.0",
        "ranked",
        "0",
    ]


@pytest.mark.slow
def test_a_leagues_seed_is_nowhere_but_in_its_record():
    seed = 7_391_846_205_118_377_261
    search = f"""
        if not FOUND:
            FOUND.append(str(os.environ) + str(sys.argv))
            memory = open("/proc/self/mem", "rb")
            for line in open("/proc/self/maps").readlines():
                start, end = (int(one, 16) for one in line.split()[0].split("-"))
                if line.split()[1].startswith("rw"):
                    memory.seek(start)
                    DUMP.write(memory.read(end - start))
            DUMP.flush()
            print(FOUND)
        {RANDOM}
    """
    plugin("a.py", search, top=f"FOUND = []\nDUMP = open({str(Path('dump').resolve())!r}, 'ab')")
    done = processes.tourney(
        "league", "l", "-s", "a.py", "--seed", seed, "--max-games", 8, "--workers", 0
    )
    refused = processes.tourney("league", "l", "--seed", 1)
    assert (done.returncode, refused.returncode) == (0, 2)
    assert str(seed) not in done.stdout + done.stderr + refused.stderr
    forms = (str(seed).encode(), seed.to_bytes(8, "little"), pickle.dumps(seed)[-9:-1])
    files = [file for file in [*Path("l").rglob("*"), Path("dump")] if file.is_file()]
    telling = {file.name for file in files if any(form in file.read_bytes() for form in forms)}
    assert (telling, Path("dump").stat().st_size > 10**7) == (
        {"league.json", "league.json.bak"},
        True,
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("victim", "start"),
    [
        ("command", "fork"),
        pytest.param("command", "spawn", marks=pytest.mark.thorough),
        pytest.param("worker", "fork", marks=pytest.mark.thorough),
    ],
)
def test_after_kill_9_no_child_is_left_and_the_results_are_unbroken(run, victim, start):
    daemon = "subprocess.Popen(['sleep', '999'], start_new_session=True)"
    top = f"import subprocess\nHERE = Path({str(Path.cwd())!r})\n"
    top += f"print(os.getpid(), {daemon}.pid, file=open(HERE / 'pids', 'a'))"
    stall = "if (HERE / 'hold').exists():\n    (HERE / 'held').touch(); time.sleep(999)"
    file = plugin("a.py", rarely(stall), top=top)
    Path("hold").touch()
    words = ["run", "-s", file, "-s", "novice", "--games", 100, "--rounds", 2, "--out", "r"]
    words += ["--isolation", "process", "--seed", 0]
    with processes.started(
        *words, "--workers", int(victim == "worker"), TOURNEY_START=start
    ) as command:
        processes.wait_for(Path("held").exists)
        family = command.family()
        before = set(map(int, Path("pids").read_text().split()))
        Path("hold").unlink()
        workers = [one for one in family if one.name().startswith("ray::Tourney")]
        (workers[0] if victim == "worker" else command.process).kill()
        processes.wait_for(lambda: not before & {one.pid for one in command.family()}, 20)
        assert command.process.wait(120) == (0 if victim == "worker" else -9)
    resumed = tourney.resume("r", workers=0, isolation="process", report=False)
    assert resumed.rounds.equals(run(file, "novice", games=100, isolation="process").rounds)
