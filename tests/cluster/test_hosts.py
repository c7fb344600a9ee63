"""Three hosts, started with the manual's commands."""

import json
import sys
from pathlib import Path

import pandas as pd
import pytest

import tourney
from tests.support.hosts import hosts
from tests.support.plugins import plugin
from tests.support.processes import parts, wait_for

# On a host, it dawdles until the test says to hurry, and leaves a mark.
BODY = """
if (home := Path(os.environ.get("HOME"))).name.startswith("tourney-"):
    (home / "played").touch()
    if turn.number < 3 and not Path(HURRY).exists():
        time.sleep(0.1)
return turn.best_play(lambda tile: helper.BIAS + tile.points + turn.rng.random())
"""
BOT = """
import json, sys
for line in sys.stdin:
    told = json.loads(line)
    if told["type"] in ("turn", "answer"):
        answer = {"lay": told["laid"]} if "laid" in told else {"ask": "best_play"}
        print(json.dumps(answer), flush=True)
"""
FIELD = ["-s", "mine", "-s", "bot", "-s", "hoarder", "--plugins", "kit", "--rounds", 1, "--seed", 1]
COMMANDS = {
    "run": lambda out: ["run", *FIELD, "--games", 3000, "--out", out],
    "league": lambda out: [
        "league",
        out,
        *FIELD,
        "--panel",
        "mine",
        "--panel",
        "most-points",
        "--margin",
        0,
        "--max-games",
        1024,
    ],
}


@pytest.fixture(autouse=True)
def _field(_in_empty_folder):
    plugin("kit/main.py", BODY, top=f"import helper\nHURRY = {str(Path('hurry').resolve())!r}")
    Path("kit/helper.py").write_text("BIAS = 3")
    Path("bot").mkdir()
    Path("bot/bot.py").write_text(BOT)
    Path("bot/bot.toml").write_text(f"command = {json.dumps([sys.executable, 'bot.py'])}")


def start_head(host):
    return host.start_ray(
        "--head",
        "--port=6379",
        "--include-dashboard=false",
        "--num-cpus=1",
        f"--node-ip-address={host.address}",
    )


def join(host, head):
    return host.start_ray(
        f"--address={head.address}:6379", "--num-cpus=1", f"--node-ip-address={host.address}"
    )


def assert_as_without_ray(cli, kind):
    assert cli(*COMMANDS[kind]("here"), "--workers", 0).exit_code == 0
    for name in ("rounds",) if kind == "run" else ("standings", "matches"):
        pd.testing.assert_frame_equal(
            *(getattr(tourney.load(path), name) for path in ("there", "here"))
        )


@pytest.mark.parametrize("kind", COMMANDS)
def test_hosts_that_join_late_are_cut_off_and_are_killed_change_no_result(cli, kind):
    with hosts(3) as (head, second, third):
        start_head(head)
        join(second, head)
        command = head.start(
            "tourney", *COMMANDS[kind]("there"), "--address", f"{head.address}:6379"
        )

        def plays_on(host):
            (host.home / "played").unlink(missing_ok=True)
            wait_for(lambda: (host.home / "played").exists() or command.process.poll() is not None)
            assert command.process.poll() is None, command.output

        plays_on(second)
        join(third, head)
        plays_on(third)
        second.plug("down")
        wait_for(lambda: "A worker was lost" in command.output)
        second.power_off()
        second.plug("up")
        join(second, head)
        plays_on(second)
        third.plug("down")  # For too short a time to be given up.
        plays_on(head)
        third.plug("up")
        plays_on(third)
        third.power_off()
        Path("hurry").touch()
        assert command.process.wait(240) == 0, command.output
        assert not list(head.home.glob("ray/session_*/tourney-*"))
    assert_as_without_ray(cli, kind)


@pytest.mark.parametrize("kind", COMMANDS)
def test_after_the_head_is_lost_play_goes_on_through_localhost_or_auto(cli, kind):
    with hosts(2) as (head, second):
        start_head(head)
        join(second, head)
        second.start("tourney", *COMMANDS[kind]("there"), "--address", f"{head.address}:6379")
        wait_for(lambda: parts("there") or list(Path("there").glob("matches/*/results/*.parquet")))
        head.power_off()
        assert second.running[-1].process.wait(240) != 0
        print(second.running[-1].output)
        second.power_off()
        Path("hurry").touch()
        start_head(head)
        again = (
            ["resume", "there", "--address", "localhost:6379"]
            if kind == "run"
            else ["league", "there", "--address", "auto"]
        )
        head.run("tourney", *again)
    assert_as_without_ray(cli, kind)
