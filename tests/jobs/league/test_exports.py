"""Who is a student, in each site's export."""

import io
import struct
import zipfile
import zlib

import pytest

from tests.support.exports import zipped
from tourney import InputError
from tourney.entrants.archives import in_archive
from tourney.jobs.league.courses.exports import Reading, students_in

WHEN = "_attempt_2026-03-02-10-15-07"
UUID = "3f2b8c1e-9d4a-4e7b-8a55-0c6d2e1f7a90"
GRADESCOPE = "".join(
    f"submission_{number}:\n  :submitters:\n  - :name: {name}\n    :sid: '{sid}'\n"
    "  :created_at: !ruby/object:ActiveSupport::TimeWithZone\n    utc: 2026-03-02\n"
    for number, name, sid in [(9, "Ann", "007"), (10, "Ann", "007"), (11, "Bo", "8")]
)
# For each export, its files with their content, and each student's key, name and files.
EXPORTS = {
    "moodle": (
        ["Ann Lee_1_assignsubmission_file/a/bot.py", "Bo_2_assignsubmission_file_b.py",
         "Default group_assignsubmission_file/bot.py"],
        {"1": "Ann Lee: a/bot.py", "2": "Bo: b.py", "Default group": "Default group: bot.py"},
    ),
    "canvas": (
        {"ann_11_501_bot-3.py": "open('data-2.csv')", f"ann_11_502_helper-{UUID}.py": "",
         "ann_11_503_data-2.csv": "", "bo_LATE_12_504_w-1.v2.json": "", "cy_13_text.html": "",
         "di_LATE_14_link.html": "", "anon_aB3dE_5_bot.py": "", "LATE_anon_x9Yq2_6_bot.py": ""},
        {"11": "ann: bot.py data-2.csv helper.py", "12": "bo: w.v2.json", "13": "cy: ",
         "14": "di: ", "aB3dE": "anon_aB3dE: bot.py", "x9Yq2": "anon_x9Yq2: bot.py"},
    ),
    "blackboard": (
        {f"HW_1_a_lee{WHEN}.txt": "Name: Ann Lee (a_lee)\r\n", f"HW_1_a_lee{WHEN}_my_bot.py": "",
         f"HW_1_b_lee{WHEN}.txt": "Name: Bo Lee (b_lee)\r\n", f"HW_1_b_lee{WHEN}_old.py": "",
         "HW_1_b_lee_attempt_2026-03-04-09-00-00_bot.py": ""},
        {"a_lee": "Ann Lee: my_bot.py", "b_lee": "Bo Lee: bot.py"},
    ),
    "brightspace": (
        ["index.html", "5-77 - Ann Lee-Wu - Mar 10, 2026 915 AM/old.py",
         "5-77 - Ann Lee-Wu - Mar 10, 2026 102 PM/bot.py",
         "5-77 - Ann Lee-Wu - Mar 9, 2026 1159 PM/x.py",
         "6-77 - Bo - Mar 2, 2026 130 PM - my - bot.py"],
        {"5": "Ann Lee-Wu: bot.py", "6": "Bo: my - bot.py"},
    ),
    "gradescope": (
        {"x/submission_metadata.yml": GRADESCOPE, "x/submission_9/old.py": "",
         "x/submission_10/bot.py": "", "x/submission_11/bot.py": ""},
        {"007": "Ann: bot.py", "8": "Bo: bot.py"},
    ),
    "sakai": (
        ["HW/grades.csv", "HW/Lee, Ann(al)/Submission attachment(s)/bot.py",
         "HW/Lee, Ann(al)/timestamp.txt",
         "HW/Lee, Ann(al)/Feedback Attachment(s)/solution.py", "HW/Wu, Bo(bw)/comments.txt"],
        {"al": "Lee, Ann: bot.py", "bw": "Wu, Bo: "},
    ),
    "ilias": (
        ["B/B.xlsx", "B/Abgaben/Lee_Ann_a_lee_47/bot.py", "B/Abgaben/Team 3/Wu_Bo_bw_48/zwei.py"],
        {"47": "Lee Ann: bot.py", "48": "Wu Bo: zwei.py"},
    ),
    "plain": (
        ["all/README.md", "all/work/hw-ann/bot.py", "all/work/hw-bo.zip", "all/work/index.html"],
        {"hw-ann": "ann: bot.py", "hw-bo": "bo: hw-bo.zip"},
    ),
}  # fmt: skip


