"""What a worker asks Ray for, with logical GPUs, and playing where there is no Ray."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import processes
from tests.support.plugins import plugin
from tourney.workers.demand import Demand

WITHOUT_RAY = "import sys; sys.modules['ray'] = None; from tourney.cli.app import main; main()"


@pytest.mark.parametrize(
    ("demand", "count"),
    [(Demand(), 8), (Demand(3), 2), (Demand(1, 0.4), 4), (Demand(1, 4), 0), (Demand(0.5, 0, 3), 3)],
)
def test_a_node_holds_as_many_workers_as_its_scarcest_resource(demand, count):
    assert demand.fitting({"CPU": 8, "GPU": 2, "memory": 10}) == count


@pytest.mark.slow
def test_four_workers_share_two_gpus_and_each_strategy_sees_one():
    seen = Path("seen").resolve()
    seen.mkdir()
    body = f"""
        Path({str(seen)!r}, str(os.getppid())).write_text(os.environ["CUDA_VISIBLE_DEVICES"])
        time.sleep(0.1)
        return turn.best_play()
    """
    words = ["-s", plugin("a.py", body), "-s", "random", "--games", 100_000]
    words += ["--worker-gpus", 0.5, "--worker-cpus", 0.25, "--worker-memory", "100MB"]
    with processes.started("run", *words, CUDA_VISIBLE_DEVICES="3,5") as running:
        processes.wait_for(lambda: len(list(seen.iterdir())) > 3 or running.process.poll())
        running.process.terminate()
        running.process.wait()
    assert sorted(file.read_text() for file in seen.iterdir()) == ["3", "3", "5", "5"]


@pytest.mark.slow
def test_a_request_that_no_node_can_meet_is_explained(cli):
    done = cli("compare", "random", "novice", "--worker-gpus", 64)
    assert done.exit_code == 1
    assert "no Ray node can hold a worker with 1 CPU, 64 GPU. The nodes have" in done.stderr


@pytest.mark.slow
def test_without_ray_games_are_played_here_and_a_cluster_is_refused():
    def bare(*words):
        command = [
            sys.executable,
            "-c",
            WITHOUT_RAY,
            "run",
            "-s",
            "random",
            "--games",
            "40",
            *words,
        ]
        return subprocess.run(command, capture_output=True, text=True)

    done = bare()
    assert (done.returncode, "Mean score" in done.stdout) == (0, True)
    assert done.stderr.count("Ray is not installed") == 1
    done = bare("--address", "auto")
    assert (done.returncode, "needs Ray" in done.stderr) == (2, True)
