"""What every job promises. A new one gets these tests by being listed in JOBS."""

import json
import shutil
import signal
from pathlib import Path

import pytest

import tourney
from tests.support import processes
from tests.support.plugins import plugin
from tourney.jobs import of_every_job
from tourney.report.exports import to_json
from tourney.store.output_folder import locked

# The words of each, and its record. The entrant is a.py, and the folder is out.
JOBS = {
    "run": ("run -s a.py -s hoarder --games 24 --out out", "run.json"),
    "compare": ("compare a.py novice --games 24 --out out", "run.json"),
    "league": ("league out -s a.py -s hoarder --panel novice --max-games 24", "league.json"),
    "grid": ("grid out -s a.py -s hoarder --vary jokers=1,2 --games 12", "grid.json"),
    "tune": (
        "tune a.py --against novice --range k=0:3 --trials 2 --games 8 --final-games 24 --out out",
        "trials.json",
    ),
    "exploit": ("exploit a.py --games 16 --final-games 24 --out out", "exploit.json"),
}
# It faults now and then. Some way into play, it waits for as long as a file says so.
BODY = """
    while next(MOVES) > 30 and os.path.exists({wait!r}) and os.path.exists({record!r}):
        open({waiting!r}, "w").close()
        time.sleep(0.05)
    assert turn.rng.random() > 0.03
    return turn.best_play(lambda tile: tile.points + self.k)
"""

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("blank_plots")]


def test_every_job_is_listed():
    assert {name for name, _ in of_every_job("options")} == set(JOBS)


def figures(printed):
    varying = ("out", "path", "strategy", "seconds")
    return {key: value for key, value in json.loads(printed).items() if key not in varying}


@pytest.mark.parametrize("job", JOBS)
def test_a_job_keeps_its_promises(job, cli, monkeypatch):
    text, record = JOBS[job]
    words = [*text.split(), "--rounds", 1, "--seed", 1, "--workers", 0]
    here = Path.cwd()
    names = {"wait": "wait", "waiting": "waiting", "record": f"out/{record}"}
    body = BODY.format(**{key: str(here / name) for key, name in names.items()})
    plugin("a.py", body, top="MOVES = iter(range(10**9))", fields="k: int = 0")
    monkeypatch.setattr("tourney.playing.pilot.SECONDS", 0)
    monkeypatch.setattr("tourney.playing.pilot.ENOUGH_BLOCKS", 0)

    # A dry run writes nothing.
    assert json.loads(cli(*words, "--dry-run", "--json").stdout)["games"] >= 24
    assert not Path("out").exists()

    # Faults are told beside the JSON. The folder loads, reports and verifies.
    whole = cli(*words, "--json")
    assert (whole.exit_code, "fault" in whole.stderr) == (0, True)
    assert figures(to_json(tourney.load("out").as_json())) == figures(whole.stdout)
    Path("out/report.html").unlink()
    assert (cli("report", "out").exit_code, Path("out/report.html").exists()) == (0, True)
    verified = cli("verify", "out", "--isolation", "process")
    assert verified.exit_code == 0, verified.output
    assert json.loads(cli(*words, "--dry-run", "--json").stdout)["games"] == 0

    # A second writer is refused, and a damaged record is replaced by its spare.
    with locked(Path("out")):
        assert "is in use" in cli(*words).stderr
    Path("out", record).write_text("{")
    assert figures(cli(*words, "--json").stdout) == figures(whole.stdout)

    # Without one of its parts, it does not verify.
    max(Path("out").glob("**/results/*.parquet")).unlink()
    assert cli("verify", "out", "--isolation", "process").exit_code != 0

    # It stops if its folder is deleted, and after a kill it comes to the same results.
    for is_killed in (False, True):
        shutil.rmtree("out", ignore_errors=True)
        Path("wait").touch()
        with processes.started(*words) as running:
            processes.wait_for(Path("waiting").exists)
            if is_killed:
                running.process.send_signal(signal.SIGKILL)
            else:
                # In one step, since the job may be saving a part.
                shutil.rmtree(Path("out").rename("gone"), ignore_errors=True)
            Path("wait").unlink()
            assert running.process.wait(120) == (-signal.SIGKILL if is_killed else 1)
            assert is_killed or "was deleted" in running.output
        Path("waiting").unlink()
    assert figures(cli(*words, "--json").stdout) == figures(whole.stdout)


@pytest.mark.parametrize("job", ["run", "compare"])
def test_the_same_call_gives_the_stored_results_and_any_other_is_refused(job):
    def call(other="novice", **changes):
        options = {"games": 8, "rounds": 1, "workers": 0, "out": "out", "report": False} | changes
        if job == "run":
            return tourney.run(strategies=["a.py", other], **options)
        return tourney.compare("a.py", other, **options)

    plugin("a.py")
    first = call(seed=5)
    parts = {one: one.stat().st_mtime_ns for one in processes.parts("out")}
    assert call().rounds.equals(first.rounds)
    assert parts == {one: one.stat().st_mtime_ns for one in processes.parts("out")}
    for change in ({"seed": 6}, {"games": 16}, {"rules": "classic"}, {"other": "hoarder"}):
        with pytest.raises(tourney.InputError, match="already holds a run, which differs in"):
            call(**change)
    plugin("a.py", "return None")
    with pytest.raises(tourney.InputError, match="differs in strategies"):
        call()