def read(files, reading=None, known=()):
    content = zipped(files if isinstance(files, dict) else dict.fromkeys(files, ""))
    export = students_in(in_archive("a.zip", content), reading or Reading(), known)
    shown = {
        one.key: f"{one.name}: {' '.join(sorted(item.name for item in one.items))}"
        for one in export.students
    }
    return shown, export.reading


@pytest.mark.parametrize("site", EXPORTS)
def test_each_site_is_recognised(site):
    students, reading = read(EXPORTS[site][0])
    assert (reading.layout, students) == (site, EXPORTS[site][1])


@pytest.mark.parametrize("wrapper", ["", "all/"])
@pytest.mark.parametrize("late", ["hw-s1/mine.py", "late/hw-s1/mine.py"])
def test_a_later_export_of_one_student_is_read_as_the_first(wrapper, late):
    first, reading = read([f"{wrapper}hw-s1/bot.py", f"{wrapper}hw-s2/bot.py"])
    assert read([late], reading, first)[0] == {"hw-s1": "s1: mine.py"}
    assert read([late.replace("s1", "s3")], reading, first)[0] == {"hw-s3": "s3: mine.py"}


@pytest.mark.parametrize(
    ("files", "doubt"),
    [
        (["bot.py", "helper.py"], "a bot of its own at the top"),
        ({"ann_bot.py": "import helper", "ann_helper.py": ""}, "could be a student, or a helper"),
        (["A/ann/bot.py", "A/bo/bot.py", "B/cy/bot.py"], "or a group of students"),
        (["Ann_1_assignsubmission_file/bot.py", "late/bot.py"], "looks like Moodle's"),
        (["ann_2026_03_bot.py", "bo_2026_03_bot.py"], "have one id"),
        (["submission_1/bot.py", "submission_2/bot.py"], "no submission_metadata.yml"),
    ],
)
def test_two_plausible_readings_stop_it(files, doubt):
    with pytest.raises(InputError, match=doubt):
        read(files)


@pytest.mark.parametrize(
    ("layout", "file", "student"),
    [
        ("Abgaben/{name}_{id}/*", "Abgaben/Ann_Lee_17/a/bot.py", {"17": "Ann_Lee: a/bot.py"}),
        ("Abgaben/{name}_{id}", "HW/Abgaben/Ann_x7/bot.py", {"x7": "Ann: bot.py"}),
        ("{name}_{id}_*", "ann_lee_17_my_bot.py", {"17": "ann_lee: my_bot.py"}),
        ("*/{name}/*", "A/ann/bot.py", {"ann": "ann: bot.py"}),
        ("{id}.py", "17.py", {"17": "17: 17.py"}),
        ("Plain", "ann_2026_03_bot.py", {"ann_2026_03_bot": "ann_2026_03_bot: ann_2026_03_bot.py"}),
    ],
)
def test_a_layout_says_who_is_who(layout, file, student):
    assert read([file], Reading(layout=layout, given=True))[0] == student


def test_a_name_in_the_unicode_path_field_is_read():
    member = zipfile.ZipInfo("S_ren/bot.py")
    field = struct.pack("<BL", 1, zlib.crc32(b"S_ren/bot.py")) + "Søren/bot.py".encode()
    member.extra = struct.pack("<HH", 0x7075, len(field)) + field
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(member, "")
    assert [item.name for item in in_archive("a.zip", content.getvalue())] == ["Søren/bot.py"]
