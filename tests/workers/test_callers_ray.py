"""Play on a Ray that the caller has started, and plugins that misbehave there."""

from pathlib import Path

import pytest

import tourney
from tests.support.assignments import assignment_of
from tests.support.plugins import plugin, rarely
from tests.support.processes import wait_for
from tourney import InputError, RunError, Strategy
from tourney.workers import private_ray
from tourney.workers.backlog import Backlog
from tourney.workers.dispatch import Workers

pytestmark = [
    pytest.mark.usefixtures("shared_ray"),
    pytest.mark.xdist_group("shared-ray"),
    pytest.mark.slow,
]
FAULTS = {
    "raise ValueError('oops')": "ValueError: oops",
    "sys.exit(3)": "SystemExit: 3",
    "return turn.lay('r1 r1 r1')": "IllegalPlay: cannot lay r1 r1 r1",
    "return type(turn)('r1-13').best_play()": "is not a legal play in this turn",
    "play = turn.best_play()\nplay._packed = (-1, -1)\nreturn play": "IllegalPlay",
    "return 'r1 r2 r3'": "must return a Play or None, not str",
    "return self.play(turn) if False else self.nothing": "AttributeError",
}


@pytest.mark.parametrize("workers", [0, pytest.param(2, marks=pytest.mark.thorough)])
def test_under_pass_a_fault_lays_nothing_and_the_game_still_counts(run, workers):
    files = [
        plugin(f"p{number}.py", rarely(action), name=f"p{number}")
        for number, action in enumerate(FAULTS)
    ]
    idle = [
        plugin(f"idle/p{number}.py", rarely("return None"), name=f"p{number}")
        for number in range(len(FAULTS))
    ]
    options = {"games": 280, "rules": {"on_fault": "pass"}}
    faulty = run(*files, workers=workers, isolation="process" if workers else "none", **options)
    passing = run(*idle, isolation="none", **options)
    assert faulty.rounds.drop(columns="faults").equals(passing.rounds.drop(columns="faults"))
    assert (faulty.standings["faults"] > 0).all()
    for cause, fault in zip(
        FAULTS.values(), faulty.faults.sort_values("strategy").itertuples(), strict=True
    ):
        assert cause in fault.error
        turn = faulty.replay(fault.game)["rounds"][fault.round]["turns"][fault.turn]
        assert (turn["fault"], turn["laid"], turn["penalty"]) == (fault.error, [], True)


@pytest.mark.usefixtures("blank_plots")
def test_faults_stand_above_the_standings_with_a_traceback_and_the_command_to_debug(cli):
    shown = cli(
        "run",
        "-s",
        plugin("a.py", rarely("1 / 0")),
        "-s",
        "random",
        "--games",
        40,
        "--workers",
        0,
        "--out",
        "r",
    )
    above = shown.stdout.partition("Rank")[0]
    assert (shown.exit_code, "mine had" in above, "1 / 0" in above) == (0, True, True)
    watch = next(line for line in above.splitlines() if line.startswith("tourney replay"))
    assert "-> 1 / 0" in cli(*watch.split()[1:]).stdout
    assert "FAULT (ZeroDivisionError" in cli(*watch.split()[1:5]).stdout
    assert "Watch the first fault" in Path("r/report.html").read_text()


def test_strict_stops_at_the_first_fault_whatever_the_workers(run):
    file = plugin("a.py", rarely("1 / 0"))
    first = run(file, "random", games=200).faults.iloc[0]
    for workers in (0, 2):
        with pytest.raises(
            RunError,
            match=(
                f"mine faulted in game {first.game}, round {first['round']}, turn {first.turn}: "
                "Zero"
            ),
        ):
            run(file, "random", games=200, strict=True, workers=workers, out=f"r{workers}")
        assert tourney.load(f"r{workers}").summary.blocks == first.block


@pytest.mark.parametrize("workers", [0, pytest.param(2, marks=pytest.mark.thorough)])
def test_a_strategy_that_faults_on_most_early_moves_stops_the_run_at_once(run, workers):
    with pytest.raises(RunError, match=r"(?s)mine is broken.*NameError"):
        run(plugin("a.py", "return best_play()"), "random", games=10**9, workers=workers, out="r")
    assert tourney.load("r").summary.games < 100


