"""Machines that are shared: quotas, file systems without locks, lost terminals and kills."""

import errno
import fcntl
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import tourney
from tests.support import processes
from tests.support.plugins import plugin
from tourney import InputError, machine
from tourney.store.output_folder import locked
from tourney.workers import dispatch
from tourney.workers.dispatch import Workers


@pytest.mark.parametrize(
    ("groups", "files", "granted", "cpus"),
    [
        ("0::/job/step", {"job/cpu.max": "250000 100000", "job/step/cpu.max": "max 100000"}, "", 2),
        ("3:cpu,cpuacct:/", {"cpu,cpuacct/cpu.cfs_quota_us": "300000"}, "", 3),
        ("3:cpu,cpuacct:/", {"cpu,cpuacct/cpu.cfs_quota_us": "-1"}, "", 64),
        ("0::/", {"cpu.max": "50000 100000"}, "", 1),
        ("0::/", {}, "2", 2),
    ],
)
def test_one_count_of_cpus_serves_dispatch_and_dry_runs(monkeypatch, groups, files, granted, cpus):
    for name, text in ({"own": groups, "cpu,cpuacct/cpu.cfs_period_us": "100000"} | files).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    monkeypatch.setattr(machine, "CGROUPS", Path())
    monkeypatch.setattr(machine, "OWN_CGROUPS", Path("own"))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", granted)
    assert machine.usable_cpus() == cpus
    assert Workers(None, None).seconds_for(3600) >= 3600 / cpus


@pytest.fixture(params=[errno.ENOSYS, errno.ENOLCK])
def without_flock(request, monkeypatch):
    def refuse(*_):
        raise OSError(request.param, os.strerror(request.param))

    monkeypatch.setattr(fcntl, "flock", refuse)
    monkeypatch.setattr(machine, "LEASE_SECONDS", 0.6)


@pytest.mark.usefixtures("without_flock")
def test_without_locks_there_is_still_one_writer(run):
    path = run("hoarder", "novice").path
    with locked(path), pytest.raises(InputError, match="is in use"):
        tourney.resume(path, games=40, workers=0)
    assert not (path / "kept").exists()
    assert tourney.resume(path, games=40, workers=0, report=False).finished


@pytest.mark.usefixtures("without_flock")
def test_without_locks_nobody_waits_long_for_a_dead_node():
    with machine.lock(Path("a.lock")):
        left = Path("a.lock.lease").read_text().replace(os.uname().nodename, "another-node")
    Path("a.lock.lease").write_text(left)
    with machine.lock(Path("a.lock"), wait=False):
        assert Path("a.lock.lease").read_text() != left


def test_a_ray_that_nobody_asked_for_may_fail(run, monkeypatch, caplog):
    monkeypatch.setattr(dispatch, "GLANCE_SECONDS", 0)
    monkeypatch.setattr(dispatch, "RAY_SECONDS", -1)
    monkeypatch.setattr("tourney.workers.private_ray.files_left", lambda: 30)
    monkeypatch.setattr("tourney.workers.private_ray.is_running", lambda: False)
    found = run("hoarder", "novice", games=200, workers=None)
    assert "go on in this process" in caplog.text
    assert found.rounds.equals(run("hoarder", "novice", games=200).rounds)
    with pytest.raises(tourney.RunError, match=r"Ray could not start.*ulimit -n"):
        run("hoarder", "novice", workers=2)


@pytest.mark.slow
def test_a_hang_up_saves_as_sigterm_does():
    words = ["run", "-s", "hoarder", "--games", 10**8, "--workers", 0, "--out", "r"]
    with processes.started(*words) as running:
        processes.wait_for(lambda: processes.parts("r"))
        running.process.send_signal(signal.SIGHUP)
        assert (running.process.wait(60), "games are saved" in running.output) == (130, True)


@pytest.mark.slow
def test_a_closed_pipe_does_not_cost_the_report():
    reader, writer = os.pipe()
    os.close(reader)
    words = ["run", "-s", "hoarder", "-s", "novice", "--games", "4", "--out", "r"]
    done = subprocess.run([*processes.TOURNEY, *words], stdout=writer, stderr=writer, check=False)
    os.close(writer)
    assert (done.returncode, Path("r/report.html").exists()) == (0, True)


@pytest.mark.slow
def test_a_later_command_clears_what_a_killed_one_left_and_nothing_else(monkeypatch):
    (scratch := Path("scratch").absolute()).mkdir()
    Path("w.pt").write_bytes(bytes(2 * 10**6))
    spec = plugin("a.py", fields="file: Path") + ":file=w.pt"
    words = ["run", "-s", spec, "--games", 10**8, "--workers", 0, "--out", "r"]
    with processes.started(*words, TMPDIR=str(scratch)):
        processes.wait_for(lambda: processes.parts("r"))
        left = set(scratch.iterdir())
        clear = "from tourney.machine import Scratch; Scratch().close()"
        subprocess.run(
            [sys.executable, "-c", clear], env=os.environ | {"TMPDIR": str(scratch)}, check=True
        )
        assert set(scratch.iterdir()) == left != set()
    (scratch / "tourney-of-the-user").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    machine.Scratch().close()
    assert [one.name for one in scratch.iterdir()] == ["tourney-of-the-user"]
