"""A class over several exports."""

import csv
from pathlib import Path

import pandas as pd
import pytest

import tourney
from tests.support.exports import BOT, HELPED, POINTS, WEIGHTS, export, moodle
from tourney import InputError

SMALL = {"workers": 0, "progress": False, "report": False, "rounds": 1, "max_games": 4, "final": 0}
SMALL |= {"panel": "novice"}
GOOD = {"bot.py": POINTS}
IDLE = {"bot.py": BOT.format("return None")}
pytestmark = pytest.mark.usefixtures("with_a_sandbox")


def marked(files, **options):
    tourney.league("l", submissions=export(files), **SMALL | options)
    return pd.read_csv("l/marks.csv", dtype={"id": str}).set_index("id")


def test_after_blind_marking_each_student_has_one_row_under_their_name(caplog):
    blind = marked(moodle([("Participant", GOOD), ("Participant", IDLE)]))
    assert blind["student"].tolist() == ["Participant (4700)", "Participant (4701)"]
    named = marked(moodle([("Ann", GOOD), ("Bo", IDLE)]), max_games=8, report=True)
    assert named["student"].to_dict() == {"4700": "Ann", "4701": "Bo"}
    assert "read as Moodle. Students: 0 new, 0 changed, 2 unchanged, 0 missing" in caplog.text
    assert tourney.load("l").standings["strategy"].tolist() == ["Ann", "Bo"]
    assert tourney.load("l").replay("Ann", "novice", 0)["seats"] == ["Ann", "novice"]
    assert tourney.verify("l").agrees


def test_a_namesake_never_takes_anothers_mark(caplog):
    before = marked(moodle([("Sam", GOOD), ("Bo", GOOD)]))
    after = marked(moodle([("Sam", IDLE)], first=9000))
    assert after["student"].to_dict() == {"4701": "Bo", "4700": "Sam (4700)", "9000": "Sam (9000)"}
    assert before["rating"]["4700"] == after["rating"]["4700"] > after["rating"]["9000"]
    assert "1 new, 0 changed, 0 unchanged, 2 missing" in caplog.text


@pytest.mark.parametrize("name", ["Ann", "4700"])
def test_a_dropped_student_stays_away_until_she_hands_in_other_work(name):
    marked(moodle({"Ann": IDLE, "Bo": GOOD}))
    again = moodle({"Ann": GOOD, "Bo": GOOD})
    marked(again)
    assert tourney.league("l", drop=name, **SMALL).standings["strategy"].tolist() == ["Bo"]
    assert marked(again)["student"].tolist() == ["Bo"]
    changed = moodle({"Ann": {"bot.py": f"# Mended.\n{POINTS}"}, "Bo": GOOD})
    assert marked(changed)["student"].tolist() == ["Ann", "Bo"]


def test_the_layout_and_the_course_files_are_remembered():
    export({"weights.py": WEIGHTS, "bot.py": "starter code"}, "given")
    options = {"layout": "Abgaben/{name}_{id}/*", "course_files": "given"}
    marked({"Abgaben/Ann_007/mine.py": HELPED}, **options)
    Path("given/weights.py").unlink()
    marks = marked({"Abgaben/Bo_8/bot.py": HELPED})
    assert marks["status"].to_dict() == {"007": "ranked", "8": "ranked"}
    with pytest.raises(InputError, match="which students must not read"):
        marked({"Abgaben/Bo_8/bot.py": HELPED}, course_files=".")


def test_a_name_stays_text_between_semicolons_and_utf_16_is_named():
    marks = marked(moodle({"x;=3+3;": GOOD, "Ute": {"mine.py": POINTS.encode("utf-16")}}))
    assert "UTF-16" in marks["reason"]["4701"]
    rows = csv.reader(Path("l/marks.csv").read_text("utf-8-sig").splitlines(), delimiter=";")
    assert [cell for row in rows for cell in row if cell.startswith("=")] == []


def test_a_league_inside_its_export_is_refused():
    export({"ann/bot.py": POINTS, "bo/bot.py": POINTS}, "course")
    for league in ("course", "course/marks"):
        with pytest.raises(InputError, match="would be read as a student's work"):
            tourney.league(league, submissions="course", **SMALL)
    assert sorted(path.name for path in Path("course").iterdir()) == ["ann", "bo"]
