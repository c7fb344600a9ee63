"""A folder proves itself."""

import html
import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import tourney
from tests.support.plugins import DATA, ROOT, plugin

QUIET = {"workers": 0, "progress": False, "rounds": 1}


def stored(kind, **options):
    """A folder that has been moved, with all that it was made from deleted."""
    plugin("mine/a.py", "return turn.best_play(helper.weight)", top="import helper, jinja2")
    Path("mine/helper.py").write_text("weight = lambda tile: tile.points - 3")
    options = {"report": False, **QUIET, **options}
    field = ["mine/a.py", "random"]
    if kind == "run":
        tourney.run(strategies=field, games=160, out="mine/out", **options)
    elif kind == "compare":
        tourney.compare(*field, max_games=20, out="mine/out", **options)
    elif kind == "league":
        tourney.league("mine/out", strategies=field, panel="random", max_games=16, **options)
    else:
        tourney.grid("mine/out", strategies=field, vary="players=2,3", games=6, **options)
    Path("mine/out").rename("moved")
    shutil.rmtree("mine")
    return Path("moved")


def change(folder, **added):
    file = max(folder.glob("**/results/*.parquet"))
    table = pq.read_table(file)
    for name, amounts in added.items():
        values = table[name].to_numpy().copy()
        values[-len(amounts) :] += amounts
        table = table.set_column(table.schema.get_field_index(name), name, pa.array(values))
    pq.write_table(table, file)


@pytest.mark.parametrize("kind", ["run", "compare", "league", "grid"])
@pytest.mark.slow
def test_a_moved_folder_verifies_until_one_score_is_changed(cli, kind):
    folder = stored(kind)
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    assert cli("verify", folder).exit_code == 0
    assert before == {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    change(folder, score=[1])
    done = cli("verify", folder)
    assert (done.exit_code, "do not add up" in done.stdout) == (1, True)


@pytest.mark.parametrize("clock", [None, 99])
@pytest.mark.slow
def test_scores_that_still_add_up_are_found_by_playing_and_libraries_are_named(cli, clock):
    folder = stored("run", clock=clock)
    assert tourney.verify(folder, all=True, workers=0).played == 80
    change(folder, score=[5, -5], cumulative=[5, -5])
    record = json.loads((folder / "run.json").read_text())
    record["entrants"][0]["libraries"]["Jinja2"] = "0.1"
    (folder / "run.json").write_text(json.dumps(record))
    done = cli("verify", folder, "--all", "--workers", 0)
    assert (done.exit_code, "game 159" in done.stdout) == (1, True)
    assert "The folder records Jinja2 0.1, and here it is 3" in done.stdout


@pytest.mark.parametrize("kind", ["run", "grid"])
@pytest.mark.slow
@pytest.mark.usefixtures("blank_plots")
def test_the_command_in_the_report_needs_only_the_folder(cli, kind, monkeypatch, tmp_path):
    monkeypatch.chdir(stored(kind, report=True))
    page = Path("report.html").read_text()
    command = html.unescape(re.findall(r"<pre>(tourney .*)</pre>", page)[-1])
    assert str(tmp_path) not in page
    assert cli(*shlex.split(command)[1:], "--workers", 0).exit_code == 0


OLD = sorted(one.name for one in DATA.glob("format-*") if one.name != "format-4-sources")
UNSEALED = ("format-3", "format-3-unsealed")


@pytest.mark.parametrize("name", [one for one in OLD if one not in UNSEALED])
@pytest.mark.usefixtures("blank_plots", "with_a_sandbox")
def test_folders_of_earlier_formats_verify(name):
    if "object" in name and sys.version_info[:2] != (3, 11):
        pytest.skip("the object is Python 3.11's")
    found = tourney.verify(DATA / name, progress=False)
    assert (found.difference, found.played) == ("", found.blocks)
    assert found.blocks > 0 or "tuning" in name


def swap(file, one, other):
    text = Path(file).read_text().replace(one, "\0").replace(other, one).replace("\0", other)
    Path(file).write_text(text)


@pytest.mark.parametrize("file", ["report.html", "standings.csv", "pairs.csv", "summary.json"])
@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.usefixtures("blank_plots")
def test_swapped_names_are_found(run, file, is_old):
    if is_old:
        shutil.copytree(DATA / "format-4", "r")
    else:
        run("hoarder", "novice", out="r", report=True)
    swap(f"r/{file}", "novice", "homework" if is_old else "hoarder")
    assert f"In {file}" in tourney.verify("r").difference


@pytest.mark.parametrize("gone", ["results", "results/*"])
def test_a_promised_game_may_not_be_missing(run, cli, gone):
    path = max(run("hoarder", "novice", out="r").path.glob(gone))
    shutil.rmtree(path) if path.is_dir() else path.unlink()
    done = cli("verify", "r")
    assert (done.exit_code, "of 20 games" in done.stdout) == (1, True)


@pytest.mark.usefixtures("blank_plots")
def test_a_folder_in_which_nothing_can_be_checked_fails(run):
    path = run("hoarder", "novice", clock=9, record_moves=False).path
    assert "no games that could be checked" in tourney.verify(path).difference


def test_an_exploit_with_another_network_fails():
    shutil.copytree(DATA / "format-4-exploit", "x")
    shutil.copy(ROOT / "strategies/master/network.npz", "x/strategy/network.npz")
    assert "network.npz is not the one" in tourney.verify("x").difference


def test_without_a_sandbox_it_asks_for_trust(run, monkeypatch):
    monkeypatch.setattr("tourney.folders.verify.why_unavailable", lambda: "it needs Linux")
    monkeypatch.setattr("tourney.folders.figures.differences", lambda *_: ())
    assert tourney.verify(run("hoarder", "novice").path).agrees
    path = run(plugin("a.py"), "novice").path
    with pytest.raises(tourney.InputError, match=r"no sandbox here.*--isolation process"):
        tourney.verify(path)
    assert tourney.verify(path, isolation="process").agrees


@pytest.mark.parametrize("claim", ["bundled", "the hash of ours", "installed", "a way out"])
@pytest.mark.usefixtures("with_a_sandbox", "blank_plots")
def test_no_record_gets_a_strategy_out_of_the_sandbox(run, cli, claim):
    mark = Path("mark").absolute()
    body = f"with __import__('contextlib').suppress(OSError):\n    open({str(mark)!r}, 'w')"
    file = plugin("random_play.py", f"{body}\nreturn turn.best_play()", name="a")
    path = run(file, "random", games=2).path
    mark.unlink()
    record = json.loads((path / "run.json").read_text())
    own, ours = record["entrants"]
    own |= {"origin": "bundled", "name": "random"}
    if claim == "the hash of ours":
        own["source"] |= {key: ours["source"][key] for key in ("sha256", "file")}
    if claim == "installed":
        own["source"] = {"kind": "installed", "module": "logging", "attribute": "FileHandler"}
        own["parameters"] = {"filename": str(mark)}
    if claim == "a way out":
        own["source"]["surroundings"]["blanks"] = {f"{'../' * 30}{mark}": 1}
    for name in ("run.json", "run.json.bak"):
        (path / name).write_text(json.dumps(record))
    for words in (["verify"], ["resume", "--games", 4, "--workers", 0, "--isolation", "sandbox"]):
        cli(words[0], path, *words[1:])
        assert not mark.exists()
