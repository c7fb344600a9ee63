"""A folder proves itself."""

import html
import json
import re
import shlex
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import tourney
from tests.support.plugins import DATA, plugin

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


@pytest.mark.parametrize(
    "name",
    ["format-1", "format-1-faults", "format-2-league", "format-3-comparison", "format-3-grid"],
)
def test_folders_of_earlier_formats_verify(name):
    found = tourney.verify(DATA / name, progress=False)
    assert (found.difference, found.played) == ("", found.blocks)
    assert found.blocks > 0


def test_a_search_has_no_games_to_verify(cli):
    done = cli("verify", DATA / "format-3-tuning")
    assert (done.exit_code, "stores no games" in done.stderr) == (2, True)
