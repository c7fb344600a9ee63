"""What the driver asks of Ray, and what it makes of what goes wrong there."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import tourney
from tests.support.assignments import assignment_of
from tests.support.plugins import RANDOM, plugin
from tests.support.processes import parts, started, wait_for
from tourney.jit import CACHE_VARIABLE, cache_folder
from tourney.store.part import EncodedPart
from tourney.workers import private_ray
from tourney.workers.assignment import Batch
from tourney.workers.backlog import AHEAD, Backlog


def test_ray_client_is_refused_before_a_folder_is_made(cli):
    done = cli("run", "duel", "--address", "ray://127.0.0.1:10001")
    assert (done.exit_code, "ray job submit" in done.stderr, Path("reports").exists()) == (
        2,
        True,
        False,
    )


def test_ray_address_counts_only_inside_a_job(monkeypatch, caplog):
    monkeypatch.setattr(private_ray, "is_running", lambda: False)
    monkeypatch.setenv("RAY_ADDRESS", "127.0.0.1:6379")
    assert (private_ray.cluster_to_join(None), "add --address 127.0.0.1:6379" in caplog.text) == (
        None,
        True,
    )
    monkeypatch.setenv("RAY_JOB_CONFIG_JSON_ENV_VAR", "{}")
    assert private_ray.cluster_to_join(None) == "127.0.0.1:6379"


def test_little_waits_behind_one_slow_batch():
    backlog = Backlog(assignment_of("random"), range(10**9))
    slow, taken = backlog.take(10, 1), 0
    while blocks := backlog.take(10, 1):
        backlog.finish(blocks, Batch(EncodedPart(blocks, {}), 1.0))
        taken += 1
    assert (taken, list(backlog.in_order())) == (AHEAD * 10, [])
    backlog.give_back(slow)
    assert backlog.take(10, 1) == slow


@pytest.mark.thorough
def test_a_pause_of_the_whole_machine_is_blamed_on_nobody():
    file = plugin("a.py", f"time.sleep(0.01)\n{RANDOM}")
    with started(
        "run",
        "-s",
        file,
        "--games",
        20,
        "--rounds",
        1,
        "--workers",
        1,
        "--move-seconds",
        2,
        "--out",
        "r",
    ) as command:
        wait_for(lambda: parts("r"))
        paused = command.family()
        for number in (signal.SIGSTOP, signal.SIGCONT):
            for process in paused:
                with suppress(psutil.NoSuchProcess):
                    process.send_signal(number)
            time.sleep(3 * (number == signal.SIGSTOP))
        assert command.process.wait(120) == 0, command.output


@pytest.mark.thorough
def test_rays_reason_is_given_when_it_kills_a_worker_for_memory():
    """With a threshold of nothing, Ray takes every worker for one that uses too much."""
    file = plugin("a.py", "time.sleep(2)")
    limits = {"RAY_memory_usage_threshold": "0.001", "RAY_memory_monitor_refresh_ms": "6000"}
    with started("run", "-s", file, "--workers", 1, "--move-seconds", 99, **limits) as command:
        wait_for(lambda: "memory" in command.output or command.process.poll() is not None)
        assert "Ray says" in command.output
        assert "memory" in command.output


@pytest.mark.slow
def test_an_empty_file_in_the_cache_is_compiled_again():
    copy = shutil.copytree(
        cache_folder(), Path("cache", cache_folder().name), ignore=shutil.ignore_patterns("bots")
    )
    for pattern in ("*.deal-*.nbc", "*.write_melds-*.nbi"):
        next(copy.rglob(pattern)).write_bytes(b"")
    words = [sys.executable, "-m", "tourney", "solve", "--rack", "r1-3"]
    done = subprocess.run(
        words, env=os.environ | {CACHE_VARIABLE: "cache"}, capture_output=True, text=True
    )
    assert (done.returncode, "Lay 3 tiles" in done.stdout) == (0, True), done.stderr


def test_an_unexpected_end_of_input_is_not_taken_for_an_abort(cli, monkeypatch):
    def cut_short(*_):
        raise EOFError

    monkeypatch.setattr(tourney, "solve", cut_short, raising=False)
    done = cli("solve", "--rack", "r1")
    assert (done.exit_code, "ended too soon" in done.stderr) == (1, True)
