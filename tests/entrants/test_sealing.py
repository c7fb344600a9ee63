"""What is scored is what was handed in."""

import hashlib
import json
import os
import shutil
import sys
from pathlib import Path

import pytest

import tourney
from tests.support import processes
from tests.support.exports import CLASS, HELPED, WEIGHTS, export, moodle, zipped
from tests.support.git import commit
from tests.support.plugins import DATA, plugin
from tourney import InputError, RunError

QUIET = {"workers": 0, "report": False, "progress": False}
LEAGUE = {"panel": "novice", "max_games": 8, "rounds": 1, "final": 0, "seed": 1, **QUIET}
SIGNED = "return turn.best_play(lambda tile: {} * tile.points)"


def net(file="net.py", fields="file: Path"):
    return plugin(file, SIGNED.format("int(self.file.open().read(2))"), name="net", fields=fields)


def write(file, text):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    Path(file).write_text(text)


def opens(results, label="mine"):
    return results.rounds.query("strategy == @label")["opened"].any()


IMPORTS = {
    "import helper": ("helper.py", "helper.SIGN"),
    "from lib.deep import values": ("lib/deep/values.py", "values.SIGN"),
    "def late():\n    from helper import SIGN\n    return SIGN": ("helper.py", "late()"),
    "from . import helper": ("helper.py", "helper.SIGN"),
    "helper = __import__('hel' + 'per')": ("helper.py", "helper.SIGN"),
    "sys.path.insert(0, {here} + '/far')\nimport helper": ("far/helper.py", "helper.SIGN"),
    "SIGN = int(open('sign.txt').read()[7:])": ("sign.txt", "SIGN"),
    "SIGN = (Path(__file__).parent / 'data' / 's.txt').read_text()": (
        "data/s.txt",
        "int(SIGN[7:])",
    ),
}