@pytest.mark.parametrize("isolation", ["none", "process"])
@pytest.mark.parametrize(
    "death",
    [
        "os._exit(1)",
        pytest.param(
            "os.kill(os.getpid(), signal.SIGTERM); time.sleep(5)", marks=pytest.mark.thorough
        ),
    ],
)
def test_a_death_that_does_not_repeat_changes_no_score(run, tmp_path, death, isolation):
    mark = tmp_path / "died"
    file = plugin(
        "a.py",
        rarely(f"if not Path({str(mark)!r}).exists():\n    Path({str(mark)!r}).touch(); {death}"),
    )
    survived = run(file, "random", games=100, workers=1, isolation=isolation)
    assert mark.exists()
    assert survived.rounds.equals(run(file, "random", games=100).rounds)


@pytest.mark.parametrize(
    ("action", "workers"),
    [
        ("while True: pass", 2),
        ("import ctypes; ctypes.PyDLL(None).sleep(99)", 0),
        ("time.sleep(1.1)", 0),
    ],
)
def test_a_hang_ends_the_run_with_the_finished_blocks_kept(run, action, workers):
    twin = run(plugin("twin.py", rarely("1 / 0")), "random", games=200, seed=1)
    first = twin.faults.iloc[0]
    with pytest.raises(
        RunError, match=f"mine took more than 1 s over one move in game {first.game}\\b"
    ):
        run(
            plugin("a.py", rarely(action)),
            "random",
            games=200,
            seed=1,
            workers=workers,
            move_seconds=1,
            out="r",
        )
    assert first.block > 0
    assert tourney.load("r").rounds.equals(twin.rounds.query(f"block < {first.block}"))


def test_workers_give_the_results_of_this_process(run):
    played = [
        run(plugin("a.py"), "random", "novice", games=60, workers=workers) for workers in (0, 2)
    ]
    assert played[1].rounds.equals(played[0].rounds)
    assert played[1].replay(59) == played[0].replay(59)


def test_objects_go_to_the_callers_ray_by_value_which_is_left_running(run):
    import ray

    class Local(Strategy):
        bias: float = 1.0

        def play(self, turn):
            return turn.best_play(lambda tile: self.bias + tile.points)

    results = run(Local(bias=3), "random", workers=1)
    assert tourney.resume(results.path, games=40, workers=1, report=False).rounds.equals(
        run(Local(bias=3), "random", games=40).rounds
    )
    assert ray.is_initialized()


def test_the_verdict_of_a_comparison_does_not_depend_on_the_workers():
    here, there = (
        tourney.compare(
            "random", "most-tiles", rounds=1, margin=8, effects=False, workers=workers, report=False
        )
        for workers in (0, 2)
    )
    assert here.verdict != "undecided"
    assert (here.summary.standing, here.rounds.equals(there.rounds)) == (
        there.summary.standing,
        True,
    )


@pytest.mark.parametrize(("blocks", "asked"), [(10**9, 5), (3, 3)])
def test_it_asks_for_workers_beyond_the_cpus_but_not_beyond_the_work_and_tidies_up(blocks, asked):
    import ray

    with Workers(5, None) as workers:
        playing = workers.play([Backlog(assignment_of("random"), range(blocks))])
        next(playing)
        assert len(workers._ray._workers) == asked
        next(filter(None, playing))
    session = Path(ray._private.worker.global_worker.node.get_session_dir_path())
    wait_for(lambda: not list(session.glob("tourney-*")), 20)


def test_another_address_is_refused_and_its_own_is_not(run):
    import socket

    import ray

    with (
        socket.create_server(("127.0.0.1", 0)) as other,
        pytest.raises(InputError, match="already connected to another Ray"),
    ):
        run("random", workers=1, address=f"127.0.0.1:{other.getsockname()[1]}")
    assert private_ray.cluster_to_join(ray.get_runtime_context().gcs_address) is None


def test_a_worker_that_asks_for_no_gpu_is_shown_none(run):
    file = plugin("a.py", "turn.note(gpus=os.environ['CUDA_VISIBLE_DEVICES'] + '.')")
    assert set(run(file, "random", games=2, workers=1).notes["gpus"]) == {"."}


def test_a_large_batch_is_encoded_by_its_worker(run):
    options = {
        "games": 14_000,
        "rounds": 1,
        "rules": {"rack_size": 3, "opening_points": 0},
        "players": 4,
    }
    assert run("most-tiles", workers=2, **options).rounds.equals(
        run("most-tiles", **options).rounds
    )
