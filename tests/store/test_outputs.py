"""No byte of the user's is lost."""

import shutil
from pathlib import Path

import pytest

import tourney
from tests.support.exports import POINTS, export, moodle
from tests.support.plugins import DATA, plugin
from tourney.children.sandbox import why_unavailable
from tourney.store.outputs import LEDGER, Outputs

SMALL = ["--rounds", 1, "--workers", 0, "--seed", 1]
CLASS = ["--submissions", "class.zip", "--publish", "site", "--panel", "novice", "--max-games", 4]
CLASS += ["--isolation", "process"] if why_unavailable() else []
FIELD = ["-s", "a.py", "-s", "random", "--games", 4]
TUNE = [
    "tune",
    "hoarder",
    "--against",
    "random",
    "--range",
    "pool=1,2",
    "--trials",
    2,
    "--games",
    4,
]
# The first call, and the one that goes on.
COMMANDS = {
    "run": (
        ["run", *FIELD, *SMALL, "--out", "out"],
        ["resume", "out", "--games", 8, "--workers", 0],
    ),
    "compare": (
        ["compare", "a.py", "novice", "--games", 4, *SMALL, "--out", "out"],
        ["report", "out"],
    ),
    "league": (["league", "out", *CLASS, *SMALL],) * 2,
    "grid": (["grid", "out", *FIELD, "--vary", "jokers=1", *SMALL],) * 2,
    "tune": ([*TUNE, *SMALL, "--out", "out"],) * 2,
    "joined": (["report", DATA / "format-2", DATA / "format-2", "--out", "out"],) * 2,
    "export": (["export", DATA / "format-2", "--out", "out/a.parquet"],) * 2,
    "replay": (["replay", DATA / "format-2", "--game", 0, "--html", "out/a.html"],) * 2,
}


def files():
    return [path for home in ("out", "site") for path in Path(home).rglob("*") if path.is_file()]


def lost(contents):
    """A log may have been added to."""
    now = [file.read_bytes() for file in files()]
    return [name for name, content in contents.items() if not any(content in one for one in now)]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.slow
@pytest.mark.usefixtures("blank_plots")
def test_files_of_our_names_and_edits_of_our_outputs_are_kept(cli, command):
    plugin("a.py", "print('hello')\nreturn turn.best_play()")
    export(moodle({"Ann": {"bot.py": POINTS}}))
    first, again = COMMANDS[command]
    assert cli(*first).exit_code == 0
    names = files()
    # Records and parts are edited only in ways that leave them readable, so that the call goes on.
    edited = {}
    for file in names:
        is_data = file.suffix == ".parquet" and len(file.parts) > 2
        if not (is_data or "plugins" in file.parts or file.name == LEDGER):
            file.write_bytes(file.read_bytes() + b"\n \t \n")
            edited[file] = file.read_bytes()
    assert cli(*again).exit_code == 0
    assert lost(edited) == []

    shutil.rmtree("out")
    shutil.rmtree("site", ignore_errors=True)
    theirs = {
        file: f"The user's {file}".encode() for file in [*names, Path("out/feedback/essay.html")]
    }
    for file, content in theirs.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    # What makes a call refuse the folder is taken away, one after another, until it plays.
    while (done := cli(*first)).exit_code:
        assert (done.exit_code, lost(theirs)) == (2, [])
        named = [one for one in theirs if any(part in done.stderr for part in one.parts[1:2])]
        for file in named or [one for one in theirs if one.suffix in (".json", ".bak")]:
            del theirs[file]
            file.unlink()
        for folder in sorted(Path().glob("[os]*/**/"), reverse=True):
            if not any(folder.iterdir()):
                folder.rmdir()
        assert named or theirs
    assert lost(theirs) == []
    assert theirs


def test_our_own_files_are_replaced_and_cleared_without_a_word(caplog):
    for text in ("one", "two"):
        for name in ("pages/a.html", "pages/b.html", "pages/c.html"):
            Outputs(Path("out")).write(name, text)
    Path("out/pages/b.html").write_text("edited")
    Outputs(Path("out")).clear("pages/*.html", ["pages/a.html"])
    assert sorted(file.name for file in files()) == [LEDGER, "a.html", "b.html"]
    assert not caplog.text
    Outputs(Path("out")).write("pages/b.html", "three")
    assert Path("out/kept/pages/b.html").read_text() == "edited"
    assert "kept as out/kept/pages/b.html" in caplog.text.replace("\\", "/")


def test_going_on_with_an_untouched_folder_keeps_nothing():
    small = {"workers": 0, "progress": False, "rounds": 1, "panel": "novice", "publish": "site"}
    for games in (4, 8):
        tourney.league("out", strategies="random", max_games=games, **small)
    assert not Path("out/kept").exists()
