"""The command as a real process, with the Ray that it starts itself."""

import http.server
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path

import psutil
import pytest

import tourney
from tests.support import processes
from tests.support.plugins import RANDOM, plugin
from tests.support.processes import parts, started, wait_for

pytestmark = pytest.mark.slow


@pytest.fixture
def proxy():
    """A mock proxy on loopback that records requests, and passes none on."""
    asked = []

    class Recorder(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

        do_POST = do_PUT = do_CONNECT = do_HEAD = do_GET

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        names = {"http_proxy": address, "https_proxy": address, "no_proxy": ""}
        yield names | {name.upper(): value for name, value in names.items()}, asked
        server.shutdown()


def test_a_local_run_stays_on_loopback_asks_the_web_for_nothing_and_leaves_no_process(proxy, run):
    environment, asked = proxy
    file = plugin(
        "a.py", f"assert os.environ['HOME'] == {os.environ['HOME']!r}\nprint('chatter')\n{RANDOM}"
    )
    addresses = set()
    words = ["-s", file, "-s", "random", "--games", 20, "--workers", 2, "--strict", "--out", "r"]
    with started("run", *words, **environment) as command:
        while command.process.poll() is None:
            for process in command.family():
                with suppress(psutil.Error):
                    ends = (
                        end
                        for link in process.net_connections("inet")
                        for end in (link.laddr, link.raddr)
                        if end
                    )
                    addresses |= {end.ip.removeprefix("::ffff:") for end in ends}
            with suppress(subprocess.TimeoutExpired):
                command.process.wait(0.2)
        assert command.process.returncode == 0, command.output
        assert not command.family()
        assert 0 < command.output.count("chatter") <= 40
    assert addresses
    assert all(ip_address(address).is_loopback for address in addresses), addresses
    subprocess.run(
        [sys.executable, "-c", CONTROL],
        env=os.environ | environment,
        capture_output=True,
        check=False,
    )
    assert asked == ["http://127.0.0.1:9/control"]
    stored = tourney.load("r")
    seed = stored.manifest.config.seed
    assert stored.rounds.equals(run(file, "random", games=20, rounds=4, seed=seed).rounds)


# Shows that the mock would have seen a request.
CONTROL = "import requests; requests.get('http://127.0.0.1:9/control')"


def test_a_run_that_is_stopped_and_killed_again_and_again_ends_as_an_unbroken_one(run):
    # It dawdles in the commands, so that there are few games to play again in the end.
    body = f"time.sleep(float(os.environ.get('PAUSE', 0)))\n{RANDOM}"
    file = plugin("a.py", body)
    words = ["run", "-s", file, "-s", "most-tiles", "--games", 10**9, "--rounds", 1, "--out", "r"]
    words += ["--seed", 0]
    for stop, workers in [
        (signal.SIGINT, 2),
        (signal.SIGKILL, 1),
        (signal.SIGHUP, 1),
        (signal.SIGTERM, 0),
    ]:
        before = len(parts("r"))
        with started(*words, "--workers", workers, PAUSE="0.01") as command:
            wait_for(lambda: len(parts("r")) > before or command.process.poll() is not None)  # noqa: B023
            if stop == signal.SIGINT:
                assert "in use" in processes.tourney("resume", "r").stderr
            command.family()
            # A terminal sends its signals to the whole group.
            from_terminal = stop in (signal.SIGINT, signal.SIGHUP)
            (os.killpg if from_terminal else os.kill)(command.process.pid, stop)
            status = command.process.wait(60)
            if stop != signal.SIGKILL:
                assert (
                    status,
                    "tourney resume r" in command.output,
                    "Traceback" in command.output,
                ) == (130, True, False)
                assert not command.family()
            # After kill -9, two idle agents of Ray's take a minute to notice. Nothing that plays
            # may remain.
            wait_for(lambda: len(command.family()) <= 2)
        words = ["resume", "r"]
        plugin("a.py", "return None")
    games = tourney.load("r").summary.games + 50
    resumed = tourney.resume("r", games=games, workers=0, report=False)
    assert resumed.rounds.equals(run(plugin("a.py"), "most-tiles", games=games, rounds=1).rounds)


def test_a_stop_while_ray_is_starting_leaves_nothing_running():
    with started("run", "--games", 10**9, "--out", "r") as command:
        # The command, Ray's two servers, and its two agents, which outlive a start cut short.
        wait_for(lambda: len(command.family()) >= 5)
        command.process.terminate()
        assert command.process.wait(60) == 130
        assert command.output.endswith("games are saved. To go on: tourney resume r\n")
        assert "Traceback" not in command.output
        assert not command.family()


@pytest.mark.thorough
def test_the_library_can_start_ray_twice_in_one_script():
    Path("script.py").write_text(
        "import tourney\n"
        "class Own(tourney.Strategy):\n"
        "    def play(self, turn): return turn.best_play()\n"
        "one, two = (tourney.run(strategies=[Own(), 'random'], games=8, workers=1, seed=0, "
        "report=False) for _ in 'ab')\n"
        "print(one.rounds.equals(two.rounds))\n"
    )
    assert (
        subprocess.run(
            [sys.executable, "script.py"], capture_output=True, text=True, timeout=240
        ).stdout
        == "True\n"
    )


def test_a_strategys_printing_never_reaches_standard_output():
    file = plugin(
        "a.py", f"print('chatter'); os.write(1, b'chatter')\n{RANDOM}", top="print('chatter')"
    )
    done = processes.tourney("run", "-s", file, "--games", 2, "--workers", 0)
    assert (done.returncode, "chatter" in done.stdout, "chatter" in done.stderr) == (0, False, True)
