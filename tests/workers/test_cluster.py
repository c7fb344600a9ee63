"""A real cluster of two nodes on loopback, with token authentication."""

import shutil
import socket
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

import tourney
from tests.support import processes
from tests.support.plugins import ROOT, plugin
from tests.support.processes import parts, started, wait_for
from tourney.jit import CACHE_VARIABLE, cache_folder
from tourney.workers.private_ray import LOOPBACK, private_settings

pytestmark = pytest.mark.slow

RAY_START = [
    sys.executable, "-m", "ray.scripts.scripts", "start", "--head", "--block", "--num-cpus=1",
    "--disable-usage-stats", "--include-dashboard=false", "--object-store-memory=100000000",
    "--min-worker-port=0", "--max-worker-port=0", "--dashboard-agent-listen-port=0",
    "--no-monitor", "--include-log-monitor=false",
]  # fmt: skip
BODY = """
mark = Path(os.environ.get("NODE_MARK", os.devnull))
mark.open("a").close()
if "NODE_MARK" in os.environ and turn.number < 3 and not mark.with_name("hurry").exists():
    time.sleep(0.2)
return turn.best_play(lambda tile: weights.weigh(tile, BIAS) + turn.rng.random())
"""


def free_port():
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return probe.getsockname()[1]


@pytest.fixture
def cluster(tmp_path):
    """The address, and a function that starts a node."""
    port = free_port()
    with private_settings() as private, ExitStack() as nodes:

        def node(name, **environment):
            head = [*RAY_START, f"--node-ip-address={LOOPBACK}", f"--port={port}"]
            command = (
                head
                if name == "head"
                else [sys.executable, ROOT / "tests/support/ray_node.py", f"{LOOPBACK}:{port}"]
            )
            environment |= {
                "NODE_MARK": str(tmp_path / name),
                CACHE_VARIABLE: str(cache_folder().parent),
            }
            running = nodes.enter_context(
                started(command=command, PYTHONUNBUFFERED="1", **private, **environment)
            )
            wait_for(
                lambda: (
                    "Ray runtime started" in running.output or running.process.poll() is not None
                )
            )
            assert running.process.poll() is None, running.output
            return running

        yield f"{LOOPBACK}:{port}", node


def test_a_plugin_folder_plays_on_nodes_that_join_and_are_lost(cluster, run, tmp_path):
    address, node = cluster
    plugin(
        "kit/main.py",
        BODY,
        top="import weights\nBIAS = int(Path(__file__).with_name('bias.txt').read_text())",
    )
    Path("kit/weights.py").write_text("def weigh(tile, bias):\n    return tile.points + bias\n")
    Path("kit/bias.txt").write_text("3".ljust(20_000_000))  # So that it travels in chunks.
    expected = run("mine", "random", plugins="kit", games=120).rounds
    node("head")
    words = [
        "-s",
        "mine",
        "-s",
        "random",
        "--plugins",
        "kit",
        "--games",
        120,
        "--rounds",
        2,
        "--strict",
    ]
    with started("run", *words, "--seed", 0, "--address", address, "--out", "r") as command:
        wait_for(lambda: parts("r") or command.process.poll() is not None)
        # The second node can now get the files from nowhere but the driver's Ray.
        shutil.rmtree("kit")
        Path("r/plugins").rename("r/plugins-aside")
        second = node("second")
        wait_for(lambda: (tmp_path / "second").exists() or command.process.poll() is not None)
        second.kill_all()
        Path("hurry").touch()
        assert command.process.wait(200) == 0, command.output
        assert "A worker was lost" in command.output
    assert tourney.load("r").rounds.equals(expected)


@pytest.mark.thorough
def test_a_node_without_the_package_or_with_another_version_gets_a_clear_message(cluster, tmp_path):
    address, node = cluster
    impostor = tmp_path / "elsewhere" / "tourney" / "__init__.py"
    impostor.parent.mkdir(parents=True)
    # Loaded before anything else on the node, so that it wins over whatever the driver's sys.path
    # offers.
    (tmp_path / "elsewhere" / "sitecustomize.py").write_text(
        "import sys\ntry:\n    import tourney\nexcept ImportError:\n    sys.modules['tourney'] "
        "= None\n"
    )
    impostor.write_text("__version__ = '0.0.1'")
    node(
        "head",
        PYTHONPATH=str(tmp_path / "elsewhere"),
        PYTHONDONTWRITEBYTECODE="1",
        RAY_enable_worker_prestart="0",
    )
    for content, message in [
        ("__version__ = '0.0.1'", "has rummy-tourney 0.0.1"),
        ("raise ImportError", "cannot import rummy-tourney"),
    ]:
        impostor.write_text(content)
        done = processes.tourney("run", "duel", "--address", address)
        assert (done.returncode, message in done.stderr, "Traceback" in done.stderr) == (
            1,
            True,
            False,
        ), done.stderr


def test_an_address_where_nothing_listens_is_refused_at_once(cli):
    done = cli("run", "duel", "--address", f"{LOOPBACK}:{free_port()}")
    assert (done.exit_code, "no Ray cluster answers" in done.stderr, Path("reports").exists()) == (
        2,
        True,
        False,
    )