@pytest.mark.parametrize("top", IMPORTS)
@pytest.mark.slow
def test_what_a_file_needs_comes_from_its_seal_and_from_its_revision(run, top, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    needed, sign = IMPORTS[top]
    plugin("bot.py", SIGNED.format(sign), top=top.format(here=repr(str(Path.cwd()))))
    write(needed, "SIGN = 1")
    commit()
    first = run("bot.py", "random", games=4, strict=True)
    write(needed, "SIGN = -1")
    both = run("bot.py", "bot.py@HEAD", strict=True)
    assert (opens(both), opens(both, "mine@HEAD")) == (False, True)
    longer = tourney.resume(first.path, games=20, **QUIET)
    assert longer.rounds["score"].equals(run("most-points", "random").rounds["score"])


@pytest.mark.slow
def test_the_gate_sees_a_ruined_helper_under_python_m():
    plugin("bot.py", SIGNED.format("SIGN"), top="from helper import SIGN")
    write("helper.py", "SIGN = 1")
    commit()
    write("helper.py", "SIGN = -1")
    words = ["--fail-if", "worse", "--rounds", 1, "--workers", 0, "--no-effects"]
    assert processes.tourney("compare", "bot.py", "bot.py@HEAD", *words).returncode == 3


def test_what_only_the_main_guard_imports_is_no_part_of_it(run):
    write("train.py", "")
    file = plugin("bot.py", top="if __name__ == '__main__':\n    import train")
    assert list(run(file, games=2).manifest.entrants[0].files) == ["bot.py"]


@pytest.mark.parametrize(
    ("fields", "given"),
    [
        ("file: Path", ":file=w/latest.txt"),
        ("file: Path | None = None", ":file={}/w/latest.txt"),
        ("file: __import__('pydantic').FilePath", ":file=w/latest.txt"),
        ("file: Path = Path('w/latest.txt')", ""),
        ("file: Path = Path('{}') / 'w' / ('late' + 'st.txt')", ""),
    ],
)
@pytest.mark.slow
def test_a_file_that_a_parameter_names_is_stored_and_is_its_identity(run, fields, given):
    spec = net("bots/net.py", fields.format(Path.cwd())) + given.format(Path.cwd())
    write("w/latest.txt", "1")
    whole = run(spec, "random", games=8, strict=True).rounds
    half = run(spec, "random", games=4).path
    rating = tourney.league("l", strategies=spec, **LEAGUE).standings["rating"][0]
    write("w/latest.txt", "-1")
    assert tourney.resume(half, games=8, **QUIET).rounds.equals(whole)
    after = tourney.league("l", strategies=spec, **LEAGUE).standings
    assert (after["rating"][0], after["strategy"][1][-2:]) == (rating, "@2")


def test_a_missing_or_oversized_file_is_refused_by_name(run):
    with pytest.raises(InputError, match=r"net: file: there is no file gone.pt"):
        run(f"{net()}:file=gone.pt")
    with Path("huge.pt").open("wb") as file:
        file.truncate(3 * 10**9)
    with pytest.raises(InputError, match=r"huge.pt: an entrant may have .* 2.2 GB"):
        run("net.py:file=huge.pt")


@pytest.mark.parametrize("spec", ["kit", "kit/net.py"])
@pytest.mark.slow
def test_a_ladder_stores_each_checkpoint_once_and_enters_it_once(spec, monkeypatch):
    monkeypatch.setattr("tourney.entrants.files.LINKED", 10**6)
    net("kit/net.py")
    size = 1_100_000
    for count in (1, 2, 3):
        write(f"kit/saved/{count}.pt", f"{count} ".ljust(size))
        every = [f"{spec}:file=kit/saved/{one}.pt" for one in range(1, count + 1)]
        standings = tourney.league("l", strategies=every, **LEAGUE).standings
        assert (len(standings), set(standings["status"])) == (count, {"ranked"})
    stored = sum(file.stat().st_size for file in Path("l/plugins").glob("*/*"))
    assert 3 * size < stored < 3.1 * size


@pytest.mark.slow
def test_a_grid_and_a_search_seal_the_files_that_they_vary():
    net("class/ann/bot.py", "file: Path = Path('up.txt')")
    write("class/ann/up.txt", "1")
    for name, sign in (("a.txt", "1"), ("b.txt", "-1")):
        write(name, sign)
    small = {"games": 8, "rounds": 1, "seed": 1, **QUIET}
    tourney.grid("g", strategies=["class/*", "random"], vary="ann.file=a.txt,b.txt", **small)
    tuned = tourney.tune(
        f"{net()}:file=b.txt", "random", ranges="file=a.txt,b.txt", trials=5, **small
    )
    assert tuned.parameters == {"file": "a.txt"}
    write("a.txt", "-1")
    with pytest.raises(InputError, match=r"a.txt has changed"):
        tourney.grid("g", vary="ann.file=a.txt,b.txt", **QUIET)
    grid = tourney.grid("g", games=16, **QUIET)
    cells = [grid.cell(**{"ann.file": file}) for file in ("a.txt", "b.txt")]
    assert [opens(cell, "ann") for cell in cells] == [True, False]
    assert tourney.verify("g").agrees


def test_an_object_is_sealed_with_its_helpers_as_they_are_and_with_its_files(run, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    write("own_helper.py", "SIGN = -1\ndef sign():\n    return SIGN")
    write("own_late.py", "SIGN = 1")
    write("w.txt", "1")
    import own_helper

    class Mine(tourney.Strategy):
        file: Path

        def play(self, turn):
            import own_late

            sign = own_helper.sign() * own_late.SIGN * int(self.file.read_text())
            return turn.best_play(lambda tile: sign * tile.points)

    own_helper.SIGN = 1
    path = run(Mine(file=Path("w.txt")), "random", games=4).path
    del sys.modules["own_helper"]
    for name in ("own_helper.py", "own_late.py", "w.txt"):
        Path(name).unlink()
    longer = tourney.resume(path, games=20, **QUIET)
    assert longer.rounds["score"].equals(run("most-points", "random").rounds["score"])


def test_a_revision_has_its_lfs_content_or_is_refused(run):
    oid = hashlib.sha256(b"1").hexdigest()
    write("w.pt", f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize 1\n")
    net()
    commit()
    write("w.pt", "-1")
    with pytest.raises(InputError, match=r"lacks w.pt .*git lfs fetch"):
        run("net.py@HEAD:file=w.pt")
    write(f".git/lfs/objects/{oid[:2]}/{oid[2:4]}/{oid}", "1")
    assert opens(run("net.py@HEAD:file=w.pt,label=mine", strict=True))
    write("untracked.pt", "1")
    with pytest.raises(InputError, match=r'no file untracked.pt in revision "HEAD"'):
        run("net.py@HEAD:file=untracked.pt")


def reads_outside():
    write("sign.txt", "1")
    return plugin("bot.py", SIGNED.format(f"int(open({os.path.abspath('sign.txt')!r}).read())"))  # noqa: PTH100


@pytest.mark.slow
def test_a_change_outside_the_seal_stops_a_run_a_grid_and_a_search(run):
    file = reads_outside()
    write("bot.py", Path(file).read_text() + "    idle: bool = False\n")
    small = {"games": 4, "rounds": 1, "seed": 1, **QUIET}
    calls = [
        lambda: tourney.resume("r", games=40, **QUIET),
        lambda: tourney.grid("g", games=8, **QUIET),
        lambda: tourney.tune(file, "random", trials=3, out="t", **small),
    ]
    run(file, "random", out="r")
    tourney.grid("g", strategies=[file, "random"], vary="jokers=1,2", **small)
    tourney.tune(file, "random", trials=1, out="t", **small)
    write("sign.txt", "-1")
    for call in calls:
        with pytest.raises(RunError, match="mine does not play as it did"):
            call()
    assert tourney.load("r").summary.games == 20
    write("sign.txt", "1")
    assert all(call() for call in calls)


def test_in_a_league_such_an_entrant_is_out_until_its_file_is_restored():
    tourney.league("l", strategies=[reads_outside(), "random"], **LEAGUE)
    write("sign.txt", "-1")
    rows = tourney.league("l", max_games=64, **QUIET).standings.set_index("strategy")
    assert rows["status"].to_dict() == {"random": "ranked", "mine": "out"}
    assert "does not play as it did" in rows["reason"]["mine"]
    write("sign.txt", "1")
    assert set(tourney.league("l", **QUIET).standings["status"]) == {"ranked"}


@pytest.mark.slow
def test_every_command_takes_the_work_that_a_league_does(cli, run):
    Path("work.zip").write_bytes(zipped({"v2/mine.py": HELPED, "v2/weights.py": WEIGHTS}))
    assert cli("check", "work.zip").exit_code == 0
    assert run("work.zip", strict=True).manifest.labels == ["bot"]
    assert "bot lays" in cli("solve", "--rack", "r1-3", "--ask", "work.zip").stdout


def test_a_script_that_starts_a_tournament_plays_or_is_told_of_the_main_guard(run):
    start = (
        "import tourney\nresults = tourney.run(strategies=[Mine()], games=4)\nprint(results{})\n"
    )
    source = Path(plugin("a.py")).read_text()
    write("a.py", source + start.format(""))
    assert run("a.py", strict=True, out="r").finished
    assert not Path("reports").exists()
    write("a.py", source + start.format(".standings"))
    with pytest.raises(InputError, match=r"a.py, line 12\).*results.standings.*main guard"):
        run("a.py")


def test_a_folder_records_the_libraries_that_its_entrants_import(run):
    file = plugin("a.py", "import jinja2\nreturn turn.best_play()", top="import numpy")
    libraries = run(file, games=2).manifest.entrants[0].libraries
    assert {name.lower() for name in libraries} == {"jinja2", "markupsafe", "numpy"}


class TestFormat3:
    @pytest.fixture(autouse=True)
    def _originals(self, monkeypatch):
        monkeypatch.syspath_prepend(Path.cwd())
        for stored in DATA.glob("format-3-unsealed/plugins/[bn][oe]t-*/*"):
            shutil.copy(stored, ".")
        write("helper.py", "SIGN = 1\n")
        write("latest.txt", "1\n")

    def test_a_run_that_needs_the_working_tree_goes_on_while_that_is_unchanged(self):
        shutil.copytree(DATA / "format-3", "old")
        assert tourney.resume("old", games=12, **QUIET).rounds["faults"].sum() == 0
        assert json.loads(Path("old/run.json").read_text())["format_version"] == 5
        assert "--isolation process" in str(tourney.verify("old"))
        assert tourney.verify("old", isolation="process").agrees
        write("latest.txt", "-1")
        with pytest.raises(RunError, match="does not play as it did"):
            tourney.resume("old", games=18, **QUIET)

    @pytest.mark.parametrize(("sign", "versions"), [("1", 2), ("-1", 3)])
    def test_a_member_that_is_entered_again_gains_its_seal_if_it_plays_alike(self, sign, versions):
        before = tourney.load(shutil.copytree(DATA / "format-3-unsealed", Path("old"))).standings
        write("latest.txt", sign)
        after = tourney.league("old", strategies=["bot.py", "net.py:file=latest.txt"], **QUIET)
        assert len(after.standings) == versions
        assert after.standings["rating"][:2].equals(before["rating"])
        Path("helper.py").unlink()
        rows = tourney.league("old", max_games=16, **QUIET).standings.set_index("strategy")
        assert rows["games"]["bot"] == 16

    @pytest.mark.slow
    @pytest.mark.usefixtures("with_a_sandbox")
    def test_a_class_takes_its_export_again_with_no_new_version(self):
        before = tourney.load(shutil.copytree(DATA / "format-3-class", Path("old"))).standings
        after = tourney.league("old", submissions=export(moodle(CLASS)), **QUIET).standings
        assert after[["strategy", "rating"]].equals(before[["strategy", "rating"]])

    @pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="the object is Python 3.11's")
    def test_an_object_that_names_a_moved_function_plays_on(self):
        shutil.copytree(DATA / "format-3-object", "old")
        assert tourney.resume("old", games=8, **QUIET).rounds["faults"].sum() == 0
