import json
import shutil
import subprocess
from pathlib import Path

import pytest

import tourney
from tourney.report.content import Table
from tourney.report.numerals import signed
from tourney.report.paper import latex_table

DATA = Path(__file__).parents[1] / "data"
KINDS = ["", "-comparison", "-league", "-class", "-grid", "-tuning", "-exploit"]
AWKWARD = ["a_b%c", "[x] & $y#", "*{z}\\relax", "<|>~^ --`", "é"]


def compiled(*files):
    """The text of a document that has these tables, and no package."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("it needs pdflatex and pdftotext")
    tables = "\n\n".join(f"\\input{{{file}}}" for file in files)
    Path("p.tex").write_text(
        f"\\documentclass{{article}}\\begin{{document}}{tables}\\end{{document}}"
    )
    done = subprocess.run(["pdflatex", "-halt-on-error", "p.tex"], capture_output=True, check=False)
    assert not done.returncode, done.stdout.decode()[-600:]
    return subprocess.check_output(["pdftotext", "-layout", "p.pdf", "-"], text=True)


def test_labels_stay_text_in_latex():
    table = Table(["[Strategy]", "a_b%c", "a_b%c"], [[one, signed(-1), ""] for one in AWKWARD])
    Path("t.tex").write_text(latex_table(table), "utf-8")
    text = compiled("t.tex")
    assert all(part in text for part in ("b%c", "[x] & $y#", "*{z}\\relax", "<|>", "--", "−1.0"))


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_folder_gives_a_paper(cli, kind):
    folder = shutil.copytree(DATA / f"format-4{kind}", "f")
    before = sorted(Path("f").rglob("*"))
    assert cli("report", folder, "--paper", "paper").exit_code == 0
    assert sorted(Path("f").rglob("*")) == before
    tables = sorted(Path("paper").glob("*.tex"))
    assert tables
    assert all(one.with_suffix(".md").read_text("utf-8").startswith("|") for one in tables)
    assert next(Path("paper").glob("*.pdf")).read_bytes().startswith(b"%PDF")
    assert "Rummy Tourney" in Path("paper/methods.md").read_text("utf-8")
    assert compiled(*tables).strip()


@pytest.mark.usefixtures("blank_plots")
@pytest.mark.parametrize("kind", ["", "-league", "-grid"])
def test_the_same_games_can_be_judged_by_wins(cli, kind):
    folder = shutil.copytree(DATA / f"format-4{kind}", "f")
    found = tourney.load(folder, by="wins")
    assert (found.finished, "share of games won" in found.methods) == (True, True)
    assert "by wins" in cli("report", folder, "--by", "wins").stdout
    assert tourney.verify(folder, isolation="process", progress=False).agrees
    assert tourney.load(folder).by == "points"


def test_a_run_by_wins_is_the_same_whenever_that_is_chosen(run):
    early, late = (run("hoarder", "novice", "random", by=by) for by in ("wins", "points"))
    again = tourney.load(late.path, by="wins")
    assert (str(again), again.methods) == (str(early), early.methods)
    assert again.pairs.equals(early.pairs)


@pytest.mark.parametrize("kind", ["-comparison", "-tuning", "-exploit"])
def test_the_measure_that_decided_the_play_is_kept(kind):
    with pytest.raises(tourney.InputError, match="stays by points"):
        tourney.load(DATA / f"format-4{kind}", by="wins")


def test_an_extension_is_recorded_and_its_intervals_are_sequential(run):
    options = {"workers": 0, "report": False, "progress": False}
    whole = run("hoarder", "novice", games=80)
    longer = tourney.resume(run("hoarder", "novice", games=40).path, games=80, **options)
    assert json.loads((longer.path / "run.json").read_text())["config"]["earlier_games"] == [40]
    assert longer.rounds.equals(whole.rounds)
    assert longer.pairs["ci_low"][0] < whole.pairs["ci_low"][0]
    assert "first planned with 40 games" in longer.methods
    field = {"strategies": ["hoarder", "novice"], "vary": "jokers=2", "rounds": 2}
    tourney.grid("g", games=40, **field, **options)
    assert tourney.grid("g", games=80, **options).cell().pairs.equals(longer.pairs)
