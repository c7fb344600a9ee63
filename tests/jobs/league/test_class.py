"""From a course site's export to marks, feedback and a public board."""

import io
import stat
import tarfile
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import tourney
from tests.support.browser import opened
from tests.support.exports import BOT, CLASS, POINTS, canvas, classroom, export, moodle, zipped

SMALL = {"workers": 0, "progress": False, "rounds": 1, "max_games": 8, "final": 0}
SMALL |= {"panel": ["hoarder", "novice"]}
SEED = 1234567890123
pytestmark = pytest.mark.usefixtures("with_a_sandbox")


def marked(files, path="class.zip", **options):
    tourney.league("l", submissions=export(files, path), **SMALL | {"report": False} | options)
    return pd.read_csv("l/marks.csv", keep_default_na=False).set_index("student")


@pytest.mark.parametrize(
    ("layout", "path"),
    [(moodle, "a.zip"), (canvas, "a.zip"), (classroom, "a")]
    + [pytest.param(one, "a", marks=pytest.mark.slow) for one in (moodle, canvas)],
)
@pytest.mark.slow
def test_every_student_gets_a_row(layout, path):
    marks = marked(layout(CLASS), path).sort_index()
    assert marks["status"].to_dict() == dict.fromkeys(CLASS, "ranked") | {"Flo": "out"}
    assert marks["rating"][:4].nunique() == 1
    assert "no strategy in essay.pdf" in marks["reason"]["Flo"]
    assert tourney.load("l").identical == [["Ana", "Bo", "Cy", "Di"]]


@pytest.mark.slow
def test_names_stay_as_they_are_and_namesakes_get_their_numbers():
    names = ["Zoë Ñu, Jr", "=1+1", "Sam Lee", "Sam Lee", "CON"]
    marks = marked(moodle([(name, {"bot.py": POINTS}) for name in names]), report=True)
    assert set(marks.index) == {"Zoë Ñu, Jr", "'=1+1", "Sam Lee (4702)", "Sam Lee (4703)", "CON"}
    assert Path("l/marks.csv").read_bytes().startswith(b"\xef\xbb\xbfstudent,players,status,")
    assert len(list(Path("l/feedback").iterdir())) == 5


@pytest.mark.slow
def test_a_newer_export_plays_only_what_has_changed():
    def played():
        return {path: path.stat().st_mtime_ns for path in Path("l/matches").rglob("*.parquet")}

    work = {name: CLASS[name] for name in ("Ana", "Cy", "Flo")}
    before = marked(moodle(work))
    parts = played()
    assert marked(moodle(work, first=9000)).drop(columns="id").equals(before.drop(columns="id"))
    assert played() == parts
    work["Ana"] = {"bot.py": BOT.format("return None")}
    work["Late"] = {"bot.py": BOT.format("return turn.best_play()")}
    after = marked(moodle(work))
    assert sorted(after.index) == ["Ana", "Cy", "Flo", "Late"]
    assert after["rating"]["Cy"] == before["rating"]["Cy"] != after["rating"]["Ana"]
    assert parts.items() <= played().items()
    assert len(played()) == 2 * len(parts)
    standings = tourney.load("l").standings.query("student == 'Ana'")
    assert standings.set_index("strategy")["current"].to_dict() == {"Ana": False, "Ana@2": True}


def linked_zip():
    link = zipfile.ZipInfo("bot.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    return zipped({link: "../secret"})


def linked_tar():
    link = tarfile.TarInfo("bot.py")
    link.type = tarfile.SYMTYPE
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(link)
    return packed.getvalue()


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)} if depth else {"bot.py": POINTS})


def test_each_bad_piece_of_work_costs_one_row_and_no_more(tmp_path):
    bad = {
        "leads out": {"a.zip": zipped({"../../escaped.py": POINTS})},
        "out of its archive": {"a.zip": zipped({f"{tmp_path}/escaped.py": POINTS})},
        "is a link": {"a.zip": linked_zip()},
        "not followed": {"a.tar.gz": linked_tar()},
        "times its size": {"a.zip": zipped({"bot.py": POINTS, "data": bytes(20_000_000)})},
        "within each other": {"a.zip": nested(9)},
        "folders deep": {"a/" * 40 + "bot.py": POINTS},
        "2,000 files": {"a.zip": zipped({f"{number}.py": "" for number in range(2001)})},
        "cannot be read": {"a.zip": "no zip"},
        "Bot in a.py, Bot in b.py": {"a.py": POINTS, "b.py": BOT.format("return None")},
        "SyntaxError": {"bot.py": "def ("},
    }
    marks = marked(moodle(bad | {"Sound": {"bot.py": POINTS, "old.py": BOT.format("1 / 0")}}))
    assert [cause for cause in bad if cause not in marks["reason"][cause]] == []
    assert marks.query("status == 'ranked'").index.tolist() == ["Sound"]
    assert not list(tmp_path.parent.rglob("escaped.py"))


def test_a_student_finds_their_entry_and_nothing_that_is_not_theirs(browser, tmp_path):
    chatty = (
        "print('secret of Gil')\n        assert turn.number < 40\n        return turn.best_play()"
    )
    work = {"Gil <i>": {"bot.py": BOT.format(chatty)}, "Bo": CLASS["Bo"], "Flo": CLASS["Flo"]}
    work |= {f"S{number}": CLASS["Bo"] for number in range(4)}
    marked(moodle(work), seed=SEED, publish="site", report=True)
    pages = {path: path.read_text(encoding="utf-8") for path in Path().glob("[ls]*/**/*.html")}
    assert [
        path for path, page in pages.items() if str(SEED) in page or str(tmp_path) in page
    ] == []
    assert [path.parent.name for path, page in pages.items() if "secret of" in page] == ["feedback"]
    for width in (390, 1280):
        read_as_gil(browser, width)


def read_as_gil(browser, width):
    with opened(browser, Path("site/index.html"), width, within=Path("site")) as page:
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        board = page.locator(".sheet").first
        assert board.locator("tr", has_text="Flo").text_content().strip() == "outFlo"
        board.locator("tr", has_text="Gil <").locator("a").click()
        page.click("text=Against hoarder")
        page.wait_for_selector(".rack .tile")
        shown = page.evaluate("games[0].rounds[0].racks[0].split(' ')")
    rated = tourney.load("l")
    for opponent in ("hoarder", "novice"):
        for game in range(4):
            racks = rated.replay("Gil <i>", opponent, game)["rounds"][0]["racks"]
            assert sorted(shown) not in map(sorted, racks)
    with opened(browser, next(Path("l/feedback").glob("Gil*")), width) as page:
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        for words in ("AssertionError", "Position: Turn(", "secret of Gil", "It thinks for"):
            assert words in page.text_content("main")


def test_a_pattern_that_ends_in_a_star_takes_folders_and_files_and_names_the_rest(caplog):
    files = {"a/deep/x.py": POINTS, "b.py": POINTS, "c.zip": zipped({"bot.py": POINTS})}
    export(files | {"d/bot.py": POINTS}, "class")
    options = SMALL | {"report": False}
    found = tourney.league("l", strategies=["class/*"], **options).standings
    assert sorted(found.query("status == 'ranked'")["strategy"]) == ["a", "b", "c", "d"]
    tourney.league("m", strategies=["class/*/bot.py"], **options)
    assert "finds no strategy in these: a, c.zip" in caplog.text
